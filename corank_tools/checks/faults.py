"""Run every check on a segment's candidates, or on a pair's translation."""

from collections.abc import Collection
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple
from zlib import crc32

import msgspec

from corank_tools import __version__
from corank_tools.checks import rules
from corank_tools.checks.rules import chatter, garbled, runaway
from corank_tools.checks.rules.context import Check, CheckContext
from corank_tools.core.errors import UsageError
from corank_tools.core.limits import MAX_TOKENS
from corank_tools.core.normalization import canonical
from corank_tools.core.records import Record, is_usable, strings_in
from corank_tools.core.translations import translations_of
from corank_tools.text.metrics._texts import comparable
from corank_tools.text.signs import scan, sign
from corank_tools.text.tokenizers import lowercase_words


def _declared_checks() -> dict[str, Check]:
    names = (module.name for module in iter_modules(rules.__path__, f"{rules.__name__}."))
    found = (x for name in names for x in vars(import_module(name)).values() if type(x) is Check)
    return {check.name: check for check in sorted(found, key=lambda x: (x.order, x.name))}


CHECKS = _declared_checks()
# It takes a whole corpus to find these, so only mt-check --relatedness gives or removes them.
UNRELATED, SHIFTED, NUMBERED = "unrelated", "shifted", "numbered"
DESCRIPTIONS = {name: check.description for name, check in CHECKS.items()} | {
    UNRELATED: "translates some other sentence",
    SHIFTED: "translates the source of a nearby line",
    NUMBERED: "starts with a line number that the other side lacks",
}
NAMES = tuple(DESCRIPTIONS)
TERMS = "terms"  # not a fault, but flags can turn it off in the same way
_WEBLATE_NAMES = {
    **dict.fromkeys(("xml-tags", "md-link", "url", "end-space", "end-newline"), "placeholders"),
    "same": "copies-source",
    "check-glossary": TERMS,
    "accelerator": "placeholders",
}
# All that the rules read of a record, besides its translations and their faults.
CHECKED_FIELDS = (
    *("source", "source_lang", "target_lang", "markup", "ignored_faults", "faults"),
    *("flags", "protected", "plural", "msgid", "resname", "file", "doc", "line"),
)
_MAY_NOT_BE_CANONICAL = sign("[^\0-\xac\xae-\u02ff‐-…€]")
_encode = msgspec.json.Encoder(enc_hook=repr, order="deterministic").encode

Faults = dict[int, list[str]]  # by the index of each text that has any
Outliers = dict[int, str]  # the digests of the texts that are unlike all the others, by index


class Findings(NamedTuple):
    faults: Faults = {}
    outliers: Outliers = {}

    def given(self, stock_answers: Collection[str]) -> "Findings":
        """An outlier that was the answer to many sources is chatter, whatever its wording."""
        stock = [index for index, digest in self.outliers.items() if digest in stock_answers]
        # Chatter replaces too-short, which says less, but no other fault.
        marked = {i: ["chatter"] for i in stock if self.faults.get(i) in (None, ["too-short"])}
        return Findings(self.faults | marked, self.outliers)


def check_text(record: Record, text: str) -> list[str]:
    """The faults of one text, with no other candidate to compare it with."""
    text = _as_checked(text)
    if is_usable(text):
        found = _run_checks(context_of(record, [text]), [text]).get(text, [])
    else:
        found = _faults_if_blank(record, text)
    if "faults" in record or "candidates" in record:
        found += _marked_by_others(record).get(text, ())
    return found and _without_ignored(record, found)


def check_texts(record: Record, texts: list[str], *, with_outliers: bool = True) -> Findings:
    """Each distinct text is checked once, so that a repeated one does not confirm itself.

    `texts` are as the record has them. A fault that these checks cannot find stays on its text.
    """
    texts, outliers = list(map(_as_checked, texts)), {}
    faults = {text: _faults_if_blank(record, text) for text in texts if not is_usable(text)}
    if distinct := [text for text in dict.fromkeys(texts) if text not in faults]:
        context = context_of(record, distinct)
        faults |= _run_checks(context, distinct)
        if with_outliers and "chatter" not in ignored_faults(record):
            outliers = {distinct[i]: digest for i, digest in chatter.outliers(context).items()}
    for text, names in _marked_by_others(record).items():
        faults[text] = [*faults.get(text, ()), *names]
    faults = {text: _without_ignored(record, names) for text, names in faults.items()}
    return Findings(
        {index: faults[text] for index, text in enumerate(texts) if faults.get(text)},
        {index: outliers[text] for index, text in enumerate(texts) if text in outliers},
    )


def check_source(record: Record) -> list[str]:
    """The faults of a source that has no translation."""
    text, ignored = record["source"] or "", sorted(ignored_faults(record))
    pair = {"mt": text, "target_lang": record.get("source_lang"), "ignored_faults": ignored}
    return [fault for fault in check_text(pair, text) if CHECKS[fault].is_monolingual]


def _run_checks(context: CheckContext, texts: list[str]) -> dict[str, list[str]]:
    faults: dict[str, list[str]] = {}
    triggered = []
    for text_scan in context.scans:
        for check in CHECKS.values():
            if check.trigger(context, text_scan):
                triggered.append(check.name)
    for name in sorted(set(triggered), key=NAMES.index) if len(texts) > 1 else triggered:
        for index in CHECKS[name].rule(context):
            faults.setdefault(texts[index], []).append(name)
    if context.tagged_texts != texts:  # the rules saw only the start of a text past the limit
        for text in set(texts).difference(context.tagged_texts):
            faults.setdefault(text, []).append("too-long")
    return faults


def _faults_if_blank(record: Record, text: str) -> list[str]:
    """A blank text is empty, unless the source is the same white space."""
    return [] if text and text == record.get("source") else ["empty"]


def _without_ignored(record: Record, faults: list[str]) -> list[str]:
    ignored = ignored_faults(record)
    return [fault for fault in dict.fromkeys(faults) if fault not in ignored]


def mark_checked(record: Record) -> None:
    """Record that every translation has been checked, and has just the faults that it shows."""
    record["check_digest"] = _digest(record)


def is_checked(record: Record) -> bool:
    """False once anything that the checks read has changed, or the release that ran them."""
    return "check_digest" in record and record["check_digest"] == _digest(record)


def _digest(record: Record) -> str:
    texts = record.get("mt")
    if "candidates" in record:
        texts = [(each["text"], each.get("faults")) for each in record["candidates"]]
    return crc32(_encode((__version__, texts, *map(record.get, CHECKED_FIELDS)))).to_bytes(4).hex()


def _as_checked(text: str) -> str:
    """The canonical text. Mojibake is left alone, since a soft hyphen in it stands for a byte."""
    if text.isascii() or not scan(text).signs & _MAY_NOT_BE_CANONICAL:
        return text
    return text if "\xad" in text and garbled.is_garbled(text) else canonical(text)


def context_of(record: Record, distinct: list[str]) -> CheckContext:
    source, kept = _as_checked(record.get("source") or ""), distinct
    if len(source) + sum(map(len, kept)) > MAX_TOKENS // 2:
        source, *kept = map(runaway.within_limit, (source, *kept))
    context = CheckContext(record, source, kept)
    if len(kept) > 1:  # a segment past the limits is refused before any check runs
        comparable(list(map(lowercase_words, context.texts)))
    return context


def faults_of(item: Record) -> list[str]:
    """The faults marked on a candidate or a pair. A user's own `faults` need not be a list."""
    return strings_in(item.get("faults"))


def own_faults(item: Record) -> list[str]:
    """The faults that the user gave it, such as "pii"."""
    return [fault for fault in faults_of(item) if fault not in NAMES]


def _marked_by_others(record: Record) -> dict[str, list[str]]:
    """By text, the faults that mt-check --relatedness or the user gave it."""
    translations = translations_of(record)
    marked: dict[str, list[str]] = {}
    for item in translations.items:
        if "faults" in item and type(text := item.get(translations.key)) is str:
            names = [name for name in faults_of(item) if name not in CHECKS]
            marked.setdefault(_as_checked(text), []).extend(names)
    return marked


def ignored_faults(record: Record) -> set[str]:
    """The faults that --ignore turned off, or that a string's own flags waive."""
    if "ignored_faults" not in record and "flags" not in record:
        return set()
    flags = [flag for flag in strings_in(record.get("flags")) if flag.startswith("ignore-")]
    names = {_waived_by(flag.removeprefix("ignore-")) for flag in flags}
    names.update(strings_in(record.get("ignored_faults")))
    return {*NAMES, TERMS} if "all-checks" in names else names


def _waived_by(name: str) -> str:
    return "placeholders" if name.endswith("-format") else _WEBLATE_NAMES.get(name, name)


def ignore(record: Record, names: Collection[str]) -> None:
    """Store the ignored faults in the record, so that later commands ignore them too."""
    if names:
        record["ignored_faults"] = sorted({*names, *strings_in(record.get("ignored_faults"))})


def check_ignored(names: Collection[str]) -> None:
    if isinstance(names, str) or not {*names} <= {*NAMES}:
        raise UsageError(f"--ignore takes the names of faults: {', '.join(NAMES)}")


def write_faults(item: Record, faults: Collection[str], replaced: Collection[str] = NAMES) -> None:
    """Set the faults of a candidate or a pair, in place of earlier ones named in `replaced`."""
    earlier = item.get("faults") or []
    if not faults and (not earlier or type(earlier) is not list):
        return
    # A user's own value must not be lost, even if it is not a list.
    listed: list[Any] = earlier if type(earlier) is list else [earlier]
    item["faults"] = [*faults, *(x for x in listed if str(x) not in (*replaced, *faults))]
    if not item["faults"]:
        del item["faults"]
