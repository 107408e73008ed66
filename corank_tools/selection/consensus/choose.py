"""Pick the winners, and write the scores and the choices into the records.

Rules on invented words, terms, typography, the document and plural forms overrule the signals, in
that order. Each adds a part to the scores, so the winner always has the highest score, and the
parts explain it.
"""

import math
from collections import defaultdict
from itertools import groupby

import numpy as np

from corank_tools.checks.faults import TERMS, Faults, ignored_faults, mark_checked, write_faults
from corank_tools.checks.rules.additions import without_addition
from corank_tools.checks.terms.fields import count_term_warnings
from corank_tools.checks.terms.inflection import has_known_forms
from corank_tools.core.arrays import Floats
from corank_tools.core.records import Record, field, is_usable
from corank_tools.selection.consensus import documents
from corank_tools.selection.consensus.score import ScoredSegment
from corank_tools.selection.consensus.typography import better_punctuated, typeset
from corank_tools.selection.pool import Pool, rounded, select, source_of, winner
from corank_tools.selection.signals.catalogue import SignalTable, kind_of
from corank_tools.text.languages import base_of
from corank_tools.text.markup import has_markup

_MARGIN = 0.05  # by which an overruled candidate loses, as a share of the range of the scores
_MIN_RANGE = 0.01  # so that the margin survives rounding
_VETOES = ("terms", "typography")
_MEANING_KINDS = ("judge", "estimate", "meaning")


def choose(
    group: list[ScoredSegment], by: str, explain: bool, typography: bool, is_document: bool
) -> list[Record]:
    """Select in a group of segments that are decided together. It changes their records."""
    disputed = [s.parts for s in group if len(set(s.contenders.texts)) > 1]  # before any rule
    for segment in group:
        _demote_additions(segment)
        _prefer_terms(segment)
        if typography:
            _prefer_typography(segment)
    if is_document and len(group) > 1:
        _keep_consistent(group, documents.usual_spread([parts.totals() for parts in disputed]))
    for _, forms in groupby(group, message_of):
        _keep_one_author(list(forms))
    for segment in group:
        _write_choice(segment, by, explain)
        if typography:
            _typeset(segment)
    return [segment.record for segment in group]


def _typeset(segment: ScoredSegment) -> None:
    """Give the winner the correct quotation marks of another candidate, if there is one."""
    record, text = segment.record, segment.record["selected"]["text"]
    if text and '"' in text and not has_markup(record):
        others = segment.contenders.as_written(record).texts
        if better := typeset(text, others, source_of(record), record.get("target_lang")):
            record["selected"]["typeset"] = better


def _range(scores: Floats) -> float:
    return max(float(np.ptp(scores)), _MIN_RANGE)


def _demote_additions(segment: ScoredSegment) -> None:
    """Demote a winner that adds words to the source, unless a model has scored its meaning."""
    record, texts, scores = segment.record, segment.contenders.texts, segment.parts.totals()
    if segment.faults is None or len(texts) < 2:
        return
    best = int(scores.argmax())
    languages = base_of(record.get("source_lang")), base_of(record.get("target_lang"))
    others = list(without_addition(best, texts, source_of(segment.record), *languages))
    columns = segment.parts.columns().items() if others else ()
    if not others or any(kind_of(name) in _MEANING_KINDS and part.any() for name, part in columns):
        return
    part = np.zeros(len(scores))
    part[best] = scores[others].max() - scores[best] - _MARGIN * _range(scores)
    segment.add_part("faithfulness", part)


def _prefer_terms(segment: ScoredSegment) -> None:
    """Prefer the candidates that break the fewest terms, whatever their signals."""
    if TERMS in ignored_faults(segment.record):
        return
    candidates = segment.contenders.candidates(segment.record)
    counts = list(map(count_term_warnings, candidates))
    if any(counts) and not has_known_forms(base_of(segment.record.get("target_lang"))):
        # A missing term may be there in a form that we cannot match, so only forbidden ones count.
        counts = [len(candidate.get("forbidden_used", ())) for candidate in candidates]
    if len(set(counts)) > 1:
        cost = (1 + _MARGIN) * _range(segment.parts.totals())
        segment.add_part("terms", cost * (min(counts) - np.array(counts)))


def _prefer_typography(segment: ScoredSegment) -> None:
    """Among texts that differ only in punctuation, the correct one takes the best rank."""
    indices = _eligible(segment)
    texts = [segment.contenders.texts[index] for index in indices]
    found = better_punctuated(texts, source_of(segment.record), segment.record.get("target_lang"))
    if not found:
        return
    better = {indices[worse]: [indices[i] for i in others] for worse, others in found.items()}
    scores = segment.parts.totals()
    part = np.zeros(len(scores))
    for index, others in better.items():
        part[others] = np.maximum(part[others], scores[index] - scores[others].max())
    part[list(better)] = -_MARGIN * _range(scores)
    segment.add_part("typography", part)


def _keep_consistent(group: list[ScoredSegment], spread: float) -> None:
    """Promote the candidates that keep the document consistent, in each target language."""
    by_language = defaultdict(list)
    for segment in filter(_has_valid_text, group):
        by_language[segment.record.get("target_lang")].append(segment)
    for language, segments in by_language.items():
        options = list(map(_alternatives, segments))
        source_lang = base_of(segments[0].record.get("source_lang"))
        choices = documents.consistent_choices(options, spread, source_lang, base_of(language))
        for segment, choice in zip(segments, choices):
            _promote(segment, _eligible(segment)[choice], "document")


def message_of(segment: ScoredSegment) -> object:
    """A key that the plural forms of one message share, and no other segments do."""
    record = segment.record
    msgid = field(record, "plural.msgid", None)
    return object() if msgid is None else (msgid, record.get("context"), record.get("target_lang"))


def _keep_one_author(forms: list[ScoredSegment]) -> None:
    """Take all plural forms of a message from one translator, so that their wording matches."""
    if len(forms) < 2 or not all(map(_has_valid_text, forms)):
        return
    scores = [form.parts.totals() for form in forms]
    best = [  # for each form, each translator's best candidate
        {form.contenders.translators[i]: i for i in sorted(_eligible(form), key=own.__getitem__)}
        for form, own in zip(forms, scores)
    ]
    totals = {
        who: rounded(sum(own[by_author[who]] for own, by_author in zip(scores, best)))
        for who in forms[0].contenders.translators
        if who and all(who in by_author for by_author in best)
    }
    if totals:
        author = max(totals, key=totals.__getitem__)
        for form, by_author in zip(forms, best):
            _promote(form, by_author[author], "plural")


def _has_valid_text(segment: ScoredSegment) -> bool:
    return len(segment.faults or ()) < len(segment.pool.texts)


def _eligible(segment: ScoredSegment) -> list[int]:
    """The contenders that neither terms nor typography overruled."""
    names, values = segment.parts
    overruled = [values[:, names.index(name)] for name in _VETOES if name in names]
    return [i for i in range(len(values)) if all(part[i] >= 0 for part in overruled)]


def _alternatives(segment: ScoredSegment) -> documents.Alternatives:
    pool = segment.contenders.only(indices := _eligible(segment))
    authors = [translator or editor for translator, editor in pool.authors]
    scores, agreement = segment.parts.totals()[indices], segment.confidence[indices]
    return documents.Alternatives(source_of(segment.record), pool.texts, authors, scores, agreement)


def _promote(segment: ScoredSegment, index: int, rule: str) -> None:
    """Raise a contender just above the best, unless it wins already."""
    scores = segment.parts.totals()
    if index != winner(list(map(rounded, scores.tolist()))):
        part = np.zeros(len(scores))
        part[index] = scores.max() - scores[index] + _MARGIN * _range(scores)
        segment.add_part(rule, part)


def _write_choice(segment: ScoredSegment, by: str, explain: bool) -> None:
    record, pool, contenders = segment.record, segment.pool, segment.contenders
    if segment.faults is not None:
        _mark_faults(record, pool, segment.faults)
    totals = dict(zip(contenders.indices, segment.parts.totals().tolist()))
    lowest = math.floor(min(totals.values(), default=0)) - 1.0
    scores, reasons = [totals.get(index, lowest) for index in pool.indices], None
    if explain:
        explained = dict(zip(contenders.indices, _reasons(segment.parts)))
        reasons = [explained.get(index, {"faults": lowest}) for index in pool.indices]
    selected = select(record, pool.indices, scores, by, reasons)["selected"]
    selected["confidence"] = 0.0
    usable = sum(is_usable(each["text"]) for each in record["candidates"])
    if segment.faults is not None and len(pool.indices) == usable:  # or else an export checks it
        mark_checked(record)
    if _has_valid_text(segment):
        best = contenders.indices.index(selected["index"])
        selected["confidence"] = round(float(segment.confidence[best]), 4)


def _mark_faults(record: Record, pool: Pool, faults: Faults) -> None:
    by_index = {pool.indices[i]: names for i, names in faults.items()}
    usable = set(pool.indices)
    for index, candidate in enumerate(record["candidates"]):
        if index not in usable and not is_usable(candidate["text"]):
            write_faults(candidate, ["empty"])
        elif index in by_index or "faults" in candidate:
            write_faults(candidate, by_index.get(index, ()))


def _reasons(parts: SignalTable) -> list[Record]:
    """For each contender, its parts. Those that are 0 for all are left out."""
    columns = {name: part.tolist() for name, part in parts.columns().items() if part.any()}
    return [{name: rounded(x[i]) for name, x in columns.items()} for i in range(len(parts.values))]
