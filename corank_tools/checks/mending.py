"""mt-check --repair on one record."""

from corank_tools.checks.faults import forget_unrelated
from corank_tools.checks.repair import repaired
from corank_tools.checks.rules.garbled import ungarbled
from corank_tools.core.records import Record
from corank_tools.core.translations import Translations


def ungarbled_source(pair: Record) -> str | None:
    """A pair is as useless with a garbled source as with a garbled translation."""
    source = pair.get("source") or ""
    mended = ungarbled(source, pair["mt"])
    return None if mended == source else mended


def mend(record: Record, translations: Translations) -> int:
    """Repair its texts in place, and say how many changed. The first original is the one kept."""
    changed: set[int] = set()
    source = ungarbled_source(record) if translations.is_pair else None
    if source is not None:
        record.setdefault("unrepaired_source", record["source"])
        record["source"] = source
        changed.add(0)
    for place, (holder, text) in enumerate(zip(translations.holders, translations.texts)):
        if (mended := repaired(text, record)) != text:
            holder.setdefault("unrepaired", text)
            holder[translations.key] = mended
            changed.add(place)
    for place in changed:
        forget_unrelated(translations.holders[place])
    return len(changed)
