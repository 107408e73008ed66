"""Every signal that a selector can weigh, by the name that saved models know it by."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from corank_tools.metrics.arrays import Floats
from corank_tools.signals import agreement, form, supplied
from corank_tools.signals.contest import Contest

SignalName = str

SIGNALS: dict[SignalName, Callable[[Contest], Floats]] = {
    "agreement": agreement.agreement,
    "translator": agreement.translator,
    "editor": agreement.editor,
    "revision": agreement.revision,
    "prior": supplied.prior,
    "bigrams": agreement.bigrams,
    "trigrams": agreement.trigrams,
    "length": form.length,
}


class SignalMatrix(NamedTuple):
    names: list[SignalName]
    values: Floats  # [candidate, signal]


def check_names(names: Iterable[SignalName]) -> None:
    for name in names:
        if name not in SIGNALS:
            raise ValueError(f"it has a weight for {name!r}, a signal that this release lacks")


def measure(contest: Contest, names: Iterable[SignalName]) -> SignalMatrix:
    names = list(names)
    check_names(names)
    columns = [SIGNALS[name](contest) for name in names]
    return SignalMatrix(names, np.array(columns).reshape(len(names), len(contest)).T)
