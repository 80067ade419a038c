"""How clustered points are in space."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._input.places import as_points
from .._input.table import Table
from .._input.target import as_target, recoded
from .._input.window import Shape, as_window
from .._results.base import with_notes
from .._results.spatial import FunctionalMorisita, MorisitaIndex, PointMap
from .._types import Array, Fields, NanPolicy, Progress, TableLike

__all__ = ["FunctionalMorisita", "MorisitaIndex", "functional_morisita", "morisita_index"]


def morisita_index(
    points: TableLike,
    *,
    order: int = 2,
    scales: Iterable[int] | None = None,
    window: Any = None,
    bounds: Sequence[Sequence[float]] | Sequence[float] | Array | None = None,
    lonlat: bool = False,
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
    lonlat : bool
        Whether the points and the window are longitude and latitude in degrees, in that order
        unless a frame's names say otherwise. Cells then have equal areas on the globe, and
        `cell_diagonal` is in kilometres.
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

    Notes
    -----
    A window's border belongs to it, its parts may touch but not overlap, and repeated points count.
    With `lonlat` a box may cross the antimeridian, as ``[(170, -170), (-20, -10)]`` does, and
    `cell_diagonal` is that of a middle cell. The overall test takes the largest deviation in
    standard deviations. With `scales` and no window, a lone point on a far side of the bounding box
    shares no cell, as in the R package IDmining.

    - `no_window`: the bounding box was used. Unreliable if the points are clustered in the box, but
      not within their own convex outline.
    - `quantised`: the coordinates are rounded, so the random patterns were rounded alike.
    - `empty_scales`: no cell holds `order` points, so the index is 0 there.
    - `outside_window`, `missing`: points were left out.
    - Always unreliable are `outliers` (a far point stretches the box), `mask_orientation` (the mask
      fits far better when turned) and `too_coarse` (rounding to a third of the window or more).

    References
    ----------
    Golay, Kanevski, Vega Orozco and Leuenberger (2014), on the multipoint Morisita index.

    Examples
    --------
    >>> import numpy as np
    >>> import datapith as dp
    >>> points = np.random.default_rng(0).dirichlet([1, 1, 1], 1000)[:, :2]
    >>> dp.morisita_index(points, window=[(0, 0), (1, 0), (0, 1)]).pattern
    'random'
    """
    table = as_points(points, lonlat)
    shape, bounds = as_window(window, bounds, table.values.shape[1])
    fields = _native.morisita_index(
        table,
        shape,
        order=order,
        scales=scales,
        bounds=bounds,
        lonlat=lonlat,
        n_simulations=n_simulations,
        confidence=confidence,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    point_map = _point_map(fields.pop("map"), table, shape, lonlat)
    return MorisitaIndex(_map=point_map, **with_notes(fields, table.notes))


def functional_morisita(
    points: TableLike,
    values: TableLike,
    *,
    thresholds: Iterable[float] | None = None,
    order: int = 2,
    scales: Iterable[int] | None = None,
    window: Any = None,
    bounds: Sequence[Sequence[float]] | Sequence[float] | Array | None = None,
    lonlat: bool = False,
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
    order, scales, window, bounds, lonlat, n_simulations, confidence, random_state
        As in `morisita_index`.
    nan_policy, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    FunctionalMorisita

    Notes
    -----
    The notes `too_few_points` and `no_envelope` say that a threshold keeps too few points for a
    slope, or for a verdict.

    References
    ----------
    Golay, Kanevski, Vega Orozco and Leuenberger (2014), on the multipoint Morisita index.

    Examples
    --------
    >>> import numpy as np
    >>> import datapith as dp
    >>> points = np.random.default_rng(0).random((1000, 2))
    >>> hot_spots = np.sin(15 * points).prod(axis=1)
    >>> dp.functional_morisita(points, hot_spots, thresholds=[0.5]).verdicts
    ('clustered',)
    """
    table, target = as_points(points, lonlat), as_target(values, "values", points)
    numbers = target.values
    if target.classes is not None:
        if not all(isinstance(label, bool | int | float) for label in target.classes):
            raise TypeError(f"values holds {target.classes[0]!r:.60}; thresholds need numbers")
        numbers = recoded(numbers, target.classes)
    shape, bounds = as_window(window, bounds, table.values.shape[1])
    fields = _native.functional_morisita(
        table,
        np.ascontiguousarray(numbers),
        shape,
        thresholds=thresholds,
        order=order,
        scales=scales,
        bounds=bounds,
        lonlat=lonlat,
        n_simulations=n_simulations,
        confidence=confidence,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    point_map = _point_map(fields.pop("map"), table, shape, lonlat, numbers)
    return FunctionalMorisita(_map=point_map, **with_notes(fields, table.notes))


def _point_map(
    fields: Fields, table: Table, shape: Shape, lonlat: bool, values: Array | None = None
) -> PointMap:
    return PointMap(
        names=None if table.names is None else tuple(table.names),
        lonlat=bool(lonlat),
        values=None if values is None else values[fields["rows"]],
        **shape._asdict(),
        **fields,
    )
