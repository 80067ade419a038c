"""Turns a SciPy sparse matrix into arrays that the extension reads in place."""

from typing import NamedTuple

import numpy as np

from .._notes import Note
from .._types import Array, TableLike
from .layout import by_rows
from .table import Table, as_array, as_new_rows


class Sparse(NamedTuple):
    """Compressed sparse rows, with columns that rise within each row."""

    n_columns: int
    starts: Array
    columns: Array
    values: Array
    names: None = None
    notes: tuple[Note, ...] = ()


def as_matrix(X: TableLike, name: str = "X", names: list[str] | None = None) -> Table | Sparse:
    """A table, or a sparse matrix that is copied only if it is not in canonical CSR form.

    The `names` of a fit pick a data frame's columns.
    """
    if not hasattr(type(X), "tocsr"):
        return by_rows(as_new_rows(X, names, name))
    rows = (X.reshape(-1, 1) if X.ndim == 1 else X).tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    values = as_array(rows.data[: rows.nnz], name)
    return Sparse(
        rows.shape[1],
        rows.indptr.astype(np.uintp),
        np.require(rows.indices[: rows.nnz], np.int32, ["C", "A"]).view(np.uint32),
        np.ascontiguousarray(values, values.dtype if values.dtype.kind == "f" else np.int64),
    )
