"""From a parser's cells to a named table of numbers, and the record of what was read."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._input.cells import as_numbers
from .._prose import counted, listed, named_columns, quoted
from .._types import Array
from ._block import Block, Rows, filled
from ._spelling import READERS, is_number

NO_NUMBERS = "it has no column of numbers"
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|summe:?|gesamt:?", re.IGNORECASE)
_FOOTER_ROWS = 20


class Options(NamedTuple):
    """What the user says of a file. See `read_table`."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    encoding: str | None = None
    sheet: str | None = None


class Sheet(NamedTuple):
    """A table as read from a file."""

    frame: pd.DataFrame
    #: How it was stored, and what was skipped.
    form: list[str]
    #: Gives the same rows and columns as they are spelled in the file.
    original: Callable[[], pd.DataFrame]
    separator: str | None = None
    decimal: str = "."
    has_header: bool = True


def from_block(
    cells: pd.DataFrame,
    block: Block,
    head: Rows,
    decimal: str,
    unit: str,
    form: list[str],
    original: Callable[[], pd.DataFrame],
) -> Sheet:
    """`cells` start at the block's first row, and `unit` is what the file calls a row."""
    index = pd.RangeIndex(block.start + 1, block.start + 1 + len(cells), name=unit)
    columns = {j: _with_numbers(column.set_axis(index), decimal) for j, column in cells.items()}
    full = _full_columns(columns, len(cells))
    present = {j: _has_value(column) for j, column in columns.items() if j not in full}
    empty = [j for j, cell in present.items() if not cell.any()]
    frame = pd.DataFrame({j: c for j, c in columns.items() if j not in empty}, index, copy=False)
    if frame.empty:
        raise ValueError(NO_NUMBERS)

    blank = np.zeros(len(frame), bool) if full else ~np.any(list(present.values()), axis=0)
    names_row = filled(head[block.header]) if block.header is not None else []
    remarks = _remarks(frame, blank, names_row, block.numeric)
    if blank.any() or remarks:
        blank[remarks] = True
        frame = frame[~blank].apply(_with_numbers, decimal=decimal)
        empty += [j for j, column in frame.items() if not _has_value(column).any()]
        frame = frame.drop(columns=empty, errors="ignore")
    _check_width(frame, len(block.names))

    names = _distinct(name or str(j + 1) for j, name in enumerate(block.names))
    skipped = [i + 1 for i in range(block.start) if i != block.header and filled(head[i])]
    skipped += index[remarks].tolist()
    form = [*form, "no header" if block.header is None else f"header on {unit} {block.header + 1}"]
    if skipped:
        form.append(f"skipped {unit}{'s' * (len(skipped) > 1)} {listed(skipped)}")
    if named := [names[j] for j in empty if j < len(names) and block.names[j]]:
        form.append(f"skipped empty {named_columns(named)}")
    positions, kept = list(frame.columns), [names[j] for j in frame.columns]

    def spelled() -> pd.DataFrame:
        return original().set_axis(index).loc[frame.index, positions].set_axis(kept, axis=1)

    frame.columns = kept
    return Sheet(frame, form, spelled, None, decimal, block.header is not None)


def _full_columns(columns: dict[int, pd.Series], n_rows: int) -> set[int]:
    """The columns of numbers without a gap, which need no second look."""
    numeric = {j: c.to_numpy() for j, c in columns.items() if c.dtype.kind in "biuf"}
    return {j for j, values in numeric.items() if n_rows and not np.isnan(values.min())}


def _has_value(column: pd.Series) -> Array:
    present = column.notna()
    if column.dtype.kind == "O":
        present &= column.astype(str).str.strip() != ""
    return np.asarray(present)


def _with_numbers(column: pd.Series, decimal: str) -> pd.Series:
    """Reads the numbers that the parser did not. Stray words stay, for the analysis to name."""
    if column.dtype.kind != "O":
        return column
    cells = column.to_numpy(dtype=object)
    numbers = as_numbers(cells, READERS[decimal])
    if numbers is None or len(numbers.words):
        other = as_numbers(cells, READERS["," if decimal == "." else "."])
        numbers = other if other is not None and not len(other.words) else numbers
    if numbers is None:
        return column
    values = numbers.values
    if len(numbers.words):
        values = values.astype(object)
        values[numbers.words] = cells[numbers.words]
    return pd.Series(values, column.index, dtype=values.dtype)


def _remarks(frame: pd.DataFrame, blank: Array, header: list[str], numeric: list[int]) -> list[int]:
    """The positions of rows that are not data: comments, repeated headers, totals, footnotes."""
    if all(dtype.kind != "O" for dtype in frame.dtypes):
        return []

    def cells(row: int) -> dict[int, Any]:
        return {j: cell for j, cell in frame.iloc[row].dropna().items() if str(cell).strip()}

    def has_numbers(row: int) -> bool:
        return any(is_number(cell) for j, cell in cells(row).items() if j in numeric)

    first, remarks = frame.iloc[:, 0], set()
    if first.dtype.kind == "O":
        text = first.astype(str).str.strip()
        headers = np.flatnonzero(text.isin(header[:1])).tolist()
        remarks |= {row for row in headers if not has_numbers(row)}
        comments = np.flatnonzero(text.str.match(r"#(\s|#|$)", na=False)).tolist()
        remarks |= {row for row in comments if text.iloc[row] == "#" or not has_numbers(row)}
    for row in np.flatnonzero(~blank)[: -_FOOTER_ROWS - 1 : -1].tolist():
        found = cells(row)
        label = str(next(iter(found.values()))).strip()
        total = _TOTAL.fullmatch(label) and (first == label).sum() <= 1
        words = sum(j in numeric for j in found)
        unlike_data = blank[row - 1] or words > 1 or 2 * len(found) <= frame.shape[1]
        if not (total or label == "```" or (unlike_data and not has_numbers(row))):
            break
        remarks.add(row)
    return sorted(remarks)


def _check_width(frame: pd.DataFrame, width: int) -> None:
    for position in (position for position in frame.columns if position >= width):
        extra = frame[position][_has_value(frame[position])]
        raise ValueError(
            f"{frame.index.name} {extra.index[0]} has a field too many, {quoted(extra.iloc[0])}, "
            f"for a table of {counted(width, 'column')}; quote cells that hold the separator, "
            "or pass --separator"
        )


def _distinct(names: Iterable[str]) -> list[str]:
    seen: dict[str, None] = {}
    for name in names:
        candidate, copy = name, 1
        while candidate in seen:
            copy += 1
            candidate = f"{name} ({copy})"
        seen[candidate] = None
    return list(seen)
