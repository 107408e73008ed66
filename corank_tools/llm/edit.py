"""mt-edit: choose the records that a model post-edits, and check and write its edits."""

from array import array
from collections import Counter
from dataclasses import dataclass

import numpy as np

from corank_tools.core.arrays import Floats, Ints
from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, as_number, field
from corank_tools.core.sampling import size_of_share
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import checked_translations
from corank_tools.llm.drafts import Draft
from corank_tools.llm.prompts import EditPrompt, Question, is_readable
from corank_tools.llm.task import Task

_TRIES = 2
# The fields by which --worst ranks a draft, the most reliable first.
_SCORES = ("signals.judge", "predicted_score", "selected.confidence", "pair_score", "confidence")
# A draft's kind is the index of its score's field, or one of these.
_FAULTY, _UNSCORED, _NOT_FOR_EDITING = range(len(_SCORES), len(_SCORES) + 3)
_REPORTS = {
    "final": "left alone, being post-edited or finished already",
    "withheld": "not sent, having a fault of your own",
    "afresh": "translated afresh, having no usable draft",
    "unchanged": "drafts that the model found right as they were",
}


@dataclass
class Editor(Task):
    worst: float | None = None

    PROMPT, ASKS_AGAIN = EditPrompt, True

    def _add_terms(self, record: Record, corpus: Corpus | None = None) -> Record:
        if self.glossary is not None:
            checked_translations(record)
            self.glossary.add_terms(record, corpus)
        return record

    def _choose_records(self, corpus: Corpus) -> None:
        def kind_and_score(record: Record) -> tuple[int, float]:
            draft = Draft(self._add_terms(record, corpus))
            self._counts["records"] += 1
            skipped = "final" if draft.is_final else "withheld" if draft.is_withheld else None
            if skipped := skipped if is_readable(record.get("source")) else "no source":
                self._counts[skipped] += 1
                return _NOT_FOR_EDITING, 0
            violations = draft.violations  # this also validates the terms and the length limit
            if self.worst is None:
                return _UNSCORED, 0
            if draft.faults or violations:
                return _FAULTY, -bool(draft.faults)
            for kind, path in enumerate(_SCORES):
                if (score := field(record | draft.item, path, None)) is not None:
                    return kind, as_number(score, path)
            return _UNSCORED, 0

        found = array("d")
        corpus.gather(kind_and_score, found.extend, spool=True)
        kinds, scores = np.reshape(found, (-1, 2)).T
        self._chosen = kinds != _NOT_FOR_EDITING
        if self.worst is not None:
            size = size_of_share(self.worst, int(self._chosen.sum()))
            self._chosen[_worst_first(kinds, scores)[size:]] = False
        self._dropped = Counter[str]()  # by the first objection

    def _attempts(self, draft: Draft) -> tuple[list[Question], Record | None, dict[str, str]]:
        """Return the questions so far, the last one's edit if it is cached, and any objections."""
        questions, refused = [], None
        for _ in range(_TRIES):
            questions.append(draft.question(refused))
            if (edit := self._answer(questions[-1])) is None:
                return questions, None, {}
            edit["text"] = edit["text"] and draft.with_edge_spaces(edit["text"])
            if not (objections := draft.objections(edit["text"])):
                break
            refused = {"text": edit["text"], "reason": "; ".join(objections.values())}
        return questions, edit, objections

    def _questions(self, position: int, record: Record) -> list[Question]:
        return self._attempts(Draft(self._add_terms(record)))[0] if self._chosen[position] else []

    def _with_answer(self, position: int, record: Record) -> Record:
        self._add_terms(record)
        if self._chosen[position]:
            _, edit, objections = self._attempts(draft := Draft(record))
            if objections:
                self._dropped[next(iter(objections))] += 1
            elif edit is None:
                self._counts["unanswered"] += 1
            else:
                draft.write(edit["text"], edit["errors"], self.llm)
                self._counts["done"] += 1
                self._counts["afresh"] += draft.text is None
                self._counts["unchanged"] += draft.text == edit["text"]
        return record

    def _warn(self, corpus: Corpus) -> None:
        super()._warn(corpus)
        if total := self._dropped.total():
            kinds = ", ".join(f"{kind}: {n:,}" for kind, n in self._dropped.most_common())
            corpus.note(f"warning: edits dropped after a second try: {total:,} ({kinds})")
        for name, what in _REPORTS.items():
            if self._counts[name]:
                corpus.report(f"{what}: {self._counts[name]:,}")


def _worst_first(kinds: Floats, scores: Floats) -> Ints:
    """Order the records for --worst. Scores other than the judge's count by their rank."""
    if (kinds == _UNSCORED).any() and not (kinds < _FAULTY).any():
        advice = "pipe through consensus, binqe-predict or mt-judge first"
        raise InputError(f"--worst needs a score; {advice}")
    priority = np.select([kinds == _FAULTY, kinds == _NOT_FOR_EDITING], [scores - 1, np.inf], 0.5)
    for kind in range(len(_SCORES)):
        own = scores[kinds == kind]
        ranks = sum(np.sort(own).searchsorted(own, side) for side in ("left", "right")) / 2
        priority[kinds == kind] = ranks / max(len(own), 1) if kind else own / 100
    return np.argsort(priority, kind="stable")
