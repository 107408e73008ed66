"""chrF (Popović 2015) with sacrebleu's defaults, on a scale of 0 to 100."""

from typing import Any

import numpy as np

from corank_tools.core.arrays import Floats, Ints, ratio
from corank_tools.text.metrics._overlap import shared_ngrams
from corank_tools.text.metrics._texts import comparable

ORDER = 6
BETA = 2


def _chrf(hyp_totals: Any, ref_totals: Any, matches: Any) -> Floats:
    """The first axis is the n-gram order. Orders longer than either text are left out."""
    precision = sum(ratio(matches[n], hyp_totals[n]) for n in range(ORDER))
    recall = sum(ratio(matches[n], ref_totals[n]) for n in range(ORDER))
    orders = np.minimum((hyp_totals > 0).sum(axis=0), (ref_totals > 0).sum(axis=0))
    return 100 * ratio((1 + BETA**2) * precision * recall, (BETA**2 * precision + recall) * orders)


def pairwise_chrf(texts: list[str]) -> Floats:
    """The chrF of each text i against each text j."""
    matches = shared_ngrams(comparable(texts, characters=True), ORDER)
    totals = matches.diagonal(axis1=1, axis2=2)
    return _chrf(totals[:, :, None], totals[:, None, :], matches)


def chrf_counts(hypotheses: list[str], references: list[str]) -> Ints:
    """counts[h, r]: the hypothesis totals, reference totals and matches of each order."""
    matches = shared_ngrams(comparable(hypotheses + references, characters=True), ORDER)
    totals, split = matches.diagonal(axis1=1, axis2=2), len(hypotheses)
    ref_totals = totals[:, None, split:]
    hyp_totals = totals[:, :split, None] * (ref_totals > 0)
    parts = np.broadcast_arrays(hyp_totals, ref_totals, matches[:, :split, split:])
    return np.moveaxis(np.concatenate(parts), 0, -1)


def corpus_chrf(counts: Floats | Ints) -> Floats:
    return _chrf(*np.split(np.moveaxis(counts, -1, 0), 3))
