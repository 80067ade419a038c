"""Tells numbers, gaps and words apart in a column that is not stored as numbers."""

import math
import numbers
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from .._types import Array

#: How people and spreadsheets write a missing value, in lower case.
GAPS = frozenset(
    {"", "?", ".", "-", "--", "–", "—", "na", "n/a", "n.a.", "nan", "<na>", "null", "none"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
    | {"missing", "unknown", "not available", "no data", "n.d."}
)
PROBED_CELLS = 256

#: A cell's number: NaN for a gap, and None for a word.
Reader = Callable[[Any], float | None]


def read_cell(cell: Any) -> float | None:
    """The `Reader` for numbers as Python spells them."""
    if isinstance(cell, str):
        if cell.strip().lower() in GAPS:
            return math.nan
        try:
            # Python would read the label "1_2" as 12.
            return None if "_" in cell else float(cell)
        except ValueError:
            return None
    if isinstance(cell, numbers.Real | Decimal | np.bool_):
        return float(cell)
    return math.nan if cell is None or type(cell).__name__ in ("NAType", "NaTType") else None


class Numbers(NamedTuple):
    """A column that is numbers but for a few words."""

    #: NaN at gaps and words.
    values: Array
    #: The positions of the words.
    words: Array


def may_be_numbers(cells: Array, read: Reader = read_cell) -> bool:
    """Whether a quarter of a few evenly spread cells are numbers, gaps aside."""
    probe = [read(cell) for cell in cells[:: max(1, len(cells) // PROBED_CELLS)]]
    return probe.count(None) <= 3 * sum(x is not None and not math.isnan(x) for x in probe)


def as_numbers(cells: Array, read: Reader = read_cell) -> Numbers | None:
    """The numbers in a column of cells, or None if it is a column of text."""
    if not may_be_numbers(cells, read):
        return None
    found = [read(cell) for cell in cells]
    words = np.flatnonzero([x is None for x in found])
    values = np.array(found, dtype=np.float64)
    n_numbers = np.count_nonzero(~np.isnan(values))
    # Many different words among numbers make a column of codes, such as ticket numbers.
    codes = 4 * len(words) > n_numbers and len(set(map(str, cells[words]))) > 3
    return None if codes or n_numbers <= len(words) else Numbers(values, words)
