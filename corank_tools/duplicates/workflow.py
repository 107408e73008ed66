"""mt-dedup: keep the best copy of each pair, and nothing that a test set has.

The records wait on disk. Only a few numbers for each are held in memory.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from struct import Struct
from typing import Any, Literal, get_args
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from corank_tools.checks.faults import faults_of
from corank_tools.checks.repair import repair_text
from corank_tools.checks.rules.garbled import without_leftovers
from corank_tools.checks.summary import MAX_EXAMPLES, Summary, example_lines
from corank_tools.checks.verdict import verdict
from corank_tools.core.errors import InputError, RecordError, UsageError
from corank_tools.core.normalization import canonical
from corank_tools.core.records import (
    Json,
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
from corank_tools.core.stream.jsonl import decode_line
from corank_tools.core.stream.sources import Batch, display_name, unless_failed
from corank_tools.core.stream.text_files import Source
from corank_tools.core.translations import is_monolingual
from corank_tools.exports.fields import quality_of, target_of
from corank_tools.formats.lines import read_lines, without_end
from corank_tools.formats.sniffing import START_BYTES, refuse_other_format
from corank_tools.text.languages import base_of, variety_of
from corank_tools.text.markup import has_markup, without_tags
from corank_tools.text.wording import wording

Bytes = NDArray[np.uint8]
Side = Literal["both", "source", "target"]
# What becomes of a record. JUNK was dropped as one of the others, and also has a fault.
KEPT, EXACT, NEAR, OVERLAP, JUNK = range(5)
_REASONS = {EXACT: "duplicate", NEAR: "near-duplicate", OVERLAP: "overlap", JUNK: "junk"}

# What is held in memory for each record, and for each record that has a copy.
_KEY, _KEY_TYPE = Struct("=q??"), np.dtype("q,?,?")
_RANK, _RANK_TYPE = Struct("=IbdI"), np.dtype("I,b,d,I")

_SAMPLED_LINES = 100  # of a test set, to tell its format
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")  # as grep --color leaves them
_JSON_OBJECT = re.compile(r"""\s*\{\s*(["'])[^"']*\1\s*:""")
_OTHER_SUFFIX = re.compile(r"(?i)\.(csv|jsonl?|pot?|srt|vtt)(\.\w{2,3})?\Z")
# A line of CSV (no space follows the separator, outside Chinese), of PO, or of aligners' input.
_OTHER_LINE = re.compile(
    r'[^\d\s][,;][^\s\u2e80-\uffff]|[^\d\s\u2e80-\uffff][,;]\S|^(msgid|msgstr|#[:,.] |".*\\n"$)'
    r"| \|\|\| "
)


def _sides(record: Record) -> tuple[str, str]:
    """The source and the target, which is empty in a monolingual record."""
    if "candidates" not in record:
        check_shared_fields(record)
    elif not candidates_of(record) and is_monolingual(record):
        return record["source"] or "", ""
    return record.get("source") or "", target_of(record) or ""


@lru_cache(1024)
def _languages(source: str | None, target: str | None) -> tuple[str | None, str | None, str]:
    """The base language of each side, and what copies must share."""
    return base_of(source), base_of(target), repr((variety_of(source), variety_of(target)))


@dataclass
class Dedup:
    """The fields after `corpus` are the command's flags. A test set is records, or a file's path.

    Texts are compared by Python's own 64-bit hash, which forked workers share. It is taken of their
    UTF-8, since as strings "ok" and one Chinese character can have the same bytes.
    """

    corpus: Corpus
    side: Side = "both"
    against: Sequence[Corpus | str] = ()
    exact: bool = False
    _held_out: set[int] = field(default_factory=set, init=False)

    def run(self) -> Json:
        """Write the records that stay, and return the report."""
        if self.side not in get_args(Side):
            raise UsageError(f"--side is one of {', '.join(get_args(Side))}")
        for test_set in self.against:
            self._hold_out(test_set)
        outcomes = self._outcomes()
        dropped = self._summary(outcomes).report()
        is_kept = outcomes == KEPT
        self.corpus.write_some(is_kept.tobytes())
        return {
            "records": len(outcomes),
            "kept": int(is_kept.sum()),
            "dropped": dropped["faults"],
            "examples": dropped["examples"],
        }

    def _normalizer(self, record: Record) -> Callable[[str, str | None], str]:
        """The function that normalizes this record's texts, given each one's language."""
        if self.exact:
            return lambda text, _: canonical(text)
        if has_markup(record):
            return lambda text, language: wording(without_tags(text), language)
        return wording

    def _hold_out(self, test_set: Corpus | str) -> None:
        if isinstance(test_set, str):
            name, records = display_name(test_set), _read_test_set(test_set)
        else:
            name, records = test_set.name, test_set.map(lambda record: (record, _texts_in(record)))
        # Either file may lack its languages, so the case is folded the Turkish way too.
        hashes = {
            self._loose_hash(self._normalizer(record)(text, language))
            for record, texts in records
            for text in texts
            for language in (None, "tr")
        }
        if not hashes:
            raise InputError(f"--against: {name} has no text, so it would exclude nothing")
        self._held_out |= hashes

    def _loose_hash(self, form: str) -> int:
        """A test sentence leaks even without its question mark, or with ss for its ß."""
        return hash((form if self.exact else form.rstrip("?").replace("ß", "ss") or form).encode())

    def _compared(self, record: Record, source: str, target: str) -> tuple[bytes, ...]:
        """The sides that --side names. A monolingual record has only its source to go by."""
        if self.side == "source" or (not target and is_monolingual(record)):
            return (source.encode(),)
        return (target.encode(),) if self.side == "target" else (source.encode(), target.encode())

    def _key(self, record: Record) -> bytes:
        """The hash that its copies share, whether a test set has it, and whether it has a fault."""
        source, target = _sides(record)
        if self.side == "source":
            text_field(record, "source")
        one, other, varieties = _languages(record.get("source_lang"), record.get("target_lang"))
        form = self._normalizer(record)
        source, target = form(source, one), form(target, other)
        item = record.get("selected") or record
        return _KEY.pack(
            hash((varieties, self._compared(record, source, target))),
            bool(self._held_out) and self._is_held_out(record, item, [source, target]),
            "faults" in item and bool(faults_of(item)),
        )

    def _is_held_out(self, record: Record, item: Record, forms: list[str]) -> bool:
        """A text counts as it was before a repair too."""
        for text in (record.get("unrepaired_source"), item.get("unrepaired")):
            if type(text) is str:
                forms.append(self._normalizer(record)(text, None))
        return not self._held_out.isdisjoint(map(self._loose_hash, forms))

    def _rank(self, position: int, record: Record) -> bytes:
        """Its position, demerits and negated quality, and a checksum that exact copies share."""
        texts = self._compared(record, *_sides(record))
        found = verdict(record, "source" if is_monolingual(record) else None)
        # Each outweighs all that come after it.
        demerits = (
            8 * bool(found.faults)
            + 4 * bool(found.exclusions())
            + 2 * bool(found.violations)
            + (found.review != APPROVED)
        )
        return _RANK.pack(position, demerits, -quality_of(record, 0), crc32(b"\xff".join(texts)))

    def _outcomes(self) -> Bytes:
        packed = bytearray()
        self.corpus.gather(self._key, packed.extend, spool=True)
        hashes, is_held_out, is_faulty = _columns(packed, _KEY_TYPE)
        outcomes: Bytes = is_held_out * np.uint8(OVERLAP)
        groups = _groups_of_copies(hashes, ~is_held_out)
        del hashes
        self._drop_copies(groups, outcomes)
        outcomes[is_faulty & (outcomes != KEPT)] = JUNK
        return outcomes

    def _drop_copies(self, groups: NDArray[np.uint32], outcomes: Bytes) -> None:
        """Only records that have a copy are read again and ranked, which may run the checks."""
        packed = bytearray()
        for rank in self.corpus.revisit_some(self._rank, (groups > 0).tobytes()):
            packed += rank
        if not packed:
            return
        positions, demerits, losses, checksums = _columns(packed, _RANK_TYPE)
        groups = groups[positions]
        order = np.lexsort((losses, demerits, groups))  # it is stable, so ties go to the earlier
        groups, sums = groups[order], checksums[order]
        is_best = np.r_[True, groups[1:] != groups[:-1]]
        is_exact = sums == sums[is_best][is_best.cumsum(dtype=np.int32) - 1]
        reasons = np.where(is_exact, np.uint8(EXACT), np.uint8(NEAR))
        outcomes[positions[order]] = np.where(is_best, np.uint8(KEPT), reasons)

    def _summary(self, outcomes: Bytes) -> Summary:
        """Only the examples are read again."""
        summary, counts, is_shown = Summary(), Counter[str](), np.zeros(len(outcomes), bool)
        for outcome, reason in _REASONS.items():
            positions = np.flatnonzero(outcomes == outcome)
            counts[reason], is_shown[positions[:MAX_EXAMPLES]] = len(positions), True
        for i, record in self.corpus.revisit_some(lambda *both: both, is_shown.tobytes()):
            summary.count(record, _sides(record)[1], [_REASONS[outcomes[i]]])
        summary.faults = +counts
        return summary


def _columns(packed: bytearray, row_type: np.dtype[np.void]) -> list[NDArray[Any]]:
    """Each field of the packed rows as an array. `packed` is emptied, to free its memory."""
    columns = [np.frombuffer(packed, row_type)[name].copy() for name in row_type.names or ()]
    packed.clear()
    return columns


def _groups_of_copies(keys: NDArray[np.int64], competes: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """For each record, a number that just its copies share, or 0 if it has none."""
    ordered = keys[competes]
    ordered.sort()
    shared = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    del ordered
    if not len(shared):
        return np.zeros(len(keys), np.uint32)
    groups = shared.searchsorted(keys)
    has_copy = (shared.take(groups, mode="clip") == keys) & competes
    return np.where(has_copy, groups.astype(np.uint32) + 1, 0)


def _read_test_set(path: str) -> Iterator[tuple[Record, list[str]]]:
    """Each record with its texts. The file is JSONL, or has tab-separated texts on each line.

    A bad line is never skipped, since its sentence would then leak into the training set.
    """
    name, lines = display_name(path), read_lines(Source.of(path))
    start = list(islice(lines, _SAMPLED_LINES))
    sample = [line for line in start if line.strip()]
    is_jsonl = bool(sample and _JSON_OBJECT.match(sample[0]))
    if sample and not is_jsonl:
        _refuse_unless_text(name, sample)
    for number, line in enumerate(chain(start, lines), 1):
        try:
            data = unless_failed(Batch(name, number, line.encode())).data
            record = decode_line(data) if is_jsonl else _as_record(without_end(line))
            if record is not None:
                yield record, _texts_in(record)
        except (RecordError, UnicodeEncodeError) as error:
            cause = error if type(error) is RecordError else "not UTF-8; convert it with iconv"
            raise InputError(f"{name}:{number}: {cause}") from None


def _as_record(line: str) -> Record:
    """A tab may separate two texts or be part of one, so both readings count."""
    if _JSON_OBJECT.match(line):
        raise RecordError("this is JSON, but the file starts as plain text")
    return {"source": line, "references": line.split("\t")}


def _refuse_unless_text(name: str, lines: list[str]) -> None:
    """Another format would be read as sentences that match nothing."""
    refuse_other_format(name, "".join(lines)[:START_BYTES].encode(errors="replace"))
    odd = sum("\t" not in line and bool(_OTHER_LINE.search(line)) for line in lines)
    if 2 * odd > len(lines) or _OTHER_SUFFIX.search(name):
        raise InputError(
            f"{name}: this does not look like JSONL, TSV or plain text; read it with mt-import"
        )


def _texts_in(record: Record) -> list[str]:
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
    repaired = [repair_text(_COLOUR_CODE.sub("", text), {}) for text in texts]
    return [*{*texts, *repaired, *(without_leftovers(text, "") for text in repaired)}]


def dedup_lines(report: Json) -> Iterator[str]:
    """The report, for a terminal."""
    if report["records"]:
        yield f"kept {report['kept']:,} of {report['records']:,} records"
        yield from example_lines(report["dropped"], report["examples"])
