"""Picks the plot for a result."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes

from .._types import TableLike
from . import _curves

_PLOTS: dict[str, Callable[[Any, Axes, Any], None]] = {
    "Dimension": _curves.dimension,
    "DimensionProfile": _curves.profile,
    "LocalDimension": _curves.local,
    "Spectrum": _curves.spectrum,
}


def draw(result: Any, ax: Axes | None = None, *, X: TableLike = None) -> Axes:
    """Draw a result. ``result.plot(ax)`` does the same.

    Parameters
    ----------
    result
        What a function of datapith returned.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.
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
    plots = (_PLOTS.get(kind.__name__) for kind in type(result).__mro__)
    plot = next(filter(None, plots), None)
    if plot is None:
        raise TypeError(f"there is no plot for {type(result).__name__}; pass a datapith result")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    plot(result, ax, X)
    return ax
