"""Run every check on a segment's candidates, or on a pair's translation."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from corank_tools.checks.rules import (
    chatter,
    copies,
    garbled,
    language,
    numbers,
    omission,
    placeholders,
    runaway,
    stock,
)
from corank_tools.checks.rules.context import CheckContext
from corank_tools.core.records import Record, field, is_segment, is_usable
from corank_tools.core.sameness import canonical
from corank_tools.core.translations import translations_of
from corank_tools.formats.po.plurals import MANY_NUMBERS
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.overlap import comparable

# Each gives the places of the texts that have its fault.
CHECKS: dict[str, Callable[[CheckContext], Iterator[int]]] = {
    "copies-source": copies.copies_source,
    "wrong-language": language.wrong_language,
    "chatter": chatter.chatter,
    "loops": runaway.loops,
    "placeholders": placeholders.placeholders,
    "numbers": numbers.numbers,
    "garbled": garbled.garbled,
    "too-short": omission.too_short,
    "too-long": runaway.too_long,
    "empty": runaway.empty,
}
# It takes a whole corpus to find, so only mt-check --relatedness gives it or takes it away.
UNRELATED = "unrelated"
NAMES = (*CHECKS, UNRELATED)

Faults = dict[int, list[str]]  # by the place of each text that has any
Outliers = dict[int, str]  # the digests of the texts that are unlike all their rivals, by place


class Findings(NamedTuple):
    faults: Faults = {}
    outliers: Outliers = {}

    def given(self, stock_answers: Collection[str]) -> "Findings":
        """An outlier that was the answer to many sources is chatter, whatever its wording."""
        stock = [place for place, digest in self.outliers.items() if digest in stock_answers]
        # That it is a stock answer says more than that it is short.
        told = {i: ["chatter"] for i in stock if self.faults.get(i) in (None, ["too-short"])}
        return Findings(self.faults | told, self.outliers)


def check_texts(record: Record, texts: list[str], *, with_outliers: bool = True) -> Findings:
    """Each distinct text is checked once, so that a repeated one does not vouch for itself.

    `texts` are as the record has them. A fault that these checks cannot find stays on its text.
    """
    texts = list(map(_as_checked, texts))
    distinct = [text for text in dict.fromkeys(texts) if is_usable(text)]
    blanks = {*texts}.difference(distinct)
    # A message that is only spaces is its own translation.
    faults = {text: ["empty"] for text in blanks if not text or text != record.get("source")}
    outliers: dict[str, str] = {}
    if distinct:
        context = context_of(record, distinct)
        past_limit = [i for i, text in enumerate(context.tagged_texts) if text is not distinct[i]]
        for name, check in CHECKS.items():
            for place in {*check(context), *(past_limit if name == "too-long" else ())}:
                faults.setdefault(distinct[place], []).append(name)
        if with_outliers:
            outliers = {distinct[i]: digest for i, digest in stock.outliers(context).items()}
    for text, names in _marked_by_others(record).items():
        faults[text] = [*faults.get(text, ()), *names]
    if ignored := ignored_faults(record):
        faults = {text: [x for x in names if x not in ignored] for text, names in faults.items()}
    return Findings(
        {place: faults[text] for place, text in enumerate(texts) if faults.get(text)},
        {place: outliers[text] for place, text in enumerate(texts) if text in outliers},
    )


def _as_checked(text: str) -> str:
    """Mojibake keeps its form, since a soft hyphen in it stands for a byte."""
    return text if "\xad" in text and garbled.is_garbled(text) else canonical(text)


def context_of(record: Record, distinct: list[str]) -> CheckContext:
    kept = list(map(runaway.within_limit, distinct))
    source = runaway.within_limit(_as_checked(record.get("source") or ""))
    languages = record.get("source_lang"), record.get("target_lang")
    context = CheckContext(
        kept,
        source,
        *languages,
        tag_remover(record),
        _is_for_few_numbers(record),
        not is_segment(record),
    )
    if len(kept) > 1:
        comparable(context.spaced)  # a segment past the limits is refused before any check runs
    return context


def _is_for_few_numbers(record: Record) -> bool:
    """Whether it is a catalogue's plural form for just one or two, or the like."""
    numbers = field(record, "plural.numbers", None)
    return type(numbers) is list and len(numbers) < MANY_NUMBERS


def faults_of(item: Record) -> list[str]:
    """As marked on a candidate or a pair. A user's own field of that name need not be a list."""
    faults = item.get("faults")
    return list(map(str, faults)) if type(faults) is list else []


def _marked_by_others(record: Record) -> dict[str, list[str]]:
    """By text, the faults that mt-check --relatedness or the user gave it."""
    holders, key = translations_of(record)
    marked: dict[str, list[str]] = {}
    for holder in holders:
        if "faults" in holder and type(holder.get(key)) is str:
            own = marked.setdefault(_as_checked(holder[key]), [])
            own += [name for name in faults_of(holder) if name not in CHECKS and name not in own]
    return marked


def ignored_faults(record: Record) -> set[str]:
    """Those that --ignore turned off. Later commands keep to that."""
    ignored = record.get("ignored_faults")
    return set(map(str, ignored)) if type(ignored) is list else set()


def write_faults(item: Record, faults: Collection[str], replaced: Collection[str] = CHECKS) -> None:
    """On a candidate or a pair, in place of any earlier faults of the `replaced` kinds."""
    earlier = item.get("faults") or []
    if not faults and (not earlier or type(earlier) is not list):
        return
    listed = earlier if type(earlier) is list else [earlier]  # the user's own must not be lost
    item["faults"] = [*faults, *(x for x in listed if str(x) not in (*replaced, *faults))]
    if not item["faults"]:
        del item["faults"]
