"""mt-edit: which records are edited, and what becomes of each answer."""

from array import array
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from corank_tools.core import records
from corank_tools.core.arrays import Floats, Ints
from corank_tools.core.errors import InputError
from corank_tools.core.records import Record, as_number
from corank_tools.core.sampling import size_of_share
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.core.translations import checked_translations
from corank_tools.formats.xml.escaping import NOT_XML
from corank_tools.llm.edit.drafts import Draft
from corank_tools.llm.edit.prompt import Edit, EditPrompt
from corank_tools.llm.prompt import Prompt, Question, is_readable
from corank_tools.llm.task import Progress, Task

_TRIES = 2
# The fields that rank the drafts, the most reliable first.
_SCORE_FIELDS = (
    "signals.judge",
    "predicted_score",
    "selected.confidence",
    "pair_score",
    "confidence",
)
_FAULTY, _UNKNOWN, _NOT_FOR_EDITING = (
    len(_SCORE_FIELDS),
    len(_SCORE_FIELDS) + 1,
    len(_SCORE_FIELDS) + 2,
)


@dataclass
class _Counts(Tally):
    final: int = 0
    withheld: int = 0
    afresh: int = 0
    unchanged: int = 0
    dropped: Counter[str] = field(default_factory=Counter)  # by the first objection


@dataclass
class Editor(Task):
    worst: float | None = None

    DONE, ASKS_AGAIN, ANSWERS_ARE_TEXTS = "edited", True, True

    def _new_prompt(self) -> Prompt:
        return EditPrompt(self.llm, self.instructions, self.max_tokens)

    def _add_terms(self, record: Record, corpus: Corpus | None = None) -> None:
        if self.glossary is not None:
            checked_translations(record)
            self.glossary.add_terms(record, corpus)

    def _survey(self, corpus: Corpus) -> None:
        def survey(record: Record) -> tuple[int, float]:
            self._add_terms(record, corpus)
            draft, has_source = Draft(record), is_readable(record.get("source"))
            corpus.tally(Progress).records += 1
            corpus.tally(Progress).no_source += not has_source
            is_final = draft.is_final
            corpus.tally(_Counts).final += has_source and is_final
            corpus.tally(_Counts).withheld += has_source and not is_final and draft.is_withheld
            if is_final or draft.is_withheld or not has_source:
                return _NOT_FOR_EDITING, 0
            violations = draft.violations  # this also checks the record's terms and length limit
            if self.worst is None:
                return _UNKNOWN, 0
            if draft.faults or violations:
                return _FAULTY, -bool(draft.faults)
            for kind, path in enumerate(_SCORE_FIELDS):
                if (x := records.field(record | draft.item, path, None)) is not None:
                    return kind, as_number(x, path)
            return _UNKNOWN, 0

        kinds, values = array("B"), array("d")

        def add(found: tuple[int, float]) -> None:
            kinds.append(found[0])
            values.append(found[1])

        corpus.gather(survey, add, spool=True)
        self._passed: dict[int, str] = {}  # by position, the key of each answer that will do
        self._chosen = _worst(np.asarray(kinds), np.asarray(values), self.worst)

    def _draft(self, record: Record) -> Draft:
        self._add_terms(record)
        return Draft(record)

    def _attempts(self, position: int, draft: Draft) -> tuple[list[Question], dict[str, str]]:
        """The questions so far, and the objections to the last answer."""
        questions, refused = [], None
        for _ in range(_TRIES):
            questions.append(draft.question(refused))
            keys = self._prompt.keys(questions[-1])
            if (edit := self._edit(draft, keys)) is None:
                return questions, {}
            if not (objections := draft.objections(edit.text)):
                self._passed[position] = keys[0]
                break
            refused = {"text": edit.text, "reason": "; ".join(objections.values())}
        return questions, objections

    def _edit(self, draft: Draft, keys: list[str]) -> Edit | None:
        if (answer := self._cache.get(keys)) is None:
            return None
        return Edit(
            answer["text"] and draft.spaced(answer["text"]), list(map(_one_line, answer["errors"]))
        )

    def _questions(self, position: int, record: Record) -> list[Question]:
        if not self._chosen[position] or position in self._passed:
            return []
        return self._attempts(position, self._draft(record))[0]

    def _answered(self, corpus: Corpus, position: int, record: Record) -> Record:
        if not self._chosen[position]:
            self._add_terms(record)
            return record
        draft, counts = self._draft(record), corpus.tally(_Counts)
        objections = {} if position in self._passed else self._attempts(position, draft)[1]
        edit = self._edit(draft, [self._passed[position]]) if position in self._passed else None
        if objections:
            counts.dropped[next(iter(objections))] += 1
        elif edit is None:
            corpus.tally(Progress).unanswered += 1
        else:
            draft.write(edit, self.llm)
            corpus.tally(Progress).done += 1
            counts.afresh += draft.text is None
            counts.unchanged += draft.text == edit.text
        return record

    def _warn(self, corpus: Corpus) -> None:
        super()._warn(corpus)
        counts = corpus.tally(_Counts)
        if counts.dropped:
            kinds = ", ".join(f"{kind}: {n:,}" for kind, n in counts.dropped.most_common())
            corpus.note(
                f"warning: edits dropped after a second try: {counts.dropped.total():,} ({kinds})"
            )
        for number, what in (
            (counts.final, "left alone, being post-edited or finished already"),
            (counts.withheld, "not sent, having a fault of your own"),
            (counts.afresh, "translated afresh, having no usable draft"),
            (counts.unchanged, "drafts that the model found right as they were"),
        ):
            if number:
                corpus.report(f"{what}: {number:,}")


def _one_line(sentence: str) -> str:
    return " ".join(NOT_XML.sub(" ", sentence).split())


def _worst(kinds: Ints, values: Floats, share: float | None) -> bytes:
    """For each record, whether it is edited. Scores other than the judge's count by rank."""
    is_open = kinds != _NOT_FOR_EDITING
    if share is None:
        return bytes(is_open.tobytes())
    if (kinds == _UNKNOWN).any() and not (kinds < _FAULTY).any():
        raise InputError(
            "--worst needs a score; pipe through consensus, binqe-predict or mt-judge first"
        )
    priority = np.select([kinds == _FAULTY, is_open], [values - 1, 0.5], np.inf)
    for kind in range(_FAULTY):
        own = values[kinds == kind]
        ranks = sum(np.sort(own).searchsorted(own, side) for side in ("left", "right")) / 2
        priority[kinds == kind] = ranks / max(len(own), 1) if kind else own / 100
    size = size_of_share(share, int(is_open.sum()))
    chosen = np.zeros(len(kinds), bool)
    chosen[np.argsort(priority, kind="stable")[:size]] = True
    return chosen.tobytes()
