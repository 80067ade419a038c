"""Writes a table's own cells in the format that a file's name asks for."""

import gzip
import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from .._input.table import as_table
from .._prose import counted, named_columns
from .._types import Array
from ._sheet import Sheet
from ._spelling import either

FORMATS = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet", ".npy")
MAX_SHEET_ROWS, MAX_SHEET_COLUMNS = 1_048_575, 16_384
_FORMULA = re.compile(r"\s*[=+\-@].", re.DOTALL)


def write_table(
    sheet: Sheet,
    rows: Array | None,
    columns: Sequence[int],
    added: dict[str, list[Any]],
    format: str,
    file: BinaryIO,
) -> str | None:
    """Writes those rows and columns, after `added`. Returns a remark if a cell was changed."""
    part = (slice(None) if rows is None else rows, list(columns))
    if format == ".npy":
        table = as_table(_after(added, sheet.frame.iloc[part]), "the output")
        if table.notes:
            text = [
                name for name in sheet.frame.columns[part[1]] if name not in (table.names or ())
            ]
            raise ValueError(f"an npy file cannot hold {named_columns(text)}; write a CSV file")
        np.save(file, table.values)
        return None
    original = sheet.original().iloc[part]
    if (
        sheet.frame.index.name not in ("line", "row")
        and type(sheet.frame.index) is not pd.RangeIndex
    ):
        # The row labels that pandas stored in a Parquet file.
        original = original.reset_index()
        added = {name: cells for name, cells in added.items() if name != "row"}
    if not format.startswith((".xlsx", ".parquet")):
        return _write_text(_after(added, original), sheet, format, file)
    typed = _typed(original, sheet.frame.iloc[part]) if sheet.separator else original
    typed = _after(added, typed)
    if format == ".xlsx":
        _write_workbook(typed, sheet.has_header, file)
    else:
        mixed = [name for name in typed if "mixed" in pd.api.types.infer_dtype(typed[name])]
        mixed = [name for name in mixed if typed[name].map(type).eq(str).any()]
        typed.astype(dict.fromkeys(mixed, "string")).to_parquet(file, index=False)
    return None


def _after(added: dict[str, list[Any]], cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.copy(deep=False)
    for position, (name, values) in enumerate(added.items()):
        while name in cells:
            name += "_"
        cells.insert(position, name, values)
    return cells


def _typed(original: pd.DataFrame, parsed: pd.DataFrame) -> pd.DataFrame:
    """Numbers as numbers, but for those whose spelling matters, such as 007 or a long serial."""
    columns = {}
    for name, text in original.items():
        spelled = text.str.fullmatch(r"\s*(0\d+|\d{16,})\s*", na=False).any()
        as_text = spelled or parsed[name].dtype.kind == "O"
        columns[name] = text.mask(text == "") if as_text else parsed[name]
    return pd.DataFrame(columns)


def _write_text(cells: pd.DataFrame, sheet: Sheet, format: str, file: BinaryIO) -> str | None:
    escaped = 0

    def as_text(cell: Any) -> Any:
        nonlocal escaped
        if isinstance(cell, str) and _FORMULA.match(cell) and either(cell) is None:
            escaped += 1
            return "'" + cell
        return cell

    texts = [
        name for name in cells if name not in sheet.frame or sheet.frame[name].dtype.kind == "O"
    ]
    cells = cells.assign(**{name: cells[name].astype(object).map(as_text) for name in texts})
    semicolons = sheet.separator == ";" or sheet.decimal == ","
    content = cells.to_csv(
        sep=(";" if semicolons else ",") if format.startswith(".csv") else "\t",
        header=sheet.has_header and [as_text(name) for name in cells.columns],
        index=False,
    ).encode()
    file.write(gzip.compress(content) if format.endswith(".gz") else content)
    if not escaped:
        return None
    return f"Put ' before {counted(escaped, 'cell')} that a spreadsheet would run as a formula."


def _write_workbook(cells: pd.DataFrame, header: bool, file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(cells) > MAX_SHEET_ROWS or cells.shape[1] > MAX_SHEET_COLUMNS:
        raise ValueError("the table is too large for a spreadsheet; write CSV or Parquet")
    book = Workbook(write_only=True)
    page = book.create_sheet()

    def as_cell(value: Any) -> Any:
        nested = isinstance(value, list | dict | bytes | np.ndarray)
        if not nested and pd.isna(value):
            return None
        if nested or getattr(value, "tzinfo", None) or value in (np.inf, -np.inf):
            value = str(value)
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(page, ILLEGAL_CHARACTERS_RE.sub("", value))
        # openpyxl takes text that starts with = for a formula.
        cell.data_type = "s"
        return cell

    if header:
        page.append([as_cell(name) for name in cells.columns])
    for row in cells.astype(object).itertuples(index=False, name=None):
        page.append([as_cell(value) for value in row])
    book.save(file)
