"""The dimension row by row, and scale by scale."""

from typing import Literal, TypeAlias

from .. import _native
from .._input.layout import by_rows
from .._input.table import as_table
from .._results.base import with_notes
from .._results.distance import DimensionProfile, LocalDimension
from .._types import NanPolicy, Progress, TableLike
from .neighbors import Metric

Standardize: TypeAlias = bool | Literal["auto"]


def local_dimension(
    X: TableLike,
    *,
    n_neighbors: int = 20,
    method: Literal["levina_bickel", "pca"] = "levina_bickel",
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> LocalDimension:
    """The dimension around each row.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    n_neighbors : int
        The size of each neighbourhood. At least 3.
    method : {"levina_bickel", "pca"}
        Levina and Bickel's formula, or the axes with over 5% of the first one's variance.
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    LocalDimension

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> round(dp.local_dimension(swiss_roll().data).dimensions.mean())
    2
    """
    table = by_rows(as_table(X))
    fields = _native.local_dimension(
        table,
        n_neighbors=n_neighbors,
        method=method,
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return LocalDimension(**with_notes(fields, table.notes), _index=table.index)


def dimension_profile(
    X: TableLike,
    *,
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> DimensionProfile:
    """The dimension at each scale, from the distances to the k-th and the 2k-th neighbour.

    Noise shows as a high value at small distances, and a manifold as a plateau.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    DimensionProfile

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> dp.dimension_profile(swiss_roll().data).dimensions[:4].round()
    array([2., 2., 2., 2.])
    """
    table = by_rows(as_table(X))
    fields = _native.dimension_profile(
        table,
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return DimensionProfile(**with_notes(fields, table.notes))
