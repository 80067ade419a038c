"""Exact pair counts and nearest neighbours of the numbers as given."""

from collections.abc import Iterable

from .. import _native
from .._input.options import as_several
from .._input.sparse import as_matrix
from .._results.base import with_notes
from .._results.neighbors import Neighbors, PairCounts
from .._types import Metric, NanPolicy, Progress, TableLike

__all__ = ["Neighbors", "PairCounts", "nearest_neighbors", "pair_counts"]


def pair_counts(
    X: TableLike,
    radii: float | Iterable[float],
    *,
    metric: Metric = "euclidean",
    theiler: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> PairCounts:
    """Count the pairs of rows within each radius, exactly and in one pass.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
        With ``metric="precomputed"``, a square matrix of distances.
    radii : float or sequence of float
        Finite and not negative, in any order. A distance equal to a radius counts.
    metric : {"euclidean", "chebyshev", "manhattan", "cosine", "correlation", "precomputed"}
        The cosine distance is 1 - cos.
    theiler : int
        Leave out pairs of rows that are at most this many places apart.
    nan_policy : {"raise", "omit"}
    n_jobs : int, optional
        Threads. By default all allowed cores.
    progress : bool or callable
        True for a bar, or a function of (stage, done, total).

    Returns
    -------
    PairCounts

    Examples
    --------
    >>> import datapith as dp
    >>> dp.pair_counts([[0.0], [1.0], [3.0]], [0.5, 1, 3]).counts
    array([0, 1, 3])
    """
    table = as_matrix(X)
    fields = _native.pair_counts(
        table,
        radii=as_several(radii),
        metric=metric,
        theiler=theiler,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return PairCounts(**with_notes(fields, table.notes))


def nearest_neighbors(
    X: TableLike,
    n_neighbors: int,
    *,
    queries: TableLike | None = None,
    metric: Metric = "euclidean",
    theiler: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Neighbors:
    """Find the exact nearest rows to each row, or to each of some queries.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
        With ``metric="precomputed"``, a square matrix of distances.
    n_neighbors : int
    queries : table of shape (n_queries, n_columns), optional
        By default every row is a query, and is not its own neighbour; its copies are.
        If both are data frames, the columns of `X` are picked from it by name.
        With ``metric="precomputed"``, each query's distances to the rows.
    metric : {"euclidean", "chebyshev", "manhattan", "cosine", "correlation", "precomputed"}
        The cosine distance is 1 - cos.
    theiler : int
        Rows at most this many places apart are not neighbours. Not with `queries`.
    nan_policy : {"raise", "omit"}
        For the rows of `X`. Queries must be complete.
    n_jobs : int, optional
        Threads. By default all allowed cores.
    progress : bool or callable
        True for a bar, or a function of (stage, done, total).

    Returns
    -------
    Neighbors

    Notes
    -----
    The correlation distance is 1 - r, the cosine distance after each row's own mean is taken off.
    From a sparse matrix, cosine distances may differ from the dense form's in their last bit. A
    Euclidean gap under about 1e-120 of the table's largest value can read as 0, so a table with
    such a cell among ordinary ones, like the -1.8e308 of map files, is refused.

    An estimator that is given the result drops repeats from the lists, but cannot rescale columns
    or undo rounding.

    Examples
    --------
    >>> import datapith as dp
    >>> dp.nearest_neighbors([[0.0], [1.0], [3.0]], 1).indices.ravel()
    array([1, 0, 1])
    >>> dp.nearest_neighbors([[0.0], [1.0], [3.0]], 2, queries=[[2.5]]).distances
    array([[0.5, 1.5]])
    """
    if n_neighbors is None:
        raise TypeError("n_neighbors must be a whole number, not None")
    table = as_matrix(X)
    fields = _native.nearest_neighbors(
        table,
        None if queries is None else as_matrix(queries, "queries", table.names),
        n_neighbors=n_neighbors,
        metric=metric,
        theiler=theiler,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return Neighbors(**with_notes(fields, table.notes))
