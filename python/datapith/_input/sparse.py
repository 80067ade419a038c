"""Turns a SciPy sparse matrix into arrays that the extension reads in place."""

from typing import Any, NamedTuple

import numpy as np

from .._types import Array, Kinds, MissingValues, TableLike
from .arrays import as_array
from .layout import by_rows
from .table import Table, as_new_rows


class Sparse(NamedTuple):
    """Compressed sparse rows, with columns that rise within each row."""

    n_columns: int
    starts: Array
    columns: Array
    values: Array

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.n_columns

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.values.dtype


def is_sparse(X: TableLike) -> bool:
    return hasattr(type(X), "tocsr")


def as_matrix(X: TableLike, name: str = "X", names: list[str] | None = None) -> Table:
    """A table for a method that reads rows. Its values are `Sparse` if `X` is a sparse matrix,
    which is copied only if it is not in canonical CSR form.

    The `names` of a fit pick a data frame's columns.
    """
    if not is_sparse(X):
        return by_rows(as_new_rows(X, names, name))
    rows = (X.reshape(-1, 1) if X.ndim == 1 else X).tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    values = as_array(rows.data[: rows.nnz], name)
    entries: Any = Sparse(
        rows.shape[1],
        rows.indptr.astype(np.uintp),
        np.require(rows.indices[: rows.nnz], np.int32, ["C", "A"]).view(np.uint32),
        np.ascontiguousarray(values, values.dtype if values.dtype.kind == "f" else np.int64),
    )
    return Table(entries, is_screened=True)


def as_sparse_numbers(
    X: TableLike, name: str, kinds: Kinds, missing_values: MissingValues
) -> Table:
    """A sparse matrix where any kind of table is taken. All of its cells count as numbers."""
    if kinds or not (missing_values in (None, "auto") or missing_values is False):
        raise ValueError(
            f"{name} is a sparse matrix, whose cells are all numbers; leave out kinds and "
            "missing_values"
        )
    return as_matrix(X, name)
