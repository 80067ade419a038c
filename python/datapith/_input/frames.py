"""pandas, Polars and Arrow tables as arrays, through narwhals."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np

from .._notes import Note
from .._prose import named_columns, printable, quoted
from .._types import Array
from .cells import as_numbers
from .table import WIDE_COLUMNS, Table, as_array

_SHORT_ROWS = 4096
#: Columns that fill a row's cache line.
_STRIP_COLUMNS = 8

#: For each kind of column that is left out: the note's code, and the remedy.
_LEFT_OUT = {
    "text": ("text_columns", "only numbers are used"),
    "date": ("date_columns", "convert dates and times to numbers to use them"),
    "nested": ("nested_columns", "spread lists over columns of their own to use them"),
}


def as_frame(X: Any, name: str) -> Any:
    """`X` as a narwhals data frame, or None if it is neither a data frame nor a series."""
    try:
        frame = nw.from_native(X, pass_through=True, allow_series=True)
    except nw.exceptions.DuplicateError:
        names = [str(column) for column in getattr(X, "column_names", X.columns)]
        repeated = dict.fromkeys(column for column in names if names.count(column) > 1)
        raise ValueError(f"{name} repeats {named_columns(repeated)}; rename or drop one") from None
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"{name} is a lazy query; collect it into a data frame first")
    if isinstance(frame, nw.Series):
        return (frame.alias("0") if frame.name in (None, "") else frame).to_frame()
    if frame is X and hasattr(X, "__arrow_c_stream__"):
        return nw.from_arrow(X, backend="pyarrow")
    return frame if isinstance(frame, nw.DataFrame) else None


def frame_table(frame: Any, name: str, chosen: Sequence[int] | None = None) -> Table:
    """The numbers in a narwhals frame, or in its `chosen` columns, in at most one copy."""
    keys, index = frame.columns, nw.maybe_get_index(frame)
    if chosen is None and (values := _at_once(frame)) is not None:
        return Table(values, [str(key) for key in keys], None, index, ())
    kept: dict[int, Any] = {}
    left_out: dict[str, list[str]] = {}
    for position in range(len(keys)) if chosen is None else chosen:
        column = _numbers_or_kind(frame.get_column(keys[position]), index)
        if isinstance(column, str):
            left_out.setdefault(column, []).append(str(keys[position]))
        else:
            kept[position] = column
    notes = tuple(
        Note(_LEFT_OUT[kind][0], f"Left out {kind} {named_columns(names)}: {_LEFT_OUT[kind][1]}.")
        for kind, names in left_out.items()
    )
    if left_out and not kept and len(frame):
        raise ValueError(f"{name} has no column of numbers. {' '.join(map(str, notes))}")
    single = all(column.dtype == nw.Float32 for column in kept.values())
    values = _side_by_side(list(kept.values()), len(frame), np.float32 if single else np.float64)
    whole = list(kept) == list(range(len(keys)))
    columns = None if whole else np.array(list(kept), dtype=np.intp)
    return Table(values, [str(keys[position]) for position in kept], columns, index, notes)


def _at_once(frame: Any) -> Array | None:
    """A short, wide frame of one kind of number, whose columns would cost more one by one."""
    if len(frame) > _SHORT_ROWS or len(frame.columns) < WIDE_COLUMNS:
        return None
    dtype, *others = set(frame.schema.values())
    if others or not (dtype.is_float() or dtype.is_integer()):
        return None
    values = frame.to_numpy()
    if values.dtype.kind not in "iuf":
        return None
    return np.array(values, np.float32 if dtype == nw.Float32 else np.float64, order="C")


def _side_by_side(columns: list[Any], n_rows: int, dtype: type) -> Array:
    """Wide rows are kept in one piece, since reading one from across the columns is slow."""
    is_wide = len(columns) >= WIDE_COLUMNS
    values: Array = np.empty((n_rows, len(columns)), dtype, order="C" if is_wide else "F")
    step = _STRIP_COLUMNS if is_wide else 1
    for first in range(0, len(columns), step):
        strip = [
            x if isinstance(x, np.ndarray) else _floats(x) for x in columns[first : first + step]
        ]
        for start in range(0, n_rows, _SHORT_ROWS):
            for j, column in enumerate(strip, first):
                values[start : start + _SHORT_ROWS, j] = column[start : start + _SHORT_ROWS]
    return values


def _numbers_or_kind(series: Any, index: Any) -> Any:
    """A series or an array of the column's numbers, or else the kind of column that it is."""
    dtype = series.dtype
    if dtype.is_numeric() or dtype == nw.Boolean:
        return series
    if dtype.is_temporal():
        return "date"
    if dtype.is_nested():
        return "nested"
    if dtype in (nw.Categorical, nw.Enum, nw.Binary):
        return "text"
    cells = series.to_numpy()
    if cells.dtype.kind in "biufc":
        return as_array(cells, f"column {quoted(series.name)}")
    numbers = as_numbers(cells)
    if numbers is None:
        first = next((cell for cell in cells if cell is not None), None)
        if isinstance(first, list | tuple | dict | np.ndarray):
            return "nested"
        return "date" if hasattr(first, "isoformat") else "text"
    if len(numbers.words):
        row, others = numbers.words[0], len(numbers.words) - 1
        raise ValueError(
            f"column {quoted(series.name)} is mostly numbers but holds {quoted(cells[row])} at "
            f"{row_name(index, row)}{f' and {others:,} more words' if others else ''}; "
            "correct or empty such cells, or leave the column out"
        )
    return numbers.values


def _floats(series: Any) -> Array:
    if series.dtype.is_decimal():
        return np.array([np.nan if x is None else float(x) for x in _cells(series)])
    values: Array = (series if series.dtype.is_float() else series.cast(nw.Float64)).to_numpy()
    return values


def _cells(series: Any) -> list[Any]:
    """The column's Python values, with None at its nulls."""
    pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return [None if null else cell for cell, null in pairs]


def column_values(frame: Any) -> Array:
    """The first column of a narwhals frame: floats if it holds numbers, and objects if not."""
    series = frame.get_column(frame.columns[0])
    column = _numbers_or_kind(series, nw.maybe_get_index(frame))
    if isinstance(column, str) or series.dtype == nw.Boolean:
        return np.fromiter(_cells(series), dtype=object, count=len(series))
    return column if isinstance(column, np.ndarray) else _floats(column)


def row_name(index: Any, row: int) -> str:
    """A row as its owner knows it: by its label if it has one, and else by its position."""
    if index is None or str(index[row]) == str(row):
        return f"row {row}"
    if index.name in ("line", "row"):
        return f"{index.name} {index[row]}"
    return f"row {row} (index {printable(index[row])})"
