"""Writes a table's own cells in the format that a file's name asks for.

- Text holds each cell as it was spelled, in UTF-8. A .csv has semicolons if the input had
  semicolons or decimal commas.
- In .xlsx, ``=1+1`` and ``007`` stay text, and whole numbers of over 15 digits and times with a
  zone become text. Control characters become ``_xHHHH_``. It refuses a cell of over 32,767
  characters, and more than 1,048,575 rows or 16,384 columns.
- .parquet holds every type and the index, but a column of mixed types becomes text.
- .npy refuses text, and whole numbers that would be rounded.
"""

import gzip
import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from .._prose import counted, named_columns
from .._types import Array
from ._numbers import EXACT_WHOLES
from ._sheet import Sheet
from ._spelling import parse_number

FORMATS = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet", ".npy")
_FORMULA = re.compile(r"\s*[=+\-@].", re.DOTALL)


def write_table(
    sheet: Sheet,
    rows: Array | None,
    columns: Sequence[int],
    added: dict[str, list[Any]],
    format: str,
    file: BinaryIO,
) -> list[str]:
    """Writes those rows and columns, after `added`. Returns a remark on all that was changed."""
    part = (slice(None) if rows is None else rows, list(columns))
    parsed = sheet.frame.iloc[part]
    if format == ".npy":
        np.save(file, _as_array(_after(added, parsed)))
        return ["An npy file has no place for the row labels."] * sheet.has_labels
    cells = sheet.original().iloc[part]
    is_text = not format.startswith((".xlsx", ".parquet"))
    if sheet.found.separator and not is_text:
        cells = _typed(cells, parsed)
    if sheet.has_labels:
        added = {name: values for name, values in added.items() if name != "row"}
    cells = _after(added, cells)
    if format == ".parquet":
        return _write_parquet(cells, sheet.has_labels, file)
    if sheet.has_labels:
        cells = _after(_labels(cells), cells)
    if is_text:
        return _write_text(cells, sheet, format, file)
    from ._write_workbook import write_workbook

    return write_workbook(cells, bool(sheet.found.header), file)


def _after(added: dict[str, Any], cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.copy(deep=False)
    for position, (name, values) in enumerate(added.items()):
        while name in cells:
            name += "_"
        cells.insert(position, name, values)
    return cells


def _labels(cells: pd.DataFrame) -> dict[str, Any]:
    """The levels of a stored index, but for those that are columns already."""
    index, found = cells.index, {}
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        name = str(name) if name is not None else f"index{level + 1 if index.nlevels > 1 else ''}"
        if not (name in cells and values.equals(pd.Index(cells[name]))):
            found[name] = values
    return found


def _typed(original: pd.DataFrame, parsed: pd.DataFrame) -> pd.DataFrame:
    """Numbers as numbers, but for those whose spelling matters, such as 007."""
    columns = {}
    for name, text in original.items():
        as_text = (
            parsed[name].dtype.kind == "O" or text.str.fullmatch(r"\s*0\d+\s*", na=False).any()
        )
        columns[name] = text if as_text else parsed[name]
    return pd.DataFrame(columns)


def _as_array(cells: pd.DataFrame) -> Array:
    if others := [name for name, dtype in cells.dtypes.items() if dtype.kind not in "biuf"]:
        raise ValueError(f"an npy file cannot hold {named_columns(others)}; write a CSV file")
    if len(dtypes := set(cells.dtypes)) == 1 and isinstance(dtypes.pop(), np.dtype):
        return np.asarray(cells.to_numpy())
    wholes = cells.select_dtypes("integer").astype(np.float64)
    if rounded := list(wholes.columns[(wholes.abs() >= EXACT_WHOLES).any()]):
        raise ValueError(f"an npy file would round {named_columns(rounded)}; write a CSV file")
    return np.asarray(cells.to_numpy(np.float64, na_value=np.nan))


def _write_parquet(cells: pd.DataFrame, has_labels: bool, file: BinaryIO) -> list[str]:
    objects = cells.select_dtypes(object).items() if object in set(cells.dtypes) else ()
    mixed = [name for name, column in objects if _is_mixed(column)]
    cells.astype(dict.fromkeys(mixed, "string")).to_parquet(file, index=has_labels)
    change = f"Wrote {named_columns(mixed)} as text, for Parquet has one type a column."
    return [change] if mixed else []


def _is_mixed(column: pd.Series) -> bool:
    return len({float if kind is int else kind for kind in map(type, column.dropna())}) > 1


def _write_text(cells: pd.DataFrame, sheet: Sheet, format: str, file: BinaryIO) -> list[str]:
    escaped = 0

    def as_text(cell: Any) -> Any:
        nonlocal escaped
        if isinstance(cell, str) and _FORMULA.match(cell) and parse_number(cell) is None:
            escaped += 1
            return "'" + cell
        # NumPy would round the numbers of a list, and leave out the middle of a long one.
        return cell.tolist() if isinstance(cell, np.ndarray) else cell

    for j, (name, column) in enumerate(cells.items()):
        if (
            column.dtype.kind == "O"
            and getattr(sheet.frame.get(name), "dtype", column.dtype).kind == "O"
        ):
            cells.isetitem(j, pd.Series([*map(as_text, column)], cells.index, object))
    semicolons = sheet.found.separator == ";" or sheet.found.decimal == ","
    content = cells.to_csv(
        sep=(";" if semicolons else ",") if format.startswith(".csv") else "\t",
        header=bool(sheet.found.header) and [as_text(name) for name in cells.columns],
        index=False,
        # Before 3.13, Python quotes a carriage return only if the lines end in one.
        lineterminator="\r\n" if _holds_return(cells) else None,
    ).encode()
    file.write(gzip.compress(content) if format.endswith(".gz") else content)
    change = f"Put ' before {counted(escaped, 'cell')} that a spreadsheet would run as a formula."
    return [change] * bool(escaped)


def _holds_return(cells: pd.DataFrame) -> bool:
    texts = (column for _, column in cells.items() if column.dtype.kind == "O")
    return any("\r" in "".join(map(str, column.to_numpy())) for column in texts)
