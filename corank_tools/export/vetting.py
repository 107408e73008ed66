"""Which text of a row gets the verdict, and the count of the rows that fail it."""

from collections import Counter
from collections.abc import Callable, Collection

from corank_tools.checks.verdict import Verdict, Verdicts
from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record
from corank_tools.export.fields import TARGET, value_of

# A table that has both an mt and its post-edit is about the edit, so the first of these counts.
_TRANSLATIONS = (TARGET, "selected.text", "post_edit", "mt", "text", "candidate.text")
UNFINISHED = "unfinished"


def translation_among(paths: Collection[str]) -> str | None:
    return next((path for path in _TRANSLATIONS if path in paths), None)


def verdict_at(verdicts: Verdicts, record: Record, path: str) -> Verdict:
    """On the record's text in this field."""
    text = value_of(record, path)
    if text is not None and type(text) is not str:
        raise RecordError(f"{path}: expected a string")
    has_target = not record.keys().isdisjoint(("candidates", "selected", "mt", "post_edit"))
    if (
        path != "mt"
        and has_target
        and (path == "selected.text" or text == value_of(record, TARGET))
    ):
        return verdicts.on_target()
    return verdicts.on_mt() if text == record.get("mt", "") else verdicts.on_text(text or "")


def announce(rows: Counter[tuple[str, ...]], fate: str, note: Callable[[str], None]) -> None:
    """`rows` are counted by their faults. `fate` has a place for what they were."""
    faulty = {key: count for key, count in rows.items() if key != (UNFINISHED,)}
    kinds: Counter[str] = Counter()
    for key, count in faulty.items():
        kinds.update(dict.fromkeys(key, count))
    listed = ", ".join(f"{name}: {count:,}" for name, count in kinds.most_common())
    for total, what in (
        (sum(faulty.values()), f"with a fault ({listed})"),
        (rows[UNFINISHED,], "that the file had as fuzzy, unreviewed or rejected"),
    ):
        if total:
            note(fate.format(f"{total:,} target{'s' * (total != 1)} {what}"))
