"""Sum each system's counts into scores, and test their differences by the paired bootstrap."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from statistics import fmean, median

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.records import Json
from corank_tools.evaluation.protocol import PROFESSIONALS, Judgement, Observation, Protocol
from corank_tools.text.metrics.corpus import signature

_HOUR = 3600  # seconds


class _System:
    """The sums of one system's observations."""

    def __init__(self, first: Observation) -> None:
        self.total, self.segments, self.totals = np.zeros_like(first.counts), 0, Counter[str]()
        self.reference_counts, self.ids = set[int](), set[str]()
        self.settings = set[tuple[str, ...]]()
        self.numbers: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.efforts: list[tuple[int, float]] = []  # words and seconds
        self.observations: list[Observation] = []  # kept only for the bootstrap

    def add(self, seen: Observation) -> None:
        if (more_folds := len(seen.counts) - len(self.total)) > 0:
            self.total = np.pad(self.total, ((0, more_folds), (0, 0)))
        self.total[: len(seen.counts)] += seen.counts
        self.segments += 1
        self.totals.update(seen.totals)
        if seen.references:
            self.reference_counts.add(seen.references)
            self.settings.add(seen.settings)
        for path, number in seen.numbers:
            self.numbers[path].append(number)
        if seen.effort is not None:
            self.efforts.append(seen.effort)
        if seen.id is not None and not seen.is_pair:
            self.ids.add(seen.id)


class Scoreboard:
    def __init__(self, protocol: Protocol, baseline: str | None = None) -> None:
        self._protocol, self._baseline = protocol, baseline
        self._systems: dict[str, _System] = {}

    def add(self, observations: list[Observation]) -> None:
        protocol = self._protocol
        for seen in observations:
            if seen.system in self._systems and seen.id in self._systems[seen.system].ids:
                advice = "give each run of a selector its own --name"
                if protocol.per_worker or protocol.hyp_field or seen.system == PROFESSIONALS:
                    advice = "give each segment once, with an id of its own"
                cause = f"id {seen.id!r} is repeated for system {seen.system!r}"
                raise RecordError(f"{cause}; {advice}")
        for seen in observations:
            if seen.system not in self._systems:
                self._systems[seen.system] = _System(seen)
            self._systems[seen.system].add(seen)
            if self._baseline is not None or protocol.judged is not None:
                self._systems[seen.system].observations.append(seen)

    def rows(self, resamples: int = 1000, seed: int = 12345) -> list[Json]:
        """One for each system. The first metric's signature and test results have no prefix."""
        baseline, baseline_draws = None, None
        if self._baseline is not None and self._systems:
            self._check_pairing(self._baseline)
            baseline = self._systems[self._baseline]
            baseline_draws = self._resample(baseline, resamples, seed)
        has_references = any(system.reference_counts for system in self._systems.values())
        has_terms = any(system.totals["terms"] for system in self._systems.values())
        rows = []
        for name, system in self._systems.items():
            totals, scores = system.totals, self._scores(system.total, system.total)
            row: Json = {"system": name, "segments": system.segments, "empty": totals["empty"]}
            if totals["from_scratch"]:
                row["from_scratch"] = totals["from_scratch"]
            if has_references:
                for metric, score in zip(self._protocol.metrics, scores.tolist()):
                    row[metric.name] = score if system.reference_counts else None
            if baseline is not None and baseline_draws is not None:
                draws = self._resample(system, resamples, seed)
                gap = np.abs(scores - self._scores(baseline.total, baseline.total))
                tested = _p_values(np.abs(draws - baseline_draws), gap).tolist()
                row |= self._by_metric("p_value", repeat(None) if system is baseline else tested)
                row |= self._by_metric("ci", _half_widths(draws).tolist())
            if self._protocol.judged is not None:
                row |= _judged_columns(system, baseline, resamples, seed)
            if has_terms:
                share = totals["terms_used"] / totals["terms"] if totals["terms"] else None
                row |= {"terms": totals["terms"], "terms_used": share}
            row |= self._field_columns(system)
            if has_references:
                row |= self._by_metric("signature", self._signatures(system))
            rows.append(row)
        return rows

    def _field_columns(self, system: _System) -> Json:
        columns: Json = {}
        for path in self._protocol.means:
            numbers = system.numbers[path]
            columns[f"mean_{path}"] = mean = sum(numbers) / len(numbers) if numbers else None
            if path == "label":
                columns["share_useful"] = None if mean is None else (mean + 1) / 2
        for path in self._protocol.medians:
            numbers = system.numbers[path]
            columns[f"median_{path}"] = median(numbers) if numbers else None
        if self._protocol.words_per_hour:
            efforts, overall, typical = system.efforts, None, None
            if efforts:
                all_words, all_seconds = map(sum, zip(*efforts))
                overall = _HOUR * all_words / all_seconds
                typical = _HOUR * median(words / seconds for words, seconds in efforts)
            columns["timed"] = len(efforts)
            columns |= {"words_per_hour": overall, "median_words_per_hour": typical}
        return columns

    def _by_metric(self, key: str, values: Iterable[object]) -> Json:
        keys = [key, *(f"{metric.name}_{key}" for metric in self._protocol.metrics[1:])]
        return dict(zip(keys, values))

    def _signatures(self, system: _System) -> list[str]:
        counts = system.reference_counts
        start = f"nrefs:{min(counts) if len(counts) == 1 else 'var'}"
        if len(system.total) > 1:
            start += f"|leave-one-out:{len(_folds(system.total, system.total))}"
        metrics = self._protocol.metrics
        used = zip(*system.settings or [[metric.settings for metric in metrics]])
        return [signature(metric, start, _merged_settings(x)) for metric, x in zip(metrics, used)]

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
        sums = _resampled_sums(stacked, resamples, seed)
        return np.array([self._scores(counts, system.total) for counts in sums])

    def _check_pairing(self, name: str) -> None:
        if name not in self._systems:
            raise InputError(f"--baseline: no system {name!r}; found {', '.join(self._systems)}")
        expected = self._systems[name].observations
        for other, system in self._systems.items():
            cause = f"cannot pair {other!r} with {name!r}"
            if system.segments != len(expected):
                raise InputError(f"{cause}: {system.segments} segments against {len(expected)}")
            for number, (ours, theirs) in enumerate(zip(system.observations, expected), 1):
                if ours.id != theirs.id:
                    ids = f"{ours.id!r}, not {theirs.id!r}"
                    raise InputError(f"{cause}: segment {number} has id {ids}")


def _judged_columns(system: _System, baseline: _System | None, resamples: int, seed: int) -> Json:
    def gain_and_draws(judgements: Sequence[Judgement | None]) -> tuple[Floats, Floats]:
        """A gain is 0 for a random choice and 100 for the best. Unjudged segments add nothing."""
        table = np.array([each or (0, 0, 0) for each in judgements], float)
        sums = np.array([table.sum(axis=0), *_resampled_sums(table, resamples, seed)])
        gains = 100 * ratio(sums[:, 1], sums[:, 2])
        return gains[0], gains[1:]

    judgements = [seen.judgement for seen in system.observations]
    known = [judgement for judgement in judgements if judgement is not None]
    has_choice = any(judgement.possible for judgement in known)
    gain, draws = gain_and_draws(judgements)
    columns: Json = {
        "unjudged": system.segments - len(known),
        "judged": fmean(judgement.score for judgement in known) if known else None,
        "gain": float(gain) if has_choice else None,
        "gain_ci": float(_half_widths(draws)) if has_choice else None,
    }
    if baseline is not None:
        # Only where both winners were judged can the two be compared.
        pairs = zip(judgements, (seen.judgement for seen in baseline.observations))
        both = [pair for pair in pairs if None not in pair]
        columns["gain_p_value"] = None
        if both and system is not baseline:
            (ours, our_draws), (theirs, their_draws) = map(gain_and_draws, zip(*both))
            tested = _p_values(np.abs(our_draws - their_draws), np.abs(ours - theirs))
            columns["gain_p_value"] = float(tested)
    return columns


def _merged_settings(settings: Sequence[str]) -> str:
    """One signature for records in several languages, as in ``tok:13a+zh``."""
    parts = []
    for used in zip(*(one.split("|") for one in settings)):
        key, values = used[0].partition(":")[0], {part.partition(":")[2] for part in used}
        parts.append(f"{key}:{'+'.join(sorted(values))}")
    return "|".join(parts)


def _folds(counts: Floats, whole: Floats) -> Floats:
    """The counts of each fold. A reference slot that is blank in the whole corpus is no fold."""
    if len(counts) == 1:
        return counts
    folds: Floats = (counts[0] + counts[1:])[whole[1:, -1] > 0]
    return folds


def _resampled_sums(by_segment: Floats, resamples: int, seed: int) -> Iterator[Floats]:
    generator, size = np.random.default_rng(seed), len(by_segment)
    for _ in range(resamples):
        times = np.bincount(generator.integers(size, size=size), minlength=size)
        yield np.tensordot(times, by_segment, 1)


def _p_values(gaps: Floats, observed: Floats) -> Floats:
    """As in sacrebleu, except that a tie counts, so that identical systems get 1."""
    as_large = (gaps - gaps.mean(axis=0) >= observed).sum(axis=0)
    shares: Floats = (as_large + 1) / (len(gaps) + 1)
    return shares


def _half_widths(draws: Floats) -> Floats:
    """Half the width of the central 95% of the resampled scores."""
    ordered, tail = np.sort(draws, axis=0), len(draws) // 40
    widths: Floats = (ordered[-1 - tail] - ordered[tail]) / 2
    return widths
