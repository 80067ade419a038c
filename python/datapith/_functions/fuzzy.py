"""Fuzzy c-means."""

from typing import Literal

from .. import _native
from .._input.layout import by_rows
from .._input.rows import as_weights
from .._input.table import as_doubles, as_table
from .._results.base import with_notes
from .._results.fuzzy import FuzzyClusters
from .._types import NanPolicy, Progress, TableLike

__all__ = ["FuzzyClusters", "fuzzy_cmeans"]


def fuzzy_cmeans(
    X: TableLike,
    n_clusters: int | None = None,
    *,
    fuzziness: float | None = None,
    init: Literal["k-means++"] | TableLike = "k-means++",
    n_init: int | None = None,
    sample_weight: TableLike | None = None,
    max_iter: int = 500,
    tol: float = 1e-4,
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> FuzzyClusters:
    """Clusters in which every row has a share (Bezdek's fuzzy c-means).

    Distances are Euclidean, on the numbers as given.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    n_clusters : int, optional
        At most the number of distinct rows. By default the number of centres in `init`, or else
        the count that `select_representatives` reads from the rows' neighbours, up to 50.
    fuzziness : float, optional
        Above 1 (k-means) and at most 10. By default the largest of 2, 1.5, 1.25, ... at which
        the centres stay apart. At 2 they often fuse when there are many columns.
    init : "k-means++" or array of shape (n_clusters, n_columns)
        Start from the best of `n_init` runs of k-means, or from these centres.
    n_init : int, optional
        By default 10, and down to 3 on large input.
    sample_weight : array of shape (n_rows,), optional
        How much each row counts.
    max_iter : int
    tol : float
        Stop when no centre moves by more than this share of the root mean square distance from
        a row to its nearest centre.
    nan_policy : {"raise", "omit"}
    random_state : int
    n_jobs : int, optional
    progress : bool or callable

    Returns
    -------
    FuzzyClusters

    Notes
    -----
    If the clusters blur at every fuzziness, 1.001 is used, which is nearly k-means (the note
    `no_clear_clusters`). The notes `fuzziness` (the chosen one is below 2), `max_iter`, `missing`
    and `sampled` only describe the fit. float32 input is computed in float32, with float64 totals.
    Other input may be iterated on a float32 copy, but the memberships and scores always come from
    the table itself.

    References
    ----------
    Bezdek (1981).

    Examples
    --------
    >>> import datapith as dp
    >>> found = dp.fuzzy_cmeans([[0], [1], [10], [11]], 2, init=[[0], [9]])
    >>> found.labels.tolist()
    [0, 0, 1, 1]
    >>> found.predict_memberships([[5.5]]).round(2).tolist()
    [[0.5, 0.5]]
    """
    table = by_rows(as_table(X))
    if isinstance(init, str) and init != "k-means++":
        raise ValueError(f'init must be "k-means++" or an array of centres, not {init!r}')
    fields = _native.fuzzy_cmeans(
        table,
        n_clusters,
        None if init is None or isinstance(init, str) else as_doubles(init, "init"),
        None if sample_weight is None else as_weights(sample_weight, X),
        fuzziness=fuzziness,
        n_init=n_init,
        max_iter=max_iter,
        tol=tol,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return FuzzyClusters(**with_notes(fields, table.notes), names=table.names)
