"""The rows of an export: which records it takes, and which of their texts."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar, get_args

from corank_tools.checks.faults import faults_of
from corank_tools.checks.verdict import UNFINISHED, Verdict, verdict, verdicts
from corank_tools.core.errors import RecordError, at_most_one
from corank_tools.core.records import (
    Record,
    as_number,
    candidates_of,
    check_shared_fields,
    is_segment,
    is_usable,
    label_of,
    selection_of,
    text_field,
)
from corank_tools.core.states import (
    ACCEPTED,
    Review,
    has_draft_state,
    review_of,
    review_of_mt,
    was_not_edited,
)
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import is_monolingual
from corank_tools.exports.budget import within_budget
from corank_tools.exports.fields import HAS_TARGET, TARGET, confidence_of, value_of
from corank_tools.text.markup import normalizer

Output = TypeVar("Output")
# A row's candidate, if it is for one, and the verdict on its translation, if it has one.
_Row = tuple[Record | None, Verdict | None]

# Of the fields that are written, the first one listed here gets the row's verdict.
_TRANSLATIONS = (TARGET, "selected.text", "post_edit", "mt", "text", "candidate.text")


def ranking(record: Record) -> list[Record]:
    """The distinct candidates that competed, the winner first, each with its index."""
    if not is_segment(record):
        raise RecordError("candidates: missing; only a segment has candidates to rank")
    winner, form = selection_of(record).get("index"), normalizer(record)
    scored = [
        candidate
        | {"index": index, "score": as_number(candidate["score"], f"candidates[{index}].score")}
        for index, candidate in enumerate(record["candidates"])
        if candidate.get("score") is not None and is_usable(candidate["text"])
    ]
    if not scored and record["selected"]["text"] is not None:
        raise RecordError(
            "candidates: none has a score; pipe through consensus or another selector"
        )
    distinct: dict[tuple[str, ...], Record] = {}
    for candidate in sorted(scored, key=lambda each: (each["index"] != winner, -each["score"])):
        distinct.setdefault(tuple(form(candidate["text"]).split()), candidate)
    return list(distinct.values())


def text_at(record: Record, path: str) -> str | None:
    """Which of the record's texts a field holds, as `verdict` names them."""
    if HAS_TARGET.isdisjoint(record):
        return path
    if path in (TARGET, "selected.text"):
        return None
    text = value_of(record, path)
    if path != "mt" and not is_monolingual(record) and text == value_of(record, TARGET):
        return None
    return "mt" if text == record.get("mt", "") else path.removeprefix(".")


@dataclass
class Rows:
    """The fields are mt-export(1)'s flags."""

    label: int | None = None
    label_field: str = "label"
    min_confidence: float | None = None
    best: float | None = None
    worst: float | None = None
    words: int | None = None
    drop_faults: bool = False
    keep_faults: bool = False
    candidates: bool = False
    top: int | None = None

    def __post_init__(self) -> None:
        at_most_one(candidates=self.candidates, top=self.top)
        at_most_one(drop_faults=self.drop_faults, keep_faults=self.keep_faults)
        at_most_one(best=self.best is not None, worst=self.worst is not None, words=self.words)
        self._budget = self.best, self.worst, self.words
        self._has_budget = self._budget != (None, None, None)

    def passes_filters(self, record: Record) -> bool:
        """This also validates the record."""
        if "candidates" in record:
            candidates_of(record)
        else:
            check_shared_fields(record)
        if self.label is not None:
            if self.label_field == "label" and was_not_edited(record):
                return False  # it has no label
            if label_of(record, self.label_field) != self.label:
                return False
        return self.min_confidence is None or confidence_of(record) >= self.min_confidence

    def chosen(self, corpus: Corpus, count_rows: Callable[[Record], int]) -> bytes:
        """Spool the corpus, and say for each record whether it has rows and fits any budget."""
        if self._has_budget:
            return within_budget(corpus, count_rows, *self._budget)
        mask = bytearray()
        corpus.gather(lambda record: bool(count_rows(record)), mask.append, spool=True)
        return bytes(mask)

    def of_records(
        self,
        corpus: Corpus,
        convert: Callable[[Record], list[Output]],
        count_rows: Callable[[Record], int] = lambda _: 1,
    ) -> Iterator[Output]:
        """What `convert` makes of each record that passes the filters and fits the budget.

        `convert` may run in another process.
        """

        def converted(record: Record) -> list[Output]:
            return convert(record) if self.passes_filters(record) else []

        if not self._has_budget:
            return chain.from_iterable(corpus.map(converted))
        kept = self.chosen(corpus, lambda x: count_rows(x) if self.passes_filters(x) else 0)
        return chain.from_iterable(corpus.revisit_some(lambda _, x: converted(x), kept))

    def of_corpus(
        self,
        corpus: Corpus,
        serialize: Callable[[Record, Record | None], Output],
        paths: Collection[str] = (TARGET,),
        blank: Output | None = None,
        *,
        aligns_candidates: bool = True,
    ) -> Iterator[Output]:
        """Each row that the verdict does not exclude, serialized from its record and candidate.

        `paths` are the fields that are written, and a `blank` stands in for an excluded row. With
        `aligns_candidates`, --candidates keeps junk, so that lines stay aligned with score files.
        """
        # The field whose text decides whether a row is written. With none, every row is.
        path = next((each for each in _TRANSLATIONS if each in paths), None)
        if self.drop_faults:
            path = "mt" if "mt" in paths else path or TARGET
        elif self.candidates and aligns_candidates:
            path = None
        # Raw MT that is picked by its predicted label is expected to be a draft.
        with_drafts = path == "mt" and self.label_field == "predicted"
        has_target, has_review = TARGET in paths, "review" in paths
        lacks_translation = "source" in paths and not has_target
        is_by_candidate = self.candidates or self.top is not None
        is_by_target = path == TARGET and not is_by_candidate

        def rows_of(record: Record) -> list[_Row]:
            if is_by_candidate:
                return self._candidate_rows(record, path)
            if lacks_translation and is_monolingual(record):
                return [(None, verdict(record, "source"))]
            return [(None, verdict(record, text_at(record, path)) if path else None)]

        def count_rows(record: Record) -> int:
            found = [each.exclusions(with_drafts) if each else () for _, each in rows_of(record)]
            if self.keep_faults:
                return len(found)
            if all(found):
                corpus.counter("excluded").update(found)
            return found.count(())

        def convert(record: Record) -> list[Output]:
            outputs = []
            # A pair's target is the usual case, and worth a short cut.
            rows = [(None, verdict(record))] if is_by_target and "mt" in record else rows_of(record)
            for candidate, found in rows:
                shown = _with_review(record, candidate, found) if has_review else record
                output = serialize(shown, candidate)  # a missing field is an error in any row
                if found and (exclusions := found.exclusions(with_drafts)):
                    corpus.counter("excluded")[exclusions] += 1
                    if not self.keep_faults:
                        if blank is not None:
                            outputs.append(blank)
                        continue
                outputs.append(output)
                if found and found.has("machine-edit"):
                    corpus.counts["machine edits"] += 1
                if candidate is None and has_target and "mt" in record:
                    corpus.counts["mt" if record.get("post_edit") is None else "post-edits"] += 1
            return outputs

        yield from self.of_records(corpus, convert, count_rows)
        outcome = "left out {}" if blank is None else "wrote an empty line for {}"
        note_excluded(corpus, "warning: wrote {}" if self.keep_faults else outcome)
        note_machine_edits(corpus)
        if corpus.counts["post-edits"]:
            corpus.warn_if_any(corpus.counts["mt"], "wrote the mt of pairs that have no post-edit")

    def _candidate_rows(self, record: Record, path: str | None) -> list[_Row]:
        if self.top is not None:
            ranked = ranking(record)
            found = zip(ranked, verdicts(record, ranked))
            best = [each for i, each in enumerate(found) if not (i and each[1].faults)][: self.top]
            return [
                (candidate | {"rank": rank}, own if path else None)
                for rank, (candidate, own) in enumerate(best, 1)
            ]
        if not is_segment(record):
            candidate = {"text": text_field(record, "mt"), "faults": faults_of(record) or None}
            return [(candidate, verdict(record, "mt") if path else None)]
        candidates = [each | {"index": index} for index, each in enumerate(record["candidates"])]
        if path is None:
            return [(each, None) for each in candidates]
        return list(zip(candidates, verdicts(record, candidates)))


def _with_review(record: Record, candidate: Record | None, found: Verdict | None) -> Record:
    """With the review status of the row's text, unless the user has a field of that name."""
    if record.get("review") not in (None, *get_args(Review)):
        return record
    found = found or verdict(record, candidate if is_segment(record) else candidate and "mt")
    return record | {"review": found.review}


def provenance(record: Record, candidate: Record | None, path: str) -> Record:
    """What a translation memory keeps of how a row's text was made."""
    item = (candidate if is_segment(record) else None) or record.get("selected") or record
    review, author = review_of(item | {"route": record.get("route")}), item.get("editor")
    is_edit = True
    if item is record and record.get("post_edit") is not None:
        if path == "mt" or candidate is not None:
            review, author, is_edit = review_of_mt(record), None, False
        elif "machine_edit" in record and record["post_edit"] == record.get("mt"):
            author, is_edit = None, False  # a text that the model left alone keeps its author
    found = {"review": review, "author": author or item.get("translator")}
    if is_edit and "machine_edit" in item:
        found["machine_edit"] = item["machine_edit"]
    elif has_draft_state(item) and review != ACCEPTED:
        found["state"] = item["state"]
    return found


def note_machine_edits(corpus: Corpus) -> None:
    if count := corpus.counts["machine edits"]:
        corpus.note(f"targets that a language model edited: {count:,}")


def note_excluded(corpus: Corpus, outcome: str) -> None:
    """Report the rows that were counted by their exclusions. `outcome` has a {} for them."""
    rows = corpus.counter("excluded")
    faulty = {key: count for key, count in rows.items() if key != (UNFINISHED,)}
    kinds: Counter[str] = Counter()
    for key, count in faulty.items():
        kinds.update(dict.fromkeys(key, count))
    listed = ", ".join(f"{name}: {count:,}" for name, count in kinds.most_common())
    for total, what in (
        (sum(faulty.values()), f"with a fault ({listed})"),
        (rows[UNFINISHED,], "that the file had as fuzzy, unreviewed or rejected"),
    ):
        if total:
            corpus.note(outcome.format(f"{total:,} {'target' if total == 1 else 'targets'} {what}"))
