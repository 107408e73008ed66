"""The rows of worker-report."""

import numpy as np

from corank_tools.core.records import Record
from corank_tools.selection.workers.answers import Answer
from corank_tools.selection.workers.log import WorkerLog
from corank_tools.selection.workers.rating import RatingLearner, Ratings, Work

_Z_95 = 1.96
_PARTNERS = 3
_LEAST_PEERS = 3
_LEAST_ANSWERS = 5
_FAR = 0.75  # of the usual spread of agreement within a segment
_LEAST_GAP = 0.03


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
        """The flags that come of comparing one with the rest."""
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
        # Of the work, not of the workers, so that many passers-by do not set the standard.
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
