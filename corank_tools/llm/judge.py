"""mt-judge: choose the records and texts that a model reads, and write its scores."""

import json
from array import array
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number, field, is_segment, is_usable, name_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import checked_translations
from corank_tools.llm.prompts import JudgePrompt, Question, is_readable
from corank_tools.llm.task import Task, check_range
from corank_tools.text.similarity import SIMILARITIES

# For one request, which then needs at most about 12,000 tokens of context in English.
_MAX_TEXTS, _MAX_CHARACTERS = 40, 40_000
_MAX_SEED = 2**32 - 1
# No other field of a record is sent.
_CONTEXT = ("source", "source_lang", "target_lang", "terms", "forbidden_terms")
# --sample takes the records that teach the most first, in this order.
_HAS_AUTHORS, _HAS_CHOICE, _HAS_TEXT, _UNREADABLE = range(4)
_WARNINGS = {
    "too long": "texts past the token limit are not read",
    "narrowed": "segments too large for one request, whose most typical texts alone are read",
    "removed": "earlier scores that were removed, as their segments were read again without them",
    "foreign": "earlier scores that were removed, as this judge did not give them",
}


class _JudgedRecord:
    """A validated record: the questions about it, and where their scores go."""

    def __init__(self, record: Record) -> None:
        translations = checked_translations(record)
        translations.check_signals()
        self._record = record
        # Each candidate, or the pair itself, with its text.
        self.items = list(zip(translations.items, translations.texts))
        self.texts = _distinct_readable(translations.texts)
        self.is_readable = bool(self.texts) and is_readable(record.get("source"))

    def question(self, texts: list[str]) -> Question:
        """The texts are sorted, so that their order in the record does not change the key."""
        context = {key: self._record[key] for key in _CONTEXT if self._record.get(key)}
        return Question(context, sorted(texts))

    def whole_question(self) -> Question:
        """Too many texts are narrowed to the most typical, as two requests would not compare."""
        if _fitting(self.texts) == self.texts:
            return self.question(self.texts)
        agreement = SIMILARITIES["ngram"](self.texts).sum(axis=1).round(9)
        order = np.argsort(-agreement, kind="stable")
        return self.question(_fitting([self.texts[index] for index in order]))

    def shortlist_question(self, size: int) -> Question:
        if not is_segment(self._record):
            raise RecordError("--shortlist is for segments, and this is a pair")
        scored = [
            (as_number(item["score"], f"candidates[{index}].score"), text)
            for index, (item, text) in enumerate(self.items)
            if item.get("score") is not None
        ]
        best = _distinct_readable([text for _, text in sorted(scored, key=lambda x: -x[0])])
        if not best and "selected" not in self._record:
            raise RecordError("--shortlist needs each candidate's score; pipe through consensus")
        return self.question(_fitting((best or self.texts)[:size]))  # a selector may score none

    def sample_rank(self, seed: int) -> tuple[int, int, int]:
        """How much the record teaches, its source's length if it is a segment, and a random key."""
        if not self.is_readable:
            return _UNREADABLE, 0, 0
        source, texts = self._record["source"], sorted(self.texts)
        # A hash of the texts, so that a larger sample includes a smaller one that is paid for.
        digest = blake2b(json.dumps([seed, source, texts]).encode(), digest_size=4).digest()
        authors = {name_of(item.get("translator")) for item, _ in self.items} - {None}
        kind = _HAS_TEXT if len(texts) == 1 else _HAS_CHOICE if len(authors) < 2 else _HAS_AUTHORS
        return kind, len(source) if is_segment(self._record) else 0, int.from_bytes(digest)

    def scores(self) -> dict[str, float]:
        """The judge's scores that the record already has, by text."""
        scores = {text: field(item, "signals.judge", None) for item, text in self.items if text}
        return {text: score for text, score in scores.items() if score is not None}

    def replace_scores(self, scores: dict[str, float]) -> int:
        """Returns the number of other scores removed, since they would not compare with these."""
        removed = 0
        for item, text in self.items:
            if text in scores:
                item["signals"] = (item.get("signals") or {}) | {"judge": scores[text]}
            elif item.get("signals"):
                removed += item["signals"].pop("judge", None) is not None
        return removed


def _distinct_readable(texts: list[str]) -> list[str]:
    return list(filter(is_readable, dict.fromkeys(texts)))


def _fitting(texts: list[str]) -> list[str]:
    """The first texts that fit in one request, and at least two, so that there is a choice."""
    lengths = np.cumsum([len(text) for text in texts[:_MAX_TEXTS]])
    return texts[: max(2, int(lengths.searchsorted(_MAX_CHARACTERS, "right")))]


@dataclass
class Judge(Task):
    sample: int | None = None
    shortlist: int | None = None
    seed: int = 0

    PROMPT = JudgePrompt

    def __post_init__(self) -> None:
        check_range("--sample", self.sample, 1)
        check_range("--shortlist", self.shortlist, 2, _MAX_TEXTS)
        check_range("--seed", self.seed, 0, _MAX_SEED)
        super().__post_init__()
        self._prompt.seed = self.seed
        self._sampled: set[int] | None = None

    def _choose_records(self, corpus: Corpus) -> None:
        def validate(record: Record) -> tuple[int, ...]:
            judged, counts = _JudgedRecord(self._add_terms(record, corpus)), self._counts
            if judged.is_readable and self.shortlist is not None:
                judged.shortlist_question(self.shortlist)
            elif judged.is_readable:
                counts["narrowed"] += _fitting(judged.texts) != judged.texts
            counts["too long"] += sum(is_usable(x) and not is_readable(x) for _, x in judged.items)
            counts["no source"] += not is_readable(record.get("source"))
            counts["records"] += 1
            return judged.sample_rank(self.seed) if self.sample else ()

        ranks = array("I")
        corpus.gather(validate, ranks.extend, spool=True)
        if ranks:
            kind, length, lot = np.reshape(ranks, (-1, 3)).T
            # Sources of middling length come first: short ones tell little, and long ones cost.
            least, most = np.quantile(length[kind == kind.min()], [0.25, 0.75], method="nearest")
            is_extreme = (length < least) | (length > most)
            self._sampled = set(np.lexsort((lot, is_extreme, kind))[: self.sample].tolist())
            if kind.min() == _HAS_CHOICE:
                corpus.note(
                    "warning: the candidates have no translators, so there are no authors to learn "
                    "and a sample teaches nothing about the rest; --shortlist reads a few of each"
                )

    def _questions(self, position: int, record: Record) -> list[Question]:
        judged = _JudgedRecord(self._add_terms(record))
        if not judged.is_readable or (self._sampled is not None and position not in self._sampled):
            return []
        whole = judged.whole_question()
        if self.shortlist is None or self._answer(whole):
            return [whole]
        return [judged.shortlist_question(self.shortlist)]

    def _with_answer(self, position: int, record: Record) -> Record:
        judged = _JudgedRecord(record)
        for question in self._questions(position, record):
            if (answer := self._answer(question)) is not None:
                scores = dict(zip(question.texts, answer, strict=True))
                self._counts.update(done=1, removed=judged.replace_scores(scores))
                return record
            self._counts["unanswered"] += 1
        if scores := judged.scores():  # they stay only if they are this judge's
            question = judged.question(list(scores))
            if self._answer(question) != [scores[text] for text in question.texts]:
                self._counts["foreign"] += judged.replace_scores({})
        return record

    def _warn(self, corpus: Corpus) -> None:
        super()._warn(corpus)
        for name, warning in _WARNINGS.items():
            corpus.warn_if_any(self._counts[name], warning)
