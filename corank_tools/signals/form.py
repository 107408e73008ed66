"""Signals from the look of a text."""

import numpy as np

from corank_tools.metrics.arrays import Floats
from corank_tools.signals.contest import Contest


def length(contest: Contest) -> Floats:
    """The log of the number of tokens, against the segment's mean."""
    logs: Floats = np.log1p(contest.tokens.lengths())
    return logs - float(logs.mean())
