"""Figures 1, 2 and 5 of the co-ranking paper, as PNG."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.figure import Figure

from corank_tools.selection.workers.edits import BINS, EditEffects

_HELPED, _HURT = "#1b6ca8", "#c8501e"
_MAX_POINTS = 20_000
_GAIN = {
    "references": "fall in TER to the references",
    "agreement": "rise in agreement with others",
}


def _png(figure: Figure) -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    image = BytesIO()
    figure.savefig(image, format="png", dpi=130, metadata={"Software": None})
    return image.getvalue()


def aggressiveness_figure(effects: EditEffects) -> bytes:
    """Figure 1. Outliers are drawn at the edge, so that they cannot flatten the rest."""
    step = len(effects.gain) // _MAX_POINTS + 1
    x, y = effects.aggressiveness[::step].clip(0, 1.2), effects.gain[::step].clip(-0.6, 0.6)
    figure = Figure(figsize=(6, 4.8), layout="constrained")
    axes = figure.subplots()
    alpha = float(np.clip(25 / np.sqrt(len(x)), 0.15, 0.9))
    axes.scatter(x, y, s=10, c=np.where(y < 0, _HURT, _HELPED).tolist(), alpha=alpha, linewidths=0)
    axes.axhline(0, color="grey", linewidth=0.7)
    axes.set_xlabel("Aggressiveness: TER from the original to the edit")
    axes.set_ylabel(f"Effectiveness: {_GAIN[effects.measure]}")
    return _png(figure)


def editor_bins_figure(effects: EditEffects) -> bytes:
    """Figure 2, but with improvement upward, as in Figure 1."""
    figure = Figure(figsize=(6, 4.8), layout="constrained")
    rows = figure.subplots(BINS, sharex=True, sharey=True, squeeze=False)[:, 0]
    names = ["worst", *[""] * (BINS - 2), "best"]
    for axes, gains, name in zip(rows, effects.binned_gains(), names):
        axes.bar(
            range(BINS), np.nan_to_num(gains), color=np.where(gains < 0, _HURT, _HELPED).tolist()
        )
        axes.axhline(0, color="grey", linewidth=0.7)
        axes.text(1.01, 0.5, name and f"{name}\neditors", transform=axes.transAxes, va="center")
    rows[-1].set_xticks(range(BINS), names)
    rows[-1].set_xlabel("Translations before editing, in fifths")
    figure.supylabel(f"Mean {_GAIN[effects.measure]}", fontsize="medium")
    return _png(figure)


def coupling_figure(
    lambdas: Sequence[float], scores: Sequence[float], paper: tuple[float, float]
) -> bytes:
    """Figure 5, with the one point of it that the paper states."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(lambdas, scores, "o-", color=_HELPED, label="measured")
    axes.plot(*paper, "D", color=_HURT, label="paper")
    axes.set_xlabel("λ, the coupling of candidates and workers")
    axes.set_ylabel("BLEU")
    axes.legend(frameon=False)
    return _png(figure)


def cost_figure(curves: dict[str, dict[float, float]], measure: str) -> bytes:
    """Each way of buying answers: its quality, by the number of answers for each segment."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for (name, curve), colour in zip(curves.items(), ("grey", _HURT, _HELPED)):
        axes.plot(list(curve), list(curve.values()), "o-", color=colour, label=name)
    axes.set_xlabel("Answers bought for each segment")
    axes.set_ylabel(measure)
    axes.legend(frameon=False)
    return _png(figure)
