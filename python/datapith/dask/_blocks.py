"""Cuts a Dask collection into blocks of whole rows, each a task that gives numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from .._input.mixed import as_rows_like
from .._input.table import Table, as_table
from .._input.target import Target, as_target, recoded
from .._prose import named_columns
from .._types import Array, TableLike


class Blocks(NamedTuple):
    """A table whose rows are yet to be read."""

    #: A delayed `Table` for each block.
    tables: list[Any]
    #: What messages call each.
    labels: list[str]
    #: The names, columns and notes of the whole, with values that show its width and type.
    header: Table
    #: The rows in each block, if they are known without reading it.
    lengths: Sequence[int] | None = None
    #: The side values, such as a target or weights: a delayed array for each block.
    sides: list[Any] | None = None


def repeatable_order() -> Any:
    """Dask's other shuffles leave the rows of a partition in another order each time they run."""
    return dask.config.set({"dataframe.shuffle.method": "tasks"})


def as_blocks(X: TableLike, name: str = "X", header: Table | None = None) -> Blocks:
    """The blocks of a Dask array, data frame or series: its numbers, or a `header`'s columns."""
    if isinstance(X, Blocks):
        return X
    if hasattr(X, "_meta_nonempty"):
        X, header = _used_columns(X, name, header)
    parts, labels, lengths = row_parts(X, name)
    if header is None:
        header = as_table(np.zeros((0, X.shape[1] if X.ndim == 2 else 1), X.dtype), name)
    return Blocks(tables_of(parts, header), labels, header, lengths)


def row_parts(X: TableLike, name: str) -> tuple[list[Any], list[str], Sequence[int] | None]:
    """A delayed frame or array for each block, what messages call it, and its length if known."""
    if hasattr(X, "_meta_nonempty"):
        parts = (X.to_frame() if X.ndim == 1 else X).to_delayed()
        return parts, _partitions(parts), None
    if not isinstance(X, da.Array):
        raise TypeError(f"{name} is a {type(X).__name__}; pass a Dask array or data frame")
    if X.ndim == 1:
        X = X[:, None]
    if X.ndim != 2 or np.isnan(X.shape[1]):
        raise ValueError(
            f"{name} has shape {X.shape}, but a table has rows and a known number of columns; "
            "pass one row per sample"
        )
    parts = list((X if X.numblocks[1] == 1 else X.rechunk({1: -1})).to_delayed().ravel())
    lengths = None if np.isnan(X.shape[0]) else X.chunks[0]
    return parts, [f"chunk {i}" for i in range(len(parts))], lengths


def _partitions(parts: list[Any]) -> list[str]:
    return [f"partition {i}" for i in range(len(parts))]


def _used_columns(X: Any, name: str, header: Table | None) -> tuple[Any, Table]:
    frame = X.to_frame() if X.ndim == 1 else X
    header = header or as_table(frame._meta_nonempty, name)._replace(index=None)
    if header.columns is not None:
        frame = frame[list(frame.columns[list(header.fields())])]
    return frame, header


def tables_of(parts: list[Any], header: Table) -> list[Any]:
    # Dask would otherwise look through every label for its own keys.
    shared = dask.delayed(header, traverse=False)
    return [dask.delayed(as_block)(part, shared) for part in parts]


def as_block(part: Any, header: Table) -> Table:
    """A chunk as the extension reads it, with the codes and in the precision of the whole."""
    if len(part) == 0:
        return header._replace(values=header.values[:0])
    table = as_rows_like(part, header, reads_all=True) if header.is_screened else as_table(part)
    if table.names != header.names:
        lost = [name for name in header.names or () if name not in (table.names or ())]
        raise ValueError(f"a partition does not hold numbers in {named_columns(lost)}; convert it")
    is_single = header.values.dtype == np.float32
    if (table.values.dtype == np.float32) == is_single:
        return table
    return table._replace(values=table.values.astype(np.float32 if is_single else np.float64))


def with_side(
    X: TableLike, table: str, values: TableLike, name: str, header: Table | None
) -> tuple[Blocks, Target]:
    """The blocks of `X` with the `values` cut to match, and those as a target without rows."""
    if not dask.is_dask_collection(values):
        target = as_target(values, name)
        column = da.from_array(target.values, chunks=-1, name=False)
    else:
        values = _one_column(values, name)
        target = _lazy_target(values, name)
        if _are_cut_alike(X, values):
            frame, header = _used_columns(X, table, header)
            blocks = _computed_together(frame, header, values, target)
            return blocks, target._replace(values=np.empty(0))
        column = _lazy_codes(values, target)
    blocks = as_blocks(X, table, header)
    lengths = blocks.lengths
    if lengths is None:
        lengths = dask.compute(*(dask.delayed(len)(table.values) for table in blocks.tables))
    if len(column) != sum(lengths):
        raise ValueError(
            f"{name} has {len(column)} values and X has {sum(lengths)} rows; give one for each row"
        )
    filled = column.rechunk((tuple(filter(None, lengths)) or (0,),)).to_delayed().flat
    sides = [
        dask.delayed(np.ascontiguousarray)(next(filled) if length else [], np.float64)
        for length in lengths
    ]
    return blocks._replace(sides=sides), target._replace(values=np.empty(0))


def _are_cut_alike(X: Any, values: Any) -> bool:
    if not (hasattr(X, "map_partitions") and hasattr(values, "map_partitions")):
        return False
    own, others = dask.compute(X.map_partitions(len), values.map_partitions(len))
    return list(own) == list(others)


def _computed_together(frame: Any, header: Table, values: Any, target: Target) -> Blocks:
    """The blocks and their values from one graph, since two runs of a shuffle differ in order."""
    meta = _beside(frame._meta, values._meta, target.classes)
    how = {"meta": meta, "align_dataframes": False, "enforce_metadata": False}
    parts = frame.map_partitions(_beside, values, classes=target.classes, **how).to_delayed()
    tables = tables_of([part.iloc[:, :-1] for part in parts], header)
    sides = [dask.delayed(np.ascontiguousarray)(part.iloc[:, -1]) for part in parts]
    return Blocks(tables, _partitions(parts), header, None, sides)


def _beside(part: Any, values: Any, classes: list[Any] | None) -> Any:
    return part.assign(__datapith_side__=_codes(values, classes))


def _one_column(values: Any, name: str) -> Any:
    if values.ndim == 2 and len(getattr(values, "columns", ())) == 1:
        values = values[values.columns[0]]
    elif values.ndim == 2 and isinstance(values, da.Array) and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} has {values.ndim} axes; pass one value per row")
    return values


def _lazy_target(values: Any, name: str) -> Target:
    if values.dtype.kind in "iuf":
        return Target(np.empty(0))
    distinct = da.unique(values) if isinstance(values, da.Array) else values.unique()
    return as_target(distinct.compute(), name)


def _lazy_codes(values: Any, target: Target) -> Any:
    each = values.map_blocks if isinstance(values, da.Array) else values.map_partitions
    column = each(_codes, target.classes, meta=np.empty(0))
    return column.compute_chunk_sizes() if np.isnan(column.shape[0]) else column


def _codes(part: Any, classes: list[Any] | None) -> Array:
    """Numbers as they are, and labels by their place among all `classes`."""
    if len(part) == 0:
        return np.empty(0)
    own = as_target(part)
    if classes is None or own.classes is None:
        return own.values
    code = {label: float(place) for place, label in enumerate(classes)}
    return recoded(own.values, [code[label] for label in own.classes])
