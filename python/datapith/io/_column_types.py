"""Gives each column of cells its type: numbers, truth values, dates or text."""

import datetime
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._input.date_parser import Dates, read_dates
from .._prose import named_columns, quoted
from ._cells import Cells, Column, as_text
from ._numbers import decimal_mark, parse_numbers
from ._sheet import Hints, Options, Sheet

#: The gaps of a column of text. The rarer ones, such as "none", may be labels there.
_COMMON_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "#N/A", "NULL"]


def as_sheet(cells: Cells, read: Callable[[], Cells], options: Options, hints: Hints) -> Sheet:
    """Uses up the `cells`, so that text and numbers are not both held. `read` gives them again."""
    found, doubts, columns = cells.found, list(cells.doubts), cells.columns
    decimal = options.decimal or hints.decimal or decimal_mark(columns, found.separator)
    dayfirst = hints.dayfirst if options.dayfirst is None else options.dayfirst
    names = cells.labels()
    orders = set()
    for j, name in enumerate(names):
        if name in hints.text_columns:
            columns[j] = _text(columns[j]).array
            continue
        try:
            values = _booleans(columns[j])
            if values is None:
                values = parse_numbers(columns[j], decimal or ".", options.decimal is not None)
        except ValueError as error:
            raise ValueError(f"in column {quoted(name)}, {error}") from None
        if values is None:
            values, dates = _dates_or_text(columns[j], dayfirst)
            orders |= {dates.dayfirst} - {None}
            doubts += [f"Column {quoted(name)} is read as text: {dates.doubt}."] * bool(dates.doubt)
        columns[j] = values
    index = _index(cells)
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)), index)

    def original() -> pd.DataFrame:
        again = read()
        spelled = (pd.Series(np.asarray(c), index, object) for c in again.columns)
        return pd.DataFrame(dict(zip(again.labels(), spelled, strict=True)), index)

    form = [*cells.form[:-1], *["decimal commas"] * (decimal == ","), cells.form[-1]]
    found = found._replace(decimal=decimal, dayfirst=orders.pop() if len(orders) == 1 else None)
    return Sheet(frame, form, original, cells.account, doubts, found)


def _index(cells: Cells) -> pd.Index:
    lines, unit = cells.lines, cells.account.unit
    if len(lines) and (np.diff(lines) == 1).all():
        return pd.RangeIndex(lines[0], lines[-1] + 1, name=unit)
    return pd.Index(lines, name=unit)


def _booleans(column: Column) -> Any:
    """True and false, in any case, or None if the column holds something else."""
    first = str(column[0]).strip().lower() if len(column) else ""
    if first not in ("true", "false", "none", "na", "?"):
        return None
    text = as_text(column)
    gaps, text = np.array(pc.is_in(text, pa.array(_COMMON_GAPS))), pc.ascii_lower(text)
    true, false = np.array(pc.equal(text, "true")), np.array(pc.equal(text, "false"))
    if gaps.all() or not (true | false | gaps).all():
        return None
    return pd.arrays.BooleanArray(true, gaps) if gaps.any() else true


def _text(column: Column) -> pd.Series:
    text = as_text(column)
    return pc.if_else(pc.is_in(text, pa.array(_COMMON_GAPS)), None, text).to_pandas()


def _dates_or_text(column: Column, dayfirst: bool | None) -> tuple[Any, Dates]:
    values = _text(column)
    if isinstance(column, np.ndarray):
        column = np.where(values.isna(), np.array(None), column)
        if all(cell is None or isinstance(cell, datetime.datetime) for cell in column):
            return pd.to_datetime(column).array, Dates()
    dates = read_dates(values, dayfirst)
    return (values.array if dates.values is None else dates.values), dates


def without_empty_columns(sheet: Sheet) -> Sheet:
    """Drops the empty columns. Those that had a name are listed among what was skipped."""
    frame = sheet.frame
    if not frame.iloc[:1].isna().any(axis=None):
        return sheet
    is_empty = frame.isna().all().to_numpy()
    named = [name for j, name in enumerate(frame.columns) if is_empty[j] and name != str(j + 1)]
    kept = frame.columns[~is_empty]
    return sheet._replace(
        frame=frame[kept],
        form=[*sheet.form, *[f"skipped empty {named_columns(named)}"] * bool(named)],
        original=lambda: sheet.original()[kept],
    )
