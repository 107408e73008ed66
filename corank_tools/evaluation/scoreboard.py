"""Sum each system's counts into scores, and test their differences by paired bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from corank_tools.errors import InputError, RecordError
from corank_tools.evaluation.protocol import Observation, Protocol
from corank_tools.metrics.arrays import Floats
from corank_tools.metrics.corpus import signature
from corank_tools.records import Record


def _added(total: Floats, rows: Floats) -> Floats:
    if len(rows) > len(total):
        total, rows = rows.copy(), total
    total[: len(rows)] += rows
    return total


@dataclass
class _System:
    total: Floats
    segments: int = 0
    empty: int = 0
    reference_counts: set[int] = field(default_factory=set)
    seen_ids: set[str] = field(default_factory=set)
    observations: list[Observation] = field(default_factory=list)


class Scoreboard:
    def __init__(self, protocol: Protocol, baseline: str | None = None) -> None:
        self._protocol = protocol
        self._baseline = baseline
        self._systems: dict[str, _System] = {}

    def add(self, observations: list[Observation]) -> None:
        for seen in observations:
            if seen.system in self._systems and seen.id in self._systems[seen.system].seen_ids:
                raise RecordError(
                    f"id {seen.id!r} is repeated for system {seen.system!r}; "
                    "give each run of a selector its own --name"
                )
        for seen in observations:
            if seen.system not in self._systems:
                self._systems[seen.system] = _System(np.zeros_like(seen.counts))
            system = self._systems[seen.system]
            system.total = _added(system.total, seen.counts)
            system.segments += 1
            system.empty += seen.empty
            system.reference_counts.add(seen.references)
            if seen.id is not None:
                system.seen_ids.add(seen.id)
            if self._baseline is not None:
                system.observations.append(seen)

    def rows(self, resamples: int = 1000, seed: int = 12345) -> list[Record]:
        """One for each system. The first metric's signature and test results have no prefix."""
        if self._baseline is not None and self._systems:
            self._check_pairing(self._baseline)
            baseline = self._systems[self._baseline]
            baseline_draws = self._resample(baseline, resamples, seed)
        rows = []
        for name, system in self._systems.items():
            scores = self._scores(system.total, system.total)
            row: Record = {"system": name, "segments": system.segments, "empty": system.empty}
            row |= {
                metric.name: score for metric, score in zip(self._protocol.metrics, scores.tolist())
            }
            if self._baseline is not None:
                draws = self._resample(system, resamples, seed)
                gap = np.abs(scores - self._scores(baseline.total, baseline.total))
                p_values = _p_values(np.abs(draws - baseline_draws), gap).tolist()
                row |= self._by_metric(
                    "p_value", [None if system is baseline else p for p in p_values]
                )
                row |= self._by_metric("ci", _half_widths(draws).tolist())
            rows.append(row | self._by_metric("signature", self._signatures(system)))
        return rows

    def _by_metric(self, key: str, values: Sequence[object]) -> Record:
        keys = [key, *(f"{metric.name}_{key}" for metric in self._protocol.metrics[1:])]
        return dict(zip(keys, values))

    def _signatures(self, system: _System) -> list[str]:
        counts = system.reference_counts
        start = f"nrefs:{min(counts) if len(counts) == 1 else 'var'}"
        if len(system.total) > 1:
            start += f"|leave-one-out:{len(_folds(system.total, system.total))}"
        return [signature(metric, start) for metric in self._protocol.metrics]

    def _scores(self, counts: Floats, whole: Floats) -> Floats:
        """Each metric's mean over the folds."""
        folds, metrics = _folds(counts, whole), self._protocol.metrics
        parts = np.split(folds, np.cumsum([metric.width for metric in metrics]), axis=-1)
        return np.array([metric.score(part).mean() for metric, part in zip(metrics, parts)])

    def _resample(self, system: _System, resamples: int, seed: int) -> Floats:
        """Scores [resample, metric]. One seed draws the same segments for every system."""
        stacked = np.zeros((system.segments, *system.total.shape))
        for rows, seen in zip(stacked, system.observations):
            rows[: len(seen.counts)] = seen.counts
        generator, size = np.random.default_rng(seed), system.segments
        draws = (
            np.bincount(generator.integers(size, size=size), minlength=size)
            for _ in range(resamples)
        )
        return np.array(
            [self._scores(np.tensordot(times, stacked, 1), system.total) for times in draws]
        )

    def _check_pairing(self, name: str) -> None:
        if name not in self._systems:
            raise InputError(f"--baseline: no system {name!r}; found {', '.join(self._systems)}")
        expected = self._systems[name].observations
        for other, system in self._systems.items():
            problem = f"cannot pair {other!r} with {name!r}"
            if system.segments != len(expected):
                raise InputError(f"{problem}: {system.segments} segments against {len(expected)}")
            for place, (ours, theirs) in enumerate(zip(system.observations, expected), 1):
                if ours.id != theirs.id:
                    raise InputError(
                        f"{problem}: segment {place} has id {ours.id!r}, not {theirs.id!r}"
                    )


def _folds(counts: Floats, whole: Floats) -> Floats:
    """The counts of each fold. A reference slot that is blank in the whole corpus makes none."""
    if len(counts) == 1:
        return counts
    folds: Floats = (counts[0] + counts[1:])[whole[1:, -1] > 0]
    return folds


def _p_values(gaps: Floats, observed: Floats) -> Floats:
    """sacrebleu's paired bootstrap, but a tie counts, so that identical systems get 1."""
    as_large = (gaps - gaps.mean(axis=0) >= observed).sum(axis=0)
    p_values: Floats = (as_large + 1) / (len(gaps) + 1)
    return p_values


def _half_widths(draws: Floats) -> Floats:
    """Half the width of the central 95% of the resampled scores."""
    ordered, tail = np.sort(draws, axis=0), len(draws) // 40
    half_widths: Floats = (ordered[-1 - tail] - ordered[tail]) / 2
    return half_widths
