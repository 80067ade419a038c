"""Plots of point patterns against their envelopes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Polygon

from .._presentation.words.spatial import cell_size_title
from .._prose import printable
from .._types import Array
from ._style import ACCENT, MAIN, MUTED, plain_log_ticks, title

if TYPE_CHECKING:
    from .._results.neighbors import PairCounts
    from .._results.spatial import FunctionalMorisita, MorisitaIndex, PointMap

_COLORS = {"clustered": ACCENT, "random": MAIN, "regular": "#1b9e77", "unknown": MUTED}
_MARKERS = {"clustered": "^", "random": "o", "regular": "s", "unknown": "x"}
_WINDOW, _KM_PER_DEGREE = "#e8edf3", 111.195


def index(result: MorisitaIndex, ax: Axes, X: Any) -> None:
    ax.axhline(1, color=MUTED, linewidth=1, linestyle=":")
    _with_envelope(result.cell_diagonal, result.index, result, "random points", ax)
    label = cell_size_title(result)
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
            ax.plot(x[chosen], y[chosen], _MARKERS[verdict], color=color, label=verdict)
    ax.legend(frameon=False)


def points(shown: PointMap, ax: Axes, X: Any) -> None:
    """The points in their window, on the first two axes and true to scale."""
    low, high = (np.append(corner, pad)[:2] for corner, pad in ((shown.low, -1), (shown.high, 1)))
    _window(shown, low, high, ax)
    x, y = np.pad(shown.points[:, :2], ((0, 0), (0, max(2 - len(shown.low), 0)))).T
    size = float(np.clip(4000 / max(len(x), 1), 3, 18))
    if shown.values is None:
        ax.scatter(x, y, size, MAIN, linewidths=0, zorder=3, rasterized=len(x) > 2000)
    else:
        # High values are larger as well as darker, and lie on top.
        order = np.argsort(shown.values)
        sizes = size * np.linspace(0.5, 2, len(x))
        style: Any = {"cmap": "viridis_r", "linewidths": 0, "zorder": 3}
        dots = ax.scatter(x[order], y[order], sizes, shown.values[order], **style)
        ax.figure.colorbar(dots, ax=ax, label="value", shrink=0.8)
    names = shown.names or (("longitude", "latitude") if shown.lonlat else ("x", "y"))
    for axis, name in zip((ax.xaxis, ax.yaxis), names, strict=False):
        axis.set_label_text(printable(name), parse_math=False, usetex=False)
    ax.ticklabel_format(useOffset=False, scilimits=(-4, 8))
    ax.locator_params(nbins=5)
    narrowing = float(np.cos(np.radians((low[1] + high[1]) / 2))) if shown.lonlat else 1.0
    # Axes in unlike units would be squeezed to a line.
    if len(shown.low) > 1 and 0.05 < (high[0] - low[0]) * narrowing / (high[1] - low[1]) < 20:
        ax.set_aspect(1 / narrowing)
    if shown.lonlat:
        _scale_bar(low, high, _KM_PER_DEGREE * narrowing, ax)
    title(ax, "The points in their window" + ", seen from above" * (len(shown.low) > 2))


def _window(shown: PointMap, low: Array, high: Array, ax: Axes) -> None:
    if shown.mask is not None:
        inside = shown.mask.reshape(*(*shown.mask.shape, 1)[:2], -1).any(axis=2).T
        colors, extent = ListedColormap(["white", _WINDOW]), (low[0], high[0], low[1], high[1])
        ax.imshow(inside, colors, vmin=0, vmax=1, origin="lower", extent=extent, aspect="auto")
        return
    box = np.array([low, (high[0], low[1]), high, (low[0], high[1])])
    for rings in shown.polygons or [[box]]:
        for place, ring in enumerate(rings):
            ax.add_patch(Polygon(ring, facecolor="white" if place else _WINDOW, edgecolor=MUTED))


def _scale_bar(low: Array, high: Array, km_per_degree: float, ax: Axes) -> None:
    """A round distance under the window, which is true at its middle latitude."""
    most = (high[0] - low[0]) * km_per_degree / 3
    length = max(x for step in (1, 2, 5) if (x := step * 10 ** np.floor(np.log10(most))) <= most)
    end, level = low[0] + length / km_per_degree, low[1] - 0.05 * (high[1] - low[1])
    ax.plot([low[0], end], [level, level], "|-", color="black")
    ax.annotate(f"{length:,g} km", (end, level), (5, 0), textcoords="offset points", va="center")


def pairs(result: PairCounts, ax: Axes, X: Any) -> None:
    order = np.argsort(result.radii)
    radii, counts = result.radii[order], result.counts[order]
    shown = (counts > 0) & (radii > 0)
    if shown.any():
        ax.loglog(radii[shown], counts[shown], "o-", color=MAIN, markersize=4)
        plain_log_ticks(ax.xaxis)
    ax.set(xlabel="distance", ylabel="pairs within that distance")
    title(ax, "Pair counts")
