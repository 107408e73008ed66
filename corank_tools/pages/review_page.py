"""mt-review's self-contained page: totals and cards to browse, or a blind sample to judge."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple, get_args

import msgspec

from corank_tools.core.records import Json, Record
from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.formats.delivery import Route
from corank_tools.pages.cards import OVER_LIMIT, AuditResult, LineShift, card_of, struct_field
from corank_tools.pages.judging import task_of
from corank_tools.pages.render import quoted_inputs, render, storage_key
from corank_tools.selection.pool import source_of
from corank_tools.text.tokenizers import count_words

MAX_RECORDS = 20_000
MAX_BYTES = 30_000_000
_LIMITS = f"{MAX_RECORDS:,} records and {MAX_BYTES // 10**6} MB of text"
_CUTS = [step / 100 for step in range(101)]  # the slider's positions


class _CountedCard(NamedTuple):
    """A record's card, with what only the totals need."""

    card: Json
    words: int
    audit: AuditResult | None
    shift: LineShift | None


def _counted_card(record: Json) -> _CountedCard:
    card = card_of(record)
    words = count_words(source_of(record)) if "route" in card else 0
    audit = struct_field(record, "audit_result", AuditResult)
    return _CountedCard(card, words, audit, struct_field(record, "line_shift", LineShift))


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
        self.rows, self.words = Counter[str](), Counter[str]()  # by route
        self.audits: Counter[AuditResult] = Counter()
        self.stretches: list[ShiftedRun] = []
        self._open: dict[object, ShiftedRun] = {}  # by languages
        self.has_pair_scores = False
        # For each cut, how many records score at least that and less than the next.
        self.cut = {"total": [0] * len(_CUTS), "exported": [0] * len(_CUTS)}

    def add(self, counted: _CountedCard) -> None:
        card = counted.card
        self.total += 1
        self.drawn += "audit" in card
        if (route := card.get("route")) in get_args(Route):
            self.rows[str(route)] += 1
            self.words[str(route)] += counted.words
        if counted.audit is not None:
            self.audits[counted.audit] += 1
        if "mt" in card:
            self._add_shift(counted.shift, (card.get("source_lang"), card.get("target_lang")))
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

    def add(counted: _CountedCard) -> None:
        overview.add(counted)
        number = overview.total
        card = msgspec.json.encode({"id": f"#{number}", "number": number} | counted.card)
        (audited if "audit" in counted.card else others).add(card, len(card))

    corpus.gather(_counted_card, add)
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
    labels = {"limits": _LIMITS, "over_limit": OVER_LIMIT, "routes": get_args(Route)}
    return render("browse.html", data=data, overview=overview, advice=_advice(cards), **labels)


def _advice(cards: list[Json]) -> str | None:
    candidates = [candidate for card in cards for candidate in card.get("candidates", ())]
    if not candidates or any("reason" in candidate for candidate in candidates):
        return None
    wanted = "why each won" if any("won" in each for each in candidates) else "the winners and why"
    return f"To see {wanted}, pipe through consensus --explain."


@dataclass
class _Unselected(Tally):
    count: int = 0


def judging_page(corpus: Corpus, size: int, inputs: Sequence[str], seed: int = 0) -> str:
    """`inputs` are for the command that the page tells the user to run next."""

    def measure(record: Record) -> bytes | None:
        corpus.tally(_Unselected).count += "selected" not in record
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
        "is_selected": not corpus.tally(_Unselected).count,
    }
    return render("judge.html", data=data, shortfall=shortfall)
