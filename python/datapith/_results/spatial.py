"""Indices of clustering in space."""

from collections import Counter
from dataclasses import dataclass

from .._notes import Note
from .._types import Array
from .base import Plottable, short_repr


def _tally(verdicts: tuple[str, ...], noun: str) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).most_common())
    return f"{noun}: {counts}"


@dataclass(frozen=True, eq=False)
class PointMap:
    """What it takes to draw the points and their window, in the user's units."""

    #: Some thousands of those inside the window at most, and their rows in the user's table.
    points: Array
    rows: Array
    #: The corners of the box that the grid covers.
    low: Array
    high: Array
    #: The axes' names, if the table had any.
    names: tuple[str, ...] | None
    #: Whether the axes are longitude and latitude, in degrees.
    lonlat: bool
    #: The window, if it is more than that box: each polygon's outline and then its holes, or a
    #: mask that fills the box, with its first axis along x.
    polygons: list[list[Array]] | None
    mask: Array | None
    #: The value at each point, for the functional index.
    values: Array | None


@dataclass(frozen=True, eq=False)
class MorisitaIndex(Plottable):
    """How clustered points are, scale by scale.

    Attributes
    ----------
    scales, cell_diagonal : ndarray of shape (n_scales,)
        Cells per axis, ascending, and the length of a cell's diagonal in the points' units,
        or under `lonlat` in kilometres.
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
    _map: PointMap

    def __repr__(self) -> str:
        summary = f"{self.pattern}, p_value={self.p_value:.3g}, {_tally(self.verdicts, 'scales')}"
        return short_repr(self, summary, self.notes)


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
    _map: PointMap

    def __repr__(self) -> str:
        return short_repr(self, _tally(self.verdicts, "thresholds"), self.notes)
