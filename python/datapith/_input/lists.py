"""Neighbours that are found already, for the estimators that need no more."""

from typing import NamedTuple

import numpy as np

from .._notes import Note
from .._types import Array, TableLike
from .arrays import as_array
from .sparse import as_matrix
from .table import Table


class Lists(NamedTuple):
    """A `Neighbors` result as the extension reads it."""

    distances: Array
    #: None for the neighbours of queries.
    indices: Array | None
    metric: str
    notes: tuple[Note, ...]


def as_matrix_or_lists(X: TableLike) -> Table | Lists:
    if isinstance(X, np.ndarray) or not hasattr(type(X), "of_queries"):
        return as_matrix(X)
    distances, indices = as_array(X.distances, "distances"), as_array(X.indices, "indices")
    if distances.ndim != 2 or indices.ndim != 2:
        raise ValueError("the distances and indices of neighbours must have a row for each sample")
    positions = None if X.of_queries else indices.astype(np.intp, copy=False).view(np.uintp)
    return Lists(distances.astype(np.float64, copy=False), positions, X.metric, X.notes)
