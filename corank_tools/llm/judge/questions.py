"""What is asked about a record, and where its scores go. Nothing else in it is ever sent."""

from typing import NamedTuple

import numpy as np

from corank_tools.core.errors import RecordError
from corank_tools.core.records import Record, as_number, field, is_segment
from corank_tools.core.translations import checked_translations
from corank_tools.llm.judge.prompt import Scores
from corank_tools.llm.prompt import Question, is_readable
from corank_tools.text.similarity import SIMILARITIES

# In one request, which then needs some 12,000 tokens of context at most in English.
MAX_TEXTS, MAX_CHARACTERS = 40, 40_000
_CONTEXT = ("source", "source_lang", "target_lang", "terms", "forbidden_terms")


class Owner(NamedTuple):
    """A candidate or a pair, with the text of it that is judged."""

    item: Record
    text: str | None


def owners_of(record: Record) -> list[Owner]:
    """Checks the record too."""
    translations = checked_translations(record)
    translations.check_signals()
    return list(map(Owner, translations.holders, translations.texts))


def readable_texts(owners: list[Owner]) -> list[str]:
    return [text for text in dict.fromkeys(o.text for o in owners) if text and is_readable(text)]


def _by_score(owners: list[Owner]) -> list[str]:
    """The distinct texts that a selector scored, the best first."""
    scored = [
        (as_number(owner.item["score"], f"candidates[{index}].score"), owner)
        for index, owner in enumerate(owners)
        if owner.item.get("score") is not None
    ]
    return readable_texts([owner for _, owner in sorted(scored, key=lambda each: -each[0])])


def _by_agreement(texts: list[str]) -> list[str]:
    agreement = SIMILARITIES["ngram"](texts).sum(axis=1).round(9)
    return [texts[index] for index in np.argsort(-agreement, kind="stable")]


def _fitting(texts: list[str]) -> list[str]:
    """As many of the first as one request holds, and at least two, so that there is a choice."""
    fit = np.searchsorted(np.cumsum([len(t) for t in texts[:MAX_TEXTS]]), MAX_CHARACTERS, "right")
    return texts[: max(2, int(fit))]


def _question(record: Record, texts: list[str]) -> Question:
    """The texts are sorted, so that their order in a record does not matter."""
    return Question({key: record[key] for key in _CONTEXT if record.get(key)}, sorted(texts))


def whole_question(record: Record, owners: list[Owner]) -> Question | None:
    """Too large a pool is narrowed, as the scores of separate requests would not compare."""
    texts = readable_texts(owners)
    if not texts or not is_readable(record.get("source")):
        return None
    if len(texts) > 2 and len(_fitting(texts)) < len(texts):
        texts = _fitting(_by_agreement(texts))
    return _question(record, texts)


def shortlist_question(record: Record, owners: list[Owner], size: int) -> Question:
    """For a record that has a `whole_question`."""
    if not is_segment(record):
        raise RecordError("--shortlist is for segments, and this is a pair")
    if not (texts := _by_score(owners)):
        if "selected" not in record:
            raise RecordError("--shortlist needs each candidate's score; pipe through consensus")
        texts = readable_texts(owners)  # the selector was told to hide them all
    return _question(record, _fitting(texts[:size]))


def write_scores(owners: list[Owner], question: Question, scores: Scores) -> int:
    """Returns the number of older scores removed, since they would not compare with these."""
    by_text: dict[str | None, float] = dict(zip(question.texts, scores, strict=True))
    removed = 0
    for item, text in owners:
        if text in by_text:
            item["signals"] = (item.get("signals") or {}) | {"judge": by_text[text]}
        elif item.get("signals"):
            removed += item["signals"].pop("judge", None) is not None
    return removed


def earlier_answer(record: Record, owners: list[Owner]) -> tuple[Question, Scores] | None:
    """The question that the record's present scores would have answered."""
    scores = {text: field(item, "signals.judge", None) for item, text in owners if text}
    question = _question(record, [text for text, score in scores.items() if score is not None])
    return (question, [scores[text] for text in question.texts]) if question.texts else None
