"""A table as a product of non-negative factors."""

from dataclasses import dataclass
from typing import Any

from .. import _native
from .._input.sparse import as_matrix
from .._input.table import as_doubles
from .._notes import Note
from .._types import Array, NanPolicy, Progress, TableLike
from .base import Plottable, Result, short_repr


@dataclass(frozen=True, eq=False)
class RankCurve(Result):
    """How well each rank predicts cells that took no part in its fit.

    Attributes
    ----------
    ranks : ndarray of shape (n_ranks,)
        The ranks that were tried, in rising order.
    losses : ndarray of shape (n_ranks,)
        The loss on the held-out cells, over the loss of taking each column's mean for them.
    """

    ranks: Array
    losses: Array


@dataclass(frozen=True, eq=False, repr=False)
class _Factors(Plottable):
    weights: Array
    components: Array
    relative_error: float
    reliable: bool
    notes: tuple[Note, ...]
    names: list[str] | None
    _model: dict[str, Any]

    @property
    def n_components(self) -> int:
        """The rank, given or chosen."""
        return len(self.components)

    def transform(
        self,
        X: TableLike,
        *,
        nan_policy: NanPolicy | None = None,
        n_jobs: int | None = None,
        progress: Progress = False,
    ) -> Array:
        """The weights of new rows, with shape (n_rows, n_components).

        The loss and penalties are those of the fit, and so is `nan_policy` unless it is given.
        """
        matrix = as_matrix(X, names=self.names)
        model = self._model if nan_policy is None else self._model | {"nan_policy": nan_policy}
        components = as_doubles(self.components, "components")
        return _native.nmf_weights(matrix, components, n_jobs=n_jobs, progress=progress, **model)

    def _describe(self, more: str) -> str:
        summary = f"n_components={self.n_components}, relative_error={self.relative_error:.4g}"
        return short_repr(self, f"{summary}, {more}", self.notes)


@dataclass(frozen=True, eq=False, repr=False)
class Factorization(_Factors):
    """The result of `nmf`. The factors are float32 for float32 input.

    Attributes
    ----------
    weights : ndarray of shape (n_rows, n_components)
    components : ndarray of shape (n_components, n_columns)
    relative_error : float
        The norm of ``X - weights @ components`` over that of ``X``, on the cells that are there.
    reconstruction_error : float
        ``sqrt(2 * loss)`` without penalties. For the Frobenius loss, that first norm.
    losses : ndarray of shape (n_iter,)
        The loss after each iteration on all the rows, with penalties.
    n_iter : int
    converged : bool
    curve : RankCurve or None
        The held-out loss at each rank that was tried, if the rank was chosen.
    reliable : bool
        False if the rank was chosen, and none stood out.
    notes : tuple of Note
    names : list of str or None
        The columns of `components`, if `X` had names.
    """

    reconstruction_error: float
    losses: Array
    n_iter: int
    converged: bool
    curve: RankCurve | None

    def __repr__(self) -> str:
        return self._describe(f"n_iter={self.n_iter}")


@dataclass(frozen=True, eq=False, repr=False)
class ConsensusFactorization(_Factors):
    """The result of `consensus_nmf`. The factors are float32 for float32 input.

    Attributes
    ----------
    weights : ndarray of shape (n_rows, n_components)
    components : ndarray of shape (n_components, n_columns)
        Each has length 1. The one with the largest weights comes first.
    stability : ndarray of shape (n_components,)
        The mean silhouette of the runs' versions of each component: 1 if every run found the same,
        and near 0 if they are as close to another component.
    is_stable : ndarray of shape (n_components,)
        Whether each stability is at least 0.8.
    relative_error : float
        The norm of ``X - weights @ components`` over that of ``X``, on the cells that are there.
    run_errors : ndarray of shape (n_runs,)
        The same for each run.
    reliable : bool
        Whether every component is stable.
    notes : tuple of Note
    names : list of str or None
        The columns of `components`, if `X` had names.
    """

    stability: Array
    is_stable: Array
    run_errors: Array

    def __repr__(self) -> str:
        return self._describe(f"least_stability={self.stability.min():.2f}")
