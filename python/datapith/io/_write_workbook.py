"""Writes an xlsx workbook. What a spreadsheet would round or cannot hold is stored as text."""

import datetime
import io
import math
import re
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import WriteOnlyCell

from .._prose import counted, named_columns, quoted

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767
#: A spreadsheet keeps this many digits of a number.
_DIGITS = 15
#: Dates before this one are counted differently by different spreadsheets.
_FIRST_DAY = datetime.date(1900, 3, 1).toordinal()
#: What XML cannot hold, and the start of text that would be read as a code for it.
_UNWRITABLE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})")


def write_workbook(cells: pd.DataFrame, header: bool, file: BinaryIO) -> list[str]:
    """Returns a remark on each kind of cell that is not stored as it was."""
    if len(cells) > MAX_ROWS or cells.shape[1] > MAX_COLUMNS:
        raise ValueError("the table is too large for a spreadsheet; write CSV or Parquet")
    columns, as_text, n_coded = [], [], 0
    for name, column in cells.items():
        values = [None if gap else x for x, gap in zip(column.tolist(), column.isna(), strict=True)]
        if not all(map(_fits, values)):
            as_text.append(name)
            values = [
                x if x is None else str(x.tolist() if isinstance(x, np.ndarray) else x)
                for x in values
            ]
        values = [name] * header + values
        for i, value in enumerate(values):
            if isinstance(value, str):
                values[i] = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
                n_coded += values[i] != value
                if len(values[i]) > MAX_CHARACTERS:
                    raise ValueError(
                        f"a cell of column {quoted(name)} has {len(value):,} characters, and a "
                        f"spreadsheet holds {MAX_CHARACTERS:,}; write CSV or Parquet"
                    )
        columns.append(values)
    book, content = Workbook(write_only=True), io.BytesIO()
    page = book.create_sheet()
    for row in zip(*columns, strict=True):
        page.append([_cell(page, value) for value in row])
    book.save(content)
    file.write(content.getbuffer())
    return [
        *[f"Wrote {named_columns(as_text)} as text, to keep every digit."] * bool(as_text),
        *[f"Wrote control characters in {counted(n_coded, 'cell')} as Excel's _xHHHH_ codes."]
        * bool(n_coded),
    ]


def _fits(value: Any) -> bool:
    """Whether a spreadsheet has a type that holds the value exactly."""
    if isinstance(value, int):
        return len(str(abs(value))) <= _DIGITS
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) <= _DIGITS
    if isinstance(value, datetime.date) and value.toordinal() < _FIRST_DAY:
        return False
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        micro = getattr(value, "microsecond", 0) or getattr(value, "microseconds", 0)
        nano = getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0)
        return not (micro % 1000 or nano or getattr(value, "tzinfo", None))
    return value is None or isinstance(value, str | float)


def _cell(page: Any, value: Any) -> Any:
    if not isinstance(value, str | float):
        return value
    # Left to itself, openpyxl writes 16 digits of a float, and takes =1+1 for a formula.
    cell = WriteOnlyCell(page, str(value))
    cell.data_type = "n" if isinstance(value, float) and math.isfinite(value) else "s"
    return cell
