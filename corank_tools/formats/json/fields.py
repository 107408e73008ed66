"""Which of the user's own fields has each role."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from corank_tools.core.errors import RecordError, UsageError
from corank_tools.core.records import OWNED_FIELDS, Record

LANGUAGES = ("source_lang", "target_lang")
MARKUP_FIELDS = ("markup", "source_codes", "target_codes")
USUAL_NAMES = frozenset(
    {"id", "source", "candidates", "references", "reference", "mt", "post_edit", *LANGUAGES}
)


@dataclass
class FieldNames:
    """The path to each role's value in a row."""

    id: str | None = None
    source: str | None = None
    candidates: Sequence[str] = ()
    translator: str | None = None
    references: Sequence[str] = ()
    mt: str | None = None
    post_edit: str | None = None
    keep: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.candidates and (self.mt or self.post_edit):
            raise UsageError("give --candidates for segments, or --mt and --post-edit for pairs")
        if taken := (OWNED_FIELDS - {"editor", *LANGUAGES}).intersection(self.keep):
            raise UsageError(f"cannot keep {min(taken)!r}: records have such a field")

    def paths(self) -> list[str]:
        values = (getattr(self, role.name) or () for role in fields(self))
        return [path for value in values for path in ([value] if isinstance(value, str) else value)]

    def completed(self, row: Record) -> "FieldNames":
        """A role with no flag takes the field of its own name, if the row has one."""
        usual = {name: name for name in USUAL_NAMES if name in row and name not in self.paths()}
        mt = None if self.candidates else self.mt or usual.get("mt")
        candidates = self.candidates or ([] if mt or "candidates" not in usual else ["candidates"])
        if not mt and not candidates and "custom_id" in row:
            raise RecordError("this is a batch's file; give --format openai-batch")
        if not mt and not candidates:
            raise RecordError(
                "name the translations with --candidates (or --mt); "
                f"the fields are {', '.join(map(repr, list(row)[:30]))}"
            )
        return FieldNames(
            self.id or usual.get("id"),
            self.source or usual.get("source"),
            candidates,
            self.translator,
            self.references or [name for name in ("references", "reference") if name in usual],
            mt,
            mt and (self.post_edit or usual.get("post_edit")),
            self.keep,
        )
