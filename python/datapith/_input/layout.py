"""The layout that suits the methods which read a table row by row."""

import numpy as np

from .plain import WIDE_COLUMNS
from .table import Table

#: A larger table is read in place, since memory then matters more.
_MOST_COPIED_BYTES = 64 << 20
#: Copying all columns at once thrashes the cache when their length is a power of two.
_STRIP_COLUMNS = 64


def by_rows(table: Table) -> Table:
    """The table with each row in one piece, if it is wide and a copy is small."""
    values = table.values
    if not isinstance(values, np.ndarray):  # The rows of a Dask array are elsewhere.
        return table
    is_by_columns = abs(values.strides[0]) < abs(values.strides[1])
    if not is_by_columns or values.shape[1] < WIDE_COLUMNS or values.nbytes > _MOST_COPIED_BYTES:
        return table
    copy = np.empty(values.shape, values.dtype)
    for first in range(0, values.shape[1], _STRIP_COLUMNS):
        copy[:, first : first + _STRIP_COLUMNS] = values[:, first : first + _STRIP_COLUMNS]
    return table._replace(values=copy)
