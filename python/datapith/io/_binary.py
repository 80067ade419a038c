"""Excel workbooks, Parquet files and NumPy arrays."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from .._input.table import as_table
from .._prose import listed, printable, quoted
from ._block import find_block
from ._sheet import NO_NUMBERS, Options, Sheet, from_block
from ._spelling import decimal_mark

_HEAD_ROWS = 200


def _file(source: Path | bytes) -> Path | io.BytesIO:
    return source if isinstance(source, Path) else io.BytesIO(source)


@contextmanager
def reporting_damage() -> Iterator[None]:
    """The libraries meet a broken file with whatever error their parsers run into."""
    try:
        yield
    except (ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:
        raise ValueError(f"it is damaged ({printable(str(error), 200)})") from None


def read_parquet(source: Path | bytes, options: Options) -> Sheet:
    with reporting_damage():
        frame = pd.read_parquet(_file(source)).rename(columns=str)
    # Gaps would turn a column of integers into floats, and round long identifiers.
    return Sheet(
        frame,
        ["Parquet"],
        lambda: pd.read_parquet(_file(source), dtype_backend="pyarrow").rename(columns=str),
    )


def read_npy(source: Path | bytes, options: Options) -> Sheet:
    with reporting_damage():
        array = np.load(_file(source), mmap_mode="r" if isinstance(source, Path) else None)
    if array.dtype.names:
        frame = pd.DataFrame(array)
    else:
        values = as_table(array, "the array").values
        frame = pd.DataFrame(values, columns=map(str, range(1, values.shape[1] + 1)), copy=False)
    return Sheet(frame, ["NumPy array"], lambda: frame, has_header=bool(array.dtype.names))


def read_workbook(source: Path | bytes, options: Options) -> Sheet:
    """The sheet asked for, or else the one with the largest block of numbers."""
    with reporting_damage(), zipfile.ZipFile(_file(source)) as archive:
        parts = archive.namelist()
    if "xl/workbook.xml" not in parts:
        raise ValueError("it is a zip archive but not an xlsx workbook; unpack or convert it")
    with reporting_damage():
        book = pd.ExcelFile(_file(source), engine="openpyxl")
    with book:
        if options.sheet is not None and options.sheet not in book.sheet_names:
            names = listed([quoted(name) for name in book.sheet_names])
            raise ValueError(f"it has no sheet {quoted(options.sheet)}, only {names}")
        wanted = None if options.sheet is None else [options.sheet]
        with reporting_damage():
            grids = pd.read_excel(
                book, wanted, header=None, dtype=object, keep_default_na=False, na_values=[""]
            )
        n_sheets = len(book.sheet_names)
    found = []
    for name, grid in grids.items():
        rows = grid.iloc[: options.skip_rows + _HEAD_ROWS].to_numpy(na_value="").tolist()
        rows = [[]] * options.skip_rows + rows[options.skip_rows :]
        if block := find_block(rows, options.header):
            found.append((len(grid) * len(block.numeric), name, rows, block))
    if not found:
        raise ValueError(NO_NUMBERS)
    _, name, rows, block = max(found, key=lambda candidate: candidate[0])
    numbers = [[row[j] for row in rows[block.start :] if row] for j in block.numeric]
    decimal = options.decimal or decimal_mark(numbers, None)
    others = f" of {n_sheets} (--sheet picks another)" if len(found) > 1 else ""
    cells = grids[name].iloc[block.start :]
    form = [f"sheet {quoted(name)}{others}"]
    return from_block(cells.infer_objects(), block, rows, decimal, "row", form, lambda: cells)
