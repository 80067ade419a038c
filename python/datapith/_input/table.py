"""Turns what users pass into arrays that the extension reads in place."""

import numbers
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._notes import Note
from .._prose import named_columns
from .._types import Array, TableLike

_NATIVE = frozenset(map(np.dtype, ["f8", "f4", "i8", "i4", "i2", "u2", "u1"]))
_WIDER = {"b1": "u1", "i1": "i2", "u4": "i8", "f2": "f4"}
#: From this width, reading a row from across the columns costs more than the work on it.
WIDE_COLUMNS = 24


class Table(NamedTuple):
    """Numbers with what is needed to speak of the user's own rows and columns."""

    values: Array
    #: One name per column of `values`.
    names: list[str] | None = None
    #: The position in the user's table of each column of `values`, if some were left out.
    columns: Array | None = None
    #: The user's row labels.
    index: Any = None
    notes: tuple[Note, ...] = ()


def as_table(X: TableLike, name: str = "X") -> Table:
    """A 2-D table. A 1-D input is one column. Values are checked in Rust."""
    if type(X) is not np.ndarray:
        if isinstance(X, Table):
            return X
        if (values := plain_numbers(X)) is not None:
            keys = X.columns
            names = [str(key) for key in (keys if isinstance(keys, list) else keys.tolist())]
            return Table(as_array(values, name), names, None, getattr(X, "index", None))
        if (frame := frame_or_none(X, name)) is not None:
            from .frames import frame_table

            return frame_table(frame, name)
    values = as_array(X, name)
    if values.ndim == 1:
        values = values[:, None]
    elif values.ndim != 2:
        raise ValueError(
            f"{name} has shape {values.shape}, but a table has rows and columns; "
            f"pass one row per sample, as {name}.reshape(len({name}), -1) does"
        )
    return Table(values)


def as_new_rows(X: TableLike, names: Sequence[str] | None, name: str = "X") -> Table:
    """Rows for a fitted model. A data frame's columns are picked by the `names` of the fit."""
    if names is None or (frame := frame_or_none(X, name)) is None:
        return as_table(X, name)
    from .frames import frame_table

    positions = {str(column): position for position, column in enumerate(frame.columns)}
    if absent := [column for column in names if column not in positions]:
        remedy = "pass the columns of the fit"
        if getattr(X, "ndim", 2) == 1:
            remedy = "pass one row as a table, as frame.iloc[[0]] gives"
        raise ValueError(f"{name} lacks {named_columns(absent)}; {remedy}")
    table = frame_table(frame, name, [positions[column] for column in names])
    if lost := [column for column in names if column not in (table.names or ())]:
        raise ValueError(f"{name} must hold numbers in {named_columns(lost)}, as the fit did")
    return table


def frame_or_none(X: TableLike, name: str = "X") -> Any:
    """`X` as a narwhals data frame, if it is a data frame or a series. Arrays import nothing."""
    if isinstance(X, np.ndarray | list | tuple) or hasattr(X, "__dask_graph__"):
        return None
    from .frames import as_frame

    return as_frame(X, name)


def plain_numbers(X: TableLike) -> Array | None:
    """The values of a pandas or Polars frame that holds only numbers, by its own conversion."""
    if type(X) is getattr(sys.modules.get("pandas"), "DataFrame", None):
        dtypes = set(X.dtypes.tolist())
        if dtypes and all(isinstance(x, np.dtype) and x.kind in "biuf" for x in dtypes):
            return np.asarray(X.to_numpy(None if len(dtypes) == 1 else np.float64))
    elif type(X) is getattr(sys.modules.get("polars"), "DataFrame", None):
        # With a null, these become float64. Narrower integers would become float32.
        kinds = {type(dtype).__name__ for dtype in X.dtypes}
        if kinds == {"Float32"} or (kinds and kinds <= {"Float64", "Int64", "Int32"}):
            return np.asarray(X.to_numpy(order="c" if X.width >= WIDE_COLUMNS else "fortran"))
    return None


def as_array(X: TableLike, name: str = "X") -> Array:
    """An aligned array of any shape, in a type that the extension reads. Copies only if it must."""
    values: Array = X if type(X) is np.ndarray else converted(X, name)
    # NumPy calls an empty array aligned wherever it starts.
    if values.dtype in _NATIVE and values.flags.aligned and values.size:
        return values
    if values.dtype.kind == "O":
        return _from_objects(values, name)
    if values.dtype.kind not in "biuf":
        raise TypeError(_not_real(values, name))
    code = values.dtype.str[1:]
    wanted = np.dtype(_WIDER.get(code, code))
    with np.errstate(over="ignore"):
        return values.astype(wanted if wanted in _NATIVE else np.float64)


def as_doubles(matrix: TableLike, name: str) -> Array:
    """A small matrix that is an option, such as starting centres."""
    return as_table(matrix, name).values.astype(np.float64, copy=False)


def converted(X: TableLike, name: str) -> Array:
    """An array of any type, with text as objects."""
    if hasattr(X, "__dask_graph__"):
        raise TypeError(
            f"{name} is a Dask collection; use the functions in datapith.dask, "
            f"or pass {name}.compute() if it fits in memory"
        )
    if hasattr(type(X), "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray()")
    if isinstance(X, np.ndarray) and np.any(mask := getattr(X, "_mask", False)):
        raise ValueError(
            f"{name} is masked at {_place(np.argmax(mask), X.shape)}; pass "
            f'{name}.astype(float).filled(np.nan) with nan_policy="omit" to leave such rows out'
        )
    try:
        values = np.asarray(X)
    except ValueError:
        _check_rectangular(X, name)
        raise
    # NumPy turns a list's numbers into text if one item is text, which would hide the culprit.
    return np.asarray(X, dtype=object) if values.dtype.kind in "SU" else values


def _check_rectangular(rows: Any, name: str) -> None:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for position, length in enumerate(lengths):
        if length != lengths[0]:
            raise ValueError(
                f"{name} is ragged: row {position} has {length} values and row 0 has "
                f"{lengths[0]}; give every row the same columns"
            ) from None


def _from_objects(values: Array, name: str) -> Array:
    if values.ndim == 1:
        _check_rectangular(values, name)
    for position, cell in enumerate(values.flat):
        is_complex = isinstance(cell, numbers.Complex) and not isinstance(cell, numbers.Real)
        if is_complex or not (cell is None or isinstance(cell, numbers.Number | np.bool_)):
            raise TypeError(
                f"{name} holds {cell!r:.60} at {_place(position, values.shape)}, which is not a "
                "real number; convert it or leave that column out"
            )
    try:
        return values.astype(np.float64)
    except OverflowError:
        too_large = (cell is not None and abs(cell) > sys.float_info.max for cell in values.flat)
        place = _place(list(too_large).index(True), values.shape)
        raise ValueError(f"{name} holds a number past 1e308 at {place}; rescale it") from None


def _not_real(values: Array, name: str) -> str:
    if values.dtype.kind == "c":
        place = f" at {_place(np.argmax(values.imag != 0), values.shape)}" if values.size else ""
        return (
            f"{name} holds a complex number{place}; pass {name}.real, "
            "or the real and imaginary parts as separate columns"
        )
    if values.dtype.names:
        return f"{name} is a record array; pass pandas.DataFrame({name}), or stack its fields"
    kind = "text" if values.dtype.kind in "SUT" else f"{values.dtype} values"
    first = (
        f", starting with '{values.flat[0]}' at {_place(0, values.shape)}" if values.size else ""
    )
    return f"{name} holds {kind}{first}; convert to numbers, as {name}.astype(float) does"


def _place(flat_position: Any, shape: tuple[int, ...]) -> str:
    at = tuple(int(i) for i in np.unravel_index(flat_position, shape or (1,)))
    if len(at) > 2:
        return f"index {at}"
    return ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), at, strict=False))
