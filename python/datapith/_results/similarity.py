"""The non-negative factor of a similarity."""

from dataclasses import dataclass

from .._notes import Note
from .._types import Array
from .base import Result, short_repr


@dataclass(frozen=True, eq=False, repr=False)
class SimilarityFactor(Result):
    """The result of `symmetric_nmf` and `orthogonal_nmf`.

    Attributes
    ----------
    factor : ndarray of shape (n_rows, n_components)
    labels : ndarray of shape (n_rows,)
        The column of each row's largest entry, or -1 for a row that is similar to nothing.
    relative_error : float
        The norm of the model's error over that of the similarity.
    n_iter : int
    converged : bool
    notes : tuple of Note
    """

    factor: Array
    labels: Array
    relative_error: float
    n_iter: int
    converged: bool
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        summary = (
            f"n_components={self.factor.shape[1]}, relative_error={self.relative_error:.4g}, "
            f"n_iter={self.n_iter}"
        )
        return short_repr(self, summary, self.notes)
