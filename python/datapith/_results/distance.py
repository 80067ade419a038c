"""Dimensions by distance and by row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._notes import Note
from .._types import Array
from .base import Plottable, short_repr


@dataclass(frozen=True, eq=False)
class DimensionProfile(Plottable):
    """The dimension against distance, from the smallest distance up.

    Attributes
    ----------
    distances : ndarray of shape (n_scales,)
        The geometric mean of the distances to the k-th and the 2k-th neighbour.
    dimensions : ndarray of shape (n_scales,)
        The dimension between those two neighbours.
    standard_errors : ndarray of shape (n_scales,)
        From the Fisher information. Neighbourhoods overlap, so at large k the true ones are larger.
    n_neighbors : ndarray of int, shape (n_scales,)
        Each k: 1, 2, 4, and so on.
    notes : tuple of Note
    """

    distances: Array
    dimensions: Array
    standard_errors: Array
    n_neighbors: Array
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        values = ", ".join(f"{value:.3g}" for value in self.dimensions)
        return short_repr(self, f"[{values}]", self.notes)


@dataclass(frozen=True, eq=False)
class LocalDimension(Plottable):
    """The dimension around each row, or each query.

    Attributes
    ----------
    dimensions : ndarray of shape (n_rows,)
        A repeated row has the value of its first copy. NaN, with a note, for a row that was left
        out or whose neighbours are all equally far.
    notes : tuple of Note
    index : pandas.Index or None
        The row labels of the table, or of the queries.
    """

    dimensions: Array
    notes: tuple[Note, ...]
    _index: Any = None

    @property
    def index(self) -> Any:
        return self._index

    def __repr__(self) -> str:
        known = self.dimensions[~np.isnan(self.dimensions)]
        median = np.median(known) if known.size else np.nan
        return short_repr(self, f"{len(self.dimensions)} rows, median={median:.3g}", self.notes)
