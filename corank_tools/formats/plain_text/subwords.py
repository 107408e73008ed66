"""Join the pieces that a decoder cut words into. Scored as words, they inflate every measure."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from corank_tools.core.records import Record
from corank_tools.formats.lines import Imported

Subwords = Literal["bpe", "sentencepiece", "opennmt"]

MARKS: dict[Subwords, re.Pattern[str]] = {
    "bpe": re.compile(r"(?<=\S)@@(?: |$)"),
    "sentencepiece": re.compile("\u2581"),
    "opennmt": re.compile(" ?\uffed ?"),
}


def joined(text: str, kind: Subwords) -> str:
    """A text with no marks is in words already, as references often are."""
    if kind != "sentencepiece":
        return MARKS[kind].sub("", text)
    return text.replace(" ", "").replace("\u2581", " ").strip(" ") if "\u2581" in text else text


def _rewrite_texts(record: Record, rewrite: Callable[[str], str]) -> None:
    for item in (record, *record.get("candidates", ())):
        for key in ("source", "mt", "post_edit", "text"):
            if item.get(key):
                item[key] = rewrite(item[key])
    if "references" in record:
        record["references"] = [text and rewrite(text) for text in record["references"]]


def with_whole_words(
    imports: Iterable[Imported], kind: Subwords | None, note: Callable[[str], None]
) -> Iterator[Imported]:
    """Join the pieces in every text. Warn of any marks that are left."""
    unseen = MARKS.copy()

    def rewrite(text: str) -> str:
        text = text if kind is None else joined(text, kind)
        if "@@" in text or not text.isascii():
            for name in [name for name, mark in unseen.items() if mark.search(text)]:
                del unseen[name]
                note(
                    f"warning: {imported.file}:{imported.line}: the texts have subword marks, "
                    f"which inflate scores; give --subwords {name}"
                )
        return text

    for imported in imports:
        _rewrite_texts(imported.record, rewrite)
        yield imported
