"""Signals from numbers that an earlier program put on the candidates, and from reputations."""

import numpy as np

from corank_tools.core.arrays import Floats, ratio
from corank_tools.selection.signals.context import SignalContext

_LEAST_SPREAD = 0.02  # so that a prior still decides where the candidates agree equally
_USUAL_JUDGE_SPREAD, _LEAST_JUDGE_SPREAD = 10, 5  # points; a point or two is always a near-tie


def centred(context: SignalContext, name: str) -> Floats:
    """The supplied numbers, less their mean in the segment. A null is average."""
    values = context.supplied.get(name, ())
    known = [value for value in values if value is not None]
    if len(set(known)) < 2:
        return np.zeros(len(context))
    mean = sum(known) / len(known)
    leads = np.array([0.0 if value is None else value - mean for value in values])
    # A total grows with the length of the segment, and must not count for more in a long one.
    return (
        leads / float(np.mean(context.tokens.lengths()) + 1) if name == "fluency_total" else leads
    )


def prior(context: SignalContext) -> Floats:
    """The priors with the same spread as this segment's agreement, whatever their unit."""
    if "prior" not in context.supplied:
        return np.zeros(len(context))
    priors = centred(context, "prior")
    if not priors.any():
        return priors
    return ratio(priors, priors.std()) * max(float(context.agreement.std()), _LEAST_SPREAD)


def standardised(context: SignalContext, name: str) -> Floats:
    """In units of their usual spread within the corpus's segments, so a near-tie stays one."""
    values = centred(context, name)
    statistics = context.statistics.get(name)
    if statistics is None:
        return ratio(values, values.std())
    return statistics.trust * ratio(values, statistics.spread)


def judge(context: SignalContext) -> Floats:
    """As `standardised`, but the scale is known: it runs from 0 to 100."""
    statistics = context.statistics.get("judge")
    spread = _USUAL_JUDGE_SPREAD if statistics is None else statistics.spread
    return centred(context, "judge") / max(spread, _LEAST_JUDGE_SPREAD)


def reputation(context: SignalContext, name: str) -> Floats:
    """Each candidate's translator's mean on another signal. An unknown translator is average."""
    statistics = context.statistics.get(name)
    if statistics is None:
        return np.zeros(len(context))
    mean, trust = statistics.translators.get, statistics.trust
    return np.array([trust * mean(name or "", 0.0) for name in context.pool.translators])
