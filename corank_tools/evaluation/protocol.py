"""Which texts of a record are scored against which references, and the resulting counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corank_tools.checks.terms.fields import lapses_in, terms_of
from corank_tools.checks.terms.glossary import Glossary
from corank_tools.core.arrays import Floats
from corank_tools.core.errors import RecordError
from corank_tools.core.lineage import trace_lineage
from corank_tools.core.records import (
    Record,
    as_number,
    candidates_of,
    check_shared_fields,
    field,
    is_segment,
    is_usable,
    judgements_of,
    name_of,
    selection_of,
    text_field,
    text_slots,
)
from corank_tools.core.states import was_not_edited
from corank_tools.text.markup import tag_remover
from corank_tools.text.metrics.corpus import Metric
from corank_tools.text.tokenizers import count_words

_TIE = 1e-9  # relative to the mean judgement; a smaller lead over it is a rounding error

PROFESSIONALS = "professionals"


class Effort(NamedTuple):
    words: int
    seconds: float


def _effort_of(record: Record) -> Effort | None:
    """None where no time was recorded, which CAT tools write as 0."""
    if record.get("seconds") is None:
        return None
    if (seconds := as_number(record["seconds"], "seconds")) < 0:
        raise RecordError("seconds: expected 0 or more")
    words = count_words(tag_remover(record)(text_field(record, "source")))
    return Effort(words, seconds) if seconds and words else None


class Judgement(NamedTuple):
    """People's score of one output. The last two are leads over the segment's mean score."""

    score: float
    gained: float
    possible: float


def _judgement(
    record: Record, scores: dict[int, float], text: str, index: object
) -> Judgement | None:
    """Of the candidate at `index` or, if that is unjudged or stale, of those with its text."""
    same = {i: x for i, x in scores.items() if record["candidates"][i]["text"] == text}
    if not same:
        return None
    own = same[index] if type(index) is int and index in same else sum(same.values()) / len(same)
    mean, best = sum(scores.values()) / len(scores), max(scores.values())
    if best - mean <= _TIE * abs(mean):
        return Judgement(own, 0.0, 0.0)
    return Judgement(own, own - mean, best - mean)


class Observation(NamedTuple):
    """One system's output for one record."""

    system: str
    id: str | None
    references: int
    empty: bool
    # Fold f's counts are row 0 plus row f + 1. Records with fewer references have fewer rows.
    # The last column marks the folds whose reference the record has.
    counts: Floats
    settings: tuple[str, ...] = ()  # each metric's, which may depend on the record's language
    judgement: Judgement | None = None
    numbers: tuple[tuple[str, float], ...] = ()  # the fields to average
    terms: tuple[int, int] = (0, 0)  # used, and required
    effort: Effort | None = None
    is_pair: bool = False  # its id may recur, as where two people edited one text
    is_from_scratch: bool = False  # there was no MT to score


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
        check_shared_fields(record)
        candidates = candidates_of(record) if is_segment(record) or self.per_worker else []
        if self._is_from_scratch(record):
            return [("mt", "")]
        if self.hyp_field is not None:
            return [(self.hyp_field, text_field(record, self.hyp_field))]
        if self.per_worker:
            return [(who, candidates[i]["text"] or "") for i, who in _authored(candidates).items()]
        if self.professionals:
            return []
        if "mt" in record and "selected" not in record:
            is_apart = "machine_edit" in record and self.ref_field == "post_edit"
            return [("mt, against mt-edit" if is_apart else "mt", text_field(record, "mt"))]
        selected = selection_of(record)
        return [(name_of(selected.get("by")) or "selected", selected["text"] or "")]

    def observe(self, record: Record, outputs: list[tuple[str, str]]) -> list[Observation]:
        if self._is_from_scratch(record):
            seen = self._unscored(record, "mt", "")._replace(empty=False, is_from_scratch=True)
            observations = [seen]
        else:
            observations = self._scored(record, outputs)
        paths = dict.fromkeys((*self.means, *self.medians))
        found = ((path, field(record, path, None)) for path in paths)
        shared: Record = {
            "numbers": tuple((path, as_number(x, path)) for path, x in found if x is not None),
            "effort": _effort_of(record) if self.words_per_hour else None,
            "is_pair": "selected" not in record and not is_segment(record),
        }
        return [seen._replace(**shared) for seen in observations]

    def _is_from_scratch(self, record: Record) -> bool:
        """Only for HTER. Against an independent reference, an empty ``mt`` is scored as it is."""
        is_hter = self.ref_field == "post_edit" and self.hyp_field in (None, "mt")
        return is_hter and not self.professionals and was_not_edited(record)

    def _unscored(self, record: Record, system: str, text: str) -> Observation:
        nothing = np.zeros((1, sum(metric.width for metric in self.metrics) + 1))
        return Observation(system, name_of(record.get("id")), 0, not is_usable(text), nothing)

    def _scored(self, record: Record, outputs: list[tuple[str, str]]) -> list[Observation]:
        seen, texts = self._against_references(record, outputs), [text for _, text in outputs]
        if self.judged is not None:
            if not is_segment(record):
                raise RecordError("--judged compares a segment's candidates; for pairs, use --mean")
            scores = judgements_of(record, self.judged)
            chosen = [field(record, "selected.index", None)]
            indices = _authored(record["candidates"]) if self.per_worker else chosen
            for i, (text, index) in enumerate(zip(texts, indices)):
                seen[i] = seen[i]._replace(judgement=_judgement(record, scores, text, index))
        if required := len((terms := terms_of(record)).required):
            for i, own in enumerate(lapses_in(record, terms, texts)):
                seen[i] = seen[i]._replace(terms=(required - len(own.missing_terms), required))
        return seen

    def _against_references(
        self, record: Record, outputs: list[tuple[str, str]]
    ) -> list[Observation]:
        has_folds = self.leave_one_out or self.professionals
        given = field(record, self.ref_field, None)
        slots = text_slots([given] if isinstance(given, str | None) else given, self.ref_field)
        folds = [fold for fold, text in enumerate(slots, 1) if text is not None]
        bare = tag_remover(record, self.strip_tags)
        references = [bare(text) for text in slots if text is not None]
        has_other_measure = self.judged is not None or self.glossary or record.get("terms")
        if not references and has_other_measure and not has_folds:
            return [self._unscored(record, *output) for output in outputs]
        if len(references) < 1 + has_folds:
            need = "leaving one out needs at least 2" if has_folds else "scoring needs at least 1"
            if self.ref_field != "post_edit" and "post_edit" in record and not has_folds:
                need += "; to score against the post-edit, give --ref post_edit"
            raise RecordError(f"{self.ref_field}: found {len(references)}, and {need}")

        texts = [bare(text) for _, text in outputs] + (references if self.professionals else [])
        metrics = [metric.for_language(record.get("target_lang")) for metric in self.metrics]
        counts = np.concatenate([metric.counts(texts, references) for metric in metrics], -1)
        settings = tuple(metric.settings for metric in metrics)
        shared = (name_of(record.get("id")), len(references) - has_folds)
        observations = []
        for (system, text), own in zip(outputs, counts):
            rows = np.zeros((folds[-1] + 1 if has_folds else 1, own.shape[1] + 1))
            rows[0, :-1] = own[-1]
            if has_folds:
                rows[folds, :-1], rows[folds, -1] = own[:-1] - own[-1], 1
            observations.append(Observation(system, *shared, not is_usable(text), rows, settings))
        if self.professionals:
            rows = np.zeros((folds[-1] + 1, counts.shape[2] + 1))
            each_without_itself = counts[len(outputs) :].diagonal().T
            rows[folds, :-1], rows[folds, -1] = each_without_itself, 1
            observations.append(Observation(PROFESSIONALS, *shared, False, rows, settings))
        return observations


def _authored(candidates: list[Record]) -> dict[int, str]:
    """The translator of each unedited candidate that names one, by its index."""
    lineage = trace_lineage(candidates)
    roles = enumerate(zip(lineage.translators, lineage.is_edit))
    return {index: worker for index, (worker, edit) in roles if worker is not None and not edit}
