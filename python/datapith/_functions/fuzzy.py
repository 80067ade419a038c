"""Fuzzy c-means."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from . import _native
from ._input import as_array, as_new_rows, as_table
from ._result import Note, Plottable, describe, with_notes
from ._target import check_row_order
from ._types import Array, Fields, NanPolicy, Progress, TableLike

__all__ = ["FuzzyClusters", "fuzzy_cmeans"]


@dataclass(frozen=True, eq=False, repr=False)
class FuzzyClusters(Plottable):
    """The result of `fuzzy_cmeans`.

    Attributes
    ----------
    centers : ndarray of shape (n_clusters, n_columns)
    memberships : ndarray of shape (n_rows, n_clusters)
        Rows sum to 1, or are NaN if left out. float32 for float32 input.
    labels : ndarray of shape (n_rows,)
        The nearest centre, or -1 for a row that was left out.
    fuzziness : float
        The value that was used.
    objective : float
        The weighted sum of ``membership**fuzziness * distance**2``.
    partition_coefficient : float
        From ``1 / n_clusters`` for uniform memberships to 1 for crisp ones.
    xie_beni : float
        The mean objective over the least squared distance between centres. Lower is better.
        NaN for one cluster.
    n_iter : int
    converged : bool
    reliable : bool
        False if centres have fused.
    notes : tuple of Note
    names : list of str or None
        The columns of `centers`, if `X` had names.
    """

    centers: Array
    memberships: Array
    labels: Array
    fuzziness: float
    objective: float
    partition_coefficient: float
    xie_beni: float
    n_iter: int
    converged: bool
    reliable: bool
    notes: tuple[Note, ...]
    names: list[str] | None = None

    def predict(
        self, X: TableLike, *, nan_policy: NanPolicy = "raise", n_jobs: int | None = None
    ) -> Array:
        """The label of each new row, with shape (n_rows,)."""
        labels: Array = self._assign(X, nan_policy=nan_policy, n_jobs=n_jobs)["labels"]
        return labels

    def predict_memberships(
        self, X: TableLike, *, nan_policy: NanPolicy = "raise", n_jobs: int | None = None
    ) -> Array:
        """The memberships of new rows, with shape (n_rows, n_clusters)."""
        memberships: Array = self._assign(X, nan_policy=nan_policy, n_jobs=n_jobs)["memberships"]
        return memberships

    def _assign(self, X: TableLike, **options: Any) -> Fields:
        table = as_new_rows(X, self.names)
        return _native.fuzzy_memberships(table, self.centers, fuzziness=self.fuzziness, **options)

    def __repr__(self) -> str:
        summary = (
            f"n_clusters={len(self.centers)}, fuzziness={self.fuzziness:g}, "
            f"partition_coefficient={self.partition_coefficient:.3f}, n_iter={self.n_iter}"
        )
        return describe(self, summary, self.notes)


def fuzzy_cmeans(
    X: TableLike,
    n_clusters: int,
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
    n_clusters : int
        At most the number of distinct rows.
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

    Examples
    --------
    >>> import datapith as dp
    >>> found = dp.fuzzy_cmeans([[0], [1], [10], [11]], 2, init=[[0], [9]])
    >>> found.labels.tolist()
    [0, 0, 1, 1]
    >>> found.predict_memberships([[5.5]]).round(2).tolist()
    [[0.5, 0.5]]
    """
    table = as_table(X)
    if isinstance(init, str) and init != "k-means++":
        raise ValueError(f'init must be "k-means++" or an array of centres, not {init!r}')
    check_row_order(sample_weight, "sample_weight", X)
    weights = None if sample_weight is None else as_array(sample_weight, "sample_weight")
    if weights is not None and weights.ndim != 1:
        raise ValueError(f"sample_weight has shape {weights.shape}; pass one weight per row")
    fields = _native.fuzzy_cmeans(
        table,
        n_clusters,
        None if init is None or isinstance(init, str) else as_doubles(init, "init"),
        None if weights is None else weights.astype(np.float64, copy=False),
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


def as_doubles(matrix: TableLike, name: str) -> Array:
    """A small matrix that is an option, such as starting centres."""
    return as_table(matrix, name).values.astype(np.float64, copy=False)
