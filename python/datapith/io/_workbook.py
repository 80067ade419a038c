"""Excel workbooks. The cost follows the cells that hold something, not the extent of a sheet."""

import bisect
import itertools
import warnings
import zipfile
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from .._prose import listed, numbered, quoted
from ._block import Block, filled, find_block
from ._cells import Cells, data_rows
from ._memory import require_memory
from ._sheet import Account, NoRowsError, Options
from ._stored import Stored, reporting_damage

_HEAD_ROWS = 200
#: Columns apart from the rest are stray if the longest column has this many times their cells.
_STRAY_RATIO = 100
#: The memory for a byte of a sheet's XML, and for a cell of its table.
_BYTES_PER_BYTE, _BYTES_PER_CELL = 3, 24
_REMEDY = "save the sheet as CSV"


class _Grid(NamedTuple):
    """The values of one sheet."""

    title: str
    #: By column and row, both from 1.
    values: dict[int, dict[int, Any]]
    #: The addresses of the cells that stand apart from the table.
    stray: list[str]
    #: The addresses of the formulas without a stored value.
    uncomputed: list[str]


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's own sheets fill in the cells that are absent, and hide merges or formulas."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        is_blank = cell["value"] is None and element.get("t") != "str"
        cell["is_uncomputed"] = is_blank and element.find(FORMULA_TAG) is not None
        return cell


def read_workbook(stored: Stored, options: Options) -> Cells:
    """The sheet asked for, or else the visible one with the most numbers."""
    with stored.open() as file, warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it does not keep.
        warnings.simplefilter("ignore")
        book = _open_book(file, stored.name)
        sheets = _candidates(book.worksheets, options.sheet)
        with reporting_damage():
            grids = [_grid(sheet, options.skip_rows) for sheet in sheets]
    found = [(grid, *table) for grid in grids if (table := _table(grid, options.header))]
    if not found:
        hidden = [quoted(sheet.title) for sheet in book.worksheets if sheet not in sheets]
        hint = f"; --sheet reads {listed(hidden)}" * bool(hidden)
        raise NoRowsError("it is empty" + hint + "".join(f". {d}" for d in _doubts(grids)))
    grid, lines, head, block = max(
        found, key=lambda one: (len(one[1]) * len(one[3].numeric), len(one[1]))
    )
    others = f" of {len(book.worksheets)} (--sheet picks another)" * (len(book.worksheets) > 1)
    return _cells(grid, lines, head, block, f"sheet {quoted(grid.title)}{others}")


def _open_book(file: Any, name: str) -> Any:
    with reporting_damage(), zipfile.ZipFile(file) as archive:
        sizes = {part.filename: part.file_size for part in archive.infolist()}
    if "xl/workbook.xml" not in sizes:
        raise ValueError("it is a zip archive but not an xlsx workbook; unpack or convert it")
    xml = sum(size for part, size in sizes.items() if part.endswith(".xml"))
    require_memory(_BYTES_PER_BYTE * xml, name, _REMEDY)
    with reporting_damage():
        return openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)


def _candidates(sheets: list[Any], wanted: str | None) -> list[Any]:
    if wanted is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if not (named := [sheet for sheet in sheets if sheet.title == wanted]):
        names = listed([quoted(sheet.title) for sheet in sheets])
        raise ValueError(f"it has no sheet {quoted(wanted)}, only {names}")
    return named


def _address(column: int, row: int) -> str:
    return f"{get_column_letter(column)}{row}"


def _grid(sheet: Any, skip_rows: int) -> _Grid:
    book, uncomputed = sheet.parent, []
    values: dict[int, dict[int, Any]] = defaultdict(dict)
    with sheet._get_source() as xml:
        formats = book._date_formats, book._timedelta_formats
        parser = _Parser(xml, sheet._shared_strings, True, book.epoch, *formats)
        for row, cells in parser.parse():
            for cell in cells if row > skip_rows else ():
                if cell["is_uncomputed"]:
                    uncomputed.append(_address(cell["column"], row))
                elif (value := cell["value"]) is not None and value != "":
                    values[cell["column"]][row] = unescape(value) if type(value) is str else value
    stray = _take_stray(values)
    rows = sorted(set().union(*values.values()))
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        column = values.get(merged.min_col, {})
        if merged.min_row in column:
            below = rows[bisect.bisect(rows, merged.min_row) : bisect.bisect(rows, merged.max_row)]
            column.update(dict.fromkeys(below, column[merged.min_row]))
    return _Grid(sheet.title, dict(sorted(values.items())), stray, uncomputed)


def _take_stray(values: dict[int, dict[int, Any]]) -> list[str]:
    """Removes the runs of nearly empty columns that do not touch the table."""
    longest, stray = max(map(len, values.values()), default=0), []
    for _, run in itertools.groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
        columns = [column for _, column in run]
        most = max(len(values[column]) for column in columns)
        if most < longest and most <= max(1, longest // _STRAY_RATIO):
            stray += [_address(column, row) for column in columns for row in values.pop(column)]
    return stray


def _table(grid: _Grid, header: bool | None) -> tuple[list[int], list[list[Any]], Block] | None:
    """The numbers of the rows, the first rows, and the block in them."""
    used = set().union(*grid.values.values())
    # One empty row stands for each run of them.
    lines = sorted(used | {row - 1 for row in used if row > 1})
    require_memory(_BYTES_PER_CELL * len(lines) * len(grid.values), quoted(grid.title), _REMEDY)
    head = [[column.get(row, "") for column in grid.values.values()] for row in lines[:_HEAD_ROWS]]
    block = find_block(head, header)
    return block and (lines, head, block)


def _cells(grid: _Grid, lines: list[int], head: list[list[Any]], block: Block, name: str) -> Cells:
    body = lines[block.start :]
    columns = [np.fromiter(map(c.get, body), object, len(body)) for c in grid.values.values()]
    names = [name or str(j) for name, j in zip(block.names, grid.values, strict=True)]
    form = [name, "no header" if block.header is None else f"header on row {lines[block.header]}"]
    if grid.stray:
        form.append(f"skipped {numbered('cell', grid.stray)}")
    skipped = [lines[i] for i in range(block.start) if i != block.header and filled(head[i])]
    cells = Cells(
        names,
        columns,
        np.array(body, np.int64),
        form,
        Account("row", skipped),
        Options(header=block.header is not None),
        _doubts([grid]),
    )
    cells = data_rows(
        cells, [] if block.header is None else head[block.header], block.numeric, True
    )
    n_filled = len(cells.lines) + len(cells.account.skipped) + (block.header is not None)
    return cells._replace(account=cells.account._replace(n_empty=lines[-1] - n_filled))


def _doubts(grids: list[_Grid]) -> list[str]:
    return [
        f"The formulas in {listed(grid.uncomputed)} have no stored value, so they are gaps; open "
        "the workbook in a spreadsheet and save it."
        for grid in grids
        if grid.uncomputed
    ]
