"""The rows of worker-report: each worker's statistics, rating and flags."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from corank_tools.core.records import Json, Record
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import translations_of
from corank_tools.selection.workers.answers import Examples, WorkerAnswer, answers_in
from corank_tools.selection.workers.edits import EditLog
from corank_tools.selection.workers.rating import Rating, RatingLearner, Ratings, SegmentWork
from corank_tools.selection.workers.sharing import INFORMATIVE_BYTES

MIN_EDITS = 10  # before an editor's habits are judged
MIN_INCIDENTS = 3
MIN_INCIDENT_SHARE = 0.05
HABIT_SHARE = 0.25
IDLE_TER = 0.03  # one word in about thirty
MIN_HARM = 0.01
CERTAINTY = 3  # standard errors; a report may test hundreds of editors
_Z_95 = 1.96
_PARTNERS = 3  # the number that a flag names
_MIN_TRANSLATORS, _MIN_ANSWERS = 3, 5  # before a translator's quality is called low
_LOW_SPREADS, _MIN_GAP = 0.75, 0.03  # how far below the usual quality counts as low


@dataclass(slots=True)
class Moments:
    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, value: float | None) -> None:
        if value is not None:
            self.count += 1
            self.total += value
            self.squares += value * value

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def error(self) -> float:
        return math.sqrt(max(0, self.squares / self.count - self.mean**2) / (self.count - 1))

    def rounded(self, sign: int = 1) -> float | None:
        return round(sign * self.mean, 6) + 0.0 if self.count else None


def _flag(name: str, evidence: str, examples: Examples) -> Json:
    shown = [answer.example() for answer in examples.answers()]
    return {"flag": name, "evidence": evidence, "examples": shown}


class WorkerLog:
    """One worker's answers in one role."""

    def __init__(self, worker: str | int, role: str) -> None:
        self.worker, self.role = worker, role
        self.count = self.words = self.rejected = 0
        self.ter_gold, self.ter_edit = Moments(), Moments()
        self.ter_delta, self.agreement_loss = Moments(), Moments()
        self.blank, self.copied, self.untouched = Examples(), Examples(), Examples()
        self.shared, self.harmful = Examples(), Examples()
        self.sample, self.weakest = Examples(), Examples()
        # By the digest of an outlier's text: the sources that it was given for, and its repeats.
        self._sources: dict[bytes, set[int]] = defaultdict(set)
        self._repeats: dict[bytes, Examples] = defaultdict(Examples)
        self._joint_repeats = Counter[bytes]()

    def add(self, answer: WorkerAnswer) -> None:
        self.count += 1
        self.rejected += answer.is_rejected
        if answer.text is None:
            self.blank.add(answer)
            return
        self.words += answer.words
        self.ter_gold.add(answer.ter_gold)
        self.sample.add(answer, zlib.crc32(f"{self.count} {answer.text}".encode()))
        if answer.agreement is not None:
            self.weakest.add(answer, answer.agreement)
        if answer.is_shared and len(answer.text.encode()) >= INFORMATIVE_BYTES:
            self.shared.add(answer)
        if answer.copies_source:
            self.copied.add(answer)
        if answer.is_outlier:
            self._add_outlier(answer, answer.text)
        if answer.ter_edit is not None:
            self._add_edit(answer)

    def _add_edit(self, answer: WorkerAnswer) -> None:
        loss = None if answer.agreement_gain is None else -answer.agreement_gain
        self.ter_edit.add(answer.ter_edit)
        self.ter_delta.add(answer.ter_delta)
        self.agreement_loss.add(loss)
        if answer.ter_edit == 0:
            self.untouched.add(answer)
        if (harm := (loss if answer.ter_delta is None else answer.ter_delta) or 0) > 0:
            self.harmful.add(answer, -harm)

    def _add_outlier(self, answer: WorkerAnswer, text: str) -> None:
        key = blake2b(" ".join(text.lower().split()).encode(), digest_size=8).digest()
        origin = answer.source or answer.original or answer.record_id
        source = self.count if origin is None else zlib.crc32(str(origin).encode())
        if self._sources[key] and source not in self._sources[key]:
            self._repeats[key].add(answer)
            self._joint_repeats[key] += answer.is_joint_outlier
        self._sources[key].add(source)

    def row(self, rating: Rating | None, has_references: bool) -> Json:
        row: Json = {key: getattr(self, key) for key in ("worker", "role", "count", "words")}
        row |= {"blank": self.blank.count, "rejected": self.rejected}
        row |= {"quality": None, "quality_ci": None}
        if rating and math.isfinite(rating.error):
            row["quality"] = round(rating.mean, 6) + 0.0
            row["quality_ci"] = [round(rating.mean + z * rating.error, 6) for z in (-_Z_95, _Z_95)]
        if self.role == "editor":
            row["aggressiveness"] = self.ter_edit.rounded()
        if has_references:
            row["ter_gold"] = self.ter_gold.rounded()
            if self.role == "editor":
                row["effectiveness"] = self.ter_delta.rounded(-1)
        return row | {"flags": list(self._flags())}

    def _flags(self) -> Iterator[Json]:
        edits = self.ter_edit
        if edits.count >= MIN_EDITS and edits.mean + 2 * edits.error < IDLE_TER:
            untouched = f"left {self.untouched.count} of {edits.count} translations as they were"
            yield _flag("barely-edits", f"{untouched}; mean TER {edits.mean:.3f}", self.untouched)

        harm, effect = self.ter_delta, "raised TER to the references"
        if harm.count < MIN_EDITS:
            harm, effect = self.agreement_loss, "lowered agreement with others"
        if harm.count >= MIN_EDITS and harm.mean > max(MIN_HARM, CERTAINTY * harm.error):
            size = f"{harm.mean:.3f} ± {2 * harm.error:.3f} on average"
            yield _flag("makes-worse", f"{harm.count} edits {effect} by {size}", self.harmful)

        for key, repeats in sorted(self._repeats.items(), key=lambda item: -item[1].count):
            count = repeats.count + 1
            # Two workers who both answer "Thanks" may be right, unless they do so all the time.
            is_habit = count >= max(2 * MIN_INCIDENTS, HABIT_SHARE * self.count)
            if count - self._joint_repeats[key] >= MIN_INCIDENTS or is_habit:
                evidence = f"gave one text, unlike the other answers, for {count} different sources"
                yield _flag("repeats-text", evidence, repeats)
                break

        for name, what, seen in (
            ("copies-source", "repeat the source", self.copied),
            ("leaves-blank", "are blank", self.blank),
        ):
            if seen.count >= max(MIN_INCIDENTS, MIN_INCIDENT_SHARE * self.count):
                yield _flag(name, f"{seen.count} of {self.count} answers {what}", seen)


class WorkerReport:
    """Reads a corpus. `rows` has the translators and then the editors, each from best to worst."""

    def __init__(self, corpus: Corpus, edits: EditLog | None = None) -> None:
        self._logs: dict[tuple[str, str], WorkerLog] = {}
        learner = RatingLearner()

        def measure(record: Record) -> tuple[list[WorkerAnswer], SegmentWork]:
            measured, items = answers_in(record), translations_of(record).items
            corpus.counts["machine_edits"] += sum("machine_edit" in item for item in items)
            return measured

        for answers, work in corpus.map(measure):
            learner.add(work)
            for answer in answers:
                if (key := (answer.role, str(answer.worker))) not in self._logs:
                    self._logs[key] = WorkerLog(answer.worker, answer.role)
                self._logs[key].add(answer)
                if edits is not None and answer.ter_edit is not None:
                    edits.add(answer)
        if count := corpus.counts["machine_edits"]:
            corpus.note(f"edits by a language model, which are credited to nobody: {count:,}")
        self.rows = rows = self._rows(learner.ratings())
        if corpus.passed and not rows:
            corpus.note("warning: no candidate names its translator or editor")
        elif rows and rows[0]["role"] == "translator" and rows[0]["quality"] is None:
            corpus.note("warning: no segment has two translators' answers, so none was compared")

    def _rows(self, ratings: Ratings) -> list[Json]:
        logs = self._logs.items()
        by_role = {"translator": ratings.translators, "editor": ratings.editors}
        has_references = any(log.ter_gold.count for _, log in logs)
        rows = [log.row(by_role[role].get(name), has_references) for (role, name), log in logs]
        self._flag_translators([row for row in rows if row["role"] == "translator"], ratings)
        return sorted(rows, key=_rank)

    def samples(self, row: Json) -> list[Json]:
        """A few of the worker's answers, chosen at random."""
        return [answer.example() for answer in self._log(row).sample.answers()]

    def _log(self, row: Json) -> WorkerLog:
        return self._logs[row["role"], str(row["worker"])]

    def _flag_translators(self, rows: list[Json], ratings: Ratings) -> None:
        """Add the flags that compare a translator with the others."""
        for row in rows:
            if sharing := ratings.sharers.get(str(row["worker"])):
                evidence = (
                    f"gave the same text as another in {sharing.shared} of {sharing.answers} "
                    f"longer answers, most often as {', '.join(sharing.partners[:_PARTNERS])}; "
                    f"independent translators match in {sharing.usual_rate:.1%} of comparisons"
                )
                row["flags"].append(_flag("shares-answers", evidence, self._log(row).shared))
        rated = [row for row in rows if row["quality"] is not None]
        if len(rated) < _MIN_TRANSLATORS:
            return
        # Weighted by answers, so that many occasional workers do not set the standard.
        qualities, counts = ([row[key] for row in rated] for key in ("quality", "count"))
        usual = float(np.quantile(qualities, 0.5, weights=counts, method="inverted_cdf"))
        limit = usual - max(_LOW_SPREADS * ratings.spread, _MIN_GAP)
        for row in rated:
            low, high = row["quality_ci"]
            if row["count"] >= _MIN_ANSWERS and high < limit:
                evidence = f"quality {low:.3f} to {high:.3f}, where {usual:.3f} is usual"
                row["flags"].append(_flag("low-quality", evidence, self._log(row).weakest))


def _rank(row: Json) -> tuple[bool, bool, float]:
    score = row["quality"] or row.get("effectiveness") or 0
    return row["role"] == "editor", row["quality"] is None, -score
