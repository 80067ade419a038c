"""Finds the times that go with the rows of a series."""

from typing import Any

import numpy as np

from .._types import TableLike
from .columns import read_column
from .declared import find_column
from .mixed import as_mixed_table
from .source import Source
from .table import Sources, Table, as_table, frame_or_none, frame_sources, numbers_of

_MAY_BE_DATES = ("date", "cells")


def as_series(x: TableLike, times: Any) -> tuple[Table, Table | None]:
    """The channels, and the times as one column: those given, or else a frame's own."""
    frame = None if times is False or isinstance(x, Table) else frame_or_none(x, "x")
    sources = None if frame is None else frame_sources(frame)
    position, found = None, None
    if sources is not None and times is None:
        position, found = own_times(sources)
    elif sources is not None and isinstance(times, str):
        position = find_column(times, sources.keys, "times")
        found = _column(sources, position)
    elif times is not None and times is not False:
        values = getattr(times, "values", times)
        found = _dates(values, "times") if isinstance(values, np.ndarray) else None
        found = found or as_mixed_table(times, "times")
    if found is not None and found.kind(0) not in ("number", "date"):
        raise TypeError("times must hold dates or numbers; convert it, as pandas.to_datetime does")
    if sources is None or position is None:
        return as_table(x, "x"), found
    return numbers_of(sources, "x", [j for j in range(len(sources.keys)) if j != position]), found


def own_times(sources: Sources) -> tuple[int | None, Table | None]:
    """An index of dates, or else the column of dates that varies most, with its position."""
    if sources.index is not None and sources.index.dtype.kind in "Mm":
        return None, _dates(sources.index.values, sources.index.name or "index")
    unread = (j for j in range(len(sources.keys)) if sources.column(j).storage() in _MAY_BE_DATES)
    dates = {j: table for j in unread if (table := _column(sources, j)).kind(0) == "date"}
    counts = {j: len(np.unique(table.values)) for j, table in dates.items()}
    finest = max((j for j in counts if counts[j] > 1), key=counts.__getitem__, default=None)
    return finest, None if finest is None else dates[finest]


def _column(sources: Sources, position: int) -> Table:
    try:
        column = read_column(sources.column(position), sources.place(position))
    except ValueError:
        # What is wrong with a column of numbers is told when the channels are read.
        return Table(np.empty((0, 1)), kinds=["text"])
    return Table(column.values[:, None], [str(sources.keys[position])], kinds=[column.kind])


def _dates(values: Any, name: object) -> Table | None:
    if values.dtype.kind not in "Mm" or values.ndim != 1:
        return None
    return _column(Sources([name], lambda _: Source(values), len(values), True), 0)
