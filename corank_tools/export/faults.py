"""The faults of the texts that an export writes, so that junk never leaves unannounced."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from corank_tools.core.records import Record, field
from corank_tools.export.fields import TARGET

_TRANSLATIONS = {TARGET, "mt", "post_edit", "selected.text", "text", "candidate.text"}


def faults_of(item: Any) -> list[str]:
    """Of a candidate or a pair. A user's own field of that name need not be a list."""
    faults = item.get("faults") if type(item) is dict else None
    return list(map(str, faults)) if type(faults) is list else []


def row_faults(record: Record, candidate: Record | None, paths: Collection[str]) -> list[str]:
    """Those of the row's target. A pair's faults are its `mt`'s, and a post-edit has none."""
    if candidate is not None:
        return faults_of(candidate)
    if type(selected := record.get("selected")) is dict:
        if selected.get("text") is None:
            return ["empty"]
        # The candidates may have been checked after the choice was made.
        winner = field(record, f"candidates.{selected.get('index')}", None)
        is_winner = type(winner) is dict and winner.get("text") == selected["text"]
        return faults_of(selected) or (faults_of(winner) if is_winner else [])
    is_mt = "mt" in paths or record.get("post_edit") in (None, record.get("mt"))
    return faults_of(record) if is_mt else []


def writes_translation(paths: Collection[str]) -> bool:
    return not _TRANSLATIONS.isdisjoint(paths)


def announce_faults(
    rows: Counter[tuple[str, ...]], are_dropped: bool, note: Callable[[str], None]
) -> None:
    if not rows:
        return
    kinds: Counter[str] = Counter()
    for key, count in rows.items():
        kinds.update(dict.fromkeys(key, count))
    total = sum(rows.values())
    listed = ", ".join(f"{name}: {count:,}" for name, count in kinds.most_common())
    faulty = f"{total:,} target{'s' * (total != 1)} with a fault ({listed})"
    if are_dropped:
        note(f"left out {faulty}")
    else:
        note(f"warning: wrote {faulty}; --drop-faults leaves such rows out")
