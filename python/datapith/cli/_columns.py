"""Finds the columns that a flag names."""

import csv
import difflib
import fnmatch
import unicodedata
from collections.abc import Sequence

from .._prose import named_columns, quoted


def match_columns(values: Sequence[str], names: list[str], flag: str) -> list[int]:
    """The positions of the columns in comma-separated lists, in the order given."""
    found = []
    for value in values:
        items = [value] if value in names else next(csv.reader([value], skipinitialspace=True), [])
        for item in items or [value]:
            found += _matches(item.strip(), names, flag)
    return list(dict.fromkeys(found))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _single(item: str, names: list[str]) -> int | None:
    if item in names:
        return names.index(item)
    alike = [j for j, name in enumerate(names) if _folded(name) == _folded(item)]
    if len(alike) == 1:
        return alike[0]
    # Where numbers are names, a position could silently mean another column.
    by_position = item.isdecimal() and not all(map(str.isdecimal, names))
    return int(item) - 1 if by_position and 1 <= int(item) <= len(names) else None


def _matches(item: str, names: list[str], flag: str) -> list[int]:
    if (position := _single(item, names)) is not None:
        return [position]
    first, dots, last = item.partition("..")
    low, high = _single(first, names), _single(last, names)
    if dots and low is not None and high is not None and low <= high:
        return list(range(low, high + 1))
    if matching := [j for j, name in enumerate(names) if fnmatch.fnmatchcase(name, item)]:
        return matching
    close = difflib.get_close_matches(item, names, n=1)
    hint = f"did you mean {quoted(close[0])}?" if close else f"it has {named_columns(names)}"
    raise ValueError(f"{flag}: the table has no column {quoted(item)}; {hint}")
