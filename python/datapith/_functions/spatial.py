"""How clustered points are in space."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._input import as_table
from ._result import Note, Plottable, describe, with_notes
from ._target import as_target
from ._types import Array, NanPolicy, Progress, TableLike
from ._window import as_window

__all__ = ["FunctionalMorisita", "MorisitaIndex", "functional_morisita", "morisita_index"]


def _tally(verdicts: tuple[str, ...], noun: str) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common())
    return f"{noun}: {counts}"


@dataclass(frozen=True, eq=False)
class MorisitaIndex(Plottable):
    """How clustered points are, scale by scale.

    Attributes
    ----------
    scales, cell_diagonal : ndarray of shape (n_scales,)
        Cells per axis, ascending, and the length of a cell's diagonal in the points' units.
    index : ndarray of shape (n_scales,)
        About 1 for random points, more for clustered ones and less for regular ones.
    low, high : ndarray of shape (n_scales,)
        The envelope of random patterns. NaN without simulations.
    verdicts : tuple of str
        "clustered", "random" or "regular" at each scale; "unknown" without simulations.
    pattern : str
        The verdict of one test over all the scales.
    p_value : float
        That test's chance of so large a deviation among random points.
    order, n_simulations, confidence
        The options, as used.
    n_samples : int
        The number of points inside the window.
    reliable : bool
    notes : tuple of Note
    """

    scales: Array
    cell_diagonal: Array
    index: Array
    low: Array
    high: Array
    verdicts: tuple[str, ...]
    pattern: str
    p_value: float
    order: int
    n_simulations: int
    confidence: float
    n_samples: int
    reliable: bool
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        summary = f"{self.pattern}, p_value={self.p_value:.3g}, {_tally(self.verdicts, 'scales')}"
        return describe(self, summary, self.notes)


@dataclass(frozen=True, eq=False)
class FunctionalMorisita(Plottable):
    """How clustered the points above each threshold are.

    Attributes
    ----------
    thresholds, counts : ndarray of shape (n_thresholds,)
        Each threshold, and the number of points whose value is at least as large.
    slopes : ndarray of shape (n_thresholds,)
        The slope of those points' log index against log scale. NaN if they are too few.
    low, high : ndarray of shape (n_thresholds,)
        The envelope of shuffled values. NaN without simulations.
    verdicts : tuple of str
        "clustered", "random" or "regular"; "unknown" without a slope or an envelope.
    scales : ndarray of shape (n_scales,)
        Cells per axis.
    order, n_simulations, confidence
        The options, as used.
    n_samples : int
        The number of points inside the window that have a value.
    reliable : bool
    notes : tuple of Note
    """

    thresholds: Array
    counts: Array
    slopes: Array
    low: Array
    high: Array
    verdicts: tuple[str, ...]
    scales: Array
    order: int
    n_simulations: int
    confidence: float
    n_samples: int
    reliable: bool
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return describe(self, _tally(self.verdicts, "thresholds"), self.notes)


def morisita_index(
    points: TableLike,
    *,
    order: int = 2,
    scales: Iterable[int] | None = None,
    window: Any = None,
    bounds: Sequence[Sequence[float]] | Sequence[float] | Array | None = None,
    n_simulations: int | None = None,
    confidence: float = 0.95,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> MorisitaIndex:
    """Whether points are clustered, random or regular, scale by scale.

    The index is how many times likelier `order` of the points are to share a cell of a grid than
    as many uniform points of the window.

    Parameters
    ----------
    points : array-like or data frame of shape (n_points, 2) or (n_points, 3)
    order : int
        How many points must share a cell, from 2 to 1000. Higher orders stress dense clumps.
    scales : sequence of int, optional
        Cells per axis. By default 2, 3, 4, 6, 8, 12, … for as long as points share cells.
    window : optional
        The study area; points outside are left out. By default, the points' bounding box.

        - A rectangle or box: ``[(x_low, x_high), (y_low, y_high)]``.
        - A polygon: vertices of shape (n_vertices, 2); a list of such rings, the outline and then
          its holes; GeoJSON; or anything with ``__geo_interface__``, such as a shapely polygon.
        - A boolean mask, with `bounds`. Its first axis runs along x, as in `numpy.histogram2d`.
    bounds : array-like of shape (n_axes, 2) or (2,), optional
        The outer edges of a mask. Without a mask, a rectangular window.
    n_simulations : int, optional
        Random patterns for the envelope; 0 for none. By default 999, or 199 above 20,000 points.
    confidence : float
        The share of random patterns that the envelope holds at any one scale.
    random_state : int
        Seeds the simulations.
    nan_policy, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    MorisitaIndex

    Examples
    --------
    >>> import numpy as np
    >>> import datapith as dp
    >>> points = np.random.default_rng(0).dirichlet([1, 1, 1], 1000)[:, :2]
    >>> dp.morisita_index(points, window=[(0, 0), (1, 0), (0, 1)]).pattern
    'random'
    """
    table = as_table(points, "points")
    shape, bounds = as_window(window, bounds, table.values.shape[1])
    fields = _native.morisita_index(
        table,
        shape,
        order=order,
        scales=scales,
        bounds=bounds,
        n_simulations=n_simulations,
        confidence=confidence,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return MorisitaIndex(**with_notes(fields, table.notes))


def functional_morisita(
    points: TableLike,
    values: TableLike,
    *,
    thresholds: Iterable[float] | None = None,
    order: int = 2,
    scales: Iterable[int] | None = None,
    window: Any = None,
    bounds: Sequence[Sequence[float]] | Sequence[float] | Array | None = None,
    n_simulations: int | None = None,
    confidence: float = 0.95,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> FunctionalMorisita:
    """Whether high values cluster more than the points that carry them.

    Each threshold keeps the points whose value is at least as large, on the grid of all points.
    The envelope comes from shuffling the values among the points.

    Parameters
    ----------
    points : array-like or data frame of shape (n_points, 2) or (n_points, 3)
    values : array-like of shape (n_points,)
    thresholds : sequence of float, optional
        By default, the deciles of the values.
    order, scales, window, bounds, n_simulations, confidence, random_state
        As in `morisita_index`.
    nan_policy, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    FunctionalMorisita

    Examples
    --------
    >>> import numpy as np
    >>> import datapith as dp
    >>> points = np.random.default_rng(0).random((1000, 2))
    >>> hot_spots = np.sin(15 * points).prod(axis=1)
    >>> dp.functional_morisita(points, hot_spots, thresholds=[0.5]).verdicts
    ('clustered',)
    """
    table, target = as_table(points, "points"), as_target(values, "values", points)
    numbers = target.values
    if target.classes is not None:
        if not all(isinstance(label, bool | int | float) for label in target.classes):
            raise TypeError(f"values holds {target.classes[0]!r:.60}; thresholds need numbers")
        codes = np.nan_to_num(numbers, nan=-1).astype(np.intp)
        numbers = np.array([*target.classes, np.nan], dtype=np.float64)[codes]
    shape, bounds = as_window(window, bounds, table.values.shape[1])
    fields = _native.functional_morisita(
        table,
        np.ascontiguousarray(numbers),
        shape,
        thresholds=thresholds,
        order=order,
        scales=scales,
        bounds=bounds,
        n_simulations=n_simulations,
        confidence=confidence,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return FunctionalMorisita(**with_notes(fields, table.notes))
