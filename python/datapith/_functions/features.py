"""Which columns carry a table."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from .. import _native
from .._input.mixed import as_mixed_table
from .._input.options import as_several
from .._input.table import Table, as_table
from .._input.target import as_target, settled_kind
from .._results.features import FeatureSelection, as_selection
from .._types import Kinds, MissingValues, NanPolicy, Progress, TableLike

__all__ = ["FeatureSelection", "select_features"]


def select_features(
    X: TableLike,
    y: TableLike = None,
    *,
    method: Literal["redundancy", "relevance", "elimination"] | None = None,
    scales: Iterable[int] | None = None,
    n_features: int | None = None,
    min_explained: float = 0.8,
    keep: Iterable[int | str] = (),
    y_kind: Literal["auto", "numeric", "classes"] = "auto",
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    n_subsamples: int = 0,
    random_state: int = 0,
    nan_policy: NanPolicy = "use",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> FeatureSelection:
    """Choose the columns from which the rest can be rebuilt or, given `y`, a few that predict it.

    Both are measured on held-out rows, and the result gives the reason for every dropped column.

    Parameters
    ----------
    X : array-like or data frame of shape (n_rows, n_columns)
        Numbers, categories and dates, with or without gaps.
    y : array-like of shape (n_rows,), optional
        A quantity or class labels.
    method : {"redundancy", "relevance", "elimination"}, optional
        "relevance" with `y`, and otherwise "redundancy". "elimination" differs from that only
        with `scales`, where it works backwards.
    scales : sequence of int, optional
        Cells per axis, for Golay and Kanevski's published scores on the complete rows of the
        numeric columns. Nothing is then held out.
    n_features : int, optional
        How many columns to select. By default, as many as are needed.
    min_explained : float
        Without `y`, a column is dropped only if the selected ones rebuild this share of it.
    keep : sequence of int or str
        Columns, by position or name, that are selected whatever their score.
    y_kind : {"auto", "numeric", "classes"}
        "auto" takes text, two values, or at most 20 whole ones for classes, and notes its choice.
    kinds, missing_values
        What columns hold, and the values that stand for gaps, as in `summarize`.
    n_subsamples : int
        How many times to select again on a random half of the rows, for ``frequencies``.
    nan_policy : {"use", "omit", "raise"}
        "use" keeps rows with gaps, unless `y` is missing there or `scales` are given.
    random_state, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    FeatureSelection

    Notes
    -----
    A share is one minus the squared error over that of the mean. A rebuilt number is scored by its
    ranks, so that outliers do not decide. Only the 253 commonest levels of a category are told
    apart. Whole numbers whose counts rise smoothly to a peak in the middle, as those of grades do,
    are a quantity and not classes. The sample is 5,000 rows, or up to 50,000 with `y`.

    The note `partial_pair_search` says that only the 1,024 columns that tell most by themselves
    were searched, and `ranked_target` that the target's ranks were used, since a few extreme values
    would decide a fit. `duplicates`, `sampled`, `missing_target` and `constant_columns` say what
    was left out.

    With `scales`, the scores are not rounded as IDmining's are. "redundancy" and "elimination" stop
    when the gap to `reference` is within two standard errors plus 5% of it, and under 0.5.
    "relevance" stops when the fall is within two standard errors. Each step tries every column, so
    the time goes with the columns times the number kept, and on coarse scales a wide table keeps
    many.

    References
    ----------
    Friedman (2001) for boosted trees; Traina and others (2000) for "elimination" with `scales`.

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
    if scales is None:
        table = as_mixed_table(X, kinds=kinds, missing_values=missing_values, n_jobs=n_jobs)
    elif kinds is None and missing_values is None:
        table = as_table(X)
    else:
        raise ValueError(
            "kinds and missing_values do not go with scales, whose published scores take numbers "
            "as they are; leave out one or the other"
        )
    target = None if y is None else as_target(y, "y", X)
    kind, kind_notes = settled_kind(target, y_kind)
    fields = _native.select_features(
        table,
        None if target is None else target.values,
        method=method,
        scales=scales,
        n_features=n_features,
        min_explained=min_explained,
        keep=None if keep is None else _positions(table, keep),
        y_kind=kind,
        n_subsamples=n_subsamples,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_selection(fields, table, table.notes + kind_notes)


def _positions(table: Table, keep: Any) -> Any:
    """What is no collection passes through, so that the extension words the error."""
    named = {name: position for position, name in reversed((table.field_names() or {}).items())}

    def position(column: Any) -> Any:
        if isinstance(column, str) and column not in named:
            raise ValueError(
                f"keep lists {column!r}, which is not among the columns to choose from"
            )
        return named[column] if isinstance(column, str) else column

    columns = as_several(keep)
    return map(position, columns) if np.iterable(columns) else columns
