"""Signals from numbers that an earlier program put on the candidates."""

import numpy as np

from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.signals.agreement import agreement
from corank_tools.signals.contest import Contest

_LEAST_SPREAD = 0.02  # so that a prior still decides where the candidates agree equally


def prior(contest: Contest) -> Floats:
    """The priors with the same spread as the agreement, whatever their unit. Null is average."""
    priors = contest.supplied.get("prior", ())
    known = [value for value in priors if value is not None]
    if len(set(known)) < 2:
        return np.zeros(len(contest))
    mean = sum(known) / len(known)
    centred = np.array([0.0 if value is None else value - mean for value in priors])
    return ratio(centred, centred.std()) * max(float(agreement(contest).std()), _LEAST_SPREAD)
