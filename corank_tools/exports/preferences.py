"""Chosen and rejected translations of one prompt, for preference training."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from corank_tools.checks.verdict import Verdict, verdicts
from corank_tools.core.errors import UsageError
from corank_tools.core.records import Json, Record, judgements_of
from corank_tools.core.stream.corpus import Corpus
from corank_tools.exports.fields import (
    JUDGE,
    Fields,
    check_template,
    columns_in,
    filled,
    message,
    value_of,
)
from corank_tools.exports.rows import Rows, note_machine_edits, ranking
from corank_tools.text.languages import base_of
from corank_tools.text.markup import normalizer
from corank_tools.text.similarity import SIMILARITIES
from corank_tools.text.tokenizers import count_words
from corank_tools.text.wording import letters_and_digits

Rejected = Literal["plausible", "worst", "runner-up"]
_ROLES = {"prompt": "user", "chosen": "assistant", "rejected": "assistant"}

# What one major error costs, where MQM's 25 points are spread over a judge's 100.
_JUDGE_MARGIN = 20
_MIN_SIMILARITY, _USUAL_SHARE = 0.2, 0.6  # in chrF; unrelated sentences have less than the first
_SALAD_WORDS = 4  # a shorter text can be unlike the others and still be a real attempt


class Preference(NamedTuple):
    chosen: Record
    rejected: Record
    margin: float | None  # None where a fault decided, whatever the judge said
    is_judged: bool


@dataclass
class PreferenceOptions:
    """The fields are mt-export(1)'s flags."""

    prompt: str = "{source}"
    min_margin: float | None = None
    rejected: Rejected = "plausible"
    allow_faults: bool = False
    conversational: bool = False
    judged_only: bool = False

    def __post_init__(self) -> None:
        check_template(self.prompt)

    def pair_in(self, record: Record) -> Preference | None:
        ranked, judged = ranking(record), judgements_of(record, JUDGE)
        found = {each["index"]: own for each, own in zip(ranked, verdicts(record, ranked))}
        for each in ranked:
            if faults := found[each["index"]].faults:
                each["faults"] = faults
        pairs = self._clear_wins(ranked, judged)
        if not pairs or not (chosen := found[pairs[0].chosen["index"]]).is_exported:
            return None
        pairs = [x for x in pairs if self.allow_faults or not x.rejected.get("faults")]
        pairs = [x for x in pairs if _is_informative(record, chosen, found[x.rejected["index"]])]
        if pairs and self.rejected == "plausible":
            outliers = _implausible([x for x in ranked if not x.get("faults")], normalizer(record))
            pairs = [x for x in pairs if x.rejected["index"] not in outliers]
        return pairs[0 if self.rejected == "runner-up" else -1] if pairs else None

    def _clear_wins(self, ranked: list[Record], judged: dict[int, float]) -> list[Preference]:
        """The winner with each candidate that it beat by the margin, best first."""
        if is_judged := sum(each["index"] in judged for each in ranked) > 1:
            valid = [each for each in ranked if each["index"] in judged and not each.get("faults")]
            scored = [(each, judged[each["index"]]) for each in valid]
            scored.sort(key=lambda x: -x[1])  # the selector's order breaks the judge's ties
        else:
            scored = [] if self.judged_only else [(each, each["score"]) for each in ranked]
        if not scored or scored[0][0].get("faults"):
            return []
        (best, top), *others = scored
        least = _JUDGE_MARGIN if is_judged and self.min_margin is None else self.min_margin or 0
        gaps = ((each, round(top - score, 9)) for each, score in others)
        wins = [Preference(best, x, gap, is_judged) for x, gap in gaps if gap > 0 and gap >= least]
        if is_judged:  # junk comes last, whatever the judge said
            wins += [Preference(best, each, None, True) for each in ranked if each.get("faults")]
        return wins


def _is_informative(record: Record, chosen: Verdict, rejected: Verdict) -> bool:
    """The texts differ in their words, and the chosen one has no violation of its own."""
    normalize, language = normalizer(record), base_of(record.get("target_lang"))
    words = {letters_and_digits(normalize(side.text), language) for side in (chosen, rejected)}
    return len(words) > 1 and {*chosen.violations} <= {*rejected.violations}


def _implausible(valid: list[Record], normalize: Callable[[str], str]) -> set[int]:
    """The indices of texts that are far less like the others than those are like each other."""
    texts = [normalize(each["text"]) for each in valid]
    if len(texts) < 2:
        return set()
    pairwise = SIMILARITIES["chrf"](texts)
    np.fill_diagonal(pairwise, np.nan)
    similarity = np.nanmedian(pairwise, axis=1)
    minimum = max(_MIN_SIMILARITY, _USUAL_SHARE * np.median(similarity))
    return {
        each["index"]
        for each, text, own in zip(valid, texts, similarity)
        if own < minimum and count_words(text) >= _SALAD_WORDS
    }


def _value_of(record: Record, path: str, pair: Preference) -> Any:
    """A record's own `margin` hides the pair's, which `rejected.margin` always names."""
    side, _, rest = path.partition(".")
    if path == "rejected.margin" or (path == "margin" and path not in record):
        return pair.margin
    if side in ("chosen", "rejected") and rest and type(record.get(side)) is not dict:
        return value_of(record, f"candidate.{rest}", getattr(pair, side))
    return value_of(record, path)


def preference_rows(
    corpus: Corpus, rows: Rows, pairing: PreferenceOptions, fields: Fields = None
) -> Iterator[Json]:
    columns = columns_in(fields)
    if columns.keys() & _ROLES:
        raise UsageError("--fields cannot name a column prompt, chosen or rejected")

    def convert(record: Record) -> list[Json]:
        if (pair := pairing.pair_in(record)) is None:
            corpus.counts["no pair"] += 1
            return []
        prompt, chosen = filled(pairing.prompt, record), pair.chosen["text"]
        example = {"prompt": prompt, "chosen": chosen, "rejected": pair.rejected["text"]}
        if pairing.conversational:
            example = {key: [message(role, example[key])] for key, role in _ROLES.items()}
        example |= {name: _value_of(record, path, pair) for name, path in columns.items()}
        if not (pairing.conversational or prompt[-1:].isspace() or chosen[:1].isspace()):
            corpus.counts["run together"] += 1
        corpus.counts["judged" if pair.is_judged else "unjudged"] += 1
        corpus.counts["machine edits"] += "machine_edit" in pair.chosen
        return [example]

    yield from rows.of_records(corpus, convert)
    note_machine_edits(corpus)
    left, judged, unjudged = (corpus.counts[name] for name in ("no pair", "judged", "unjudged"))
    if left:
        corpus.note(
            f"left out {left:,} of {left + judged + unjudged:,} segments, which have no two valid "
            f"and different texts {'that a judge read, ' if pairing.judged_only else ''}"
            "with the margin between them"
        )
    if judged and unjudged:
        corpus.note(
            f"warning: {unjudged:,} of {judged + unjudged:,} pairs are from segments that no judge "
            "read, and are less reliable; --judged-only leaves them out"
        )
    if corpus.counts["run together"]:
        corpus.note(
            "warning: TRL will join each prompt to its answer with no space between them; "
            "give --conversational, or end --prompt with a line break"
        )
