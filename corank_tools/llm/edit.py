"""mt-edit: choose the records that a model post-edits, and check and write its edits."""

import math
from array import array
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import numpy as np

from corank_tools.checks.faults import check_texts, own_faults
from corank_tools.checks.reasons import describe_all
from corank_tools.checks.terms.fields import mark_terms
from corank_tools.checks.verdict import Reason, verdict, verdicts
from corank_tools.core.arrays import Floats, Ints
from corank_tools.core.derived import forget
from corank_tools.core.errors import InputError, RecordError
from corank_tools.core.lineage import trace_lineage
from corank_tools.core.records import (
    Json,
    Record,
    as_number,
    field,
    name_of,
    selection_of,
    text_field,
)
from corank_tools.core.sampling import size_of_share
from corank_tools.core.states import ACCEPTED, APPROVED, has_post_edit, review_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import checked_translations, winner_in
from corank_tools.exports.fields import winning_text
from corank_tools.exports.rows import ranking
from corank_tools.formats.xml.escaping import NOT_XML
from corank_tools.llm.prompts import EditPrompt, Question, is_readable
from corank_tools.llm.task import Task

_TRIES, _MAX_OTHERS = 2, 4
_AFRESH = "There was no usable draft, so this was translated afresh."
# Authors, references and people's post-edits are not among these.
_CONTEXT = (
    *("source", "source_lang", "target_lang", "terms", "forbidden_terms"),
    *("context", "resname", "comment", "plural", "protected", "max_length"),
)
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


class _Draft:
    """The text to edit: a pair's mt, or a segment's winner. A model's earlier edit is ignored."""

    def __init__(self, record: Record) -> None:
        translations = checked_translations(record)
        translations.check_signals()
        self._record, self._is_pair = record, translations.is_pair
        self.item = record if self._is_pair else self._winner()
        text = self.item.get("mt") if self._is_pair else self.item.get("text")
        has_draft = is_readable(text) and (self._is_pair or not self.faults)
        self.text: str | None = text if has_draft else None
        if self.text and not self._is_pair and self.item.get("text") == record["selected"]["text"]:
            self.text = winning_text(record)

    @cached_property
    def faults(self) -> list[str]:
        return verdict(self._record, "mt").faults if self._is_pair else self._faults_in(self.item)

    @cached_property
    def _faults_by_candidate(self) -> dict[int, list[str]]:
        candidates = self._record["candidates"]
        return {id(x): own.faults for x, own in zip(candidates, verdicts(self._record, candidates))}

    def _faults_in(self, candidate: Record) -> list[str]:
        return self._faults_by_candidate.get(id(candidate), ["empty"])

    def _ranked(self) -> list[Record]:
        return [self._record["candidates"][each["index"]] for each in ranking(self._record)]

    def _winner(self) -> Record:
        if selection_of(self._record)["text"] is None:
            return {}
        if (winner := winner_in(self._record)) is None:
            raise RecordError("selected: it no longer fits the candidates; select again")
        if "machine_edit" not in winner:  # a selector without checks may have chosen junk
            others = self._ranked() if self._faults_in(winner) else []
            return next(filter(self._is_valid, others), winner)
        candidates = self._record["candidates"]
        original = trace_lineage(candidates).originals[self._record["selected"]["index"]]
        return {} if original is None else candidates[original]

    def _is_valid(self, candidate: Record) -> bool:
        return "machine_edit" not in candidate and not self._faults_in(candidate)

    @property
    def is_final(self) -> bool:
        """Whether a person has edited or finished it, or an audit has passed it."""
        record, review = self._record, review_of(self.item)
        if self._is_pair and record.get("post_edit") is not None:
            text_field(record, "post_edit")
            if has_post_edit(record) and "machine_edit" not in record:
                return True
        if review == ACCEPTED or record.get("route") == "accept":
            return not self.faults
        # A crowd's requester approves an assignment to pay for it, which finishes no text.
        return review == APPROVED and self.item.get("state") != APPROVED

    @property
    def is_withheld(self) -> bool:
        """Whether the user gave it a fault of their own, such as "pii". It is then never sent."""
        return bool(own_faults(self._record) or own_faults(self.item))

    @cached_property
    def violations(self) -> list[Reason]:
        return self._violations_in(self.text) if self.text else []

    def _violations_in(self, text: str) -> list[Reason]:
        return verdict(self._record, {"text": text}, faults=[]).violations

    def question(self, refused: Json | None = None) -> Question:
        context = {key: self._record[key] for key in _CONTEXT if self._record.get(key)}
        more = {"refused": refused} if refused else {}
        return Question(context | {"draft": self.text} | more, self._others)

    @cached_property
    def _others(self) -> list[str]:
        if self._is_pair or self.text is None:
            return []
        texts = (each["text"] for each in self._ranked() if self._is_valid(each))
        others = (text for text in texts if text != self.item["text"] and is_readable(text))
        return list(islice(others, _MAX_OTHERS))

    def with_edge_spaces(self, text: str) -> str:
        """Restore the spaces at either end, which models drop and a program string may need."""
        original = self.text or self._record["source"]
        return original.replace(original.strip(), text.strip(), 1) if text.strip() else ""

    def objections(self, text: str | None) -> dict[str, str]:
        """Why an edit cannot be used: each kind of objection, with its reason."""
        if text is None:
            return {"cut off": "it was cut off at the limit on its length"}
        faults = self._faults_beside(text, [self.text] if self.text and not self._is_pair else [])
        if faults and self._others:  # they may show that the source itself is unusual
            faults = self._faults_beside(text, [self.text or "", *self._others])
        found = dict(zip(faults, describe_all(self._record, text, faults)))
        source = self._record["source"]
        if {*NOT_XML.findall(text)} - {*source}:
            found["control characters"] = "it has a control character"
        if self.text and text.count("\n") != self.text.count("\n") == source.count("\n"):
            found["line breaks"] = "its line breaks are not the source's"
        # With no draft, an edit that breaks a term is still better than junk.
        violations = self._violations_in(text) if self.text else []
        if new := [each for each in violations if each not in self.violations]:
            found["terms or length"] = "; ".join(describe_all(self._record, text, new))
        return found

    def _faults_beside(self, text: str, others: list[str]) -> list[str]:
        return check_texts(self._record, [text, *others], with_outliers=False).faults.get(0, [])

    def write(self, text: str, errors: list[str], llm: str) -> None:
        errors = [" ".join(NOT_XML.sub(" ", error).split()) for error in errors]
        note: Json = {"llm": llm, "errors": errors}
        if self.text is None:
            note |= {"errors": [_AFRESH, *errors], "afresh": True}
        if not self._is_pair:
            self._write_candidate(text, note)
            return
        earlier = "machine_edit.instead_of" if "machine_edit" in self._record else "editor"
        if (editor := field(self._record, earlier, None)) is not None:
            note["instead_of"] = editor
        forget(self._record, "post_edit")
        self._record |= {"post_edit": text, "editor": llm, "machine_edit": note}

    def _write_candidate(self, text: str, note: Json) -> None:
        record, draft = self._record, self.item
        edited = {name_of(each.get("edit_of")) for each in record["candidates"]} - {None}
        candidates = record["candidates"] = [
            each
            for each in record["candidates"]
            if "machine_edit" not in each or name_of(each.get("id")) in edited
        ]
        ids = [name_of(each.get("id")) for each in candidates]

        def unused(name: str) -> str:
            return next(x for n in count(1) if (x := f"{name}{n}" if n > 1 else name) not in ids)

        if text == self.text:  # a text that the model left alone keeps its author
            self._select(draft)
            return
        new = {"id": unused("edit"), "text": text, "editor": note["llm"]}
        if self.text is not None:
            if name_of(draft.get("id")) is None:
                draft["id"] = unused("draft")
            if ids.count(name_of(draft["id"])) < 2:
                new["edit_of"] = draft["id"]
        new |= {key: draft[key] for key in ("target_codes",) if key in draft}
        scores = [each["score"] for each in candidates if each.get("score") is not None]
        new |= {"machine_edit": note, "score": math.floor(max(scores, default=0)) + 1}
        candidates.append(new)
        self._select(new)

    def _select(self, winner: Record) -> None:
        record, selected = self._record, self._record["selected"]
        index = next(i for i, each in enumerate(record["candidates"]) if each is winner)
        if "machine_edit" in winner or "machine_edit" in selected:
            record.pop("graph", None)  # it has a row for each candidate
        elif index == selected["index"]:
            return
        mark_terms(record)
        kept = {key: x for key, x in selected.items() if key in ("by", "confidence")}
        record["selected"] = winner | {"index": index} | kept


@dataclass
class Editor(Task):
    worst: float | None = None

    PROMPT, ASKS_AGAIN = EditPrompt, True

    def _choose_records(self, corpus: Corpus) -> None:
        def kind_and_score(record: Record) -> tuple[int, float]:
            draft = _Draft(self._add_terms(record, corpus))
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

    def _attempts(self, draft: _Draft) -> tuple[list[Question], Json | None, dict[str, str]]:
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
        return self._attempts(_Draft(self._add_terms(record)))[0] if self._chosen[position] else []

    def _with_answer(self, position: int, record: Record) -> Record:
        self._add_terms(record)
        if self._chosen[position]:
            _, edit, objections = self._attempts(draft := _Draft(record))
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
                corpus.note(f"{what}: {self._counts[name]:,}")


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
