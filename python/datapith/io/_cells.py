"""The cells of a text file or a sheet, and which of their rows are data."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._prose import counted, quoted
from .._types import Array
from ._block import filled
from ._layout import SEPARATORS
from ._sheet import Account, Options, distinct
from ._spelling import is_number

#: Text in an Arrow array, or a workbook's values in an array of objects. Empty cells are null.
Column = Any

TOTAL = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|summe:?|gesamt:?", re.IGNORECASE)
_PROSE = re.compile(r"[*†©(].*|.*:(\s.*)?|\S+(\s+\S+){3,}", re.DOTALL)
_FOOTER_ROWS = 20


class Cells(NamedTuple):
    """Rows as they are spelled."""

    #: Empty where the header gives none.
    names: list[str]
    columns: list[Column]
    #: The line of each row.
    lines: Array
    form: list[str]
    account: Account
    found: Options
    doubts: Sequence[str] = ()

    def labels(self) -> list[str]:
        """A name of its own for each column."""
        return distinct(name or str(j + 1) for j, name in enumerate(self.names))

    def row(self, position: int) -> dict[int, Any]:
        """The cells of one row that are not empty, by column."""
        cells = (column[position] for column in self.columns)
        values = (cell.as_py() if isinstance(cell, pa.Scalar) else cell for cell in cells)
        return {j: x for j, x in enumerate(values) if x is not None and str(x).strip()}


def as_text(column: Column) -> Any:
    """The cells as Arrow text, without blanks at their ends."""
    if isinstance(column, np.ndarray):
        column = pa.array([None if cell is None else str(cell) for cell in column], pa.string())
    return pc.utf8_trim_whitespace(column).fill_null("")


def is_empty(column: Column) -> Array:
    return np.asarray(pc.equal(as_text(column), ""))


def data_rows(cells: Cells, header: Sequence[Any], numeric: list[int], is_end: bool) -> Cells:
    """Sets aside empty rows and remarks, and checks that the others fit the table.

    A column beyond the names is spare: it holds what stands to the right of the table. Footnotes
    are looked for only if the cells reach the end of their file.
    """
    first = as_text(cells.columns[0])
    blank = np.flatnonzero(pc.equal(first, ""))
    for column in cells.columns[1:]:
        if not len(blank):
            break
        blank = blank[is_empty(column.take(blank))]
    kept = np.ones(len(cells.lines), bool)
    kept[blank] = False
    remarks = _interjections(cells, first, filled(header), numeric)
    if is_end:
        remarks |= _footer(cells, first, kept, remarks, numeric)
    kept[list(remarks)] = False
    columns, lines, account = cells.columns, cells.lines[kept], cells.account
    if not kept.all():
        mask = pa.array(kept)
        columns = [c[kept] if isinstance(c, np.ndarray) else c.filter(mask) for c in columns]
    account = account._replace(
        skipped=[*account.skipped, *cells.lines[sorted(remarks)].tolist()],
        short=np.intersect1d(np.asarray(account.short, int), lines, True).tolist()
        if account.short
        else [],
        n_empty=account.n_empty + len(blank),
    )
    cells = cells._replace(columns=columns, lines=lines, account=account)
    _check_widths(cells)
    return cells._replace(columns=columns[: len(cells.names)])


def _has_numbers(row: dict[int, Any], numeric: list[int]) -> bool:
    return any(is_number(row[j]) for j in numeric if j in row)


def _interjections(cells: Cells, first: Any, header: list[str], numeric: list[int]) -> set[int]:
    """The positions of comments and of repeats of the header."""
    found = set()
    for i in np.flatnonzero(pc.starts_with(first, "#")).tolist():
        if re.match(r"#(\s|#|$)", label := first[i].as_py()):
            row = cells.row(i)
            is_data = _has_numbers(row, numeric) if numeric else len(row) == len(cells.names)
            if not is_data or (label == "#" and cells.found.separator == " "):
                found.add(i)
    if header:
        # Files that were pasted together can each bring a byte order mark.
        starts = pc.is_in(first, pa.array([header[0], "\ufeff" + header[0]]))
        for i in np.flatnonzero(starts).tolist():
            if filled(list(cells.row(i).values()))[1:] == header[1:]:
                found.add(i)
    return found


def _footer(cells: Cells, first: Any, full: Array, known: set[int], numeric: list[int]) -> set[int]:
    """The positions of the totals and footnotes that end the table."""
    found = set()
    for i in np.flatnonzero(full)[: -_FOOTER_ROWS - 1 : -1].tolist():
        row = cells.row(i)
        label = str(next(iter(row.values()))).strip()
        is_total = numeric and TOTAL.fullmatch(label) and pc.sum(pc.equal(first, label)).as_py() < 2
        n_words = sum(j in row for j in numeric)
        is_sparse = 2 * len(row) <= len(cells.names)
        is_note = (
            n_words > 1
            or (not full[i - 1] and (is_sparse or n_words or len(cells.names) in row))
            or (is_sparse and (n_words or _PROSE.fullmatch(label)))
        )
        if not (i in known or is_total or label == "```" or is_note):
            break
        if not (i in known or is_total) and _has_numbers(row, numeric):
            break
        found.add(i)
    return found


def _check_widths(cells: Cells) -> None:
    width, unit = len(cells.names), cells.account.unit
    for spare in cells.columns[width:]:
        for i in np.flatnonzero(~is_empty(spare))[:1] if spare.null_count < len(spare) else ():
            raise ValueError(
                f"{unit} {cells.lines[i]} has a field too many, {quoted(spare[i].as_py())}, for a "
                f"table of {counted(width, 'column')}; quote cells that hold the separator, or "
                "pass --separator"
            )
    if not cells.account.short:
        return
    short = np.searchsorted(cells.lines, np.asarray(cells.account.short, int))
    first = as_text(cells.columns[0].take(short))
    for mark in SEPARATORS.keys() - {" ", cells.found.separator}:
        for i in np.flatnonzero(pc.equal(pc.count_substring(first, mark), width - 1))[:1]:
            raise ValueError(
                f"{unit} {cells.lines[short[i]]} is separated by {SEPARATORS[mark]}, unlike those "
                "above it; give all lines one separator"
            )
