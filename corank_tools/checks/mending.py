"""mt-check --repair on one record."""

from corank_tools.checks.faults import write_faults
from corank_tools.checks.repair import repaired
from corank_tools.checks.rules.garbled import ungarbled
from corank_tools.core.derived import forget
from corank_tools.core.records import Record
from corank_tools.core.translations import Translations


def mend(record: Record, translations: Translations) -> int:
    """Repair its texts in place, and say how many changed. The first original is the one kept."""
    changed: set[int] = set()
    source = (translations.is_pair and record.get("source")) or ""
    if source and (mended := ungarbled(source, record["mt"], record.get("source_lang"))) != source:
        record.setdefault("unrepaired_source", source)
        record["source"] = mended
        forget(record, "source")
        changed.add(0)
    for place, (holder, text) in enumerate(zip(translations.holders, translations.texts)):
        if (mended := repaired(text, record)) != text:
            holder.setdefault("unrepaired", text)
            holder[translations.key] = mended
            forget(holder, "text")
            changed.add(place)
    for place in changed:
        write_faults(translations.holders[place], [])
    if changed and not translations.is_pair:
        for item in (record, *record["candidates"]):
            forget(item, "rival")
    return len(changed)
