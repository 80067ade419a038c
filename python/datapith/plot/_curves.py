"""Plots of dimension: scaling curves, profiles and spectra."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from .._presentation.words.dimension import dimension_in_words
from .._types import Array
from ._style import ACCENT, MAIN, MUTED, name_ticks, plain_log_ticks, say, title, whole_ticks

if TYPE_CHECKING:
    from .._results.comparison import DimensionComparison
    from .._results.dimension import Curve, Dimension
    from .._results.distance import DimensionProfile, LocalDimension
    from .._results.series import SeriesDimension
    from .._results.spectrum import Spectrum

_FEWEST_AXES_SHOWN = 20
_MOST_NAMES = 16
#: The axes of the methods whose curve is a straight line on logarithmic scales.
_SCALING_AXES = {
    "morisita": ("cells per axis", "ln Morisita index"),
    "box_counting": ("cells per axis", "ln occupied cells"),
    "renyi": ("cells per axis", "Rényi information"),
    "correlation": ("distance", "ln correlation sum"),
    "spanning_tree": ("rows", "ln length of the spanning tree"),
}


def dimension(result: Dimension, ax: Axes, X: Any) -> None:
    title(ax, f"Dimension {dimension_in_words(result)}")
    curve = result.curve
    if curve is None or not np.isfinite(curve.values).any():
        _estimate_alone(result, ax)
    elif result.method in ("pca", "local_pca"):
        _variances(curve, ax)
    elif result.method in _SCALING_AXES:
        if result.method == "correlation":
            logs = np.log(np.where(curve.values > 0, curve.values, np.nan))
            curve = replace(curve, values=logs)
        _scaling(curve, ax, result)
    else:
        _against_distance(curve, ax, result)


def _estimate_alone(result: Dimension, ax: Axes) -> None:
    if np.isnan(result.dimension):
        say(ax, "No estimate: see the notes")
        return
    ax.hlines(0, *result.interval, color=MAIN, linewidth=3, alpha=0.5)
    ax.plot(result.dimension, 0, "o", color=MAIN)
    ax.set(xlabel="dimension", yticks=[0], yticklabels=[result.method])
    ax.set_xlim(0, 1.2 * max(x for x in (1, result.dimension, *result.interval) if np.isfinite(x)))


def _points(ax: Axes, x: Array, y: Array, used: Array) -> None:
    ax.plot(x[used], y[used], "o", color=MAIN, markersize=5, label="used")
    if not used.all():
        style: Any = {"color": MUTED, "markersize": 5, "fillstyle": "none"}
        ax.plot(x[~used], y[~used], "o", label="not used", **style)
    ax.set_xscale("log")
    plain_log_ticks(ax.xaxis)


def _scaling(curve: Curve, ax: Axes, result: Dimension) -> None:
    x_label, y_label = _SCALING_AXES[result.method]
    shown = np.flatnonzero(np.isfinite(curve.values) & (curve.scales > 0))
    shown = shown[np.unique(curve.scales[shown], return_index=True)[1]]
    x, y, used = curve.scales[shown], curve.values[shown], curve.used[shown]
    _points(ax, x, y, used)
    if used.sum() > 1:
        slope, offset = np.polyfit(np.log(x[used]), y[used], 1)
        ends = x[used][[0, -1]]
        ax.plot(ends, offset + slope * np.log(ends), color=MAIN, label="straight line")
        ax.axvspan(ends[0], ends[1], color=MAIN, alpha=0.07, linewidth=0)
    ax.set(xlabel=x_label, ylabel=y_label)
    slopes = ax.twinx()
    local = np.diff(y) / np.diff(np.log(x))
    slopes.plot(np.sqrt(x[1:]) * np.sqrt(x[:-1]), local, ".-", color=ACCENT, linewidth=1, alpha=0.8)
    slopes.set_ylim(1.15 * local.min(initial=0), 1.15 * local.max(initial=1))
    slopes.set_ylabel("local slope", color=ACCENT)
    slopes.tick_params(axis="y", colors=ACCENT)
    formula = None
    if result.method == "morisita":
        formula = "dimension = columns − slope / (order − 1)"
    elif np.isfinite(result.dimension):
        slopes.axhline(
            result.dimension, color=ACCENT, linestyle="--", linewidth=1, label="estimate"
        )
    handles = ax.get_legend_handles_labels()[0] + slopes.get_legend_handles_labels()[0]
    sizes: Any = {"fontsize": "small", "title_fontsize": "small"}
    slopes.legend(handles=handles, loc="lower right", title=formula, ncols=2, **sizes)


def _against_distance(curve: Curve, ax: Axes, result: Dimension) -> None:
    ax.plot(curve.scales, curve.values, color=MUTED, linewidth=1)
    _points(ax, curve.scales, curve.values, curve.used)
    if np.isfinite(result.dimension):
        ax.axhline(result.dimension, color=ACCENT, linewidth=1.2, label="estimate")
    if np.isfinite(result.interval).all():
        ax.axhspan(*result.interval, color=ACCENT, alpha=0.12, linewidth=0, label="interval")
    ax.set(xlabel="distance", ylabel="dimension at that distance")
    ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
    is_above = curve.used.any() and result.interval[0] > curve.values[curve.used].max()
    why = "edges make the curve read low;\nthe estimate allows for them" if is_above else None
    ax.legend(frameon=False, title=why, title_fontsize="small")


def _variances(curve: Curve, ax: Axes) -> None:
    shown = slice(max(_FEWEST_AXES_SHOWN, 2 * int(curve.used.sum())))
    for counted, color, label in ((True, MAIN, "counted"), (False, MUTED, "not counted")):
        if (chosen := curve.used[shown] == counted).any():
            ax.bar(
                curve.scales[shown][chosen], curve.values[shown][chosen], color=color, label=label
            )
    ax.set(xlabel="principal axis", ylabel="variance, as a share of the first axis's")
    whole_ticks(ax.xaxis)
    ax.legend(frameon=False)


def series(result: SeriesDimension, ax: Axes, X: Any) -> None:
    title(ax, f"Dimension {dimension_in_words(result)}")
    embeddings = result.embedding_dimensions
    ax.plot(embeddings, embeddings, ":", color=MUTED, label="one channel of noise")
    ax.plot(embeddings, result.dimensions, "o-", color=MAIN, markersize=5, label="this series")
    if np.isfinite(result.dimension):
        ax.axhline(result.dimension, color=ACCENT, linewidth=1.2, label="estimate")
    whole_ticks(ax.xaxis)
    ax.set(xlabel="embedding dimension", ylabel="correlation dimension", ylim=(0, None))
    ax.legend(frameon=False)


def _with_errors(ax: Axes, x: Array, y: Array, errors: Array) -> None:
    ax.plot(x, y, "o-", color=MAIN, markersize=5)
    ax.vlines(x, y - 2 * errors, y + 2 * errors, color=MAIN, alpha=0.5)


def comparison(result: DimensionComparison, ax: Axes, X: Any) -> None:
    title(ax, f"Dimension at {result.n_samples:,} rows, ± 2 standard errors")
    if not np.isfinite(result.estimates).any():
        say(ax, "No estimate: see the notes")
        return
    places = np.arange(len(result.names))
    _with_errors(ax, places, result.estimates, result.standard_errors)
    sizes = np.array([own.n_samples for own in result.results])
    if (is_short := sizes < result.n_samples).any():
        marked = places[is_short], result.estimates[is_short]
        ax.plot(*marked, "o", color=ACCENT, label="fewer rows, so not comparable")
        ax.legend(frameon=False)
    shown = range(0, len(places), -(-len(places) // _MOST_NAMES))
    name_ticks(ax.xaxis, [result.names[place] for place in shown], shown)
    ax.set(ylabel="dimension")
    ax.set_ylim(0, 1.1 * ax.get_ylim()[1])


def profile(result: DimensionProfile, ax: Axes, X: Any) -> None:
    title(ax, "Dimension against distance")
    if not np.isfinite(result.dimensions).any():
        say(ax, "No estimate: see the notes")
        return
    _with_errors(ax, result.distances, result.dimensions, result.standard_errors)
    ax.set_xscale("log")
    plain_log_ticks(ax.xaxis)
    ax.set(xlabel="distance", ylabel="dimension at that distance")
    ax.set_ylim(0, 1.1 * ax.get_ylim()[1])


def local(result: LocalDimension, ax: Axes, X: Any) -> None:
    title(ax, "Dimension around each row")
    known = result.dimensions[np.isfinite(result.dimensions)]
    if not known.size:
        say(ax, "No estimate: see the notes")
        return
    # A few rows with huge estimates would squeeze the rest into one bar.
    top = max(float(np.quantile(known, 0.995)), 1.0)
    bins = np.arange(-0.5, top + 1) if (known % 1 == 0).all() else np.linspace(0, top, 50)
    ax.hist(known, bins.tolist(), color=MAIN)
    ax.axvline(np.median(known), color=ACCENT, label=f"median {np.median(known):.3g}")
    ax.set(xlabel="dimension", ylabel="rows")
    ax.legend(frameon=False)


def spectrum(result: Spectrum, ax: Axes, X: Any) -> None:
    order = np.argsort(result.q)
    q = result.q[order]
    ax.fill_between(q, result.low[order], result.high[order], color=MAIN, alpha=0.15, linewidth=0)
    ax.plot(q, result.dimensions[order], "o-", color=MAIN, markersize=4)
    ax.set(xlabel="order q", ylabel="Rényi dimension")
    # From zero, so that a level spectrum looks level.
    ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
    title(ax, f"Rényi spectrum{'' if result.reliable else ', unreliable'}")
