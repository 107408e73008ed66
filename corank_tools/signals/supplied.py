"""Signals from numbers that an earlier program put on the candidates, and from authors' records."""

import numpy as np

from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.signals.contest import Contest

_LEAST_SPREAD = 0.02  # so that a prior still decides where the candidates agree equally


def centred(contest: Contest, name: str) -> Floats:
    """The supplied numbers, less their mean in the segment. A null is average."""
    values = contest.supplied.get(name, ())
    known = [value for value in values if value is not None]
    if len(set(known)) < 2:
        return np.zeros(len(contest))
    mean = sum(known) / len(known)
    return np.array([0.0 if value is None else value - mean for value in values])


def prior(contest: Contest) -> Floats:
    """The priors with the same spread as this segment's agreement, whatever their unit."""
    priors = centred(contest, "prior")
    if not priors.any():
        return priors
    return ratio(priors, priors.std()) * max(float(contest.agreement.std()), _LEAST_SPREAD)


def standardised(contest: Contest, name: str) -> Floats:
    """In units of their usual spread within the corpus's segments, so a near-tie stays one."""
    values = centred(contest, name)
    habit = contest.habits.get(name)
    return ratio(values, values.std() if habit is None else habit.spread)


def record(contest: Contest, name: str) -> Floats:
    """Each candidate's translator's mean on another signal. An unknown translator is average."""
    means = contest.habits[name].translators if name in contest.habits else {}
    return np.array([means.get(translator or "", 0.0) for translator in contest.pool.translators])
