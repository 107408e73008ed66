"""Chosen and rejected translations of one prompt, for preference training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from corank_tools.checks.verdict import Verdict, verdicts
from corank_tools.core.records import Record, judgements_of
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.core.stream.jsonl import encode_line
from corank_tools.export.fields import JUDGE, value_of
from corank_tools.export.prompts import check_template, filled, message
from corank_tools.export.rows import Rows, note_machine_edits, ranking
from corank_tools.text.languages import base_of
from corank_tools.text.markup import comparer
from corank_tools.text.similarity import SIMILARITIES
from corank_tools.text.tokenizers import count_words
from corank_tools.text.wording import letters_and_digits

Rejected = Literal["plausible", "worst", "runner-up"]

# What one major error costs, where MQM's 25 points are spread over a judge's 100.
_JUDGE_MARGIN = 20
_LEAST_LIKENESS, _USUAL_SHARE = 0.2, 0.6  # in chrF; unrelated sentences have less than the first
_SALAD_WORDS = 4  # a shorter text can be unlike its rivals and still be a real attempt


@dataclass
class _Counts(Tally):
    no_pair: int = 0
    judged: int = 0
    unread: int = 0
    run_together: int = 0
    machine_edits: int = 0


class Pair(NamedTuple):
    chosen: Record
    rejected: Record
    margin: float | None  # None where a fault decided, whatever the judge said
    is_judged: bool


@dataclass
class Preferences:
    """The fields are mt-export(1)'s flags."""

    prompt: str = "{source}"
    min_margin: float | None = None
    rejected: Rejected = "plausible"
    allow_faults: bool = False
    conversational: bool = False
    judged_only: bool = False

    def __post_init__(self) -> None:
        check_template(self.prompt)

    def of(self, record: Record) -> Record | None:
        """None where the segment shows no preference."""
        pair = self.pair_in(record)
        return None if pair is None else self.example(record, pair)

    def pair_in(self, record: Record) -> Pair | None:
        ranked, judged = ranking(record), judgements_of(record, JUDGE)
        found = {each["index"]: own for each, own in zip(ranked, verdicts(record, ranked))}
        for each in ranked:
            if faults := found[each["index"]].faults:
                each["faults"] = faults
        if sum(each["index"] in judged for each in ranked) > 1:
            pairs = self._by_judge(ranked, judged)
        else:
            pairs = [] if self.judged_only else self._by_score(ranked)
        pairs = [pair for pair in pairs if self.allow_faults or not pair.rejected.get("faults")]
        if pairs and not found[pairs[0].chosen["index"]].is_exported:
            return None
        pairs = [
            pair
            for pair in pairs
            if _is_telling(record, found[pair.chosen["index"]], found[pair.rejected["index"]])
        ]
        if pairs and self.rejected == "plausible":
            stray = _implausible(
                [each for each in ranked if not each.get("faults")], comparer(record)
            )
            pairs = [pair for pair in pairs if pair.rejected["index"] not in stray]
        return pairs[0 if self.rejected == "runner-up" else -1] if pairs else None

    def _by_score(self, ranked: list[Record]) -> list[Pair]:
        """The winner with each that it beat, best first. A winner with a fault is never chosen."""
        if not ranked or ranked[0].get("faults"):
            return []
        return _clear_wins([(each, each["score"]) for each in ranked], self.min_margin or 0, False)

    def _by_judge(self, ranked: list[Record], judged: dict[int, float]) -> list[Pair]:
        """The same for the judge's favourite. The selector breaks its ties, and junk comes last."""
        sound = [each for each in ranked if each["index"] in judged and not each.get("faults")]
        if not sound:
            return []
        scored = sorted(((each, judged[each["index"]]) for each in sound), key=lambda x: -x[1])
        least = _JUDGE_MARGIN if self.min_margin is None else self.min_margin
        junk = [Pair(scored[0][0], each, None, True) for each in ranked if each.get("faults")]
        return _clear_wins(scored, least, True) + junk

    def example(self, record: Record, pair: Pair) -> Record:
        prompt = filled(self.prompt, record)
        texts = {"prompt": prompt, "chosen": pair.chosen["text"], "rejected": pair.rejected["text"]}
        if not self.conversational:
            return texts
        return {
            key: [message("user" if key == "prompt" else "assistant", text)]
            for key, text in texts.items()
        }


def _clear_wins(scored: list[tuple[Record, float]], least: float, is_judged: bool) -> list[Pair]:
    (best, top), *rivals = scored
    margins = ((each, round(top - score, 9)) for each, score in rivals)
    return [Pair(best, each, gap, is_judged) for each, gap in margins if gap > 0 and gap >= least]


def _is_telling(record: Record, chosen: Verdict, rejected: Verdict) -> bool:
    """The texts differ in their words, and nothing is known against the chosen one alone."""
    bare, language = comparer(record), base_of(record.get("target_lang"))
    words = {letters_and_digits(bare(side.text), language) for side in (chosen, rejected)}
    return len(words) > 1 and {*chosen.violations} <= {*rejected.violations}


def _implausible(sound: list[Record], bare: Callable[[str], str]) -> set[int]:
    """The indices of texts that are far less like the others than those are like each other."""
    texts = [bare(each["text"]) for each in sound]
    if len(texts) < 2:
        return set()
    alike = SIMILARITIES["chrf"](texts)
    np.fill_diagonal(alike, np.nan)
    likeness = np.nanmedian(alike, axis=1)
    least = max(_LEAST_LIKENESS, _USUAL_SHARE * np.median(likeness))
    return {
        each["index"]
        for each, text, own in zip(sound, texts, likeness)
        if own < least and count_words(text) >= _SALAD_WORDS
    }


def _value_of(record: Record, path: str, pair: Pair) -> Any:
    """A record's own fields come first, so `rejected.margin` names the pair's in any record."""
    side, _, rest = path.partition(".")
    if path == "rejected.margin" or (path == "margin" and path not in record):
        return pair.margin
    if side in ("chosen", "rejected") and rest and type(record.get(side)) is not dict:
        return value_of(record, f"candidate.{rest}", getattr(pair, side))
    return value_of(record, path)


def _runs_together(example: Record) -> bool:
    """TRL joins a plain prompt and its answer with nothing between them."""
    prompt, answer = example["prompt"], example["chosen"]
    return type(prompt) is str and not (prompt[-1:].isspace() or answer[:1].isspace())


def export_preferences(
    corpus: Corpus,
    rows: Rows,
    pairing: Preferences,
    paths: dict[str, str],
    write: Callable[[bytes], object],
) -> None:
    """`paths` are the further fields, by column."""

    def serialize(record: Record) -> list[bytes]:
        if (pair := pairing.pair_in(record)) is None:
            corpus.tally(_Counts).no_pair += 1
            return []
        example = pairing.example(record, pair)
        line = encode_line(example | {key: _value_of(record, paths[key], pair) for key in paths})
        corpus.tally(_Counts).judged += pair.is_judged
        corpus.tally(_Counts).unread += not pair.is_judged
        corpus.tally(_Counts).run_together += _runs_together(example)
        corpus.tally(_Counts).machine_edits += "machine_edit" in pair.chosen
        return [line]

    rows.each_record(corpus, serialize, write)
    counts = corpus.tally(_Counts)
    note_machine_edits(corpus, counts.machine_edits)
    left, judged, unread = counts.no_pair, counts.judged, counts.unread
    if left:
        corpus.note(
            f"left out {left:,} of {left + judged + unread:,} segments, which have no two sound "
            f"and different texts {'that a judge read, ' * pairing.judged_only}"
            "with the margin between them"
        )
    if judged and unread:
        corpus.note(
            f"warning: {unread:,} of {judged + unread:,} pairs are from segments that no judge "
            "read, and are less reliable; --judged-only leaves them out"
        )
    if corpus.tally(_Counts).run_together:
        corpus.note(
            "warning: TRL will join each prompt to its answer with no space between them; "
            "give --conversational, or end --prompt with a line break"
        )
