"""Turns anything that NumPy reads into an array that the extension reads in place."""

import numbers
import sys
from typing import Any

import numpy as np

from .._types import Array, TableLike
from .tensors import from_tensor, is_tensor

_NATIVE = frozenset(map(np.dtype, ["f8", "f4", "i8", "i4", "i2", "u2", "u1"]))
_WIDER = {"b1": "u1", "i1": "i2", "u4": "i8", "f2": "f4"}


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


def is_lazy(X: TableLike) -> bool:
    """Whether `X` is a Dask collection. xarray has the method even if its values are in memory."""
    return hasattr(X, "__dask_graph__") and X.__dask_graph__() is not None


def unmasked(X: TableLike) -> TableLike:
    """`X` with gaps at its masked cells, if it is a masked array."""
    if not (isinstance(X, np.ndarray) and np.any(mask := getattr(X, "_mask", False))):
        return X
    values = np.asarray(X)
    return np.where(mask, np.nan if values.dtype.kind in "biufc" else np.array(None), values)


def converted(X: TableLike, name: str) -> Array:
    """An array of any type, with text as objects."""
    if is_lazy(X):
        raise TypeError(
            f"{name} is a Dask collection; use the functions in datapith.dask, "
            f"or pass {name}.compute() if it fits in memory"
        )
    if hasattr(type(X), "toarray"):
        raise TypeError(
            f"{name} is a sparse matrix, but this needs every cell; pass {name}.toarray() of the "
            "columns that matter, or use a function that rests on the distances between rows"
        )
    if hasattr(type(X), "of_queries"):
        raise TypeError(
            f"{name} holds only neighbours, but this needs the table; pass that, or use "
            "levina_bickel_dimension, two_nn_dimension, local_dimension or dimension_profile"
        )
    X = from_tensor(X) if is_tensor(X) else unmasked(X)
    try:
        values = np.asarray(X)
    except ValueError:
        _check_rectangular(X, name)
        raise
    if values.dtype.kind == "V" and "float" in values.dtype.name:  # JAX's bfloat16 and the like
        return values.astype(np.float32)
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
