"""Clusters that share their rows."""

from dataclasses import dataclass
from typing import Any

from .. import _native
from .._input.table import as_new_rows
from .._notes import Note
from .._types import Array, Fields, NanPolicy, TableLike
from .base import Plottable, short_repr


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
        From ``1 / n_clusters`` for uniform memberships to 1 for crisp ones. Where the fuzziness was
        chosen, this and `xie_beni` take the memberships that the centres give at fuzziness 2, so
        that fits with different counts can be compared.
    xie_beni : float
        The mean objective over the least squared distance between centres. Lower is better.
        NaN for one cluster.
    n_iter : int
    converged : bool
    count_is_guess : bool
        Whether the number of clusters was chosen automatically, and without clear evidence.
    reliable : bool
        False if centres have fused, or the count is a guess.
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
    count_is_guess: bool
    reliable: bool
    notes: tuple[Note, ...]
    names: list[str] | None = None

    @property
    def n_clusters(self) -> int:
        """The number of clusters, given or chosen."""
        return len(self.centers)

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
        return short_repr(self, summary, self.notes)
