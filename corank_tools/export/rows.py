"""The rows that an export has: of which records, and for which of their candidates."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from corank_tools.checks.faults import faults_of
from corank_tools.checks.verdict import Verdicts
from corank_tools.core.errors import RecordError, at_most_one
from corank_tools.core.records import (
    Record,
    as_number,
    is_segment,
    is_usable,
    selection_of,
    text_field,
)
from corank_tools.core.shares import size_of_share
from corank_tools.core.states import is_doubted
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.tally import Tally
from corank_tools.export.fields import TARGET, Filter, is_unedited, quality_of
from corank_tools.export.vetting import UNFINISHED, announce, translation_among, verdict_at
from corank_tools.text.markup import comparer
from corank_tools.text.tokenizers import count_words

Spelt = TypeVar("Spelt")


@dataclass
class _Counts(Tally):
    unfit: Counter[tuple[str, ...]] = field(default_factory=Counter)
    machine_edits: int = 0
    by_edited: Counter[bool] = field(default_factory=Counter)


def ranking(record: Record) -> list[Record]:
    """The distinct candidates that competed, the winner first, each with its index."""
    if not is_segment(record):
        raise RecordError("candidates: missing; only a segment has candidates to rank")
    winner, form = selection_of(record).get("index"), comparer(record)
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


@dataclass
class Rows:
    """The fields are mt-export(1)'s flags."""

    wanted: Filter = field(default_factory=Filter)
    best: float | None = None
    worst: float | None = None
    drop_faults: bool = False
    keep_faults: bool = False
    candidates: bool = False
    top: int | None = None
    words: int | None = None
    is_listing: bool = True  # `candidates` then has them all, to match other programs' scores

    def __post_init__(self) -> None:
        at_most_one(candidates=self.candidates, top=self.top)
        at_most_one(drop_faults=self.drop_faults, keep_faults=self.keep_faults)
        at_most_one(best=self.best is not None, worst=self.worst is not None, words=self.words)

    def export(
        self,
        corpus: Corpus,
        spell: Callable[[Record, Record | None], Spelt],
        write: Callable[[Spelt], object],
        paths: Collection[str] = (TARGET,),
        blank: Spelt | None = None,
    ) -> None:
        """`spell` gets a record and the row's candidate, and may run in another process.

        It writes the fields in `paths`. A `blank` takes the place of a row that is unfit.
        """

        def spell_all(record: Record) -> list[Spelt]:
            if not self.wanted.keeps(record):
                return []
            rows = []
            for candidate, flaws in self._vetted(record, paths):
                row = spell(record, candidate)  # a missing field is an error in any row
                if flaws:
                    corpus.tally(_Counts).unfit[flaws] += 1
                if flaws and not self.keep_faults:
                    rows += [] if blank is None else [blank]
                    continue
                rows.append(row)
                holder = candidate or record.get("selected") or record
                if type(holder) is dict and "machine_edit" in holder:
                    is_written = translation_among(paths) not in (None, "mt")
                    corpus.tally(_Counts).machine_edits += is_written
                if candidate is None and TARGET in paths and "mt" in record:
                    corpus.tally(_Counts).by_edited[not is_unedited(record)] += 1
            return rows

        def write_all(rows: list[Spelt]) -> None:
            for row in rows:
                write(row)

        if self.best is None and self.worst is None and self.words is None:
            corpus.gather(spell_all, write_all)
        else:
            kept = self._share(corpus, paths)
            for rows in corpus.revisit(lambda i, record: spell_all(record) if kept[i] else []):
                write_all(rows)
        counts = corpus.tally(_Counts)
        fate = "left out {}" if blank is None else "wrote an empty line for {}"
        announce(counts.unfit, "warning: wrote {}" if self.keep_faults else fate, corpus.note)
        if counts.machine_edits:
            corpus.note(f"targets that a language model edited: {counts.machine_edits:,}")
        if counts.by_edited[True]:
            corpus.warn_if_any(
                counts.by_edited[False], "wrote the mt of pairs that have no post-edit"
            )

    def _vetted(
        self, record: Record, paths: Collection[str]
    ) -> Iterator[tuple[Record | None, tuple[str, ...]]]:
        """Each row's candidate, with what keeps its text out of a corpus."""
        path = translation_among(paths)
        verdicts = Verdicts(record, runs_checks=self.drop_faults or not self.candidates)
        if self.drop_faults and paths:
            path = "mt" if "mt" in paths else path or TARGET
        elif self.candidates and self.is_listing:
            path = None
        for candidate in self._candidates(record):
            if path is None:
                yield candidate, ()
                continue
            if candidate is not None and is_segment(record):
                verdict = verdicts.on_candidate(candidate)
            else:
                verdict = verdict_at(verdicts, record, path if candidate is None else "mt")
            # Whoever picks raw MT by its prediction knows that nobody has reviewed it.
            is_picked = path == "mt" and self.wanted.label_field == "predicted"
            is_unfinished = verdict.is_unfinished and (not is_picked or is_doubted(record))
            yield candidate, tuple(verdict.faults or [UNFINISHED] * is_unfinished)

    def _share(self, corpus: Corpus, paths: Collection[str]) -> bytes:
        """For each record, whether it is in the share or the budget. Of equals, the earlier are."""
        import numpy as np

        def measure(record: Record) -> tuple[float, int]:
            if not self.wanted.keeps(record):
                return math.nan, 0
            flaws = [() if self.keep_faults else own for _, own in self._vetted(record, paths)]
            if all(flaws):
                corpus.tally(_Counts).unfit.update(flaws)
                return math.nan, 0
            words = self.words and count_words(comparer(record)(text_field(record, "source")))
            return quality_of(record), (words or 0) * flaws.count(())

        qualities, sizes = array("d"), array("I")

        def add(found: tuple[float, int]) -> None:
            qualities.append(found[0])
            sizes.append(found[1])

        corpus.gather(measure, add, spool=True)
        quality, share = np.asarray(qualities), self.best or self.worst or 0
        eligible = int(np.isfinite(quality).sum())
        order = np.argsort(quality if self.worst else -quality, kind="stable")[:eligible]
        count = size_of_share(share, eligible)
        if self.words is not None:
            totals = np.asarray(sizes)[order].cumsum()
            count = int(totals.searchsorted(self.words, "right"))
            if eligible:
                words = totals[count - 1] if count else 0
                corpus.note(f"took {count:,} of {eligible:,} records, with {words:,} source words")
        kept = np.zeros(len(quality), bool)
        kept[order[:count]] = True
        return kept.tobytes()

    def _candidates(self, record: Record) -> list[Record] | list[None]:
        if self.top is not None:
            sound = [
                c for place, c in enumerate(ranking(record)) if not (place and c.get("faults"))
            ]
            return [each | {"rank": rank} for rank, each in enumerate(sound[: self.top], 1)]
        if not self.candidates:
            return [None]
        if not is_segment(record):
            return [{"text": text_field(record, "mt"), "faults": faults_of(record) or None}]
        return [each | {"index": index} for index, each in enumerate(record["candidates"])]
