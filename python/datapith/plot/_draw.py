"""Picks the plot for a result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes

from .._presentation.text import kinds_of
from .._types import TableLike
from . import _clusters, _columns, _curves, _factors, _spatial
from ._style import PANEL_INCHES

if TYPE_CHECKING:
    from .._results.summary import Summary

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
    "PairCounts": _spatial.pairs,
}


def draw(result: Any, ax: Axes | None = None, *, X: TableLike = None) -> Axes:
    """Draw a result. ``result.plot(ax)`` does the same.

    Parameters
    ----------
    result
        What a function of datapith returned.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure. A summary then gets a panel for each part; on given
        axes it shows only the first.
    X : table of shape (n_rows, n_columns), optional
        The table that was analysed. With it, clusters are shown on its principal components.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> draw(dp.morisita_dimension(swiss_roll().data)).get_xlabel()
    'cells per axis'
    """
    if "Summary" in kinds_of(result):
        return _draw_summary(result, ax, X)
    plots = map(_PLOTS.get, kinds_of(result))
    plot = next(filter(None, plots), None)
    if plot is None:
        raise TypeError(f"there is no plot for {type(result).__name__}; pass a datapith result")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    plot(result, ax, X)
    return ax


def _draw_summary(summary: Summary, ax: Axes | None, X: TableLike) -> Axes:
    parts = (summary.dimension, summary.features, summary.representatives)
    results = [part for part in parts if part is not None]
    if ax is not None:
        return draw(results[0], ax, X=X)
    from matplotlib import pyplot

    width, height = PANEL_INCHES
    figure = pyplot.figure(figsize=(width * len(results), height), layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    drawn = [draw(result, panel, X=X) for result, panel in zip(results, panels, strict=True)]
    return drawn[0]
