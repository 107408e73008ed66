"""Every signal that a selector can weigh, by the name that saved models know it by.

Two more kinds of name are made from others. ``qe:FIELD`` is the quality estimate in that field, and
``record:NAME`` is how the candidate's translator does on the signal NAME over the whole corpus.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from corank_tools.metrics.arrays import Floats
from corank_tools.signals import agreement, form, spelling, supplied
from corank_tools.signals.contest import Contest

SignalName = str
Measure = Callable[[Contest], Floats]

ESTIMATE, RECORD = "qe:", "record:"


def _in_doubt(measure: Measure) -> Measure:
    """Looks count for as much as the candidates disagree. Where nearly all agree, that decides."""
    return lambda contest: measure(contest) * contest.discord


SIGNALS: dict[SignalName, Measure] = {
    "agreement": agreement.agreement,
    "translator": agreement.translator,
    "editor": agreement.editor,
    "revision": agreement.revision,
    "prior": supplied.prior,
    "bigrams": agreement.bigrams,
    "trigrams": agreement.trigrams,
    "length": form.length,
    "coverage": agreement.coverage,
    "shorter": _in_doubt(form.shorter),
    "longer": form.longer,
    "word_length": form.word_length,
    "lower_case_start": _in_doubt(form.lower_case_start),
    "capitals": _in_doubt(form.capitals),
    "uncapitalised": _in_doubt(form.uncapitalised),
    "final_stop": _in_doubt(form.final_stop),
    "wrong_ending": _in_doubt(form.wrong_ending),
    "spacing": _in_doubt(form.spacing),
    "commas": _in_doubt(form.commas),
    "missing_numbers": form.missing_numbers,
    "repetition": _in_doubt(form.repetition),
    "untranslated": form.untranslated,
    "misspelt": _in_doubt(spelling.misspelt),
    "odd_words": _in_doubt(spelling.odd_words),
    "collocation": _in_doubt(spelling.collocation),
    **{name: partial(supplied.standardised, name=name) for name in supplied.NEURAL},
}


class SignalMatrix(NamedTuple):
    names: list[SignalName]
    values: Floats  # [candidate, signal]


def check_names(names: Iterable[SignalName]) -> None:
    for name in names:
        own = name.removeprefix(RECORD)
        if own not in SIGNALS and not own.startswith(ESTIMATE):
            raise ValueError(f"it has a weight for {name!r}, a signal that this release lacks")


def signal(contest: Contest, name: SignalName) -> Floats:
    if name.startswith(RECORD):
        return supplied.record(contest, name.removeprefix(RECORD))
    if name.startswith(ESTIMATE):
        return supplied.standardised(contest, name)
    return SIGNALS[name](contest)


def measure(contest: Contest, names: Iterable[SignalName]) -> SignalMatrix:
    names = list(names)
    columns = [signal(contest, name) for name in names]
    return SignalMatrix(names, np.array(columns).reshape(len(names), len(contest)).T)
