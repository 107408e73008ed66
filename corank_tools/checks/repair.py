"""Repair a text whose translation is there, under a wrapper or in the wrong encoding."""

from corank_tools.checks.faults import write_faults
from corank_tools.checks.rules.garbled import may_be_mojibake, ungarbled
from corank_tools.checks.rules.leftovers import may_have_leftovers, without_leftovers
from corank_tools.checks.rules.wrappers import Task, may_be_wrapped, unwrapped
from corank_tools.core.derived import forget
from corank_tools.core.records import Record
from corank_tools.core.translations import Translations
from corank_tools.text.languages import base_of
from corank_tools.text.markup import has_markup

_MOST_LAYERS = 30


def repair_record(record: Record, translations: Translations) -> int:
    """Repair its texts in place, and say how many changed. The first original is the one kept."""
    changed: set[int] = set()
    source = (translations.is_pair and record.get("source")) or ""
    if source and (fixed := ungarbled(source, record["mt"], record.get("source_lang"))) != source:
        record.setdefault("unrepaired_source", source)
        record["source"] = fixed
        forget(record, "source")
        changed.add(0)
    for index, (item, text) in enumerate(zip(translations.holders, translations.texts)):
        if (fixed := repair_text(text, record)) != text:
            item.setdefault("unrepaired", text)
            item[translations.key] = fixed
            forget(item, "text")
            changed.add(index)
    for index in changed:
        write_faults(translations.holders[index], [])
    if changed and not translations.is_pair:
        for item in (record, *record["candidates"]):
            forget(item, "rival")
    return len(changed)


def repair_text(text: str, record: Record) -> str:
    """A text with nothing to repair is returned as it is, and so is any that this has returned."""
    source = record.get("source") or ""
    if not (may_be_wrapped(text) or may_be_mojibake(text) or may_have_leftovers(text)):
        return text
    task = Task(source, base_of(record.get("source_lang")), base_of(record.get("target_lang")))
    fixed, was_wrapped = text, False
    for _ in range(_MOST_LAYERS):
        decoded = ungarbled(fixed, source, task.target_lang)
        if source and not has_markup(record):  # there, an escape is the format's own
            decoded = without_leftovers(decoded, source)
        inner = unwrapped(decoded, task, was_wrapped)
        if inner is None and decoded == fixed:
            return fixed
        fixed = decoded if inner is None else _spaced_as(source, inner)
        was_wrapped |= inner is not None
    return text  # so many layers are no plain wrapper


def _spaced_as(source: str, text: str) -> str:
    """A message's final newline, or a prompt's final space, went with the wrapper."""
    if source.endswith((": ", "? ", "> ")):
        return text + " "
    return text + "\n" * (len(source) - len(source.rstrip("\n")))
