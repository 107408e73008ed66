"""The figures of worker-report and of ``make paper-tables``, as PNG."""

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
        colours = np.where(gains < 0, _HURT, _HELPED).tolist()
        axes.bar(range(BINS), np.nan_to_num(gains), color=colours)
        axes.axhline(0, color="grey", linewidth=0.7)
        axes.text(1.01, 0.5, name and f"{name}\neditors", transform=axes.transAxes, va="center")
    rows[-1].set_xticks(range(BINS), names)
    rows[-1].set_xlabel("Translations before editing, in fifths")
    figure.supylabel(f"Mean {_GAIN[effects.measure]}", fontsize="medium")
    return _png(figure)


def curves_figure(curves: dict[str, dict[float, float]], x_label: str, y_label: str) -> bytes:
    """Up to three labelled curves, of which the last stands out most."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for (name, curve), colour in zip(curves.items(), ("grey", _HURT, _HELPED)[-len(curves) :]):
        axes.plot(list(curve), list(curve.values()), "o-", color=colour, label=name)
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.legend(frameon=False)
    return _png(figure)
