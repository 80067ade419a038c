"""Counts, numbers and lists as they read in a sentence."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ._types import Array

_MOST_SHOWN = 6


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 row" and "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def number(value: float, digits: int = 3) -> str:
    """Such as "0.123" and "12,345": the whole part is never rounded. Empty for NaN."""
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        # A year has no comma.
        return f"{value:.0f}" if abs(value) < 1e4 else f"{value:,.0f}"
    return "" if math.isnan(value) else f"{value + 0.0:.{digits}g}"


def percent(share: float) -> str:
    """A share that is nearly nothing or all is not rounded to that."""
    if 1e-9 < share < 0.001 or 0.999 < share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 1e-9 < share < 0.01 or 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def spelt(cell: Any, digits: int = 5) -> str:
    """A cell of any kind, on one short line."""
    if isinstance(cell, np.datetime64):
        return str(np.datetime_as_string(cell, "auto")).replace("T", " ")
    if isinstance(cell, float):
        return number(cell, digits) or "missing"
    return "missing" if cell is None else printable(cell, 40) or '""'


def called(column: object) -> str:
    """A column as a sentence names it. A bare position would read as a value."""
    name = printable(column, 40)
    return f"column {name}" if name.isdecimal() else name if name.strip() else "the unnamed column"


def listed(
    items: Sequence[object], total: int | None = None, most: int = _MOST_SHOWN, last: str = "and"
) -> str:
    """Such as "a, b and 3 more". `total` is the count when `items` are only the first ones."""
    shown = [str(item) for item in items[:most]]
    hidden = (len(items) if total is None else total) - len(shown)
    if hidden > 0:
        shown.append(f"{hidden:,} more")
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def printable(text: object, width: int = 60) -> str:
    """The user's text on one short line, with nothing that a terminal would obey."""
    line = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in str(text))
    return line if len(line) <= width else line[: width - 3] + "..."


def quoted(text: object) -> str:
    return f'"{printable(text)}"'


def numbered(unit: str, labels: Sequence[object], total: int | None = None) -> str:
    """Such as "line 3" and "lines 3, 4 and 20 more"."""
    return f"{unit}{'s' * ((total or len(labels)) != 1)} {listed(labels, total)}"


def named_columns(names: Iterable[object]) -> str:
    """Such as 'columns "a" and "b"'. Positions are not quoted."""
    shown = [name if isinstance(name, int) else quoted(name) for name in names]
    return numbered("column", shown)


def row_labels(index: Any, rows: Array) -> tuple[str, list[Any]]:
    """What the user calls a row, and the label of each of `rows`."""
    if index is None:
        return "row", rows.tolist()
    return "line" if index.name == "line" else "row", index[rows].tolist()


def some_rows(index: Any, rows: Array) -> str:
    """The rows at these positions, by the user's labels."""
    unit, shown = row_labels(index, rows[:_MOST_SHOWN])
    return numbered(unit, shown, len(rows))
