"""The rows of worker-report."""

from corank_tools.records import Record
from corank_tools.workers.answers import Answer
from corank_tools.workers.log import WorkerLog
from corank_tools.workers.reliability import Evidence, QualityLearner

_Z_95 = 1.96


class WorkerReport:
    """Collects each record's `answers_in`."""

    def __init__(self) -> None:
        self._learner = QualityLearner()
        self._logs: dict[tuple[str, str], WorkerLog] = {}

    def add(self, answers: list[Answer], evidence: Evidence | None) -> None:
        self._learner.add(evidence)
        for answer in answers:
            key = (answer.role, str(answer.worker))
            if key not in self._logs:
                self._logs[key] = WorkerLog(answer.worker, answer.role)
            self._logs[key].add(answer)

    def rows(self) -> list[Record]:
        """Translators and then editors, each from best to worst."""
        qualities, translator_errors, editor_errors = self._learner.estimate()
        estimates = {
            "translator": (qualities.translators, translator_errors),
            "editor": (qualities.editors, editor_errors),
        }
        has_references = any(log.ter_gold.count for log in self._logs.values())
        rows = []
        for (role, name), log in self._logs.items():
            row: Record = {
                "worker": log.worker,
                "role": role,
                "count": log.count,
                "words": log.words,
            }
            row |= {"blank": log.blank.count, "quality": None, "quality_ci": None}
            means, errors = estimates[role]
            if name in means:
                quality, reach = means[name], _Z_95 * errors[name]
                row["quality"] = round(quality, 6) + 0.0
                row["quality_ci"] = [round(quality - reach, 6), round(quality + reach, 6)]
            if role == "editor":
                row["aggressiveness"] = log.ter_edit.rounded()
            if has_references:
                row["ter_gold"] = log.ter_gold.rounded()
                if role == "editor":
                    row["effectiveness"] = log.ter_delta.rounded(-1)
            rows.append(row | {"flags": log.flags()})
        return sorted(rows, key=_rank)


def _rank(row: Record) -> tuple[bool, bool, float]:
    return (
        row["role"] == "editor",
        row["quality"] is None,
        -(row["quality"] or row.get("effectiveness") or 0),
    )
