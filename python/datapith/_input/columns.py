"""Reads one column as numbers, and tells its kind as far as its type and its text show it.

What only the numbers or the name can show, the extension's `screen` finds afterwards.
"""

import math
from collections.abc import Collection
from datetime import time, timedelta
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from .._notes import Note
from .._prose import named_columns, printable, quoted
from .._types import Array
from .arrays import as_array
from .cells import GAPS, as_numbers, may_be_numbers, read_cell
from .dates import iso_seconds, look_like_dates, numbers_as_seconds, seconds
from .source import Source

#: "none", "unknown" and a dash are gaps in a column of numbers, but levels in a column of words.
_GAPS_AMONG_WORDS = GAPS - {"none", "unknown", "not available", "no data", ".", "-", "--", "–", "—"}
#: A column of numbers and words with at most this many values, as "1", "2" and "3+", is a category.
_MOST_MIXED_LEVELS = 12
_WORDS_IN_FREE_TEXT = 4


KINDS = ("number", "category", "ordered", "date", "identifier", "text")
#: The kinds of column that are not analysed. A table holds only their gaps.
UNREAD = ("identifier", "text")


class Column(NamedTuple):
    """A column as a table holds it."""

    #: One number per row, or a row of them for a vector, with NaN at gaps.
    values: Array
    kind: str = "number"
    #: The label of each code of a category.
    levels: list[Any] | None = None
    #: What is doubtful in how it was read.
    note: Note | None = None


class Place(NamedTuple):
    """What messages need to point at a column's cells."""

    name: Any
    index: Any = None

    def cell(self, row: int) -> str:
        """A row as its owner knows it: by its label if it has one, and else by its position."""
        if self.index is None or str(self.index[row]) == str(row):
            return f"row {row}"
        if self.index.name in ("line", "row"):
            return f"{self.index.name} {self.index[row]}"
        return f"row {row} (index {printable(self.index[row])})"

    def __str__(self) -> str:
        return named_columns([self.name])


def read_numbers(source: Source, place: Place, missing: Collection[Any] = ()) -> Array | str:
    """The numbers or vectors in a column, or else "text", "date" or "nested"."""
    storage = source.storage()
    if storage in ("number", "single", "truth"):
        return source.numbers()
    if storage != "cells":
        return "date" if storage in ("date", "duration") else "text"
    probe = source.probe()
    if probe.dtype.kind in "biufc":
        return as_array(source.cells(), str(place))

    def read(cell: Any) -> float | None:
        return math.nan if isinstance(cell, str) and cell in missing else read_cell(cell)

    if probe.ndim == 1 and may_be_numbers(probe, read):
        cells = probe = source.cells()
        if (numbers := as_numbers(cells, read)) is not None:
            if len(numbers.words):
                raise _stray_word(place, cells, numbers.words)
            return numbers.values
    first = next((cell for cell in probe if not _is_gap(cell)), None)
    if isinstance(first, list | tuple | dict | set | np.ndarray):
        return _vectors(source.cells())
    return "date" if hasattr(first, "isoformat") else "text"


class StrayWordError(ValueError):
    """A column of numbers holds a few words."""


def _stray_word(place: Place, cells: Array, words: Array) -> StrayWordError:
    row, others = words[0], len(words) - 1
    return StrayWordError(
        f"{place} is mostly numbers but holds {quoted(cells[row])} at {place.cell(row)}"
        f"{f' and {others:,} more words' if others else ''}; "
        "correct or empty such cells, or leave the column out"
    )


def _vectors(cells: Array) -> Array | str:
    """Rows of numbers if all cells are equally long lists of them. A missing list is all gaps."""
    present = np.array([not _is_gap(cell) for cell in cells], bool)
    try:
        rows = np.array(list(cells[present]))
        rows = rows.astype(np.float64) if rows.dtype.kind == "O" else rows
    except (TypeError, ValueError):
        return "nested"
    if rows.ndim != 2 or rows.dtype.kind not in "biuf" or not rows.size:
        return "nested"
    values = np.full((len(cells), rows.shape[1]), np.nan, np.result_type(rows, np.float32))
    values[present] = rows
    return values


def read_column(
    source: Source, place: Place, kind: str | None = None, missing: Collection[Any] = ()
) -> Column:
    """Any column. `kind` overrides what it looks like, and `missing` are labels that are gaps."""
    storage = source.storage()
    if kind in UNREAD:
        return _unread(source, kind)
    if storage in ("date", "duration") and kind not in ("category", "ordered"):
        cells = source.cells()
        if cells.dtype.kind in "Mm":
            return Column(seconds(cells), kind or ("date" if storage == "date" else "number"))
    if kind is None and storage in ("truth", "category", "ordered"):
        kind = "ordered" if storage == "ordered" else "category"
    if kind is None and storage == "cells" and _are_booleans(source.probe()):
        kind = "category"
    found: Array | str = "text"
    if kind in (None, "number"):
        try:
            found = read_numbers(source, place, missing)
        except StrayWordError as error:
            if kind or len(source.factorize()[1]) > _MOST_MIXED_LEVELS:
                remedy = "; if they stand for gaps, list them in missing_values"
                raise StrayWordError(f"{error}{remedy}") from None
    elif kind == "date" and storage in ("number", "single"):
        return Column(numbers_as_seconds(_with_gaps_at(source.numbers(), missing)), "date")
    if not (isinstance(found, str) or (kind is None and _are_long_labels(found, source))):
        return Column(_with_gaps_at(found, missing))
    if (
        kind is None
        and isinstance(found, str)
        and (found == "nested" or _is_free_text(source.probe()))
    ):
        return _unread(source, "text")
    return _from_labels(source, place, kind, missing)


def _are_long_labels(values: Array, source: Source) -> bool:
    """Whether these are keys with so many digits that half of them would coincide as floats."""
    if values.ndim != 1 or not exceeds_exact_floats(values[:1]):
        return False
    return 2 * len(np.unique(values.astype(np.float64))) <= len(source.factorize()[1])


def exceeds_exact_floats(values: Array) -> bool:
    return bool((np.abs(values) > 2.0**53).any())


def _with_gaps_at(values: Array, missing: Collection[Any]) -> Array:
    """NaN at the `missing` codes. They are cast first, since -999.9 differs in float32."""
    if not (codes := [code for code in missing if not isinstance(code, str)]):
        return values
    with np.errstate(over="ignore"):
        own = np.array(codes, values.dtype if values.dtype.kind == "f" else None)
    return np.where(np.isin(values, own), np.nan, values)


def _from_labels(
    source: Source, place: Place, kind: str | None, missing: Collection[Any]
) -> Column:
    codes, labels = factorized(source, place, missing)
    if kind in (None, "date", "number") and (values := _parsed(labels, kind)) is not None:
        is_span = isinstance(labels[0], time | timedelta)
        return Column(np.append(values, np.nan)[codes], kind or ("number" if is_span else "date"))
    doubt = None
    if kind in (None, "date"):
        values, doubt = _spelled_dates(labels)
        if values is not None:
            return Column(np.append(values, np.nan)[codes], "date")
        if doubt and kind:
            raise ValueError(f"{place} is declared a date, but {doubt}")
    if kind in ("date", "number"):
        wrong = next((label for label in labels if _parsed([label], kind) is None), None)
        if wrong is None:
            return Column(np.full(len(codes), np.nan), kind)
        row = int(np.argmax(codes == labels.index(wrong)))
        remedy = "convert it, as pandas.to_datetime does" if kind == "date" else "correct the cell"
        raise ValueError(
            f"{place} is declared a {kind}, but holds {quoted(wrong)} at {place.cell(row)}; "
            + remedy
        )
    order = _level_order(codes, labels, kind == "ordered", source.storage())
    recoded = np.full(len(labels) + 1, np.nan, np.float32 if len(labels) < 1 << 24 else None)
    recoded[order] = np.arange(len(order))
    note = (
        Note("unread_dates", f"Took the dates in {place} for labels: {doubt}.") if doubt else None
    )
    return Column(recoded[codes], kind or "category", [labels[code] for code in order], note)


def factorized(
    source: Source, place: Place, missing: Collection[Any] = ()
) -> tuple[Array, list[Any]]:
    """Each cell's place among the labels, or -1 for a gap, and the labels."""
    try:
        codes, labels = source.factorize()
        gaps = np.array([_is_gap(label) or label in missing for label in labels], bool)
    except (TypeError, NotImplementedError):
        raise TypeError(f"{place} holds lists or other objects, which cannot be labels") from None
    if not gaps.any():
        return codes, labels
    places = np.append(np.where(gaps, -1, np.cumsum(~gaps) - 1), -1)
    return places[codes], [label for label, gap in zip(labels, gaps, strict=True) if not gap]


def _level_order(codes: Array, labels: list[Any], is_ordered: bool, storage: str) -> list[int]:
    """The levels that occur. Without an order of their own the commonest come first, and of
    equally common ones the first to appear, so that the labels play no part in any answer."""
    counts = np.bincount(codes.astype(np.intp, copy=False) + 1, minlength=len(labels) + 1)[1:]
    used = np.flatnonzero(counts)
    if is_ordered:
        if storage in ("category", "ordered"):
            return list(used)
        return sorted(used, key=lambda code: (isinstance(labels[code], str), labels[code]))
    first = np.full(len(labels) + 1, len(codes))
    if len(set(counts[used].tolist())) < len(used):
        np.minimum.at(first, codes, np.arange(len(codes)))
    return list(used[np.lexsort((first[used], -counts[used]))])


def _parsed(labels: list[Any], kind: str | None) -> Array | None:
    """The labels as numbers if they are declared so, and else as seconds, if all are such."""
    if not labels:
        return None
    if kind == "number" and not isinstance(labels[0], time | timedelta):
        numbers = [read_cell(label) for label in labels]
        return None if None in numbers else np.array(numbers)
    if all(isinstance(label, timedelta) for label in labels):
        return np.array([label.total_seconds() for label in labels])
    return iso_seconds(labels)


def _spelled_dates(labels: list[Any]) -> tuple[Array | None, str | None]:
    """Dates in any spelling that pandas reads, or else why labels that look like them are none."""
    probe = [str(label).strip() for label in labels[:: 1 + len(labels) // 16]]
    if not (look_like_dates(probe) and find_spec("pandas")):
        return None, None
    import pandas as pd

    from .date_parser import read_dates

    texts = pd.Series([str(label).strip() for label in labels])
    found = read_dates(texts, None, "convert it with pandas.to_datetime")
    if found.values is None:
        return None, found.doubt
    return seconds(found.values.tz_localize(None).to_numpy()), None


def _is_gap(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.strip().lower() in _GAPS_AMONG_WORDS
    number = read_cell(cell)
    return number is not None and math.isnan(number)


def _are_booleans(probe: Array) -> bool:
    """Whether the cells are booleans, which pandas stores as objects once they have a gap."""
    return next((isinstance(cell, bool) for cell in probe if not _is_gap(cell)), False)


def _is_free_text(probe: Array) -> bool:
    """Whether the cells are phrases, most of which occur once."""
    texts = [cell for cell in probe if isinstance(cell, str | bytes) and not _is_gap(cell)]
    words = sum(len(text.split()) for text in texts)
    is_wordy = 2 * len(set(texts)) > len(texts) and words >= _WORDS_IN_FREE_TEXT * len(texts) > 0
    return is_wordy and not look_like_dates(list(map(str, texts)))


def _unread(source: Source, kind: str) -> Column:
    """A column that is not analysed keeps only its gaps."""
    if source.storage() in ("number", "single"):
        gaps = np.isnan(source.numbers())
    else:
        gaps = np.fromiter(map(_is_gap, source.items()), bool, len(source))
    return Column(np.where(gaps, np.float32(np.nan), np.float32(0)), kind)
