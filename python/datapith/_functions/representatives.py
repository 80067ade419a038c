"""The rows that represent a table."""

from typing import Literal

import numpy as np

from .. import _native
from .._input.layout import by_rows
from .._input.table import as_table
from .._results.base import with_notes
from .._results.representatives import ClusterAssignments, Representatives
from .._types import NanPolicy, Progress, TableLike

__all__ = ["ClusterAssignments", "Representatives", "select_representatives"]


def select_representatives(
    X: TableLike,
    n_clusters: int | None = None,
    *,
    size: int | float | None = None,
    metric: Literal["euclidean", "cosine", "precomputed", "similarity"] = "euclidean",
    n_neighbors: int | None = None,
    max_landmarks: int = 4096,
    standardize: bool | Literal["auto"] = "auto",
    max_iter: int = 500,
    tol: float = 1e-5,
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Representatives:
    """The rows that represent a table, based on Okun and Priisalu (2007).

    Without `size`, these are the rows that belong to one cluster alone. They show what the clusters
    are, but lack their borders, and so make a poor training set. For labelling or training pass
    `size`, which gives rows that cover the whole table.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    n_clusters : int, optional
        At most 500. By default from 2 to 50, and the result says if that is a guess.
        With `size`, clusters are sought only if this is given.
    size : int or float, optional
        A number of rows, or a fraction in (0, 1].
    metric : {"euclidean", "cosine", "precomputed", "similarity"}
        With the last two, `X` is a square matrix of distances or of similarities, and `size` is
        refused.
    n_neighbors : int, optional
        The landmarks that each row is tied to. By default 10, and fewer if clusters are small.
    max_landmarks : int
        The size of the sample that clusters are fitted on. Far groups that it misses are added.
    standardize : "auto" or bool
        Whether to bring the columns to one spread. By default only if their units look unlike.
    max_iter : int
        The most updates of each factorisation. Reaching it is normal.
    tol : float
    nan_policy : {"raise", "omit"}
    random_state : int
    n_jobs : int, optional
    progress : bool or callable

    Returns
    -------
    Representatives

    Examples
    --------
    >>> import datapith as dp
    >>> X = [[0], [1], [2.5], [20], [21], [22.5]]
    >>> found = dp.select_representatives(X, 2)
    >>> [rows.tolist() for rows in found.by_cluster]
    [[1, 0, 2], [4, 3, 5]]
    >>> found.predict([[19]]).tolist()
    [1]
    >>> subset = dp.select_representatives(X, size=2)
    >>> subset.indices.tolist(), subset.weights.tolist()
    ([1, 4], [3, 3])
    """
    table = by_rows(as_table(X))
    fields = _native.select_representatives(
        table,
        n_clusters=n_clusters,
        size=size,
        metric=metric,
        n_neighbors=n_neighbors,
        max_landmarks=max_landmarks,
        standardize=standardize,
        max_iter=max_iter,
        tol=tol,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    fields |= fields.pop("assignments") | {"_model": fields.pop("model")}
    index = None if table.index is None else table.index[fields["indices"]]
    # The rows of a Dask collection are fetched by its own function.
    has_rows = size is not None and isinstance(table.values, np.ndarray)
    fields["_chosen"] = table.values[fields["indices"]] if has_rows else None
    return Representatives(**with_notes(fields, table.notes), names=table.names, index=index)
