"""Join a decoder's subwords, which would inflate every score if they counted as words."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from corank_tools.formats.lines import Imported, Note

Subwords = Literal["bpe", "sentencepiece", "opennmt"]

MARKS: dict[Subwords, re.Pattern[str]] = {
    "bpe": re.compile(r"(?<=\S)@@(?: |$)"),
    "sentencepiece": re.compile("\u2581"),
    "opennmt": re.compile(" ?\uffed ?"),
}
_TEXT_FIELDS = ("source", "mt", "post_edit", "text")


def joined(text: str, kind: Subwords) -> str:
    """A text with no subword marks, such as most references, is unchanged."""
    if kind != "sentencepiece":
        return MARKS[kind].sub("", text)
    return text.replace(" ", "").replace("\u2581", " ").strip(" ") if "\u2581" in text else text


def with_whole_words(
    imports: Iterable[Imported], kind: Subwords | None, note: Note
) -> Iterator[Imported]:
    """Join the subwords in every text, and warn once about each kind of mark that is left."""
    unseen = MARKS.copy()

    def rewrite(text: str) -> str:
        text = text if kind is None else joined(text, kind)
        if "@@" in text or not text.isascii():
            for name in [name for name, mark in unseen.items() if mark.search(text)]:
                del unseen[name]
                cause = "the texts have subword marks, which inflate scores"
                note(f"warning: {file}:{line}: {cause}; give --subwords {name}")
        return text

    for file, line, record in imports:
        for item in (record, *record.get("candidates", ())):
            item |= {key: rewrite(item[key]) for key in _TEXT_FIELDS if item.get(key)}
        if "references" in record:
            record["references"] = [text and rewrite(text) for text in record["references"]]
        yield Imported(file, line, record)
