"""How much the judge and the quality estimates weigh, and what the user is told of them."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from corank_tools.core.records import Record, field
from corank_tools.core.signals import JUDGE
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.tally import Tally
from corank_tools.selection.consensus.weights import Weights
from corank_tools.selection.signals.catalogue import ESTIMATE, REPUTATION
from corank_tools.selection.signals.estimates import LearntEstimate

JUDGE_FIELD = "signals.judge"
# The other signals together have a spread of about 0.1. So they break near-ties, and they still
# catch the best author's lapses in the segments that nobody read.
JUDGE_WEIGHT = 1.0
# A reputation is the mean of many scores, already shrunk, so it has less noise than one score.
REPUTATION_WEIGHT = 2.0
_MOST_SURE = 0.99
_ABSENT = object()


@dataclass
class _Counts(Tally):
    having: Counter[str] = dataclasses.field(default_factory=Counter)


def _is_sample(learnt: LearntEstimate, segments: int) -> bool:
    return 2 * learnt.segments < segments


def estimate_weights(estimates: Mapping[str, LearntEstimate], segments: int) -> Weights:
    """For the judge and for any sample. An estimate of most segments keeps its fitted weights."""
    names = [n for n, learnt in estimates.items() if n == JUDGE or _is_sample(learnt, segments)]
    return dict.fromkeys(names, JUDGE_WEIGHT) | {
        REPUTATION + name: REPUTATION_WEIGHT for name in names
    }


def summaries(estimates: Mapping[str, LearntEstimate], segments: int) -> Iterator[str]:
    for name, learnt in estimates.items():
        path = JUDGE_FIELD if name == JUDGE else name.removeprefix(ESTIMATE)
        read = f"{path} compares candidates in {learnt.segments:,} of {segments:,} segments"
        if learnt.best is None and _is_sample(learnt, segments):
            yield f"{read}; with no translators named there, it teaches nothing about the rest"
        elif learnt.best and (name == JUDGE or _is_sample(learnt, segments)):
            best, runner_up, chance = learnt.best
            sure = f"{min(chance, _MOST_SURE):.0%} sure"
            yield f"{read}; by it the best author is {best} ({sure}), and the next is {runner_up}"


def tally_estimates(corpus: Corpus, fields: Iterable[str], record: Record) -> None:
    for path in fields:
        found = (field(candidate, path, _ABSENT) for candidate in record["candidates"])
        corpus.tally(_Counts).having[path] += any(value is not _ABSENT for value in found)


def absent_estimates(corpus: Corpus, fields: Iterable[str]) -> list[str]:
    """Those that no tallied record had. A sample's are absent from most, but a typo's from all."""
    return [path for path in fields if corpus.passed and not corpus.tally(_Counts).having[path]]
