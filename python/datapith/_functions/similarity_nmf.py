"""The symmetric and the orthogonal factorisation of a similarity."""

from .. import _native
from .._input.sparse import as_matrix
from .._input.table import as_doubles
from .._results.base import with_notes
from .._results.similarity import SimilarityFactor
from .._types import Progress, TableLike

__all__ = ["SimilarityFactor", "orthogonal_nmf", "symmetric_nmf"]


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

    Notes
    -----
    The factor is always float64, as is that of `orthogonal_nmf`. Their errors come from sums, and
    are not resolved below about 1e-8.

    References
    ----------
    Ding, He and Simon (2005).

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

    References
    ----------
    Ding, Li, Peng and Park (2006).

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
