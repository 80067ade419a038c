"""Values that go with the rows of a table: a target, class labels or weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._notes import Note
from .._types import Array, TableLike
from .arrays import as_array, converted
from .columns import UNREAD, Column, Place, read_column
from .source import Source
from .table import frame_or_none, frame_sources


class Target(NamedTuple):
    """One value per row: a quantity, or the code of a class."""

    #: float64, with NaN where the value is missing.
    values: Array
    #: The label of each code, if the values were text, categories or truth values.
    classes: list[Any] | None = None
    name: str | None = None


def as_target(y: TableLike, name: str = "y", table: TableLike = None) -> Target:
    """A value or a class label for each row of `table`, from a sequence, an array or a series."""
    if isinstance(y, Target):
        return y
    if isinstance(y, str):
        raise TypeError(f"{name} is text; pass the column's values, and leave it out of the table")
    _check_row_order(y, name, table)
    frame, title = frame_or_none(y, name), None
    if frame is not None and frame.shape[1] == 1:
        title = str(frame.columns[0]) if getattr(y, "name", 0) not in (None, "") else None
        sources = frame_sources(frame)
        return column_target(read_column(sources.column(0), sources.place(0)), title)
    cells = converted(y, name)
    if cells.ndim == 0 or cells.size != len(cells):
        raise ValueError(f"{name} has shape {cells.shape}; pass one value per row")
    cells = cells.reshape(-1)
    if cells.dtype.kind in "iufc":
        return Target(as_array(cells, name).astype(np.float64, copy=False))
    are_labels = cells.dtype.kind == "O" and any(isinstance(cell, str | bool) for cell in cells)
    return column_target(
        read_column(Source(cells), Place(name), "category" if are_labels else None)
    )


def column_target(column: Column, name: str | None = None) -> Target:
    """A column as a target. Classes are coded in the order of their labels."""
    if column.values.ndim == 2 or column.kind in UNREAD:
        raise ValueError("the target holds lists or free text; pass one number or label per row")
    if column.levels is None:
        return Target(column.values.astype(np.float64, copy=False), None, name)
    order = sorted(range(len(column.levels)), key=[str(x) for x in column.levels].__getitem__)
    codes = recoded(column.values, np.argsort(order))
    return Target(codes, [column.levels[code] for code in order], name)


def class_shares(shares: list[tuple[int, float]], classes: list[Any] | None) -> dict[Any, float]:
    """The extension's pairs of a class code and its share, by label if the classes have any."""
    return {code if classes is None else classes[code]: share for code, share in shares}


def recoded(codes: Array, numbers: Sequence[float] | Array) -> Array:
    """The number that stands at each code, as float64. NaN stays NaN."""
    found: Array = np.array([*numbers, np.nan])[np.nan_to_num(codes, nan=-1).astype(np.intp)]
    return found


def _check_row_order(values: TableLike, name: str, table: TableLike) -> None:
    """Refuses values that have the table's row labels in another order.

    pandas would match them by label and NumPy by position, and the user may mean either.
    """
    own: Any = getattr(values, "index", None)
    rows: Any = getattr(table, "index", None)
    if not (hasattr(own, "is_unique") and hasattr(rows, "is_unique")) or own.equals(rows):
        return
    if len(own) == len(rows) and own.is_unique and own.isin(rows).all():
        raise ValueError(
            f"{name} has the table's row labels in another order; pass {name}.loc[table.index] to "
            f"match rows by label, or {name}.to_numpy() to match them by position"
        )


def settled_kind(target: Target | None, y_kind: str) -> tuple[str, tuple[Note, ...]]:
    """The `y_kind` to pass on, since the extension sees only the codes of labels, and its note."""
    if target is None or target.classes is None:
        return y_kind, ()
    if y_kind == "numeric" and len(target.classes) > 2:
        raise ValueError('y holds labels, not numbers; pass y_kind="classes"')
    if y_kind != "auto":
        return y_kind, ()
    said = f"Took the target for the labels of {len(target.classes)} classes."
    return "classes", (Note("y_kind", said),)
