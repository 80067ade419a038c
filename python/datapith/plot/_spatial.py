"""Plots of point patterns against their envelopes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from .._types import Array
from ._style import ACCENT, MAIN, MUTED, plain_log_ticks, title

if TYPE_CHECKING:
    from .._results.neighbors import PairCounts
    from .._results.spatial import FunctionalMorisita, MorisitaIndex

_COLORS = {"clustered": ACCENT, "random": MAIN, "regular": "#1b9e77", "unknown": MUTED}


def index(result: MorisitaIndex, ax: Axes, X: Any) -> None:
    ax.axhline(1, color=MUTED, linewidth=1, linestyle=":")
    _with_envelope(result.cell_diagonal, result.index, result, "random points", ax)
    label = "cell diagonal (km)" if result._map.lonlat else "cell diagonal"
    ax.set(xscale="log", xlabel=label, ylabel=f"Morisita index of order {result.order}")
    plain_log_ticks(ax.xaxis)
    if result.index.min() > 0 and result.index.max() > 10:
        ax.set_yscale("log")
        plain_log_ticks(ax.yaxis)
    title(ax, f"Pattern: {result.pattern}")


def functional(result: FunctionalMorisita, ax: Axes, X: Any) -> None:
    _with_envelope(result.thresholds, result.slopes, result, "shuffled values", ax)
    ax.set(xlabel="threshold", ylabel="slope of the Morisita index")
    title(ax, "Clustering of the points at or above each threshold")


def _with_envelope(x: Array, y: Array, result: Any, chance: str, ax: Axes) -> None:
    order = np.argsort(x)
    if np.isfinite(result.low).any():
        band: Any = {"color": MUTED, "alpha": 0.25, "linewidth": 0}
        label = f"{result.confidence:.0%} of {chance}"
        ax.fill_between(x[order], result.low[order], result.high[order], label=label, **band)
    ax.plot(x[order], y[order], color=MUTED, linewidth=1)
    for verdict, color in _COLORS.items():
        if (chosen := np.array(result.verdicts) == verdict).any():
            ax.plot(x[chosen], y[chosen], "o", color=color, label=verdict)
    ax.legend(frameon=False)


def pairs(result: PairCounts, ax: Axes, X: Any) -> None:
    order = np.argsort(result.radii)
    radii, counts = result.radii[order], result.counts[order]
    shown = (counts > 0) & (radii > 0)
    if shown.any():
        ax.loglog(radii[shown], counts[shown], "o-", color=MAIN, markersize=4)
        plain_log_ticks(ax.xaxis)
    ax.set(xlabel="distance", ylabel="pairs within that distance")
    title(ax, "Pair counts")
