"""mt-review's self-contained page: records to browse, or a blind sample to judge."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from corank_tools.checks.relatedness.pair_score import shipped_weights
from corank_tools.core.records import Record
from corank_tools.core.sampling import Reservoir
from corank_tools.core.stream.corpus import Corpus
from corank_tools.core.stream.tally import Tally
from corank_tools.pages.cards import card_of
from corank_tools.pages.judging import task_of
from corank_tools.pages.render import quoted_inputs, render, storage_key
from corank_tools.pages.routes import RouteTotals

MAX_RECORDS = 20_000
MAX_BYTES = 30_000_000
_LIMITS = f"{MAX_RECORDS:,} records and {MAX_BYTES // 10**6} MB of text"


@dataclass
class _Counts(Tally):
    unselected: int = 0


def browsing_page(corpus: Corpus, seed: int = 0) -> str:
    sample = Reservoir[tuple[int, bytes]](MAX_RECORDS, seed, MAX_BYTES)

    def measure(record: Record) -> bytes:
        card = card_of(record)
        corpus.tally(RouteTotals).count(record)
        return msgspec.json.encode(card)

    corpus.gather(measure, lambda card: sample.add((sample.seen + 1, card), len(card)))
    cards = [
        {"id": f"#{place}", "place": place} | msgspec.json.decode(card, type=Record)
        for place, card in sorted(sample.items())
    ]
    if len(cards) < sample.seen:
        corpus.note(f"the page holds a sample of {len(cards):,} of the {sample.seen:,} records")
    data: Record = {"key": storage_key(cards), "cards": cards}
    if any("pair_score" in card for card in cards):
        data["cut"] = shipped_weights().cut
    return render(
        "browse.html",
        data=data,
        total=sample.seen,
        limits=_LIMITS,
        advice=_advice(cards),
        routes=corpus.tally(RouteTotals),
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
