"""The dimension row by row, and scale by scale."""

from typing import Literal

from .. import _native
from .._input.lists import as_matrix_or_lists
from .._input.sparse import as_matrix
from .._input.table import Table
from .._results.base import with_notes
from .._results.distance import DimensionProfile, LocalDimension
from .._types import Metric, NanPolicy, Progress, Standardize, TableLike

__all__ = ["DimensionProfile", "LocalDimension", "dimension_profile", "local_dimension"]


def local_dimension(
    X: TableLike,
    *,
    queries: TableLike | None = None,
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
    """The dimension around each row, or around each of some queries.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns), or Neighbors
    queries : table of shape (n_queries, n_columns), optional
        Points at which to measure `X`, such as test inputs against the training set. They get its
        preparation, and a row of `X` that equals a query is passed over.
    n_neighbors : int
        The size of each neighbourhood. At least 3.
    method : {"levina_bickel", "pca"}
        Levina and Bickel's formula, or the axes with over 5% of the first one's variance.
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    LocalDimension

    References
    ----------
    Levina and Bickel (2004), "Maximum likelihood estimation of intrinsic dimension".

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> round(dp.local_dimension(swiss_roll().data).dimensions.mean())
    2
    """
    table = as_matrix_or_lists(X)
    names = table.names if isinstance(table, Table) else None
    asking = None if queries is None else as_matrix(queries, "queries", names)
    measured = table if asking is None else asking
    fields = _native.local_dimension(
        table,
        asking,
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
    index = measured.index if isinstance(measured, Table) else None
    return LocalDimension(**with_notes(fields, table.notes), _index=index)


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

    Noise shows as a high value at small distances, and a manifold as a plateau. Each value is
    the Gride estimate of Denti et al. (2022): the likeliest dimension given the ratios T_2k / T_k.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns), or Neighbors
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
    table = as_matrix_or_lists(X)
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
