"""Repair a text whose translation is there, under a wrapper or in the wrong encoding."""

from corank_tools.checks.faults import ignored_faults
from corank_tools.checks.rules import garbled
from corank_tools.checks.rules.wrappers import QUOTED, WRAPPER, Original, has_chatter, unwrapped
from corank_tools.core.derived import forget
from corank_tools.core.records import Record, is_segment
from corank_tools.core.translations import Translations, is_monolingual, translations_of
from corank_tools.text.languages import base_of, language_of
from corank_tools.text.markup import has_markup
from corank_tools.text.signs import scan

_MOST_LAYERS = 30


def replace_text(item: Record, key: str, text: str) -> None:
    """Keep the first original, and drop what was worked out from the old text."""
    original = "unrepaired_source" if key == "source" else "unrepaired"
    if item.get(original) is None:
        item[original] = item[key]
    item[key] = text
    forget(item, "source" if key == "source" else "text")


def repair_record(record: Record, translations: Translations) -> int:
    """Repair the record's texts in place, and return how many changed."""
    changed = 0
    source = record.get("source") if translations.is_pair or is_monolingual(record) else None
    if source and (fixed := _repair_source(source, record)) != source:
        replace_text(record, "source", fixed)
    for item, text in zip(translations.items, translations.texts):
        if (fixed := repair_text(text, record)) != text:
            replace_text(item, translations.key, fixed)
            changed += 1
    if changed and not translations.is_pair:
        _forget_comparisons(record)
    return changed or int(source is not None and source != record["source"])


def _repair_source(source: str, record: Record) -> str:
    text = record.get("mt") or ""
    plain = garbled.unescaped_source(record, source, text)
    return garbled.ungarbled(plain, text, language_of(record.get("source_lang")))


def unwrap_candidates(record: Record) -> None:
    """Repair only the candidates that have a wrapper, so that what is inside can compete.

    They keep their signals, which the user may have paid for and told the selector to use.
    """
    for candidate in record["candidates"]:
        text = candidate["text"]
        if not (text and scan(text).signs & WRAPPER and has_chatter(text, _original_of(record))):
            continue
        if "chatter" not in ignored_faults(record) and (inner := repair_text(text, record)) != text:
            signals = {"signals": candidate["signals"]} if "signals" in candidate else {}
            replace_text(candidate, "text", inner)
            candidate |= signals
            _forget_comparisons(record)


def _forget_comparisons(segment: Record) -> None:
    for item in (segment, *segment["candidates"]):
        forget(item, "candidates")


def _original_of(record: Record) -> Original:
    others = translations_of(record).usable().texts if is_segment(record) else []
    languages = base_of(record.get("source_lang")), base_of(record.get("target_lang"))
    return Original(record.get("source") or "", *languages, others)


def repair_text(text: str, record: Record) -> str:
    """Remove layer after layer, so that a second repair changes nothing."""
    source, language = record.get("source") or "", language_of(record.get("target_lang"))
    fixed, was_wrapped = text, False
    for _ in range(_MOST_LAYERS):
        decoded = garbled.ungarbled(fixed, source, language)
        # In markup, an escape is the format's own.
        if scan(decoded).signs & garbled.LEFTOVER and source and not has_markup(record):
            decoded = garbled.without_leftovers(decoded, source)
        has_sign = scan(decoded).signs & (QUOTED | WRAPPER)
        inner = unwrapped(decoded, _original_of(record), was_wrapped) if has_sign else None
        if inner is None and decoded == fixed:
            return fixed
        fixed = decoded if inner is None else _spaced_as(source, inner)
        was_wrapped |= inner is not None
    return text  # no real wrapper has so many layers


def _spaced_as(source: str, text: str) -> str:
    """Restore the source's final newline or space, which was stripped with the wrapper."""
    if source.endswith((": ", "? ", "> ")):
        return text + " "
    return text + "\n" * (len(source) - len(source.rstrip("\n")))
