"""The symmetric and the orthogonal factorisation of a similarity."""

from dataclasses import dataclass

from . import _native
from ._fuzzy import as_doubles
from ._result import Note, Result, describe, with_notes
from ._sparse import as_matrix
from ._types import Array, Progress, TableLike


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
        return describe(self, summary, self.notes)


def symmetric_nmf(
    S: TableLike,
    n_components: int,
    *,
    init: TableLike | None = None,
    max_iter: int = 500,
    tol: float = 1e-5,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> SimilarityFactor:
    """A non-negative factor ``H`` with ``S`` near ``H @ H.T``.

    Parameters
    ----------
    S : array or sparse matrix of shape (n_rows, n_rows)
        Symmetric and not negative. Larger values mean more alike.
    n_components : int
    init : array of shape (n_rows, n_components), optional
        Memberships or an earlier factor. By default, fuzzy clusters of the leading eigenvectors.
    max_iter : int
    tol : float
        Stop when an update changes the factor by at most this share of its norm.
    random_state : int
    n_jobs : int, optional
    progress : bool or callable

    Returns
    -------
    SimilarityFactor

    Examples
    --------
    >>> import datapith as dp
    >>> H = dp.symmetric_nmf([[4, 4, 0], [4, 4, 0], [0, 0, 1]], 2).factor
    >>> (H @ H.T).round(1).tolist()
    [[4.0, 4.0, 0.0], [4.0, 4.0, 0.0], [0.0, 0.0, 1.0]]
    """
    options = {"max_iter": max_iter, "tol": tol, "random_state": random_state}
    return _factorize(S, n_components, False, init, n_jobs=n_jobs, progress=progress, **options)


def orthogonal_nmf(
    S: TableLike,
    n_components: int,
    *,
    init: TableLike | None = None,
    max_iter: int = 500,
    tol: float = 1e-5,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> SimilarityFactor:
    """A non-negative factor ``G`` with nearly orthonormal columns and ``S`` near ``S @ G @ G.T``.

    Most rows of ``G`` have one large entry, so it reads as a clustering.

    Parameters
    ----------
    S : array or sparse matrix of shape (n_rows, n_rows)
        Symmetric and not negative. Larger values mean more alike.
    n_components : int
    init : array of shape (n_rows, n_components), optional
        Memberships or an earlier factor. By default, the factor of `symmetric_nmf`.
    max_iter : int
    tol : float
        Stop when an update changes the factor by at most this share of its norm.
    random_state : int
    n_jobs : int, optional
    progress : bool or callable

    Returns
    -------
    SimilarityFactor

    Examples
    --------
    >>> import datapith as dp
    >>> G = dp.orthogonal_nmf([[4, 4, 0], [4, 4, 0], [0, 0, 1]], 2).factor
    >>> (G.T @ G).round(1).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    options = {"max_iter": max_iter, "tol": tol, "random_state": random_state}
    return _factorize(S, n_components, True, init, n_jobs=n_jobs, progress=progress, **options)


def _factorize(
    S: TableLike, n_components: int, orthogonal: bool, init: TableLike | None, **options: object
) -> SimilarityFactor:
    matrix = as_matrix(S, "S")
    start = None if init is None else as_doubles(init, "init")
    fields = _native.similarity_nmf(matrix, n_components, orthogonal, start, **options)
    return SimilarityFactor(**with_notes(fields, matrix.notes))
