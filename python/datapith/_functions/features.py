"""Which columns carry a table."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from .. import _native
from .._input.table import Table, as_table
from .._input.target import as_target
from .._notes import Note
from .._results.base import with_notes
from .._results.features import FeatureSelection
from .._types import NanPolicy, Progress, TableLike

__all__ = ["FeatureSelection", "select_features"]


def select_features(
    X: TableLike,
    y: TableLike = None,
    *,
    method: Literal["redundancy", "relevance", "elimination"] | None = None,
    scales: Iterable[int] | None = None,
    n_features: int | None = None,
    keep: Iterable[int | str] = (),
    y_kind: Literal["auto", "numeric", "classes"] = "auto",
    n_subsamples: int = 0,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> FeatureSelection:
    """Choose the columns that carry the table's dimensions or, given `y`, that explain it.

    Parameters
    ----------
    X : array-like or data frame of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,), optional
        A quantity or class labels.
    method : {"redundancy", "relevance", "elimination"}, optional
        "redundancy", the default without `y`, adds columns until the rest add no dimension.
        "elimination" works backwards to the same end. "relevance", the default with `y`, adds
        columns while they explain more of it.
    scales : sequence of int, optional
        Cells per axis, for Golay and Kanevski's published scores on the rows as they are. By
        default the grid is laid on ranks, so that skew and outliers play no part.
    n_features : int, optional
        How many columns to select. By default it stops when the next adds only noise.
    keep : sequence of int or str
        Columns, by position or name, that are selected whatever their score.
    y_kind : {"auto", "numeric", "classes"}
        "auto" takes text, two values, or at most 20 whole ones for classes, and notes its choice.
    n_subsamples : int
        How many times to select again on a random half of the rows, for ``frequencies``.
    random_state, nan_policy, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    FeatureSelection

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import butterfly
    >>> table = butterfly()
    >>> sorted(table.names[i] for i in dp.select_features(table.data).selected)
    ['I6', 'X1', 'X2']
    >>> sorted(table.names[i] for i in dp.select_features(table.data, table.target).selected)
    ['X1', 'X2']
    """
    return select(
        X,
        y,
        y_kind=y_kind,
        keep=keep,
        method=method,
        scales=scales,
        n_features=n_features,
        n_subsamples=n_subsamples,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )


def select(
    X: TableLike, y: TableLike, y_kind: str, keep: Any = (), **options: Any
) -> FeatureSelection:
    """`select_features`, which here also takes the table's `dimension` if that is at hand."""
    table = as_table(X)
    target = None if y is None else as_target(y, "y", X)
    notes = table.notes
    if target is not None and target.classes is not None and y_kind != "classes":
        if y_kind == "numeric" and len(target.classes) > 2:
            raise ValueError('y holds labels, not numbers; pass y_kind="classes"')
        if y_kind == "auto":
            y_kind = "classes"
            notes += (Note("y_kind", f"Took y for the labels of {len(target.classes)} classes."),)
    fields = _native.select_features(
        table,
        None if target is None else target.values,
        keep=None if keep is None else (_position(table, column) for column in _listed(keep)),
        y_kind=y_kind,
        **options,
    )
    names = None if table.names is None else tuple(table.names[i] for i in fields["ranking"])
    fields["ranking_names"] = names
    fields["names"] = None if names is None else names[: len(fields["selected"])]
    if table.columns is not None:
        for key in ("selected", "ranking"):
            fields[key] = table.columns[fields[key]]
        if fields["frequencies"] is not None:
            fields["frequencies"] = np.bincount(table.columns, fields["frequencies"])
    return FeatureSelection(**with_notes(fields, notes))


def _listed(keep: Any) -> Any:
    return [keep] if isinstance(keep, str) or not np.iterable(keep) else keep


def _position(table: Table, column: int | str) -> int:
    """Where a column of the user's table is among its numeric ones."""
    if not isinstance(column, str) and table.columns is None:
        return column
    labels = table.names if isinstance(column, str) else table.columns
    known = [] if labels is None else list(labels)
    if column not in known:
        raise ValueError(f"keep lists {column!r}, which is not a numeric column of X")
    return known.index(column)
