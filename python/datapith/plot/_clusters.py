"""Plots of clusters, with their representatives or centres."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from .. import _native
from .._input.table import Table, as_new_rows
from .._prose import counted, printable
from .._types import Array
from ._style import MAIN, MUTED, title, whole_ticks

if TYPE_CHECKING:
    from .._results.fuzzy import FuzzyClusters
    from .._results.representatives import Representatives

_MOST_POINTS, _MOST_ROWS_FOR_AXES, _MOST_LABELS = 5000, 500, 20
_ROW = {"s": 9, "alpha": 0.35, "linewidths": 0, "rasterized": True}
_MOST_CHOSEN, _MOST_LINKS = 1000, 1500
_LINK: Any = {"color": MUTED, "linewidth": 0.3, "zorder": 0, "rasterized": True}
_SOLID = {"s": 12, "rasterized": True}
_RINGED = {"s": 70, "edgecolors": "black", "linewidths": 1.2}
_CROSS = _RINGED | {"s": 110, "marker": "X"}


def representatives(result: Representatives, ax: Axes, X: Any) -> None:
    count = counted(len(result.indices), "representative")
    is_plain = result.stand_ins is not None and result.count_is_guess
    if is_plain:
        title(ax, f"{count}, and the rows that each stands for")
    else:
        title(ax, f"{count} in {counted(result.n_clusters, 'cluster')}")
    if X is None and is_plain:
        ax.stairs(np.sort(np.asarray(result.weights))[::-1], color=MAIN, fill=True)
        whole_ticks(ax.xaxis)
        ax.set(xlabel="representatives, from the largest weight", ylabel="rows")
        return
    if X is None:
        _sizes(result.labels, result.indices, result.n_clusters, "representatives", ax)
        return
    groups = result.labels
    if is_plain:
        order = np.argsort(result.indices)
        groups = order[np.searchsorted(result.indices[order], np.asarray(result.stand_ins))]
    table = _checked_length(result._new_rows(X), result)
    chosen = _spread(result.indices, _MOST_CHOSEN)
    rows, points = _placed(table, chosen, result, ax)
    _scatter(points, groups[rows], ax, _ROW)
    if is_plain and _MOST_LABELS < len(chosen) == len(result.indices):
        # There are more groups than colours.
        ends = [points[:_MOST_LINKS], points[groups[rows[:_MOST_LINKS]]]]
        ax.add_collection(LineCollection(list(np.stack(ends, axis=1)), **_LINK))
    points, few = points[: len(chosen)], len(chosen) <= _MOST_LABELS
    _scatter(points, groups[chosen], ax, _RINGED if few else _SOLID, label="representatives")
    if few:
        text: Any = {"parse_math": False, "usetex": False, "fontsize": "small"}
        labels = chosen if result.index is None else result.index
        for label, point in zip(labels, points, strict=True):
            ax.annotate(printable(label, 14), point, (6, 5), textcoords="offset points", **text)
    ax.legend(fontsize="small")


def fuzzy(result: FuzzyClusters, ax: Axes, X: Any) -> None:
    n_clusters = len(result.centers)
    title(ax, f"{counted(n_clusters, 'cluster')}, fuzziness {result.fuzziness:g}")
    if X is None:
        clear = np.flatnonzero(result.memberships.max(axis=1) > 0.5)
        _sizes(result.labels, clear, n_clusters, "membership over 0.5", ax)
        return
    table = _checked_length(as_new_rows(X, result.names), result)
    rows = _spread(np.flatnonzero(result.labels >= 0))
    place = _plane(table, rows, ax)
    _scatter(place(table.values[rows]), result.labels[rows], ax, _ROW)
    _scatter(place(result.centers), np.arange(n_clusters), ax, _CROSS, label="centres")
    ax.legend(fontsize="small")


def _checked_length(table: Table, result: Any) -> Table:
    if len(table.values) != len(result.labels):
        raise ValueError(f"X has {len(table.values)} rows, but the result has {len(result.labels)}")
    return table


def _spread(rows: Array, most: int = _MOST_POINTS) -> Array:
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)


def _placed(table: Table, chosen: Array, result: Representatives, ax: Axes) -> tuple[Array, Array]:
    """The chosen rows and some others, with their places in their own columns or on a map."""
    if table.kinds is None and table.width <= 2:
        rows = np.append(chosen, _spread(np.flatnonzero(result.labels >= 0)))
        return rows, _plane(table, rows, ax)(table.values[rows])
    found = _native.map_rows(table, result._model, chosen.tolist())
    ax.set(xlabel="similar rows lie together", xticks=[], yticks=[])
    is_used = np.asarray(result.labels[found["rows"]]) >= 0
    return found["rows"][is_used], found["places"][is_used]


def _plane(table: Table, rows: Array, ax: Axes) -> Callable[[Array], Array]:
    """A map from rows to the page: their own columns, or their two principal components."""
    n_columns = table.values.shape[1]
    if n_columns <= 2:
        names = table.names or [f"column {j}" for j in range(n_columns)]
        for axis, name in zip((ax.xaxis, ax.yaxis), names, strict=False):
            axis.set_label_text(printable(name), parse_math=False, usetex=False)
        return lambda rows: np.pad(rows.astype(np.float64), ((0, 0), (0, 2 - n_columns)))
    sample = table.values[_spread(rows, _MOST_ROWS_FOR_AXES)].astype(float)
    center = np.median(sample, axis=0)
    # A high quantile, so that neither the axes nor the units follow a few far rows.
    reach = np.quantile(np.abs(sample - center), 0.95, axis=0)
    reach = np.where(reach > 0, reach, np.abs(sample - center).max(axis=0))
    unit = reach.max() or 1.0
    scaled = np.clip((sample - center) / unit, -2, 2)
    axes = np.zeros((2, n_columns))
    leading = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)[2][:2]
    axes[: len(leading)] = leading
    ax.set(xlabel="first principal component", ylabel="second principal component")
    ax.set(xticks=[], yticks=[])
    return lambda rows: np.arcsinh((rows - center) / unit / 2) @ axes.T


def _scatter(
    points: Array, groups: Array, ax: Axes, style: dict[str, Any], label: str | None = None
) -> None:
    # The ten strong colours come first, and then their pale twins.
    colors = colormaps["tab20"](2 * groups % 20 + groups // 10 % 2)
    ax.scatter(points[:, 0], points[:, 1], c=colors, label=label, **style)


def _sizes(labels: Array, marked: Array, n_clusters: int, name: str, ax: Axes) -> None:
    clusters = np.arange(n_clusters)
    sizes = np.bincount(labels[labels >= 0], minlength=n_clusters)
    counts = np.bincount(labels[marked], minlength=n_clusters)
    ax.bar(clusters, sizes, color=MUTED, alpha=0.5, label="rows")
    bars = ax.bar(clusters, counts, color=MAIN, label=name)
    if n_clusters <= _MOST_LABELS:
        ax.bar_label(bars)
    whole_ticks(ax.xaxis)
    ax.set(xlabel="cluster", ylabel="rows")
    ax.margins(y=0.2)
    ax.legend(frameon=False, ncols=2, loc="upper right")
