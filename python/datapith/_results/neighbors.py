"""Neighbours and counts of pairs."""

from dataclasses import dataclass

from .._notes import Note
from .._types import Array
from .base import Plottable, Result, short_repr


@dataclass(frozen=True, eq=False)
class PairCounts(Plottable):
    """The number of pairs of rows within each radius.

    Attributes
    ----------
    radii : ndarray of shape (n_radii,)
        In the order given.
    counts : ndarray of int64, shape (n_radii,)
        Unordered pairs of different rows at that distance or less.
    n_pairs : int
        The pairs at any distance. ``counts / n_pairs`` is the correlation sum.
    notes : tuple of Note
    """

    radii: Array
    counts: Array
    n_pairs: int
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        span = f"{self.counts.min()} to {self.counts.max()} of {self.n_pairs} pairs"
        return short_repr(self, f"{len(self.radii)} radii, {span}", self.notes)


@dataclass(frozen=True, eq=False)
class Neighbors(Result):
    """The neighbours of each query, from the nearest outwards.

    The estimators that need only neighbours take it in place of the table.

    Attributes
    ----------
    distances : ndarray of shape (n_queries, n_neighbors)
        NaN for a row that ``nan_policy="omit"`` left out.
    indices : ndarray of int, shape (n_queries, n_neighbors)
        Positions in the table. Ties go to the lower one. -1 for a row that was left out.
    metric : str
        The metric of the search.
    of_queries : bool
        Whether the lists are those of `queries`, rather than of the table's own rows.
    notes : tuple of Note
    """

    distances: Array
    indices: Array
    notes: tuple[Note, ...] = ()
    metric: str = "euclidean"
    of_queries: bool = False

    def __repr__(self) -> str:
        n_queries, n_neighbors = self.indices.shape
        return short_repr(self, f"{n_neighbors} for each of {n_queries} queries", self.notes)
