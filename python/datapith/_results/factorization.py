"""A table as a product of non-negative factors."""

from dataclasses import dataclass
from typing import Any

from .. import _native
from .._input.sparse import as_matrix
from .._input.table import as_doubles
from .._notes import Note
from .._types import Array, NanPolicy, Progress, TableLike
from .base import Plottable, describe


@dataclass(frozen=True, eq=False, repr=False)
class Factorization(Plottable):
    """The result of `nmf`. The factors are float32 for float32 input.

    Attributes
    ----------
    weights : ndarray of shape (n_rows, n_components)
    components : ndarray of shape (n_components, n_columns)
    relative_error : float
        The norm of ``X - weights @ components`` over that of ``X``, on the cells that are there.
    losses : ndarray of shape (n_iter,)
        The loss after each iteration on all the rows, with penalties.
    n_iter : int
    converged : bool
    notes : tuple of Note
    names : list of str or None
        The columns of `components`, if `X` had names.
    """

    weights: Array
    components: Array
    relative_error: float
    losses: Array
    n_iter: int
    converged: bool
    notes: tuple[Note, ...]
    names: list[str] | None
    _model: dict[str, Any]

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

    def __repr__(self) -> str:
        summary = (
            f"n_components={len(self.components)}, relative_error={self.relative_error:.4g}, "
            f"n_iter={self.n_iter}"
        )
        return describe(self, summary, self.notes)
