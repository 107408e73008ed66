"""The rows of worker-report: each worker's statistics, rating and flags."""

import math
import zlib
from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field
from hashlib import blake2b
from operator import itemgetter

import numpy as np

from corank_tools.core.records import Record
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.selection.workers.answers import Answer, answers_in, machine_edits_in
from corank_tools.selection.workers.edits import EditLog
from corank_tools.selection.workers.rating import RatingLearner, Ratings, Work
from corank_tools.selection.workers.sharing import INFORMATIVE_BYTES

MIN_EDITS = 10  # before an editor's habits are judged
MIN_INCIDENTS = 3
MIN_INCIDENT_SHARE = 0.05
HABIT_SHARE = 0.25
IDLE_TER = 0.03  # one word in about thirty
MIN_HARM = 0.01
CERTAINTY = 3  # standard errors; a report may test hundreds of editors
_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 400

_Z_95 = 1.96
_PARTNERS = 3
_LEAST_PEERS = 3
_LEAST_ANSWERS = 5
_FAR = 0.75  # of the usual spread of agreement within a segment
_LEAST_GAP = 0.03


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


def example_of(answer: Answer) -> Record:
    texts = {"source": answer.source, "original": answer.original, "text": answer.text}
    shown = {key: text[:_EXAMPLE_CHARACTERS] for key, text in texts.items() if text is not None}
    return {"id": answer.record_id, **shown}


def _keep_least(kept: list[tuple[float, Record]], rank: float, answer: Answer) -> None:
    if len(kept) < _EXAMPLES or rank < kept[-1][0]:
        insort(kept, (rank, example_of(answer)), key=itemgetter(0))
        del kept[_EXAMPLES:]


@dataclass(slots=True)
class Incidents:
    count: int = 0
    echoed: int = 0
    examples: list[Record] = field(default_factory=list)

    def add(self, answer: Answer) -> None:
        self.count += 1
        self.echoed += answer.is_echoed
        if len(self.examples) < _EXAMPLES:
            self.examples.append(example_of(answer))


class WorkerLog:
    def __init__(self, worker: str | int, role: str) -> None:
        self.worker, self.role = worker, role
        self.count = self.words = self.rejected = 0
        self.ter_gold, self.ter_edit = Moments(), Moments()
        self.ter_delta, self.agreement_loss = Moments(), Moments()
        self.blank, self.copied, self.untouched = Incidents(), Incidents(), Incidents()
        self.shared = Incidents()
        self._samples: list[tuple[float, Record]] = []
        self._weakest: list[tuple[float, Record]] = []
        self._worst: list[tuple[float, Record]] = []
        # For each stray text, the sources it was given for. Only a repeated text is itself kept.
        self._stray_sources: dict[bytes, set[int]] = defaultdict(set)
        self._repeats: dict[bytes, Incidents] = defaultdict(Incidents)

    def add(self, answer: Answer) -> None:
        self.count += 1
        self.rejected += answer.is_rejected
        if answer.text is None:
            self.blank.add(answer)
            return
        self.words += answer.words
        self.ter_gold.add(answer.ter_gold)
        _keep_least(self._samples, zlib.crc32(f"{self.count} {answer.text}".encode()), answer)
        if answer.agreement is not None:
            _keep_least(self._weakest, answer.agreement, answer)
        if answer.is_shared and len(answer.text.encode()) >= INFORMATIVE_BYTES:
            self.shared.add(answer)
        if answer.copies_source:
            self.copied.add(answer)
        if answer.is_stray:
            self._add_stray(answer, answer.text)
        if answer.ter_edit is not None:
            self._add_edit(answer)

    def _add_edit(self, answer: Answer) -> None:
        loss = None if answer.agreement_gain is None else -answer.agreement_gain
        self.ter_edit.add(answer.ter_edit)
        self.ter_delta.add(answer.ter_delta)
        self.agreement_loss.add(loss)
        if answer.ter_edit == 0:
            self.untouched.add(answer)
        harm = (loss if answer.ter_delta is None else answer.ter_delta) or 0
        if harm > 0:
            _keep_least(self._worst, -harm, answer)

    def _add_stray(self, answer: Answer, text: str) -> None:
        key = blake2b(" ".join(text.lower().split()).encode(), digest_size=8).digest()
        origin = answer.source or answer.original or answer.record_id
        sources = self._stray_sources[key]
        source = self.count if origin is None else zlib.crc32(str(origin).encode())
        if sources and source not in sources:
            self._repeats[key].add(answer)
        sources.add(source)

    def samples(self) -> list[Record]:
        """A few answers, chosen at random."""
        return [example for _, example in self._samples]

    def weakest(self) -> list[Record]:
        return [example for _, example in self._weakest]

    def flags(self) -> list[Record]:
        found: list[Record] = []

        def flag(name: str, evidence: str, examples: list[Record]) -> None:
            found.append({"flag": name, "evidence": evidence, "examples": examples})

        edits = self.ter_edit
        if edits.count >= MIN_EDITS and edits.mean + 2 * edits.error < IDLE_TER:
            untouched = f"left {self.untouched.count} of {edits.count} translations as they were"
            flag("barely-edits", f"{untouched}; mean TER {edits.mean:.3f}", self.untouched.examples)

        by_references = self.ter_delta.count >= MIN_EDITS
        harm = self.ter_delta if by_references else self.agreement_loss
        if harm.count >= MIN_EDITS and harm.mean > max(MIN_HARM, CERTAINTY * harm.error):
            effect = (
                "raised TER to the references" if by_references else "lowered agreement with others"
            )
            evidence = (
                f"{harm.count} edits {effect} by {harm.mean:.3f} ± {2 * harm.error:.3f} on average"
            )
            flag("makes-worse", evidence, [example for _, example in self._worst])

        for repeats in sorted(self._repeats.values(), key=lambda seen: -seen.count):
            sources = repeats.count + 1
            # Two workers who both answer "Thanks" may be right, unless they do so all the time.
            is_habit = sources >= max(2 * MIN_INCIDENTS, HABIT_SHARE * self.count)
            if sources - repeats.echoed >= MIN_INCIDENTS or is_habit:
                evidence = (
                    f"gave one text, unlike the other answers, for {sources} different sources"
                )
                flag("repeats-text", evidence, repeats.examples)
                break

        for name, what, seen in (
            ("copies-source", "repeat the source", self.copied),
            ("leaves-blank", "are blank", self.blank),
        ):
            if seen.count >= max(MIN_INCIDENTS, MIN_INCIDENT_SHARE * self.count):
                flag(name, f"{seen.count} of {self.count} answers {what}", seen.examples)
        return found


class WorkerReport:
    """Collects each record's `answers_in`."""

    def __init__(self) -> None:
        self._learner = RatingLearner()
        self._logs: dict[tuple[str, str], WorkerLog] = {}

    def add(self, answers: list[Answer], work: Work) -> None:
        self._learner.add(work)
        for answer in answers:
            key = (answer.role, str(answer.worker))
            if key not in self._logs:
                self._logs[key] = WorkerLog(answer.worker, answer.role)
            self._logs[key].add(answer)

    def rows(self) -> list[Record]:
        """Translators and then editors, each from best to worst."""
        ratings = self._learner.ratings()
        has_references = any(log.ter_gold.count for log in self._logs.values())
        rows = []
        for (role, name), log in self._logs.items():
            row: Record = {
                "worker": log.worker,
                "role": role,
                "count": log.count,
                "words": log.words,
            }
            row |= {"blank": log.blank.count, "rejected": log.rejected}
            row |= {"quality": None, "quality_ci": None}
            rating = (ratings.editors if role == "editor" else ratings.translators).get(name)
            if rating and np.isfinite(rating.error):
                quality, reach = rating.mean, _Z_95 * rating.error
                row["quality"] = round(quality, 6) + 0.0
                row["quality_ci"] = [round(quality - reach, 6), round(quality + reach, 6)]
            if role == "editor":
                row["aggressiveness"] = log.ter_edit.rounded()
            if has_references:
                row["ter_gold"] = log.ter_gold.rounded()
                if role == "editor":
                    row["effectiveness"] = log.ter_delta.rounded(-1)
            rows.append(row | {"flags": log.flags()})
        self._flag_translators([row for row in rows if row["role"] == "translator"], ratings)
        return sorted(rows, key=_rank)

    def samples(self, row: Record) -> list[Record]:
        return self._logs[row["role"], str(row["worker"])].samples()

    def _flag_translators(self, rows: list[Record], ratings: Ratings) -> None:
        """Add the flags that compare a translator with the others."""
        sharers, spread = ratings.sharers, ratings.spread
        rated = [row for row in rows if row["quality"] is not None]
        for row in rows:
            log = self._logs["translator", str(row["worker"])]
            if sharing := sharers.get(str(row["worker"])):
                evidence = (
                    f"gave the same text as another in {sharing.shared} of {sharing.answers} "
                    f"longer answers, most often as {', '.join(sharing.partners[:_PARTNERS])}; "
                    "independent "
                    f"translators match in {sharing.usual_rate:.1%} of comparisons"
                )
                row["flags"].append(_flag("shares-answers", evidence, log.shared.examples))
        if len(rated) < _LEAST_PEERS:
            return
        # Weighted by answers, so that many occasional workers do not set the standard.
        qualities, counts = ([row[key] for row in rated] for key in ("quality", "count"))
        usual = float(np.quantile(qualities, 0.5, weights=counts, method="inverted_cdf"))
        for row in rated:
            log, (low, high) = self._logs["translator", str(row["worker"])], row["quality_ci"]
            if row["count"] >= _LEAST_ANSWERS and high < usual - max(_FAR * spread, _LEAST_GAP):
                evidence = f"quality {low:.3f} to {high:.3f}, where {usual:.3f} is usual"
                row["flags"].append(_flag("low-quality", evidence, log.weakest()))


def _flag(name: str, evidence: str, examples: list[Record]) -> Record:
    return {"flag": name, "evidence": evidence, "examples": examples}


def _rank(row: Record) -> tuple[bool, bool, float]:
    return (
        row["role"] == "editor",
        row["quality"] is None,
        -(row["quality"] or row.get("effectiveness") or 0),
    )


@dataclass
class _Counts(Tally):
    machine_edits: int = 0


def report_workers(corpus: Corpus, report: WorkerReport, edits: EditLog | None) -> list[Record]:
    """Add the corpus to `report` and `edits`, and return a row for each worker."""

    def absorb(measured: tuple[list[Answer], Work]) -> None:
        report.add(*measured)
        if edits is not None:
            edits.add(measured[0])

    def measure(record: Record) -> tuple[list[Answer], Work]:
        measured = answers_in(record)
        corpus.tally(_Counts).machine_edits += machine_edits_in(record)
        return measured

    corpus.gather(measure, absorb)
    if count := corpus.tally(_Counts).machine_edits:
        corpus.note(f"edits by a language model, which are credited to nobody: {count:,}")
    rows = report.rows()
    if corpus.passed and not rows:
        corpus.note("warning: no candidate names its translator or editor")
    elif rows and rows[0]["role"] == "translator" and rows[0]["quality"] is None:
        corpus.note("warning: no segment has two translators' answers, so none was compared")
    return rows
