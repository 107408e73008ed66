"""Stage 5: pick the winners, and write the scores and the choices into the records.

Invented words, terms, typography, the document and plural forms overrule the signals, in that
order. Each adds a part to the scores, so the winner has the highest, and its parts explain it.
"""

import math
from itertools import groupby

import numpy as np

from corank_tools.checks.faults import TERMS, Faults, ignored_faults, mark_checked, write_faults
from corank_tools.checks.rules.additions import without_addition
from corank_tools.checks.terms.fields import count_lapses
from corank_tools.checks.terms.lemmas import has_known_forms
from corank_tools.core.arrays import Floats
from corank_tools.core.records import Record, field, is_usable
from corank_tools.selection.consensus.score import ScoredSegment
from corank_tools.selection.documents.authorship import Options, steady_authors, usual_spread
from corank_tools.selection.pool import Pool, rounded, select, winner
from corank_tools.selection.signals import kinds
from corank_tools.selection.signals.catalogue import SignalTable, kind_of
from corank_tools.selection.typography import better_set, typeset
from corank_tools.text.languages import base_of
from corank_tools.text.markup import comparer, has_markup

_MARGIN = 0.05  # by which an overruled candidate loses, as a share of the range of the scores
_LEAST_RANGE = 0.01  # so that the margin outlasts rounding
_OVERRULED = ("terms", "typography")
_READERS = (kinds.JUDGE, kinds.ESTIMATE, kinds.MEANING)


def choose(
    group: list[ScoredSegment],
    by: str,
    explain: bool,
    typography: bool = False,
    is_document: bool = False,
) -> list[Record]:
    """For segments that are decided together. The records are changed in place."""
    ruled = [_with_terms(_with_additions(segment)) for segment in group]
    if typography:
        ruled = list(map(_with_typography, ruled))
    if len(group) > 1 and is_document:
        disputed = [s.parts.totals() for s in group if len(set(s.contenders.texts)) > 1]
        ruled = _with_document(ruled, usual_spread(disputed))
    ruled = [form for _, forms in groupby(ruled, message_of) for form in _with_one_author([*forms])]
    records = [_written(segment, by, explain) for segment in ruled]
    for segment in ruled if typography else ():
        _typeset(segment)
    return records


def _typeset(segment: ScoredSegment) -> None:
    """A rival that differs by a word must not win by its marks, but it can lend them."""
    record, text = segment.record, segment.record["selected"]["text"]
    if text and '"' in text and not has_markup(record):
        rivals = segment.contenders.as_written(record).texts
        if better := typeset(text, rivals, _source(segment), record.get("target_lang")):
            record["selected"]["typeset"] = better


def _with_part(segment: ScoredSegment, name: str, part: Floats) -> ScoredSegment:
    return segment._replace(parts=segment.parts.with_column(name, part))


def _range(scores: Floats) -> float:
    return max(float(np.ptp(scores)), _LEAST_RANGE)


def _source(segment: ScoredSegment) -> str:
    return comparer(segment.record)(segment.record.get("source") or "")


def _with_additions(segment: ScoredSegment) -> ScoredSegment:
    """The signals favour the fuller of two texts. Anything that read for meaning knows better."""
    record, texts, scores = segment.record, segment.contenders.texts, segment.parts.totals()
    if segment.faults is None or len(texts) < 2:
        return segment
    best = int(scores.argmax())
    languages = base_of(record.get("source_lang")), base_of(record.get("target_lang"))
    rivals = list(without_addition(best, texts, _source(segment), *languages))
    columns = segment.parts.columns().items() if rivals else ()
    if not rivals or any(kind_of(name) in _READERS and part.any() for name, part in columns):
        return segment
    part = np.zeros(len(scores))
    part[best] = scores[rivals].max() - scores[best] - _MARGIN * _range(scores)
    return _with_part(segment, "faithfulness", part)


def _with_terms(segment: ScoredSegment) -> ScoredSegment:
    """Each lapse beyond the fewest costs more than the signals can make up."""
    candidates = segment.record["candidates"]
    if TERMS in ignored_faults(segment.record):
        return segment
    lapses = [count_lapses(candidates[index]) for index in segment.contenders.indices]
    if any(lapses) and not has_known_forms(base_of(segment.record.get("target_lang"))):
        # The term may be there in a form that cannot be matched, so that is left to a reviewer.
        lapses = [len(candidates[i].get("forbidden_used", ())) for i in segment.contenders.indices]
    if len(set(lapses)) < 2:
        return segment
    cost = (1 + _MARGIN) * _range(segment.parts.totals())
    return _with_part(segment, "terms", cost * (min(lapses) - np.array(lapses)))


def _with_typography(segment: ScoredSegment) -> ScoredSegment:
    """A well set text takes the rank of a rival that differs only by worse marks."""
    places = _open_places(segment)
    texts = [segment.contenders.texts[place] for place in places]
    if not (found := better_set(texts, _source(segment), segment.record.get("target_lang"))):
        return segment
    better = {places[worse]: [places[i] for i in rivals] for worse, rivals in found.items()}
    scores = segment.parts.totals()
    part = np.zeros(len(scores))
    for place, rivals in better.items():
        part[rivals] = np.maximum(part[rivals], scores[place] - scores[rivals].max())
    part[list(better)] = -_MARGIN * _range(scores)
    return _with_part(segment, "typography", part)


def _with_document(group: list[ScoredSegment], spread: float) -> list[ScoredSegment]:
    """Where the document prefers another candidate, that one is raised just above the best."""
    changed = list(group)
    for language in dict.fromkeys(segment.record.get("target_lang") for segment in group):
        free = {
            position: _open_places(segment)
            for position, segment in enumerate(group)
            if segment.record.get("target_lang") == language and _has_sound_text(segment)
        }
        options = [_options(group[position], places) for position, places in free.items()]
        source_lang = base_of(group[min(free, default=0)].record.get("source_lang"))
        for position, choice in zip(
            free, steady_authors(options, spread, source_lang, base_of(language))
        ):
            changed[position] = _with_winner(group[position], free[position][choice])
    return changed


def message_of(segment: ScoredSegment) -> object:
    """The same for the plural forms of one message in a catalogue, and otherwise for no two."""
    msgid = field(segment.record, "plural.msgid", None)
    return (
        object() if msgid is None else [msgid, *map(segment.record.get, ("context", "target_lang"))]
    )


def _with_one_author(forms: list[ScoredSegment]) -> list[ScoredSegment]:
    """Forms that are chosen apart may use different words for one thing."""
    if len(forms) < 2 or not all(map(_has_sound_text, forms)):
        return forms
    scores = [form.parts.totals() for form in forms]
    places = [
        {form.contenders.translators[i]: i for i in sorted(_open_places(form), key=own.__getitem__)}
        for form, own in zip(forms, scores)
    ]
    totals = {
        who: rounded(sum(own[by_author[who]] for own, by_author in zip(scores, places)))
        for who in forms[0].contenders.translators
        if who and all(who in by_author for by_author in places)
    }
    if not totals:
        return forms
    best = max(totals, key=totals.__getitem__)
    return [_with_winner(form, by_author[best], "plural") for form, by_author in zip(forms, places)]


def _has_sound_text(segment: ScoredSegment) -> bool:
    return len(segment.faults or ()) < len(segment.pool.texts)


def _open_places(segment: ScoredSegment) -> list[int]:
    """Of the contenders that neither terms nor typography overruled."""
    names, values = segment.parts
    overruled = [values[:, names.index(name)] for name in _OVERRULED if name in names]
    places = range(len(segment.contenders.texts))
    return [place for place in places if all(part[place] >= 0 for part in overruled)]


def _options(segment: ScoredSegment, places: list[int]) -> Options:
    pool = segment.contenders.only(places)
    authors = [translator or editor for translator, editor in pool.authors]
    scores, agreement = segment.parts.totals()[places], segment.confidence[places]
    return Options(_source(segment), pool.texts, authors, scores, agreement)


def _with_winner(segment: ScoredSegment, place: int, rule: str = "document") -> ScoredSegment:
    scores = segment.parts.totals()
    if place == winner(list(map(rounded, scores.tolist()))):
        return segment
    part = np.zeros(len(scores))
    part[place] = scores.max() - scores[place] + _MARGIN * _range(scores)
    return _with_part(segment, rule, part)


def _written(segment: ScoredSegment, by: str, explain: bool) -> Record:
    record, pool, faults, contenders, parts, confidence = segment
    if faults is not None:
        _mark_faults(record, pool, faults)
    totals = dict(zip(contenders.indices, parts.totals().tolist()))
    beneath_all = math.floor(min(totals.values(), default=0)) - 1.0
    scores, reasons = [totals.get(index, beneath_all) for index in pool.indices], None
    if explain:
        explained = dict(zip(contenders.indices, _reasons(parts)))
        reasons = [explained.get(index, {"faults": beneath_all}) for index in pool.indices]
    selected = select(record, pool.indices, scores, by, reasons)["selected"]
    selected["confidence"] = 0.0
    usable = sum(is_usable(each["text"]) for each in record["candidates"])
    if faults is not None and len(pool.indices) == usable:  # otherwise an export runs the checks
        mark_checked(record)
    if _has_sound_text(segment):
        place = contenders.indices.index(selected["index"])
        selected["confidence"] = round(float(confidence[place]), 4)
    return record


def _mark_faults(record: Record, pool: Pool, faults: Faults) -> None:
    by_index = {pool.indices[place]: names for place, names in faults.items()}
    usable = set(pool.indices)
    for index, candidate in enumerate(record["candidates"]):
        if index not in usable and not is_usable(candidate["text"]):
            write_faults(candidate, ["empty"])
        elif index in by_index or "faults" in candidate:
            write_faults(candidate, by_index.get(index, ()))


def _reasons(parts: SignalTable) -> list[Record]:
    """For each contender, its parts. Those that are 0 for all are left out."""
    columns = {name: part.tolist() for name, part in parts.columns().items() if part.any()}
    places = range(len(parts.values))
    return [{name: rounded(part[place]) for name, part in columns.items()} for place in places]
