"""The run of candidates with the best sum of scores, less a cost for each change of author."""

from collections import Counter
from statistics import median_low
from typing import NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.selection.documents.renderings import keeping_to_renderings

# In the document's `usual_spread`.
CHANGE_COST = 1.5
RENDERING_GAIN = 4.0  # for a text that differs from the best in little else
MOST_GIVEN_UP = 4.0  # a candidate that is further behind the best is never chosen
LEAST_AGREEMENT = 0.5  # nor is one with less than this share of the best's agreement
_STAND_IN = 1.5  # changes: a little less than to leave an author and go on with a third
_NO_SPREAD = 1e-9


class Options(NamedTuple):
    """The candidates that a segment may choose from."""

    source: str
    texts: list[str]
    authors: list[str | None]
    scores: Floats
    agreement: Floats  # with the other candidates, from 0 to 1


class _Path(NamedTuple):
    total: float
    place: int
    before: "_Path | None"
    is_interrupted: bool = False  # its author had nothing to offer in its last segment


def usual_spread(scores: list[Floats]) -> float:
    """The standard deviation within the median segment, so that a few disasters do not set it."""
    spreads = [float(own.std()) for own in scores]
    return median_low([spread for spread in spreads if spread > _NO_SPREAD] or [1.0])


def steady_authors(
    segments: list[Options], spread: float, source_lang: str | None, target_lang: str | None
) -> list[int]:
    """The place of each segment's winner."""
    merits = [_merits(segment, spread) for segment in segments]
    authors = [segment.authors for segment in segments]
    if not all(guided := _has_authors_to_follow(authors)):
        sources, texts = [s.source for s in segments], [s.texts for s in segments]
        keeping = keeping_to_renderings(sources, texts, merits, source_lang, target_lang)
        merits = [
            merit if is_guided else merit + RENDERING_GAIN * keeps
            for merit, keeps, is_guided in zip(merits, keeping, guided)
        ]
    return _viterbi(authors, merits)


def _merits(segment: Options, spread: float) -> Floats:
    """Each score less the best, in spreads. It is minus infinity for one that is much worse."""
    best = segment.scores.argmax()
    behind = (segment.scores[best] - segment.scores) / spread
    is_near = segment.agreement >= LEAST_AGREEMENT * segment.agreement[best]
    return np.where(is_near & (behind <= MOST_GIVEN_UP), -behind, -np.inf)


def _has_authors_to_follow(authors: list[list[str | None]]) -> list[bool]:
    """For each segment, whether it has a choice between authors who recur in the document."""
    segments = Counter(name for names in authors for name in set(names) if name is not None)
    return [sum(segments[name] > 1 for name in set(names) if name) > 1 for names in authors]


def _viterbi(authors: list[list[str | None]], merits: list[Floats]) -> list[int]:
    """A state is an author. Nobody stays with an anonymous one. A tie goes to the earlier."""
    paths: dict[str | None, _Path] = {}
    for names, merit in zip(authors, merits):
        best = max(paths.values(), key=lambda path: path.total, default=None)
        changed = best.total - CHANGE_COST if best else 0.0
        extended: dict[str | None, _Path] = {}
        for place in np.flatnonzero(merit > -np.inf).tolist():
            name = names[place]
            own = None if name is None else paths.get(name)
            total, before = (own.total, own) if own and own.total > changed else (changed, best)
            if name not in extended or total + merit[place] > extended[name].total:
                extended[name] = _Path(total + merit[place], place, before)
        # Where an author fails once, the best rival stands in, and the author can then go on.
        for name, own in paths.items():
            if name is not None and name not in extended and not own.is_interrupted:
                total = own.total + merit.max() - _STAND_IN * CHANGE_COST
                extended[name] = _Path(total, int(merit.argmax()), own, True)
        paths = extended
    places, path = [], max(paths.values(), key=lambda path: path.total, default=None)
    while path is not None:
        places.append(path.place)
        path = path.before
    return places[::-1]
