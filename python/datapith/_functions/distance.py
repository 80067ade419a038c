"""Estimators of dimension that rest on the distances between rows."""

import numbers
from collections.abc import Iterable
from typing import Literal

from .. import _native
from .._input.lists import as_matrix_or_lists
from .._input.options import as_several
from .._input.sparse import as_matrix, is_sparse
from .._input.table import as_table
from .._results.dimension import Dimension, as_dimension
from .._types import Metric, NanPolicy, Progress, Standardize, TableLike

__all__ = ["correlation_dimension", "levina_bickel_dimension", "pca_dimension", "two_nn_dimension"]


def correlation_dimension(
    X: TableLike,
    *,
    radii: Iterable[float] | None = None,
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The Grassberger-Procaccia dimension: the slope of ln C(r) against ln r.

    C(r) is the share of the pairs of rows that lie within r of each other.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
        It may be a tensor or a SciPy sparse matrix. With ``metric="precomputed"``, a square
        matrix of distances.
    radii : sequence of float, optional
        Fit the published formula at these radii, to the rows as they are. By default repeated
        rows are merged, the range is chosen, and an estimate from neighbours checks the answer.
    metric : {"euclidean", "chebyshev", "manhattan", "cosine", "correlation", "precomputed"}
        The cosine metric is the chord sqrt(2 (1 - cos)), which grows as a length does.
    theiler : int
        Rows at most this many places apart do not pair. Set it for rows in time order.
    standardize : "auto" or bool
        Whether to bring the columns to one spread. "auto" does where they show unlike units.
    nan_policy : {"raise", "omit"}
    random_state : int
        Chooses the sample of a large table, and the noise that undoes coarse rounding.
    n_jobs : int, optional
        Threads. By default all allowed cores.
    progress : bool or callable
        True for a bar, or a function of (stage, done, total).

    Returns
    -------
    Dimension
        Its curve holds C(r) against r.

    Notes
    -----
    These hold for all the estimators from distances. Rows that differ only by round-off are merged
    too. Uneven rounding, as to significant digits, is not undone. If duplicates were dropped from a
    rounded table, only this estimator can make up for the missing pairs. `several_regimes` makes
    only Levina-Bickel and TwoNN unreliable.

    The note `sampled` says that some rows were measured against all, `oversampled` that a finely
    sampled trajectory was thinned, `noise_floor` that the slope was read above the noise, and
    `empty_scales` that some radii hold no pair. `constant_columns`, `missing`, `duplicates`,
    `near_duplicates`, `standardized`, `outliers` and `quantised` also only say what was done.

    A matrix of distances must be dense, and symmetric with a zero diagonal to within 0.1% of its
    largest entry. One that was made from inner products, as by ``torch.cdist``, shows its round-off
    on its diagonal, and rows no further apart than that count as copies.

    References
    ----------
    Grassberger and Procaccia (1983), "Measuring the strangeness of strange attractors".

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> dp.correlation_dimension(swiss_roll().data).n_components
    2
    """
    table = as_matrix(X)
    fields = _native.correlation_dimension(
        table,
        radii=as_several(radii),
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)


def levina_bickel_dimension(
    X: TableLike,
    *,
    n_neighbors: int | tuple[int, int] = (10, 20),
    averaging: Literal["mean", "inverse"] = "mean",
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """Levina and Bickel's maximum-likelihood dimension.

    With T_j the distance from a row to its j-th neighbour, it is the mean over the rows and over
    k of (k - 2) / sum(ln(T_k / T_j) for j < k).

    Parameters
    ----------
    X : table of shape (n_rows, n_columns), or Neighbors
    n_neighbors : int or (int, int)
        k, or the first and last k. At least 3.
    averaging : {"mean", "inverse"}
        "inverse" averages the inverses of the rows' estimates, after MacKay and Ghahramani.
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    Dimension
        Its curve holds the estimate at each k against the mean distance to the k-th neighbour.

    References
    ----------
    Levina and Bickel (2004), "Maximum likelihood estimation of intrinsic dimension".

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> dp.levina_bickel_dimension(swiss_roll().data).n_components
    2
    """
    table = as_matrix_or_lists(X)
    fields = _native.levina_bickel_dimension(
        table,
        n_neighbors=(n_neighbors,) * 2 if isinstance(n_neighbors, numbers.Number) else n_neighbors,
        averaging=averaging,
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)


def two_nn_dimension(
    X: TableLike,
    *,
    discard_fraction: float = 0.1,
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The TwoNN dimension, from the ratio of the distances to each row's two nearest neighbours.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns), or Neighbors
    discard_fraction : float
        The share of the largest ratios that the fit censors.
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    Dimension

    References
    ----------
    Facco, d'Errico, Rodriguez and Laio (2017).

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> dp.two_nn_dimension(swiss_roll().data).n_components
    2
    """
    table = as_matrix_or_lists(X)
    fields = _native.two_nn_dimension(
        table,
        discard_fraction=discard_fraction,
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)


def pca_dimension(
    X: TableLike,
    *,
    n_neighbors: int | None = None,
    threshold: float = 0.05,
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The number of principal axes that hold a fair share of the variance.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    n_neighbors : int, optional
        Take the median over neighbourhoods of this size, which follows a curved manifold. By
        default one PCA of all rows gives the dimension of the flat space around them.
    threshold : float
        An axis counts if its variance is over this share of the first axis's.
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    Dimension
        Its curve holds each axis's variance, as a share of the first's, against its number.

    Notes
    -----
    One PCA of all rows leaves out those that are far from the rest, since each could claim an axis.
    Past 1,024 columns it uses a sample of 1,024 rows. On a long, narrow table it keeps repeats that
    do not change the answer, and `n_samples` then counts them.

    References
    ----------
    Fukunaga and Olsen (1971).

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> X = swiss_roll().data
    >>> dp.pca_dimension(X).dimension, dp.pca_dimension(X, n_neighbors=20).dimension
    (3.0, 2.0)
    """
    table = as_table(X) if n_neighbors is None and not is_sparse(X) else as_matrix(X)
    fields = _native.pca_dimension(
        table,
        n_neighbors=n_neighbors,
        threshold=threshold,
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)
