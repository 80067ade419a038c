"""Counts and lists as they read in a sentence."""

from collections.abc import Iterable, Sequence
from typing import Any

from ._types import Array

_MOST_SHOWN = 6


def counted(count: int, noun: str) -> str:
    """Such as "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], total: int | None = None, most: int = _MOST_SHOWN) -> str:
    """Such as "a, b and 3 more". `total` is the count when `items` are only the first ones."""
    shown = [str(item) for item in items[:most]]
    hidden = (len(items) if total is None else total) - len(shown)
    if hidden > 0:
        shown.append(f"{hidden:,} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def printable(text: object, width: int = 60) -> str:
    """The user's text on one short line, with nothing that a terminal would obey."""
    line = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in str(text))
    return line if len(line) <= width else line[: width - 3] + "..."


def quoted(text: object) -> str:
    return f'"{printable(text)}"'


def named_columns(names: Iterable[object]) -> str:
    """Such as 'columns "a" and "b"'. Positions are not quoted."""
    shown = [name if isinstance(name, int) else quoted(name) for name in names]
    return f"column{'' if len(shown) == 1 else 's'} {listed(shown)}"


def row_labels(index: Any, rows: Array) -> tuple[str, list[Any]]:
    """What the user calls a row, and the label of each of `rows`."""
    if index is None:
        return "row", rows.tolist()
    return "line" if index.name == "line" else "row", index[rows].tolist()


def some_rows(index: Any, rows: Array) -> str:
    """Such as "lines 3, 4 and 20 more"."""
    unit, shown = row_labels(index, rows[:_MOST_SHOWN])
    return f"{unit}{'s' * (len(rows) > 1)} {listed(shown, len(rows))}"
