"""Turn each record into a target for an XLIFF or PO job, and count the outcomes."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from corank_tools.checks.faults import faults_of
from corank_tools.checks.reasons import describe_all
from corank_tools.checks.verdict import Verdict, verdict
from corank_tools.core.errors import InputError, RecordError, UsageError
from corank_tools.core.records import (
    Record,
    as_number,
    check_shared_fields,
    field,
    is_usable,
    name_of,
)
from corank_tools.core.states import APPROVED, REJECTED, UNREVIEWED
from corank_tools.core.stream.corpus import Corpus
from corank_tools.exports.fields import TARGET, value_of
from corank_tools.exports.rows import Rows, note_excluded, text_at
from corank_tools.formats.delivery import (
    FINISHED,
    LOCKED,
    NO_TEXT,
    ROUTES,
    UNCHANGED,
    Delivery,
    Destination,
    Route,
)

_AUDIT = "audit: edit or confirm this one first"
_OTHER_FILE = "other file"
_WRITTEN = {
    "accept": "accepted",
    "edit": "to review",
    "retranslate": "left empty",
    UNCHANGED: "unchanged",
    _OTHER_FILE: "for other files",
}
_LEFT_ALONE = {
    LOCKED: "segments that are locked",
    FINISHED: "finished translations, or people's own (see --overwrite)",
    REJECTED: "translations that a person rejected",
    NO_TEXT: "segments whose record has no translation",
}
_FROM_THE_FILE = frozenset({"rejected", "fuzzy", "draft", "lacks-tags"})


@dataclass
class Deliveries:
    """The fields are mt-export(1)'s flags."""

    path: str = TARGET
    review_below: float = 0
    into: str | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.overwrite and self.into is None:
            raise UsageError("--overwrite goes with --into")

    def export(self, corpus: Corpus, rows: Rows, job: Destination) -> None:
        """Hand each record's text to `job`, in this process, and print the counts."""
        units: dict[str | None, list[Hashable | None]] = defaultdict(list)  # by the records' file

        def survey(record: Record) -> bool:
            is_wanted = rows.passes_filters(record)
            if self.into:
                units[_file_of(record)].append(_unit_or_none(job, record))
            return is_wanted

        def deliver(_: int, record: Record) -> str:
            check_shared_fields(record)  # turns candidates that are plain text into objects
            if _file_of(record) in other_files:
                return _OTHER_FILE
            found = verdict(record, text_at(record, self.path), self.review_below)
            # Skipping junk would leave it in the job, so --drop-faults empties its target instead.
            delivery = self._delivery(record, found, rows.drop_faults)
            outcome = NO_TEXT if delivery is None else job.deliver(delivery)
            if found.faults and outcome == ("retranslate" if rows.drop_faults else "edit"):
                corpus.counter("excluded")[tuple(found.faults)] += 1
            return outcome

        corpus.jobs = 1
        kept = rows.chosen(corpus, survey)
        other_files = _other_files(units, self.into or "")
        counts = Counter(corpus.revisit_some(deliver, kept))
        if done := [f"{counts[key]:,} {words}" for key, words in _WRITTEN.items() if counts[key]]:
            corpus.note(", ".join(done))
        for key, words in _LEFT_ALONE.items():
            corpus.warn_if_any(counts[key], f"left alone {words}")
        outcome = "left out {}" if rows.drop_faults else "warning: wrote {}, for review"
        note_excluded(corpus, outcome)

    def _delivery(self, record: Record, found: Verdict, drops_faults: bool) -> Delivery | None:
        text = value_of(record, self.path)
        # A prediction is about raw MT, and not about a post-edit or a finished text.
        is_edited = self.path != "mt" and text is not None and text == record.get("post_edit")
        is_raw = not is_edited and not ("mt" in record and found.review == APPROVED)
        predictions = record if is_raw and text == record.get("mt", text) else {}
        stated = predictions.get("route")
        if stated is not None and stated not in ROUTES:
            raise RecordError("route: expected accept, edit or retranslate")
        is_marked = "mt" in record and faults_of(record)
        if stated != "retranslate" and not is_usable(text) and not is_marked:
            return None
        route: Route = "accept" if found.status == "finished" and stated != "edit" else "edit"
        if stated == "retranslate" or not is_usable(text) or (found.faults and drops_faults):
            route = "retranslate"
        scores = {
            "predicted score": predictions.get("predicted_score"),
            "confidence": field(record, "selected.confidence", None),
        }
        reasons = [_AUDIT] if predictions.get("audit") is True else []
        reasons += [
            f"{name}: {as_number(x, name):.2f}" for name, x in scores.items() if x is not None
        ]
        warnings = [each for each in found.warnings if each.code != "unreviewed"]
        # A file's own text is left as it was, unless some command has a result or a warning for it.
        is_judged = bool("selected" in record or faults_of(record))
        has_findings = bool(stated or reasons or (is_judged and found.faults)) or any(
            code not in _FROM_THE_FILE and (is_judged or code != "possible-fault")
            for code, _ in warnings
        )
        if found.faults:
            reasons.append(f"faults: {', '.join(found.faults)}")
        reasons += describe_all(record, found.text, warnings)
        codes = field(record.get("selected") or record, "target_codes", None)
        review = found.review
        if route != "accept" and review not in (APPROVED, REJECTED):
            review = UNREVIEWED  # accepted MT loses that status once it needs review
        text = "" if route == "retranslate" else text
        return Delivery(record, text, route, review, tuple(reasons), codes, has_findings)


def _file_of(record: Record) -> str | None:
    return name_of(file) if type(file := record.get("file")) is str else None


def _unit_or_none(job: Destination, record: Record) -> Hashable | None:
    try:
        return job.unit_of(record)
    except RecordError:
        return None


def _other_files(units: dict[str | None, list[Hashable | None]], into: str) -> set[str | None]:
    """The files that were imported together with this job, and are not versions of it.

    CAT tools rename jobs, so files are matched by their units, and by name where several fit.
    """

    def fit(file: str | None) -> tuple[bool, int]:
        is_named = os.path.basename(file or "") == os.path.basename(into)
        return is_named, len(units[file]) - 2 * units[file].count(None)

    fits = {file: fit(file) for file in units}
    owners: dict[Hashable, str | None] = {}
    for file in sorted((x for x in units if fits[x][1] > 0), key=fits.__getitem__, reverse=True):
        overlapping = {owners[unit] for unit in units[file] if unit in owners}
        if tied := [str(other) for other in overlapping if fits[other] == fits[file]]:
            raise InputError(f"{into} may be {tied[0]} or {file}; give it the name of one of them")
        if not overlapping:
            owners |= dict.fromkeys(filter(None, units[file]), file)
    # If no file fits, every record is tried, so that the errors name their causes.
    return set(units) - {None, *owners.values()} if owners else set()
