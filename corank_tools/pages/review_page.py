"""mt-review's self-contained page: totals and cards to browse, or a blind sample to judge."""

import random
from base64 import b64encode
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import itemgetter
from typing import Any

import msgspec

from corank_tools.core.errors import RecordError
from corank_tools.core.normalization import canonical
from corank_tools.core.records import (
    Json,
    Record,
    candidates_of,
    is_segment,
    is_usable,
    struct_field,
)
from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.corpus import Corpus
from corank_tools.formats.delivery import ROUTES
from corank_tools.pages.cards import (
    OVER_LIMIT,
    AuditResult,
    LineShift,
    card_of,
    heading_of,
    shortened,
)
from corank_tools.pages.render import quoted_inputs, render, storage_key
from corank_tools.selection.pool import source_of
from corank_tools.text.tokenizers import count_words

MAX_RECORDS = 20_000
MAX_BYTES = 30_000_000
_LIMITS = f"{MAX_RECORDS:,} records and {MAX_BYTES // 10**6} MB of text"
_CUTS = [step / 100 for step in range(101)]  # the slider's positions

# A record's card, with what only the totals need: its source's words, its audit and its shift.
_Measured = tuple[Json, int, AuditResult | None, LineShift | None]


@dataclass
class ShiftedRun:
    """Consecutive pairs of the same languages, shifted by one offset."""

    first: int
    last: int
    offset: int
    rows: int = 0
    repaired: int = 0


class Overview:
    """The totals above the cards. They count every record, even in a sampled page."""

    def __init__(self) -> None:
        self.total = self.drawn = self.unscored = 0
        self.rows, self.words = Counter[Any](), Counter[Any]()  # by route
        self.audits: Counter[AuditResult] = Counter()
        self.stretches: list[ShiftedRun] = []
        self._open: dict[object, ShiftedRun] = {}  # by languages
        self.has_pair_scores = False
        # For each cut, how many records score at least that and less than the next.
        self.cut = {"total": [0] * len(_CUTS), "exported": [0] * len(_CUTS)}

    def add(self, measured: _Measured) -> None:
        card, words, audit, shift = measured
        self.total += 1
        self.drawn += "audit" in card
        if (route := card.get("route")) in ROUTES:
            self.rows[route] += 1
            self.words[route] += words
        if audit is not None:
            self.audits[audit] += 1
        if "mt" in card:
            self._add_shift(shift, (card.get("source_lang"), card.get("target_lang")))
        self.has_pair_scores |= "pair_score" in card
        if "cut_score" not in card:
            self.unscored += 1
        elif reached := bisect_right(_CUTS, card["cut_score"]):
            self.cut["total"][reached - 1] += 1
            self.cut["exported"][reached - 1] += card.get("is_exported", False)

    def _add_shift(self, shift: LineShift | None, languages: object) -> None:
        stretch = self._open.pop(languages, None)
        if shift is None or not shift.offset:
            return
        if stretch is None or stretch.offset != shift.offset:
            self.stretches.append(stretch := ShiftedRun(self.total, self.total, shift.offset))
        stretch.last = self.total
        stretch.rows += 1
        stretch.repaired += shift.status == "repaired"
        self._open[languages] = stretch


def browsing_page(corpus: Corpus, inputs: Sequence[str] = (), seed: int = 0) -> str:
    """`inputs` are for the command that applies a cut."""
    overview = Overview()
    # Audit rows are sampled first, so that the cards agree with the audit's counts.
    audited, others = (Reservoir[bytes](MAX_RECORDS, seed, MAX_BYTES) for _ in range(2))

    def measure(record: Record) -> _Measured:
        card = card_of(record)
        words = count_words(source_of(record)) if "route" in card else 0
        audit = struct_field(record, "audit_result", AuditResult)
        return card, words, audit, struct_field(record, "line_shift", LineShift)

    def add(measured: _Measured) -> None:
        overview.add(measured)
        card = {"id": f"#{overview.total}", "number": overview.total} | measured[0]
        encoded = msgspec.json.encode(card)
        (audited if "audit" in card else others).add(encoded, len(encoded))

    corpus.gather(measure, add)
    sample = [*audited.items(), *others.items()][:MAX_RECORDS]
    sizes = accumulate(map(len, sample))
    cards = [msgspec.json.decode(card) for card, size in zip(sample, sizes) if size <= MAX_BYTES]
    cards.sort(key=itemgetter("number"))
    if len(cards) < overview.total:
        corpus.note(f"the page holds a sample of {len(cards):,} of the {overview.total:,} records")
    data: Json = {"key": storage_key(cards), "cards": cards, "total": overview.total}
    if overview.has_pair_scores:
        data["cut"], data["inputs"] = overview.cut, quoted_inputs(inputs)
        data["needs_rejects"] = bool(overview.unscored or corpus.rejected)
    labels = {"limits": _LIMITS, "over_limit": OVER_LIMIT, "routes": ROUTES}
    return render("browse.html", data=data, overview=overview, advice=_advice(cards), **labels)


def _advice(cards: list[Json]) -> str | None:
    candidates = [candidate for card in cards for candidate in card.get("candidates", ())]
    if not candidates or any("reason" in candidate for candidate in candidates):
        return None
    wanted = "why each won" if any("won" in each for each in candidates) else "the winners and why"
    return f"To see {wanted}, pipe through consensus --explain."


def judging_page(corpus: Corpus, size: int, inputs: Sequence[str], seed: int = 0) -> str:
    """`inputs` are for the command that the page tells the user to run next."""

    def measure(record: Record) -> bytes | None:
        corpus.counts["unselected"] += "selected" not in record
        task = task_of(record, seed)
        return None if task is None else msgspec.json.encode(task)

    sample = Reservoir[bytes](size, seed, MAX_BYTES)
    corpus.gather(measure, lambda task: sample.add(task, len(task or b"")))
    tasks, shortfall = sample.items(), None
    if len(tasks) < size:
        cause = "have two different texts" if len(tasks) == sample.seen else "fit in a page"
        shortfall = f"Only {len(tasks):,} of the {corpus.passed:,} segments {cause}."
        corpus.note(f"warning: {shortfall.lower().rstrip('.')}")
    keys = [msgspec.json.decode(task)["v1_key"] for task in tasks]
    data = {
        "key": storage_key([seed, *keys]),
        "v1_sample": storage_key([seed, keys[:1]]),
        "stem": f"judged-seed{seed}" if seed else "judged",
        "tasks": list(map(msgspec.Raw, tasks)),
        "inputs": quoted_inputs(inputs),
        "is_selected": not corpus.counts["unselected"],
    }
    return render("judge.html", data=data, shortfall=shortfall)


def task_of(record: Record, seed: int) -> Record | None:
    """None where there is nothing to choose between. Candidates with one text are one option."""
    if not is_segment(record) and "mt" in record:
        raise RecordError("--judge compares a segment's candidates, and this is a pair")
    indices: dict[tuple[str, ...], list[int]] = {}
    for index, candidate in enumerate(candidates := candidates_of(record)):
        if is_usable(candidate["text"]):
            indices.setdefault(tuple(canonical(candidate["text"]).split()), []).append(index)
    if len(indices) < 2:
        return None
    texts = sorted(indices)
    options = [
        {"text": shortened(candidates[own[0]]["text"]), "indices": own, "key": texts.index(text)}
        for text, own in indices.items()
    ]
    random.Random(f"{seed} {record.get('id')} {list(indices)}").shuffle(options)
    source = record.get("source")
    return heading_of(record) | {
        # A mark compares these texts, whatever their file, id, order or authors.
        "key": storage_key([canonical(source or "").split(), texts]),
        "v1_key": storage_key([record.get("id"), source, [each["text"] for each in candidates]]),
        "options": options,
        "record": _encoded(record),
    }


def _encoded(record: Record) -> str:
    """The record's JSON in pieces, and in base 64 so that no search of the page shows an author.

    Earlier judgements are removed, or they would be mistaken for new ones.
    """
    for item in (*record["candidates"], record.get("selected")):
        if type(item) is dict:
            item.pop("human", None)
    candidates = record.pop("candidates")
    opening = msgspec.json.encode(record | {"candidates": []}).removesuffix(b"]}")
    pieces = [piece.decode() for piece in (opening, *map(msgspec.json.encode, candidates))]
    return b64encode(msgspec.json.encode(pieces)).decode()
