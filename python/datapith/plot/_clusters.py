"""Plots of clusters, with their representatives or centres."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from .._fuzzy import FuzzyClusters
from .._input import Table, as_new_rows
from .._prose import counted, printable
from .._representatives import Representatives
from .._types import Array
from ._style import ACCENT, MAIN, MUTED, title, whole_ticks

_MOST_POINTS, _MOST_ROWS_FOR_AXES, _MOST_LABELS = 5000, 500, 20
_MARKED: Any = {"edgecolors": "black", "linewidths": 1.2, "zorder": 3}


def representatives(result: Representatives, ax: Axes, X: Any) -> None:
    title(ax, f"{counted(len(result.indices), 'representative')} in {_clusters(result.n_clusters)}")
    if X is None:
        _sizes(result.labels, result.indices, result.n_clusters, "representatives", ax)
        return
    table = _rows_of(result, X)
    rescale = any(note.code == "standardized" for note in result.notes)
    place = _plane(table, result.labels, rescale, ax)
    _scatter(place, table.values, _spread(np.flatnonzero(result.labels >= 0)), result.labels, ax)
    chosen = _spread(result.indices)
    points, colors = place(table.values[chosen]), _colors(result.labels[chosen])
    if len(chosen) > _MOST_LABELS:
        ax.scatter(*points.T, s=12, c=colors, label="representatives", rasterized=True)
    else:
        ax.scatter(*points.T, s=70, c=colors, label="representatives", **_MARKED)
        for label, point in zip(
            chosen if result.index is None else result.index, points, strict=True
        ):
            text: Any = {"parse_math": False, "usetex": False, "fontsize": "small"}
            ax.annotate(printable(label, 14), point, (6, 5), textcoords="offset points", **text)
    ax.legend(frameon=False, loc="best")


def fuzzy(result: FuzzyClusters, ax: Axes, X: Any) -> None:
    n_clusters = len(result.centers)
    title(ax, f"{_clusters(n_clusters)}, fuzziness {result.fuzziness:g}")
    if X is None:
        clear = np.flatnonzero(result.memberships.max(axis=1) > 0.5)
        _sizes(result.labels, clear, n_clusters, "membership over 0.5", ax)
        return
    table = _rows_of(result, X)
    place = _plane(table, result.labels, False, ax)
    _scatter(place, table.values, _spread(np.flatnonzero(result.labels >= 0)), result.labels, ax)
    colors = _colors(np.arange(n_clusters))
    ax.scatter(*place(result.centers).T, s=110, c=colors, marker="X", label="centres", **_MARKED)
    ax.legend(frameon=False, loc="best")


def _clusters(count: int) -> str:
    return counted(count, "cluster")


def _rows_of(result: Any, X: Any) -> Table:
    table = as_new_rows(X, result.names)
    if len(table.values) != len(result.labels):
        raise ValueError(f"X has {len(table.values)} rows, but the result has {len(result.labels)}")
    return table


def _spread(rows: Array, most: int = _MOST_POINTS) -> Array:
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)


def _colors(labels: Array) -> Array:
    # The ten strong colours come first, and then their pale twins.
    colors: Array = colormaps["tab20"](2 * labels % 20 + labels // 10 % 2)
    return colors


def _plane(table: Table, labels: Array, rescale: bool, ax: Axes) -> Callable[[Array], Array]:
    """A map from rows to the page: their own columns, or their two principal components."""
    n_columns = table.values.shape[1]
    if n_columns <= 2:
        names = table.names or [f"column {j}" for j in range(n_columns)]
        for label, name in zip((ax.set_xlabel, ax.set_ylabel), names, strict=False):
            label(printable(name), parse_math=False, usetex=False)
        return lambda rows: np.pad(rows.astype(np.float64), ((0, 0), (0, 2 - n_columns)))
    sample = table.values[_spread(np.flatnonzero(labels >= 0), _MOST_ROWS_FOR_AXES)].astype(float)
    center = np.median(sample, axis=0)
    # A high quantile, so that neither the axes nor the units follow a few far rows.
    reach = np.quantile(np.abs(sample - center), 0.95, axis=0)
    reach = np.where(reach > 0, reach, np.abs(sample - center).max(axis=0))
    unit = np.where(reach > 0, reach, np.inf) if rescale else reach.max() or 1.0
    scaled = np.clip((sample - center) / unit, -2, 2)
    axes = np.zeros((2, n_columns))
    leading = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)[2][:2]
    axes[: len(leading)] = leading
    ax.set(xlabel="first principal component", ylabel="second principal component")
    ax.set(xticks=[], yticks=[])
    return lambda rows: np.arcsinh((rows - center) / unit / 2) @ axes.T


def _scatter(place: Any, values: Array, rows: Array, labels: Array, ax: Axes) -> None:
    style: Any = {"s": 9, "alpha": 0.3, "linewidths": 0, "rasterized": True}
    ax.scatter(*place(values[rows]).T, c=_colors(labels[rows]), label="rows", **style)


def _sizes(labels: Array, marked: Array, n_clusters: int, name: str, ax: Axes) -> None:
    clusters = np.arange(n_clusters)
    sizes = np.bincount(labels[labels >= 0], minlength=n_clusters)
    counts = np.bincount(labels[marked], minlength=n_clusters)
    ax.bar(clusters, sizes, color=MUTED, alpha=0.5, label="rows")
    bars = ax.bar(clusters, counts, color=MAIN, label=name)
    if n_clusters <= _MOST_LABELS:
        ax.bar_label(bars, color=ACCENT)
    whole_ticks(ax.xaxis)
    ax.set(xlabel="cluster", ylabel="rows")
    ax.margins(y=0.2)
    ax.legend(frameon=False, ncols=2, loc="upper right")
