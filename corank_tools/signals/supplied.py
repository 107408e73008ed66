"""Signals from numbers that an earlier program put on the candidates, and from authors' records."""

import numpy as np

from corank_tools.metrics.arrays import Floats, ratio
from corank_tools.signals.contest import Contest

# What mt-signals writes, by the flag that asks for it.
FLUENCY = ("fluency", "fluency_total", "fluency_min", "fluency_tail")
ADEQUACY = (
    "adequacy",
    *(f"adequacy_{way}{part}" for way in ("precision", "recall") for part in ("", "_low", "_min")),
)
EMBEDDING = ("embedding_agreement", "token_agreement")
NEURAL = (*FLUENCY, *ADEQUACY, *EMBEDDING)

_LEAST_SPREAD = 0.02  # so that a prior still decides where the candidates agree equally


def centred(contest: Contest, name: str) -> Floats:
    """The supplied numbers, less their mean in the segment. A null is average."""
    values = contest.supplied.get(name, ())
    known = [value for value in values if value is not None]
    if len(set(known)) < 2:
        return np.zeros(len(contest))
    mean = sum(known) / len(known)
    leads = np.array([0.0 if value is None else value - mean for value in values])
    # A total grows with the length of the segment, and must not count for more in a long one.
    return (
        leads / float(np.mean(contest.tokens.lengths()) + 1) if name == "fluency_total" else leads
    )


def prior(contest: Contest) -> Floats:
    """The priors with the same spread as this segment's agreement, whatever their unit."""
    if "prior" not in contest.supplied:
        return np.zeros(len(contest))
    priors = centred(contest, "prior")
    if not priors.any():
        return priors
    return ratio(priors, priors.std()) * max(float(contest.agreement.std()), _LEAST_SPREAD)


def standardised(contest: Contest, name: str) -> Floats:
    """In units of their usual spread within the corpus's segments, so a near-tie stays one."""
    values = centred(contest, name)
    habit = contest.habits.get(name)
    if habit is None:
        return ratio(values, values.std())
    return habit.trust * ratio(values, habit.spread)


def record(contest: Contest, name: str) -> Floats:
    """Each candidate's translator's mean on another signal. An unknown translator is average."""
    habit = contest.habits.get(name)
    if habit is None:
        return np.zeros(len(contest))
    mean, trust = habit.translators.get, habit.trust
    return np.array([trust * mean(name or "", 0.0) for name in contest.pool.translators])
