"""Every signal, declared once, under the name that saved models know it by.

Two more kinds of name are derived. ``qe:FIELD`` is the quality estimate in that field, and
``record:NAME`` is the reputation of the candidate's translator: their mean on the signal NAME.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from corank_tools.core.arrays import Floats
from corank_tools.core.translations import JUDGE
from corank_tools.selection.signals import measures
from corank_tools.selection.signals.context import SignalContext

SignalName = str
Measure = Callable[[SignalContext], Floats]
Direction = Literal[1, 0, -1]

ESTIMATE, REPUTATION = "qe:", "record:"
# The parts of a score that overrule the signals. See `consensus.choose`.
RULES = ("faithfulness", "terms", "typography", "document", "plural")


class Signal(NamedTuple):
    measure: Measure | None  # None where mt-signals supplies the numbers
    kind: str  # the review page adds up the signals of a kind, and shows them as one bar
    # Whether more is better or worse. With 0, `make weights` leaves it to calibration.
    direction: Direction = 0
    # Whether it is scaled by the segment's disagreement, so that it cannot overrule a consensus.
    breaks_ties: bool = False
    has_reputation: bool = False  # whether a translator with a high mean on it is a better one
    task: str | None = None  # the flag of mt-signals that writes it


_fluency = partial(Signal, None, "fluency", task="fluency")
_adequacy = partial(Signal, None, "meaning", task="adequacy")

SIGNALS: dict[SignalName, Signal] = {
    "agreement": Signal(lambda context: context.agreement, "agreement", 1),
    "translator": Signal(lambda context: context.qualities[0], "translator", 1),
    "translator_among_few": Signal(measures.translator_among_few, "translator among few"),
    "editor": Signal(lambda context: context.qualities[1], "editing", 1),
    "revision": Signal(measures.revision, "editing", 1),
    "prior": Signal(measures.prior, "estimate"),
    JUDGE: Signal(measures.judge, "judge"),
    "bigrams": Signal(lambda context: context.corroborated[1], "agreement", 1),
    "trigrams": Signal(lambda context: context.corroborated[2], "agreement", 1),
    "length": Signal(measures.length, "length"),
    "coverage": Signal(measures.coverage, "agreement", 1, has_reputation=True),
    "shorter": Signal(measures.shorter, "length", -1, breaks_ties=True),
    "longer": Signal(measures.longer, "length", -1),
    "word_length": Signal(measures.word_length, "wording", has_reputation=True),
    "lower_case_start": Signal(measures.lower_case_start, "form", -1, breaks_ties=True),
    "capitals": Signal(measures.capitals, "form", -1, breaks_ties=True),
    "uncapitalised": Signal(measures.uncapitalised, "form", -1, breaks_ties=True),
    "final_stop": Signal(measures.final_stop, "form", 1, breaks_ties=True),
    "wrong_ending": Signal(measures.wrong_ending, "form", -1, breaks_ties=True),
    "spacing": Signal(measures.spacing, "form", -1, breaks_ties=True),
    "commas": Signal(measures.commas, "form", 1, breaks_ties=True),
    "missing_numbers": Signal(measures.missing_numbers, "form", -1),
    "repetition": Signal(measures.repetition, "wording", -1, breaks_ties=True),
    "untranslated": Signal(measures.untranslated, "wording", -1),
    "misspelt": Signal(measures.misspelt, "wording", -1, breaks_ties=True),
    "odd_words": Signal(measures.odd_words, "wording", -1, breaks_ties=True),
    "collocation": Signal(measures.collocation, "wording", 1, breaks_ties=True),
    "fluency": _fluency(1),
    "fluency_total": _fluency(1),
    "fluency_min": _fluency(1),
    "fluency_tail": _fluency(1),
    "adequacy": _adequacy(1),
    "adequacy_precision": _adequacy(1),
    "adequacy_precision_low": _adequacy(),
    "adequacy_precision_min": _adequacy(),
    "adequacy_recall": _adequacy(1),
    "adequacy_recall_low": _adequacy(),
    "adequacy_recall_min": _adequacy(),
    "embedding_agreement": _adequacy(1, has_reputation=True),
    "token_agreement": _adequacy(1, has_reputation=True),
}


def written_by(task: str | None) -> tuple[SignalName, ...]:
    """The signals of one of mt-signals' flags or, for None, those that need only the texts."""
    return tuple(name for name, signal in SIGNALS.items() if signal.task == task)


TASKS = ("fluency", "adequacy")
FLUENCY = written_by("fluency")
NEURAL = (*FLUENCY, *written_by("adequacy"))


def tasks_among(signals: Iterable[SignalName]) -> list[str]:
    """The flags of mt-signals that write these signals."""
    found = {SIGNALS[name].task for name in signals if name in SIGNALS}
    return [task for task in TASKS if task in found]


def reputations_among(names: Iterable[SignalName]) -> list[SignalName]:
    """The NAME of each ``record:NAME``."""
    return [name.removeprefix(REPUTATION) for name in names if name.startswith(REPUTATION)]


def is_estimate(name: SignalName) -> bool:
    """Whether it is a score of overall quality, which only some candidates need have."""
    return name == JUDGE or name.startswith(ESTIMATE)


def kind_of(name: str) -> str:
    """The review page's heading for a signal, or for any other part of a score."""
    if name.startswith(REPUTATION):
        return "translator"
    if name.startswith(ESTIMATE):
        return "estimate"
    if name == "corrections":
        return "judgements"
    return SIGNALS[name].kind if name in SIGNALS else name if name in RULES else "form"


class SignalTable(NamedTuple):
    """One segment's candidates by signals."""

    names: list[SignalName]
    values: Floats  # [candidate, signal]

    def columns(self) -> dict[SignalName, Floats]:
        return dict(zip(self.names, self.values.T))

    def with_column(self, name: str, values: Floats) -> "SignalTable":
        return SignalTable([*self.names, name], np.column_stack([self.values, values]))

    def centred(self) -> "SignalTable":
        return SignalTable(self.names, self.values - self.values.mean(axis=0))

    def totals(self) -> Floats:
        # Not a matrix product, which may round equal candidates differently.
        totals: Floats = self.values.sum(axis=1)
        return totals


def signal(context: SignalContext, name: SignalName) -> Floats:
    if name.startswith(REPUTATION):
        return measures.reputation(context, name.removeprefix(REPUTATION))
    if name.startswith(ESTIMATE) or (measure := SIGNALS[name].measure) is None:
        return measures.standardised(context, name)
    values = measure(context)
    return values * context.disagreement if SIGNALS[name].breaks_ties else values


def signal_table(context: SignalContext, names: Iterable[SignalName]) -> SignalTable:
    names = list(names)
    columns = [signal(context, name) for name in names]
    return SignalTable(names, np.array(columns).reshape(len(names), len(context)).T)
