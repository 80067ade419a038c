"""Some rows and columns of a user's table, in its own type."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._prose import named_columns
from .._types import Array, TableLike
from .arrays import converted, is_lazy
from .sparse import is_sparse
from .table import as_matrix_shape, frame_or_none


def subtable(
    X: TableLike, rows: Array, columns: Mapping[int, str | int], shape: tuple[int, int]
) -> Any:
    """`columns` maps positions to names, which a frame is searched for. `shape` is the expected."""
    positions = list(columns)
    if (frame := frame_or_none(X, "the table")) is not None:
        _check_shape((len(frame), shape[1]), shape)
        return frame[rows.tolist(), _find(frame.columns, columns)].to_native()
    if is_lazy(X) and hasattr(X, "map_partitions"):
        return _of_partitions(X.iloc[:, _find(X.columns, columns)], rows, shape)
    if is_sparse(X):
        X = X.tocsr()
    elif not hasattr(X, "shape"):
        X = converted(X, "the table")
    if (keys := getattr(X.dtype, "names", None)) is not None:
        _check_shape((len(X), shape[1]), shape)
        return X[rows][[keys[j] for j in _find(keys, columns)]]
    X = as_matrix_shape(X, "the table")
    _check_shape(X.shape, shape)
    return X[rows][:, positions]


def _check_shape(given: tuple[int, int], expected: tuple[int, int]) -> None:
    if given[0] != expected[0] or given[1] != expected[1]:
        axis = int(given[0] == expected[0])
        raise ValueError(
            f"the table has {given[axis]:,} {('rows', 'columns')[axis]}, and the one that was "
            f"summarised had {expected[axis]:,}; pass that one"
        )


def _find(keys: Any, columns: Mapping[int, str | int]) -> list[int]:
    places = {str(key): place for place, key in enumerate(keys)}
    if absent := [
        name for name in columns.values() if isinstance(name, str) and name not in places
    ]:
        raise ValueError(
            f"the table lacks {named_columns(absent)}; pass the one that was summarised"
        )
    return [places[name] if isinstance(name, str) else name for name in columns.values()]


def _of_partitions(frame: Any, rows: Array, shape: tuple[int, int]) -> Any:
    """A Dask frame cannot pick rows by position, but each of its partitions can."""
    starts = np.cumsum([0, *frame.map_partitions(len).compute()])
    _check_shape((int(starts[-1]), shape[1]), shape)

    def pick(part: Any, partition_info: Any = None) -> Any:
        first = starts[partition_info["number"]]
        return part.iloc[rows[(rows >= first) & (rows < first + len(part))] - first]

    return frame.map_partitions(pick, meta=frame._meta)
