"""mt-review's self-contained page: records to browse, or a blind sample to judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import itemgetter

import msgspec

from corank_tools.core.records import Record
from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.corpus import Corpus, Tally
from corank_tools.pages.cards import OVER_LIMIT, card_of
from corank_tools.pages.judging import task_of
from corank_tools.pages.overview import Measured, Overview
from corank_tools.pages.render import quoted_inputs, render, storage_key

MAX_RECORDS = 20_000
MAX_BYTES = 30_000_000
_LIMITS = f"{MAX_RECORDS:,} records and {MAX_BYTES // 10**6} MB of text"


@dataclass
class _Counts(Tally):
    unselected: int = 0


def browsing_page(corpus: Corpus, inputs: Sequence[str] = (), seed: int = 0) -> str:
    """`inputs` are for the command that applies a cut."""
    overview = Overview()
    # Audit rows are sampled first, so that the cards agree with the audit's counts.
    audited, others = (Reservoir[bytes](MAX_RECORDS, seed, MAX_BYTES) for _ in range(2))

    def add(measured: Measured) -> None:
        overview.add(measured)
        number = overview.total
        card = msgspec.json.encode({"id": f"#{number}", "number": number} | measured.card)
        (audited if "audit" in measured.card else others).add(card, len(card))

    corpus.gather(lambda record: Measured.of(record, card_of(record)), add)
    sample = [*audited.items(), *others.items()][:MAX_RECORDS]
    sizes = accumulate(map(len, sample))
    cards = [msgspec.json.decode(card) for card, size in zip(sample, sizes) if size <= MAX_BYTES]
    cards.sort(key=itemgetter("number"))
    if len(cards) < overview.total:
        corpus.note(f"the page holds a sample of {len(cards):,} of the {overview.total:,} records")
    data: Record = {"key": storage_key(cards), "cards": cards, "total": overview.total}
    if overview.has_pair_scores:
        data["cut"], data["inputs"] = overview.cut, quoted_inputs(inputs)
        data["needs_rejects"] = bool(overview.unscored or corpus.rejected)
    return render(
        "browse.html",
        data=data,
        limits=_LIMITS,
        advice=_advice(cards),
        overview=overview,
        over_limit=OVER_LIMIT,
    )


def _advice(cards: list[Record]) -> str | None:
    candidates = [candidate for card in cards for candidate in card.get("candidates", ())]
    if not candidates or any("reason" in candidate for candidate in candidates):
        return None
    wanted = "why each won" if any("won" in each for each in candidates) else "the winners and why"
    return f"To see {wanted}, pipe through consensus --explain."


def judging_page(corpus: Corpus, size: int, inputs: Sequence[str], seed: int = 0) -> str:
    """`inputs` are for the command that the page tells the user to run next."""

    def measure(record: Record) -> bytes | None:
        corpus.tally(_Counts).unselected += "selected" not in record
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
        "is_selected": not corpus.tally(_Counts).unselected,
    }
    return render("judge.html", data=data, shortfall=shortfall)
