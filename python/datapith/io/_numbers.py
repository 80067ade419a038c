"""Reads a column of cells as numbers, and finds the decimal mark of a table."""

import functools
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._input.cells import GAPS, as_numbers
from .._types import Array
from ._block import JUDGED_COLUMNS
from ._cells import Column, as_text
from ._spelling import Marks, is_number, parse_number

#: From here on, a float cannot hold every whole number.
EXACT_WHOLES = 2**53
_WHOLE = re.compile(r"\s*[-+]?[0-9]{1,400}\s*")
#: The decimal mark is judged on this many cells from the top, or from each column.
_JUDGED_CELLS = 2000


def decimal_mark(columns: Sequence[Column], separator: str | None) -> str | None:
    """The mark that the numbers show, or None if they have none. Fails if it could be either."""
    judged = columns[:JUDGED_COLUMNS]
    tops = (np.asarray(column[: _JUDGED_CELLS // len(judged)]) for column in judged)
    if shown := Marks.of(x for top in tops if _are_numbers(top) for x in top).shown():
        return shown
    marked = [(column, Marks.of(_marked_cells(column))) for column in columns]
    marked = [(c, marks) for c, marks in marked if any(marks) and _are_numbers(_sample(c))]
    votes = Marks(sum(m.points for _, m in marked), sum(m.commas for _, m in marked))
    if shown := votes.shown():
        return shown
    for _, marks in marked:
        assert marks.doubtful is not None
        # Commas separate where points are the decimal mark, and semicolons where commas are.
        if "," in marks.doubtful and separator == ";":
            return ","
        if "," in marks.doubtful and separator != ",":
            raise marks.error()
    for column, marks in marked:
        if separator == ";" and pc.any(pc.ascii_is_decimal(as_text(column))).as_py():
            raise marks.error()
    return "." if marked else None


def _sample(column: Column) -> Array:
    """Cells from all along the column, leaving out empty ones."""
    column = column[pd.notna(column)] if isinstance(column, np.ndarray) else column.drop_null()
    step = 1 + len(column) // 256
    return np.asarray(column.take(np.arange(0, len(column), step)) if step > 1 else column)


def _are_numbers(cells: Array) -> bool:
    return as_numbers(cells, parse_number) is not None


def _marked_cells(column: Column) -> Any:
    if isinstance(column, np.ndarray):
        return column
    # Searching the bytes is far quicker than searching each cell.
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)
    if not any(b"." in text or b"," in text for text in texts):
        return []
    marked = column.filter(pc.match_substring_regex(column, "[.,]"))
    return marked[:_JUDGED_CELLS].to_pylist()


def parse_numbers(column: Column, decimal: str, is_stated: bool) -> Any:
    """The column's numbers, or None if it is text. Stray words stay, for the analysis to name.

    A column that shows another mark than `decimal` is read with its own.
    """
    is_text = not isinstance(column, np.ndarray)
    values = _plain(column, decimal) if is_text else None
    if values is None and is_text:
        column = _without_gaps(column)
        if len(sample := _sample(column)) and not any(map(is_number, sample)):
            return None
        values = _plain(column, decimal)
    if values is None:
        values = _spelled(np.asarray(column), decimal, is_stated)
    if values is None or values.dtype.kind != "f" or not len(values):
        return values
    is_long = np.fmax.reduce(values) >= EXACT_WHOLES or np.fmin.reduce(values) <= -EXACT_WHOLES
    return _long_wholes(column, values) if is_long else values


def _without_gaps(column: Any) -> Any:
    text = as_text(column)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(GAPS)), None, text)


def _plain(column: Any, decimal: str) -> Array | None:
    """The numbers, if Arrow can read them all."""
    first = column[0].as_py() if len(column) else None
    if first is not None and not column.null_count and _WHOLE.fullmatch(first):
        with suppress(pa.ArrowInvalid):
            return np.asarray(column.cast(pa.int64()))
    if decimal == ",":
        if pc.any(pc.match_substring(column, ".")).as_py():
            return None
        column = pc.replace_substring(column, ",", ".")
    with suppress(pa.ArrowInvalid):
        return np.asarray(column.cast(pa.float64()))
    return None


def _spelled(cells: Array, decimal: str, is_stated: bool) -> Array | None:
    if all(type(cell) is int and abs(cell) < EXACT_WHOLES for cell in cells):
        return cells.astype(np.int64)
    marks = Marks.of(dict.fromkeys(cells))
    own = decimal if is_stated else marks.shown() or decimal
    read = functools.lru_cache(1 << 16)(functools.partial(parse_number, decimal=own))
    if (numbers := as_numbers(cells, read)) is None:
        return None if any(read(cell) is None for cell in cells) else np.full(len(cells), np.nan)
    if all(marks) and not is_stated:
        raise marks.error()
    if not len(numbers.words):
        return numbers.values
    values = numbers.values.astype(object)
    values[numbers.words] = cells[numbers.words]
    return values


def _long_wholes(column: Column, values: Array) -> Any:
    """Whole numbers that a float would round, such as identifiers, stay exact: as text at worst."""
    cells = [
        None if gap else x for x, gap in zip(np.asarray(column), np.isnan(values), strict=True)
    ]
    if not all(cell is None or _WHOLE.fullmatch(str(cell)) for cell in cells):
        return values
    wholes = [cell if cell is None else int(cell) for cell in cells]
    for kind in pa.int64(), pa.uint64():
        with suppress(OverflowError, pa.ArrowInvalid):
            return exact_integers(pa.array(wholes, kind))
    return None


def exact_integers(column: Any) -> Any:
    """An Arrow column of integers for pandas, which would make floats of it if it has gaps."""
    values = np.asarray(column.fill_null(0))
    if not column.null_count:
        return values
    return pd.arrays.IntegerArray(values.copy(), np.array(column.is_null()))
