"""mt-dedup: keep the best copy of each pair, and nothing that a test set has.

The records wait on disk. Only a few numbers for each are held in memory.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args
from zlib import crc32

import numpy as np

from corank_tools.checks.faults import faults_of
from corank_tools.checks.repair import repair_text
from corank_tools.checks.summary import Summary, example_lines
from corank_tools.checks.verdict import verdict
from corank_tools.core.errors import InputError, RecordError, UsageError
from corank_tools.core.normalization import canonical, digest_of
from corank_tools.core.records import (
    Record,
    candidates_of,
    check_shared_fields,
    is_segment,
    is_usable,
    references_of,
    text_field,
)
from corank_tools.core.states import APPROVED
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.translations import is_monolingual
from corank_tools.export.fields import quality_of, target_of
from corank_tools.text.languages import base_of, variety_of
from corank_tools.text.markup import tag_remover
from corank_tools.text.wording import wording

Side = Literal["both", "source", "target"]
KEPT, EXACT, NEAR, AGAINST = range(4)
_REASONS = {EXACT: "duplicate", NEAR: "near-duplicate", AGAINST: "overlap"}
JUNK = "junk"  # went as one of those, but no export would have written it anyway


def _sides(record: Record) -> tuple[str, str]:
    check_shared_fields(record)
    if is_segment(record):
        candidates_of(record)
    return record.get("source") or "", "" if is_monolingual(record) else target_of(record)


def _texts_of_test(record: Record) -> list[str]:
    check_shared_fields(record)
    keys = ("mt", "post_edit", "target", "unrepaired", "unrepaired_source")
    texts = [text_field(record, key) for key in keys if record.get(key) is not None]
    texts += references_of(record)
    if type(record.get("reference")) is str:
        texts.append(record["reference"])
    else:
        texts += references_of(record, "reference")
    if is_segment(record):
        texts += [candidate["text"] for candidate in candidates_of(record)]
    if not texts and "source" not in record:
        raise RecordError("expected a source, or a translation such as mt or references")
    texts = [text for text in (record.get("source"), *texts) if text and is_usable(text)]
    # The corpus may have been repaired, or have a clean copy of what the test set has garbled.
    return [*{*texts, *(repair_text(text, {}) for text in texts)}]


def _rank(record: Record) -> tuple[int, float]:
    """Each merit outweighs all that come after it, and the quality only breaks their ties."""
    found = verdict(record, "source" if is_monolingual(record) else None)
    merits = (not found.faults, found.is_exported, not found.violations, found.review == APPROVED)
    return sum(merit << i for i, merit in enumerate(reversed(merits))), quality_of(record, 0)


@dataclass
class Dedup:
    """The fields after `corpus` are the command's flags."""

    corpus: Corpus
    side: Side = "both"
    against: Sequence[Corpus] = ()
    exact: bool = False
    _held_out: set[int] = field(default_factory=set, init=False)

    def run(self) -> Record:
        """Write the records that stay, and return the report."""
        if self.side not in get_args(Side):
            raise UsageError(f"--side is one of {', '.join(get_args(Side))}")
        for test_set in self.against:
            self._hold_out(test_set)
        fates = self._fates()

        def kept(position: int, record: Record) -> list[Record]:
            if fates[position] == KEPT:
                return [record]
            reason = (
                JUNK if faults_of(record.get("selected") or record) else _REASONS[fates[position]]
            )
            self.corpus.tally(Summary).count(record, _sides(record)[1], [reason])
            return []

        self.corpus.replay(kept)
        gone = self.corpus.tally(Summary).report()
        return {
            "records": len(fates),
            "kept": len(fates) - gone["texts"],
            "dropped": gone["faults"],
            "examples": gone["examples"],
        }

    def _form(self, text: str, record: Record, language: str | None) -> str:
        return (
            canonical(text) if self.exact else wording(tag_remover(record)(text), base_of(language))
        )

    def _hold_out(self, test_set: Corpus) -> None:
        digests: set[int] = set()
        test_set.gather(self._digests_of_test, digests.update)
        if not digests:
            raise InputError(f"--against: {test_set.name} has no text, so it would exclude nothing")
        self._held_out |= digests

    def _digests_of_test(self, record: Record) -> list[int]:
        """Either file may lack its languages, so the case is taken off in the Turkish way too."""
        texts = _texts_of_test(record)
        forms = (self._form(text, record, code) for text in texts for code in (None, "tr"))
        return list(map(self._loose_digest, forms))

    def _loose_digest(self, form: str) -> int:
        """A test sentence leaks even without its question mark, or with ss for its ß."""
        return digest_of(form if self.exact else form.rstrip("?").replace("ß", "ss") or form)

    def _keys(self, record: Record) -> tuple[int, int, bool]:
        """What its copies share, what its exact copies share, and whether a test set has it."""
        texts = _sides(record)
        if self.side == "source":
            text_field(record, "source")
        forms = (
            self._form(texts[0], record, record.get("source_lang")),
            self._form(texts[1], record, record.get("target_lang")),
        )
        side = "source" if is_monolingual(record) else self.side
        part = {"both": slice(2), "source": slice(1), "target": slice(1, 2)}[side]
        languages = variety_of(record.get("source_lang")), variety_of(record.get("target_lang"))
        is_held_out = bool(self._held_out) and self._is_held_out(record, forms)
        return (
            digest_of(repr((languages, forms[part]))),
            crc32(repr(texts[part]).encode()),
            is_held_out,
        )

    def _is_held_out(self, record: Record, forms: Sequence[str]) -> bool:
        """A text counts as it was before a repair too."""
        originals = (
            record.get("unrepaired_source"),
            (record.get("selected") or record).get("unrepaired"),
        )
        unrepaired = (self._form(text, record, None) for text in originals if type(text) is str)
        return not self._held_out.isdisjoint(map(self._loose_digest, (*forms, *unrepaired)))

    def _fates(self) -> bytes:
        keys, spellings, marks = array("Q"), array("I"), bytearray()

        def add(found: tuple[int, int, bool]) -> None:
            keys.append(found[0])
            spellings.append(found[1])
            marks.append(AGAINST if found[2] else KEPT)

        self.corpus.gather(self._keys, add, spool=True)
        fates, key = np.frombuffer(marks, np.uint8), np.asarray(keys)
        ordered = np.sort(key[fates == KEPT])
        shared = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
        del ordered
        if not len(shared):
            return bytes(marks)
        has_copy = (shared.take(shared.searchsorted(key), mode="clip") == key) & (fates == KEPT)
        # Only these are ranked, since that may run the checks.
        positions, merits, losses = array("I"), array("b"), array("f")
        ranked = self.corpus.revisit(lambda i, record: (i, *_rank(record)) if has_copy[i] else None)
        for position, merit, quality in filter(None, ranked):
            positions.append(position)
            merits.append(-merit)
            losses.append(-quality)
        # The sort is stable, so ties go to the earlier.
        copies = np.asarray(positions)[
            np.lexsort([*map(np.asarray, (losses, merits)), key[positions]])
        ]
        key = key[copies]
        is_best = np.r_[True, key[1:] != key[:-1]]
        spelling = np.asarray(spellings)[copies]
        is_exact = spelling == spelling[is_best][is_best.cumsum() - 1]
        fates[copies] = np.where(is_exact, np.uint8(EXACT), np.uint8(NEAR)) * ~is_best
        return bytes(marks)


def dedup_lines(report: Record) -> Iterator[str]:
    """The report, for a terminal."""
    if report["records"]:
        yield f"kept {report['kept']:,} of {report['records']:,} records"
        yield from example_lines(report["dropped"], report["examples"])
