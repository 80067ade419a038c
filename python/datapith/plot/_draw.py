"""Picks the plot for a result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._presentation.words import class_names
from .._types import TableLike
from . import _clusters, _columns, _curves, _factors, _spatial
from ._style import PANEL_INCHES

_PLOTS: dict[str, Callable[[Any, Axes, Any], None]] = {
    "Dimension": _curves.dimension,
    "SeriesDimension": _curves.series,
    "DimensionComparison": _curves.comparison,
    "DimensionProfile": _curves.profile,
    "LocalDimension": _curves.local,
    "Spectrum": _curves.spectrum,
    "FeatureSelection": _columns.selection,
    "Factorization": _factors.factorization,
    "ConsensusFactorization": _factors.consensus,
    "Representatives": _clusters.representatives,
    "FuzzyClusters": _clusters.fuzzy,
    "MorisitaIndex": _spatial.index,
    "FunctionalMorisita": _spatial.functional,
    "PointMap": _spatial.points,
    "PairCounts": _spatial.pairs,
}


def draw(result: Any, ax: Axes | None = None, *, X: TableLike = None) -> Axes:
    """Draw a result. ``result.plot(ax)`` does the same.

    Parameters
    ----------
    result
        What a function of datapith returned.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure. A summary then gets a panel for each part, and a point
        pattern one for its map; on given axes they show only the first.
    X : table of shape (n_rows, n_columns), optional
        The table that was analysed. With it, clusters are shown on a map of its rows.

    Returns
    -------
    matplotlib.axes.Axes

    Notes
    -----
    An estimate of dimension shows its curve, a selection the score after each column, clusters
    their sizes, and a factorisation its components or the loss at each rank. With `X`,
    representatives are drawn on a map of the rows, and fuzzy clusters on two principal components,
    with far values pulled in. At most 5,000 rows are drawn.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> draw(dp.morisita_dimension(swiss_roll().data)).get_xlabel()
    'cells per axis'
    """
    panels = panels_of(result)
    if ax is not None:
        draw_panel(panels[0], ax, X)
        return ax
    from matplotlib import pyplot

    return draw_panels(panels, pyplot.figure(layout="constrained"), X)


def panels_of(result: Any) -> list[Any]:
    """What is drawn side by side: a summary's parts, or a point pattern and its map."""
    if "Summary" in class_names(result):
        parts = (result.dimension, result.features, result.representatives)
        return [part for part in parts if part is not None]
    if _PLOTS.keys().isdisjoint(class_names(result)):
        raise TypeError(f"there is no plot for {type(result).__name__}; pass a datapith result")
    return [result, result._map] if hasattr(result, "_map") else [result]


def draw_panels(panels: Sequence[Any], figure: Figure, X: TableLike) -> Axes:
    """Returns the first one's axes."""
    if len(panels) > 1:
        figure.set_size_inches(PANEL_INCHES[0] * len(panels), PANEL_INCHES[1])
    axes: list[Axes] = figure.subplots(1, len(panels), squeeze=False)[0].tolist()
    for panel, ax in zip(panels, axes, strict=True):
        draw_panel(panel, ax, X)
    return axes[0]


def draw_panel(panel: Any, ax: Axes, X: TableLike) -> None:
    next(filter(None, map(_PLOTS.get, class_names(panel))))(panel, ax, X)
