"""Finds the table, and its header, in the first rows of a file or sheet."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._spelling import is_number, parse_number

Rows = Sequence[Sequence[Any]]

#: Wide rows are judged on this many of their cells.
JUDGED_COLUMNS = 128
#: A table may have this many full rows of words above it: groups, names and units.
_HEADER_ROWS = 3

_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°µμ/²³$€£¥].*|-|[kcmn]?[mgls]|k?(hz|pa|w|v|j)|pp[mb]|units?|years?|days?|"
    r"min|sec|deg|count|eur|usd",
    re.IGNORECASE,
)


class Block(NamedTuple):
    """Where the table is. Rows count from 0."""

    header: int | None
    #: The first row of data.
    start: int
    #: One name per column; empty where the header gives none.
    names: list[str]
    #: The columns that hold numbers, among those that were judged.
    numeric: list[int]


def filled(row: Sequence[Any]) -> list[str]:
    return [text for cell in row if (text := str(cell).strip())]


def find_block(rows: Rows, header: bool | None = None) -> Block | None:
    """The block in `rows`, or None if they are empty."""
    return _around_numbers(rows, header) or _of_words(rows, header)


def _of_words(rows: Rows, header: bool | None) -> Block | None:
    """A table without numbers starts at its first full row."""
    used = [i for i, row in enumerate(rows) if filled(row[:JUDGED_COLUMNS])]
    if not used:
        return None
    typical = used[len(used) // 4 :]
    width = Counter(len(rows[i]) for i in reversed(typical)).most_common(1)[0][0]
    n_filled = {i: len(filled(rows[i][:JUDGED_COLUMNS])) for i in used}
    usual = Counter(n_filled[i] for i in typical).most_common(1)[0][0]
    full = (i for i in used if len(rows[i]) >= width - 1 and n_filled[i] >= min(usual, 2))
    first = next((i for i in full if len(rows[i]) > 1 or width == 1), used[0])
    top = rows[first]
    below = [rows[i] for i in used if i > first and rows[i] != top and len(rows[i]) == len(top)]
    # Names are not found again in their own columns, and are not dates.
    like_data = sum(
        any(row[j] == cell for row in below) or bool(re.match(r"\d+[-/.]\d+[-/.]\d", str(cell)))
        for j, cell in enumerate(top[:JUDGED_COLUMNS])
        if cell != ""
    )
    if header is False or (header is None and 2 * like_data >= n_filled[first]):
        return Block(None, first, [""] * width, [])
    return Block(first, first + 1, _names(top, width, [None]), [])


def _around_numbers(rows: Rows, header: bool | None) -> Block | None:
    """None if no column is mostly numbers."""
    values = [[parse_number(cell) for cell in row[:JUDGED_COLUMNS]] for row in rows]
    with_numbers = [i for i, row in enumerate(values) if any(map(_is_number, row))]
    # Titles are at the top, so the lower rows show what data looks like.
    typical = with_numbers[len(with_numbers) // 4 :]
    if not typical:
        return None
    width = Counter(len(rows[i]) for i in reversed(typical)).most_common(1)[0][0]
    judged = min(width, JUDGED_COLUMNS)
    values = [(row + [math.nan] * judged)[:judged] for row in values]
    columns = list(zip(*(values[i] for i in typical), strict=True))
    numeric = [j for j, x in enumerate(columns) if sum(map(_is_number, x)) > x.count(None)]
    if not numeric:
        return None
    numbers = [[x for j in numeric if _is_number(x := row[j])] for row in values]
    words = [sum(row[j] is None for j in numeric) for row in values]
    usual = Counter(len(numbers[i]) for i in typical).most_common(1)[0][0]
    wordy = [i for i, n in enumerate(words) if n > len(numbers[i]) and 2 * n >= usual]
    data = [i for i in with_numbers if i not in wordy and 2 * len(numbers[i]) >= usual]
    # A few numbers among the words of a column do not make it one of numbers.
    alike = [i for i in wordy if len(rows[i]) == width and _spans(rows[i], width)]
    if not data or (len(alike) > max(_HEADER_ROWS, len(data)) and alike[-1] > data[0]):
        return None
    first = _below_metadata(rows, data, wordy, len(numeric))
    above = [i for i in wordy if i < first and _spans(rows[i], width)]

    if header is False or not above:
        later = [numbers[i] for i in data if i > first]
        if header or (header is None and _are_labels(numbers[first], words[first], later)):
            return Block(first, first + 1, _names(rows[first], width, columns[0]), numeric)
        while first > 0 and len(rows[first - 1]) == width and _is_sparse_data(first - 1, words):
            first -= 1
        return Block(None, first, [""] * width, numeric)
    if len(numeric) == 1 and above[-1] - 1 in above and _is_stray(rows, above[-1], numeric[0]):
        above.pop()
    row = _names_row(rows, above)
    start = above[-1] + 1
    # Units may stand below only a few of the names.
    start += start < first and words[start] > 0 and all(map(_UNIT.fullmatch, filled(rows[start])))
    return Block(row, start, _names(rows[row], width, columns[0]), numeric)


def _is_number(value: float | None) -> bool:
    return value is not None and not math.isnan(value)


def _is_sparse_data(row: int, words: list[int]) -> bool:
    """A row with too many gaps to look like data still is data if it starts the file."""
    return not any(words[: row + 1])


def _spans(row: Sequence[Any], width: int) -> bool:
    """Whether a row of words could name the columns, as a title cannot."""
    names = _without_comment_sign(row)
    used = max((j + 1 for j, name in enumerate(names) if name), default=0)
    return len(names) >= width - 1 and used <= width and (len(filled(names)) > 1 or width <= 2)


def _below_metadata(rows: Rows, data: list[int], wordy: list[int], n_numeric: int) -> int:
    """The first row of data. Pairs such as "Rows, 40" above a header only look like data."""
    for header in (i for i in wordy if data[0] < i < data[-1]):
        earlier = [filled(row) for row in rows[:header]]
        if any(len(row) > 2 for row in earlier) or filled(rows[header]) in earlier:
            break
        below = [i for i in data if i > header]
        keyed = all(parse_number(row[0]) is None for row in earlier if row)
        set_apart = n_numeric > 1 or not earlier[-1]
        if keyed and set_apart and len(filled(rows[header])) > 1 and len(below) > len(data) / 2:
            return below[0]
    return data[0]


def _are_labels(row: list[Any], n_words: int, later: list[list[Any]]) -> bool:
    """Whether a first row of numbers is a header: positions, years or wavelengths."""
    steps = {b - a for a, b in itertools.pairwise(row)}
    if not row or min(steps, default=1) <= 0:
        return False
    if n_words:
        return len(row) > 1 or math.isinf(row[0]) or float(row[0]).is_integer()
    counts = steps == {1} and (row[0] == 0 or 1800 < row[0] < 2200)
    if counts and any(x % 1 or abs(x - row[0]) > 9 * len(row) for other in later for x in other):
        return not any(other[0] == row[0] and other[-1] == row[-1] for other in later if other)
    orderly = len(row) >= 8 or (len(row) >= 4 and len(steps) == 1)
    return orderly and len(later) > 4 and not any(other == sorted(other) for other in later)


def _is_stray(rows: Rows, row: int, column: int) -> bool:
    """Whether a second row of words is data with a spoilt number, rather than part of a header."""
    cells = [str(cell).strip() for cell in rows[row]]
    below = {cell for later in rows[row + 1 :] for cell in filled(later)}
    return bool(re.search(r"(?<![^\W\d]|[\d(])\d", cells[column])) or not below.isdisjoint(cells)


def _names_row(rows: Rows, candidates: list[int]) -> int:
    """Of the last two rows of words, the one that holds neither units nor names of groups."""
    lower = candidates[-1]
    if lower - 1 not in candidates:
        return lower
    upper_cells, lower_cells = filled(rows[lower - 1]), filled(rows[lower])
    units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in lower_cells) > len(lower_cells)
    distinct = len(set(upper_cells)) - len(set(lower_cells))
    return lower - 1 if distinct > 0 or (distinct == 0 and units) else lower


def _without_comment_sign(row: Sequence[Any]) -> list[str]:
    names = [" ".join(str(cell).split()) for cell in row]
    if names and re.match(r"[#%]+ ?\w", names[0]) and not is_number(names[0]):
        names[0] = names[0].lstrip("# ")
    return names


def _names(row: Sequence[Any], width: int, first_column: Sequence[float | None]) -> list[str]:
    names = _without_comment_sign(row)
    labels = None in first_column or (
        len(set(first_column)) == len(first_column)
        and all(x is None or x % 1 == 0 for x in first_column)
    )
    # R writes no name above its row names.
    if len(names) == width - 1 and labels:
        names.insert(0, "")
    if not names[0] and labels:
        names[0] = "index"
    return (names + [""] * width)[:width]
