"""Among texts that differ only in punctuation, find those that follow the language's rules."""

import re
from collections import defaultdict
from itertools import accumulate
from typing import NamedTuple

from corank_tools.text.punctuation import ARABIC, FULL_WIDTH, PAIRS, Conventions, conventions_of
from corank_tools.text.wording import wording

_QUOTES = "".join(sorted(set("".join(PAIRS))))
_AS_NARROW = {
    **{own: mark for table in (FULL_WIDTH, ARABIC) for mark in table for own in table[mark]},
    "（": "(",
    "）": ")",
    "…": "...",
}
_SKELETON = str.maketrans({**_AS_NARROW, **dict.fromkeys("'‘’‚‹›¿¡")})
_ANY_MARK = re.compile(f"[{_QUOTES}{''.join(_AS_NARROW)}¿¡]")
# Not the mark within a Hebrew abbreviation.
_QUOTE = re.compile(f"([{_QUOTES}])(?:(?<![א-ת].)|(?![א-ת]))")
_INCHES = re.compile(r'(?<=\d)"')
_OPENERS = frozenset(pair[0] for pair in PAIRS)
_GUILLEMET_SPACE = re.compile(r"\s(?=»(?!\w))|(?<=(?<![\w.?!])«)\s")
_OPTIONAL_SPACE = re.compile(" (?:(?=[?!:;(\u3041-\u9fff])|(?<=[,.?!:;)\u3041-\u9fff] ))")
# Where the source has code, its straight marks must stay as they are.
_CODE = re.compile(r"""[=`{\[]\s?"|\w\("|"\s?[}\]`]|\\"|"\)?;\s*$|(?:^|\s)--?[a-z][\w-]* "|`""")


class _Punctuation(NamedTuple):
    quotes: frozenset[int]  # each mark's offset, in letters
    errors: int


def better_punctuated(texts: list[str], source: str, language: str | None) -> dict[int, list[int]]:
    """For each text with foreign or broken marks, the indices of its best punctuated variants."""
    if not _ANY_MARK.search("".join(texts)):
        return {}
    by_skeleton = defaultdict(list)
    for text in dict.fromkeys(texts):
        by_skeleton[_skeleton(text)].append(text)
    groups = [group for group in by_skeleton.values() if len(group) > 1]
    if not groups or _CODE.search(source):
        return {}
    conventions = conventions_of(language)
    # A quotation may run on from one segment to the next.
    must_close = len(_QUOTE.findall(source)) % 2 == 0
    better = {}
    for group in groups:
        marks = {text: _punctuation(text, conventions, must_close) for text in group}
        others = [(index, marks[text]) for index, text in enumerate(texts) if text in marks]
        for index, own in others:
            # A text that drops the quotation marks is no improvement.
            found = [i for i, it in others if it.errors < own.errors and it.quotes >= own.quotes]
            if found:
                better[index] = found
    return {index: [i for i in found if i not in better] for index, found in better.items()}


def typeset(text: str, others: list[str], source: str, language: str | None) -> str | None:
    """Replace straight quotation marks with those of another text that quotes the same words."""
    conventions = conventions_of(language)
    if '""' in conventions.quotes or _CODE.search(source) or _CODE.search(text):
        return None
    parts = _QUOTE.split(text)  # outside, mark, inside, mark, outside...
    if {*parts[1::2]} != {'"'} or len(parts) % 4 != 1:
        return None
    for other in others:
        theirs = _QUOTE.split(other)
        is_same = [*map(wording, theirs[2::4])] == [*map(wording, parts[2::4])]
        if is_same and len(theirs) == len(parts) and not _quote_errors(other, conventions, True):
            for at in range(2, len(parts), 4):
                inside = theirs[at]  # French has spaces within its marks
                spaced = inside.replace(inside.strip(), parts[at].strip(), 1)
                parts[at - 1 : at + 2] = theirs[at - 1], spaced, theirs[at + 1]
            return "".join(parts)
    return None


def _skeleton(text: str) -> str:
    """The text without its quotation marks, and without the spaces that depend on style."""
    bare = _QUOTE.sub("", _GUILLEMET_SPACE.sub("", text)).translate(_SKELETON)
    return _OPTIONAL_SPACE.sub("", " ".join(bare.split()))


def _punctuation(text: str, conventions: Conventions, must_close: bool) -> _Punctuation:
    between = _QUOTE.split(text)[:-1:2]
    quotes = frozenset(accumulate(sum(map(str.isalnum, part)) for part in between))
    errors = _quote_errors(text, conventions, must_close)
    if conventions.foreign is not None:
        errors += len(conventions.foreign.findall(text))
    if conventions.opens_questions:
        errors += ("?" in text and "¿" not in text) + ("!" in text and "¡" not in text)
    return _Punctuation(quotes, errors)


def _quote_errors(text: str, conventions: Conventions, must_close: bool) -> int:
    """A foreign pair of marks is one error, and so is each unpaired mark."""
    errors, unclosed, strays = 0, list[re.Match[str]](), []
    for mark in _QUOTE.finditer(text):
        if unclosed and (pair := unclosed[-1][0] + mark[0]) in PAIRS:
            inside = text[unclosed.pop().end() : mark.start()]
            if not unclosed:  # styles for a quotation within another vary too much
                errors += not _is_conventional(pair, inside, conventions)
        elif mark[0] in _OPENERS:
            unclosed.append(mark)
        else:
            strays.append(mark)
    strays = [mark for mark in strays + unclosed if not _INCHES.match(text, mark.start())]
    if must_close or len(strays) > 1:
        return errors + len(strays)
    return errors + sum(mark[0] not in "".join(conventions.quotes) for mark in strays)


def _is_conventional(pair: str, inside: str, conventions: Conventions) -> bool:
    """Whether the language uses this pair of marks, and spaces it in this way."""
    spaces = {inside[:1].isspace(), inside[-1:].isspace()}
    wanted = {conventions.is_spaced and pair == "«»"}
    return pair in conventions.quotes and (conventions.is_spaced is None or spaces == wanted)
