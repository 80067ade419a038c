"""What a page is about: the parts of a result, and the table behind them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._input.columns import UNREAD
from ..._input.mixed import as_sources
from ..._input.raw import Raw
from ..._input.subtable import subtable
from ..._input.table import Table
from ..._input.target import Target
from ..._prose import called, spelt
from ..words import class_names
from ..words.columns import target_name
from ..words.finding import Description
from ..words.rows import TargetScale, target_scale

if TYPE_CHECKING:
    from ..._results.dimension import Dimension
    from ..._results.features import FeatureSelection
    from ..._results.representatives import Representatives
    from ..._results.summary import Field

_MOST_CAPTIONS = 2


class Subject(NamedTuple):
    dimension: Dimension | None
    columns: FeatureSelection | None
    rows: Representatives | None
    fields: Sequence[Field]
    #: None if the table is not in memory.
    data: Raw | None
    #: For each of the user's columns, by position, its columns in the table.
    places: dict[int, range]
    scale: TargetScale | None
    n_jobs: int | None

    @property
    def table(self) -> Table:
        assert self.data is not None
        return self.data.table

    @property
    def target(self) -> Target | None:
        return None if self.data is None else self.data.target

    def name(self, column: int) -> str:
        """Of a column of the table."""
        table = self.table
        return called(table.position(column) if table.names is None else table.names[column])

    def cell(self, row: int, column: int) -> str:
        return spelt(self.table.label(column, float(self.table.values[row, column])))

    def target_cell(self, row: int) -> str:
        assert self.target is not None
        value, classes = float(self.target.values[row]), self.target.classes
        return spelt(value if classes is None or np.isnan(value) else classes[int(value)])

    def captions(self, rows: Sequence[int]) -> list[tuple[str, list[str]]]:
        """The first columns that name rows, each with its cells. They are not in the table."""
        if self.data is None or self.data.source is None:
            return []
        source, table = self.data.source, self.table
        unread = [own.start for own in self.places.values() if table.kind(own.start) in UNREAD]
        names = {table.position(j): self.name(j) for j in unread[:_MOST_CAPTIONS]}
        if not names or not len(rows):
            return []
        shape = len(table.values), len(as_sources(source, "the table").keys)
        cells = as_sources(subtable(source, np.array(rows), {at: at for at in names}, shape), "")
        return [
            (name, [spelt(cell, 15) for cell in cells.column(j).items()])
            for j, name in enumerate(names.values())
        ]


def subject_of(
    result: Any, description: Description, data: Raw | None, n_jobs: int | None
) -> Subject:
    def part(kind: str) -> Any:
        return next(
            (own.part for own in description.findings if kind in class_names(own.part)), None
        )

    if data is not None and not isinstance(getattr(data.table, "values", None), np.ndarray):
        data = None
    rows = part("Representatives")
    scale = rows and target_scale(rows)
    if scale is None and data is not None and data.target is not None:
        scale = _scale_of(data.target)
    places = {} if data is None else data.table.fields()
    parts = part("Dimension"), part("FeatureSelection"), rows
    return Subject(*parts, getattr(result, "fields", ()), data, places, scale, n_jobs)


def _scale_of(target: Target) -> TargetScale:
    values, classes, name = target
    known = values[~np.isnan(values)]
    if classes is None:
        return TargetScale(target_name(name), float(known.mean()), float(known.std()))
    shares = np.bincount(known.astype(np.intp)) / len(known)
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    return TargetScale(target_name(name), {classes[code]: float(shares[code]) for code in order})
