"""Values that go with the rows of a table: a target, class labels or weights."""

import numbers
from typing import Any, NamedTuple

import numpy as np

from .._types import Array, TableLike
from .table import as_array, converted, frame_or_none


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
    check_row_order(y, name, table)
    frame, title = frame_or_none(y, name), None
    if frame is not None and frame.shape[1] == 1:
        from .frames import column_values

        title = str(frame.columns[0]) if getattr(y, "name", 0) not in (None, "") else None
        cells = column_values(frame)
    else:
        cells = converted(y, name)
    if cells.ndim == 0 or cells.size != len(cells):
        raise ValueError(f"{name} has shape {cells.shape}; pass one value per row")
    cells = cells.reshape(-1)
    if cells.dtype.kind in "iufc":
        return Target(as_array(cells, name).astype(np.float64, copy=False), None, title)
    labels = [None if cell is None or cell != cell else cell for cell in cells.tolist()]
    classes = [label for label in dict.fromkeys(labels) if label is not None]
    quantities = all(not isinstance(x, bool) and isinstance(x, numbers.Real) for x in classes)
    if frame is None and quantities:
        return Target(np.array(labels, dtype=np.float64), None, title)
    classes.sort(key=str)
    codes = {label: float(code) for code, label in enumerate(classes)}
    return Target(np.array([codes.get(label, np.nan) for label in labels]), classes, title)


def check_row_order(values: TableLike, name: str, table: TableLike) -> None:
    """pandas matches rows by label and NumPy by position, so either may be meant."""
    own: Any = getattr(values, "index", None)
    rows: Any = getattr(table, "index", None)
    if not (hasattr(own, "is_unique") and hasattr(rows, "is_unique")) or own.equals(rows):
        return
    if len(own) == len(rows) and own.is_unique and own.isin(rows).all():
        raise ValueError(
            f"{name} has the table's row labels in another order; pass {name}.loc[table.index] to "
            f"match rows by label, or {name}.to_numpy() to match them by position"
        )
