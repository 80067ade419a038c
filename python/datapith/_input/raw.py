"""A table as it was found: nobody has picked its columns, and its target may be among them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._notes import Note
from .._prose import counted, some_rows
from .._types import Array, Kinds, MissingValues, TableLike
from .columns import Column
from .declared import find_column
from .mixed import as_mixed_table, as_sources
from .source import Source
from .sparse import is_sparse
from .table import Sources, Table
from .target import Target, as_target, column_target


class Raw(NamedTuple):
    """A screened table, and its target."""

    table: Table
    target: Target | None = None
    #: The user's column that is the target, as a table, if there is one.
    target_column: Table | None = None
    #: The gaps in that column.
    n_missing_targets: int = 0
    #: The user's own table, which still has the identifiers and the text.
    source: TableLike = None


def as_raw_table(
    X: TableLike,
    target: Any = None,
    *,
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    chosen: Sequence[int] | None = None,
    is_sample: bool = False,
    n_jobs: int | None = 1,
) -> Raw:
    """All columns or the `chosen` ones, less the `target`: a name, a position, or the values.

    If `X` only `is_sample` of a larger table, no note counts or lists its rows.
    """
    if isinstance(X, Raw):
        return X
    options: dict[str, Any] = {"missing_values": missing_values, "is_raw": True, "n_jobs": n_jobs}
    y, position = None, None
    if target is not None:
        keys = range(X.shape[-1]) if is_sparse(X) else as_sources(X, "the table").keys
        if is_column(target, keys):
            position = find_column(target, keys, "the target")
        else:
            y = as_target(target, "target", X)
            position = next((j for j, key in enumerate(keys) if str(key) == y.name), None)
        if position is not None:
            chosen = [j for j in (range(len(keys)) if chosen is None else chosen) if j != position]
    table = as_mixed_table(X, "the table", kinds=kinds, chosen=chosen, **options)
    if 0 in table.values.shape:
        raise ValueError("the table is empty: it has no rows, or no columns left to analyse")
    if target is None:
        return Raw(table, source=X)

    options["known_codes"] = {
        x for own in table.codes.values() for x in own if not isinstance(x, str)
    }
    column, notes, n_missing = None, table.notes, 0
    if position is not None:
        if is_sparse(X):
            column = Table(X.tocsr()[:, [position]].toarray(), None, np.array([position]))
        else:
            column = as_mixed_table(X, "the table", kinds=kinds, chosen=[position], **options)
        n_missing = int(np.isnan(column.values[:, 0]).sum())
    if y is not None and len(y.values) != (n_rows := table.values.shape[0]):
        raise ValueError(f"the target has {len(y.values)} values for {n_rows} rows")
    if y is None and column is not None:
        y, notes = target_of(column), notes + column.notes
    elif y is not None and y.classes is None:
        if isinstance(missing_values, Mapping):
            options["missing_values"] = missing_values.get(y.name)
        source = Source(y.values)
        own = as_mixed_table(
            Sources([y.name or "target"], lambda _: source, len(source), True), **options
        )
        y, notes = y._replace(values=target_of(own).values), notes + own.notes
    assert y is not None
    unknown = np.flatnonzero(np.isnan(y.values))
    if len(unknown) == len(y.values):
        raise ValueError("the target has no value in any row; fill some in, or name no target")
    if len(unknown) and not is_sample:
        notes += (_unlabelled_note(unknown, table.index),)
    return Raw(table._replace(notes=notes), y, column, n_missing, X)


def is_column(target: Any, keys: Sequence[Any]) -> bool:
    """Whether a target is a name or a position. pandas names columns in levels by tuples."""
    return isinstance(target, str | int | np.integer) or (type(target) is tuple and target in keys)


def target_of(column: Table) -> Target:
    """A table of one column as a target."""
    values = column.values[:, 0] if column.values.shape[1] == 1 else column.values
    name = None if column.names is None else column.names[0]
    return column_target(Column(values, column.kind(0), column.levels.get(0)), name)


def _unlabelled_note(unknown: Array, index: Any) -> Note:
    message = (
        f"The target is missing in {counted(len(unknown), 'row')} ({some_rows(index, unknown)}), "
        "so what is said of it rests on the others."
    )
    return Note("unlabelled_rows", message)
