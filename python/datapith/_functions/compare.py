"""The dimensions of several tables in one call."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np

from .. import _native
from .._input.arrays import as_array
from .._input.sparse import as_matrix, is_sparse
from .._input.table import frame_or_none
from .._notes import Note
from .._results.base import with_notes
from .._results.comparison import DimensionComparison
from .._results.dimension import as_dimension
from .._types import Metric, NanPolicy, Progress, Standardize, TableLike

__all__ = ["DimensionComparison", "compare_dimensions"]

_FORMS = (
    "a mapping of names to tables, a list of tables, or an array of shape (tables, rows, columns)"
)


def compare_dimensions(
    tables: Mapping[Any, TableLike] | Iterable[TableLike],
    *,
    method: Literal[
        "levina_bickel",
        "two_nn",
        "intrinsic",
        "correlation",
        "spanning_tree",
        "participation_ratio",
    ] = "levina_bickel",
    n_samples: int | None = None,
    metric: Metric = "euclidean",
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> DimensionComparison:
    """The dimensions of layers, models, checkpoints or documents, measured alike.

    An estimate moves with the scaling of the columns and with the number of rows. Here all tables
    get one preparation, and a longer one is measured on subsets of the others' size.

    Parameters
    ----------
    tables : mapping, sequence, or array of shape (n_tables, n_rows, n_columns)
        The tables may differ in their rows and their columns.
    method : str
        The estimator, with its default options: "levina_bickel", which varies least between
        samples, "two_nn", "intrinsic", "correlation", "spanning_tree" or "participation_ratio".
    n_samples : int, optional
        The number of distinct rows at which every table is measured. By default that of the
        shortest, unless it has under 40 or under a quarter of the median table's.
    standardize : "auto" or bool
        "auto" rescales columns only if every table shows the same ones to be in unlike units.
    metric, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    DimensionComparison

    Warns
    -----
    UnreliableWarning
        Once, if a table has no estimate or is too short to be measured like the others.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import cube
    >>> tables = {"flat": cube(500, dimension=2).data, "solid": cube(2000, dimension=3).data}
    >>> found = dp.compare_dimensions(tables)
    >>> found.names, found.estimates.round(), found.n_samples
    (('flat', 'solid'), array([2., 3.]), 500)
    """
    named = _named(tables)
    read = [as_matrix(table, f"tables[{name!r}]") for name, table in named.items()]
    fields = _native.compare_dimensions(
        read,
        [repr(name) for name in named],
        method=method,
        n_samples=n_samples,
        metric=metric,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    each = zip(fields["results"], read, strict=True)
    results = tuple(
        as_dimension(own, table.notes, warns=False, columns=table.columns) for own, table in each
    )
    of_input: tuple[Note, ...] = tuple(dict.fromkeys(x for table in read for x in table.notes))
    return DimensionComparison(
        names=tuple(named),
        estimates=np.array([result.estimate for result in results]),
        standard_errors=np.array([result.standard_error for result in results]),
        method=method,
        **with_notes(fields | {"results": results}, of_input),
    )


def _named(tables: Any) -> dict[Any, TableLike]:
    if isinstance(tables, Mapping):
        return dict(tables)
    is_array = hasattr(tables, "shape") or hasattr(tables, "__dlpack__")
    if is_sparse(tables) or frame_or_none(tables, "tables") is not None:
        raise ValueError(f"tables is one table; pass {_FORMS}")
    if is_array and str(getattr(tables, "dtype", "")) != "object":
        tables = as_array(tables, "tables")
        if tables.ndim < 3:
            raise ValueError(f"tables has shape {tables.shape}; pass {_FORMS}")
    if isinstance(tables, str | bytes) or not isinstance(tables, Iterable):
        raise TypeError(f"tables must be {_FORMS}, not {type(tables).__name__}")
    return dict(enumerate(tables))
