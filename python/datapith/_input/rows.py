"""Options that speak of a table's rows: those to keep, their strata and their weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._prose import listed
from .._types import Array, Fields, Kinds, MissingValues, TableLike
from .arrays import converted
from .table import Table
from .target import as_target, recoded


def declared_for_rows(metric: str, kinds: Kinds, missing_values: MissingValues) -> Fields | None:
    """The options of `as_mixed_table` for a choice of rows, or None to take the numbers alone.

    A code such as -999 would claim rows of its own, so codes are sought by default.
    """
    if metric != "euclidean" and kinds is None and missing_values is None:
        return None
    return {"kinds": kinds, "missing_values": "auto" if missing_values is None else missing_values}


def as_positions(keep: Any, table: Table) -> Array:
    """Row positions from a list of them, a mask, row labels, or an earlier choice of rows."""
    rows, n_rows = getattr(keep, "indices", keep), table.values.shape[0]
    labels = keep if rows is keep else getattr(keep, "index", None)
    if table.index is not None and hasattr(labels, "get_indexer"):
        is_in_place = rows is not keep and rows.max(initial=0) < n_rows
        if not (is_in_place and table.index[rows].equals(labels)):
            rows = _labelled(labels, table.index)
    rows = converted(sorted(rows) if isinstance(rows, set | frozenset) else rows, "keep").ravel()
    if rows.dtype.kind == "b":
        if len(rows) != n_rows:
            raise ValueError(f"keep is a mask of {len(rows)} values, but X has {n_rows} rows")
        rows = np.flatnonzero(rows)
    if len(rows) and rows.dtype.kind not in "iu":
        raise TypeError(
            "keep must hold the positions of rows, or a mask; "
            "for row labels pass X.index.get_indexer(labels)"
        )
    if len(rows) and rows.min() < 0:
        raise ValueError(f"keep has row {rows.min()}; pass positions, counted from 0")
    return np.asarray(rows, np.uintp)


def _labelled(labels: Any, index: Any) -> Array:
    """Where the rows with these labels are now, since the table may have been sorted or cut."""
    rows: Array = index.get_indexer_for(labels)
    if (rows < 0).any() or len(rows) != len(labels):
        is_lost = ~labels.isin(index)
        problem = f"X has no row {labels[is_lost][0]}" if is_lost.any() else "they repeat in X"
        raise ValueError(
            f"keep names its rows by their labels, but {problem}; keep the labels that the rows "
            "had, or pass their positions in X"
        )
    return rows


def as_strata(stratify: TableLike, X: TableLike) -> tuple[Array, list[Any]]:
    """Each row's stratum as a code, and each code's label. Gaps make a stratum, None."""
    given = as_target(stratify, "stratify", X)
    values, codes = np.unique(given.values, return_inverse=True)
    classes = given.classes
    labels = [
        None if x != x else x if classes is None else classes[int(x)] for x in values.tolist()
    ]
    return codes.astype(np.uintp), labels


def per_stratum(size: Mapping[Any, int], labels: list[Any]) -> list[int]:
    """A size for each stratum, by its code. One that is not named gets no rows."""
    known = set(labels)
    if labels and (unknown := [repr(label) for label in size if label not in known]):
        raise ValueError(f"size names {listed(unknown)}, which no row has in stratify")
    return [size.get(label, 0) for label in labels]


def as_weights(sample_weight: TableLike, X: TableLike) -> Array:
    """A number for each row."""
    given = as_target(sample_weight, "sample_weight", X)
    if given.classes is None:
        return given.values
    if not all(isinstance(label, bool | np.bool_) for label in given.classes):
        raise TypeError("sample_weight holds labels; pass a number for each row")
    return recoded(given.values, given.classes)
