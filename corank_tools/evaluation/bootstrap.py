"""The paired bootstrap. One seed draws the same segments for every system."""

from collections.abc import Iterator

import numpy as np

from corank_tools.core.arrays import Floats


def resampled_sums(by_segment: Floats, resamples: int, seed: int) -> Iterator[Floats]:
    generator, size = np.random.default_rng(seed), len(by_segment)
    for _ in range(resamples):
        times = np.bincount(generator.integers(size, size=size), minlength=size)
        yield np.tensordot(times, by_segment, 1)


def p_values(gaps: Floats, observed: Floats) -> Floats:
    """sacrebleu's test, but a tie counts, so that identical systems get 1."""
    as_large = (gaps - gaps.mean(axis=0) >= observed).sum(axis=0)
    shares: Floats = (as_large + 1) / (len(gaps) + 1)
    return shares


def half_widths(draws: Floats) -> Floats:
    """Half the width of the central 95% of the resampled scores."""
    ordered, tail = np.sort(draws, axis=0), len(draws) // 40
    widths: Floats = (ordered[-1 - tail] - ordered[tail]) / 2
    return widths
