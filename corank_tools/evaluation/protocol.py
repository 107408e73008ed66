"""Which texts of a record are scored against which references, and the resulting counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corank_tools.checks.terms.fields import term_warnings, terms_of
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.core import records
from corank_tools.core.arrays import Floats
from corank_tools.core.errors import RecordError
from corank_tools.core.lineage import trace_lineage
from corank_tools.core.records import Record, as_number, field, is_segment, is_usable, name_of
from corank_tools.core.states import was_not_edited
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.corpus import Metric
from corank_tools.text.tokenizers import count_words

_TIE = 1e-9  # relative to the mean judgement; a smaller lead over it is a rounding error

PROFESSIONALS = "professionals"


def _effort_of(record: Record) -> tuple[int, float] | None:
    """Its words and seconds. None where no time was recorded, which CAT tools write as 0."""
    if record.get("seconds") is None:
        return None
    if (seconds := as_number(record["seconds"], "seconds")) < 0:
        raise RecordError("seconds: expected 0 or more")
    words = count_words(tag_remover(record)(records.text_field(record, "source")))
    return (words, seconds) if seconds and words else None


class Judgement(NamedTuple):
    """People's score of one output. The last two are leads over the segment's mean score."""

    score: float
    gained: float
    possible: float


def _judgement(
    record: Record, scores: dict[int, float], text: str, index: object
) -> Judgement | None:
    """The judgement at `index` or, if that is absent or stale, the mean of those of `text`."""
    same = {i: x for i, x in scores.items() if record["candidates"][i]["text"] == text}
    if not same:
        return None
    own = same[index] if type(index) is int and index in same else sum(same.values()) / len(same)
    mean, best = sum(scores.values()) / len(scores), max(scores.values())
    if best - mean <= _TIE * abs(mean):
        return Judgement(own, 0.0, 0.0)
    return Judgement(own, own - mean, best - mean)


@dataclass(slots=True)
class Observation:
    """One system's output for one record."""

    system: str
    id: str | None
    is_pair: bool  # its id may recur, as where two people edited one text
    # Fold f's counts are row 0 plus row f + 1. Records with fewer references have fewer rows.
    # The last column marks the folds whose reference the record has.
    counts: Floats
    totals: dict[str, int]  # to be summed: empty, from_scratch, terms and terms_used
    references: int = 0
    settings: tuple[str, ...] = ()  # each metric's, which may depend on the record's language
    judgement: Judgement | None = None
    numbers: Sequence[tuple[str, float]] = ()  # the fields to average
    effort: tuple[int, float] | None = None  # words and seconds


class Protocol(NamedTuple):
    """Which texts are scored, and against what."""

    metrics: list[Metric]
    leave_one_out: bool = False
    professionals: bool = False
    per_worker: bool = False
    hyp_field: str | None = None
    ref_field: str = "references"
    judged: str | None = None
    means: Sequence[str] = ()
    strip_tags: bool = False
    glossary: Glossary | None = None
    medians: Sequence[str] = ()
    words_per_hour: bool = False

    def outputs(self, record: Record) -> list[tuple[str, str]]:
        """Each system that has a text in the record, with that text."""
        records.check_shared_fields(record)
        candidates = records.candidates_of(record) if is_segment(record) or self.per_worker else []
        if self._is_from_scratch(record):
            return [("mt", "")]
        if self.hyp_field is not None:
            return [(self.hyp_field, records.text_field(record, self.hyp_field))]
        if self.per_worker:
            return [(who, candidates[i]["text"] or "") for i, who in _authored(candidates).items()]
        if self.professionals:
            return []
        if "mt" in record and "selected" not in record:
            is_apart = "machine_edit" in record and self.ref_field == "post_edit"
            return [("mt, against mt-edit" if is_apart else "mt", records.text_field(record, "mt"))]
        selected = records.selection_of(record)
        return [(name_of(selected.get("by")) or "selected", selected["text"] or "")]

    def observe(self, record: Record, outputs: list[tuple[str, str]]) -> list[Observation]:
        nothing = np.zeros((1, sum(metric.width for metric in self.metrics) + 1))
        shared = name_of(record.get("id")), "selected" not in record and not is_segment(record)
        texts = [text for _, text in outputs]
        seen = [Observation(system, *shared, nothing, {}) for system, _ in outputs]
        if self._is_from_scratch(record):
            seen[0].totals = {"from_scratch": 1}
        else:
            if self.professionals:
                seen.append(Observation(PROFESSIONALS, *shared, nothing, {}))
            self._add_counts(record, texts, seen)
            self._add_measures(record, texts, seen)
        paths = dict.fromkeys((*self.means, *self.medians))
        found = ((path, field(record, path, None)) for path in paths)
        numbers = [(path, as_number(x, path)) for path, x in found if x is not None]
        effort = _effort_of(record) if self.words_per_hour else None
        for each in seen:
            each.numbers, each.effort = numbers, effort
        return seen

    def _is_from_scratch(self, record: Record) -> bool:
        """Only for HTER. Against an independent reference, an empty ``mt`` is scored as it is."""
        is_hter = self.ref_field == "post_edit" and self.hyp_field in (None, "mt")
        return is_hter and not self.professionals and was_not_edited(record)

    def _add_measures(self, record: Record, texts: list[str], seen: list[Observation]) -> None:
        """Blank texts, people's judgements, and the use of terms."""
        for each, text in zip(seen, texts):
            each.totals["empty"] = int(not is_usable(text))
        if self.judged is not None:
            if not is_segment(record):
                raise RecordError("--judged compares a segment's candidates; for pairs, use --mean")
            scores = records.judgements_of(record, self.judged)
            chosen = [field(record, "selected.index", None)]
            indices = _authored(record["candidates"]) if self.per_worker else chosen
            for each, text, index in zip(seen, texts, indices):
                each.judgement = _judgement(record, scores, text, index)
        if required := len((terms := terms_of(record)).required):
            for each, found in zip(seen, term_warnings(record, terms, texts)):
                each.totals.update(terms=required, terms_used=required - len(found.missing_terms))

    def _add_counts(self, record: Record, texts: list[str], seen: list[Observation]) -> None:
        """The metrics' counts against the references."""
        has_folds = self.leave_one_out or self.professionals
        given = field(record, self.ref_field, None)
        listed = [given] if isinstance(given, str | None) else given
        slots = records.text_slots(listed, self.ref_field)
        folds = [fold for fold, text in enumerate(slots, 1) if text is not None]
        bare = tag_remover(record, self.strip_tags)
        references = [bare(text) for text in slots if text is not None]
        has_other_measure = self.judged is not None or self.glossary or record.get("terms")
        if not references and has_other_measure and not has_folds:
            return
        if len(references) < 1 + has_folds:
            need = "leaving one out needs at least 2" if has_folds else "scoring needs at least 1"
            if self.ref_field != "post_edit" and "post_edit" in record and not has_folds:
                need += "; to score against the post-edit, give --ref post_edit"
            raise RecordError(f"{self.ref_field}: found {len(references)}, and {need}")

        scored = [*map(bare, texts), *(references if self.professionals else ())]
        metrics = [metric.for_language(record.get("target_lang")) for metric in self.metrics]
        counts = np.concatenate([metric.counts(scored, references) for metric in metrics], -1)
        for index, each in enumerate(seen):
            each.references = len(references) - has_folds
            each.settings = tuple(metric.settings for metric in metrics)
            each.counts = rows = np.zeros((folds[-1] + 1 if has_folds else 1, counts.shape[2] + 1))
            if index == len(texts):  # each professional is scored against the others
                rows[folds, :-1], rows[folds, -1] = counts[index:].diagonal().T, 1
                continue
            rows[0, :-1] = counts[index, -1]
            if has_folds:
                rows[folds, :-1], rows[folds, -1] = counts[index, :-1] - counts[index, -1], 1


def _authored(candidates: list[Record]) -> dict[int, str]:
    """The translator of each unedited candidate that names one, by its index."""
    lineage = trace_lineage(candidates)
    roles = enumerate(zip(lineage.translators, lineage.is_edit))
    return {index: worker for index, (worker, edit) in roles if worker is not None and not edit}
