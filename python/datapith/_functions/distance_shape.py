"""Two measures that studies of embeddings use: a spanning tree's growth, and a ratio of axes."""

from .. import _native
from .._input.sparse import as_matrix
from .._results.dimension import Dimension, as_dimension
from .._types import Metric, NanPolicy, Progress, Standardize, TableLike

__all__ = ["participation_ratio", "spanning_tree_dimension"]


def spanning_tree_dimension(
    X: TableLike,
    *,
    alpha: float = 1.0,
    metric: Metric = "euclidean",
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The persistent-homology dimension, from how a minimum spanning tree grows with its rows.

    The sum of the edges' `alpha`-th powers grows as n ** (1 - alpha / d) with the number of rows n
    (Schweinhart, 2020). It is fitted from a quarter of the rows to all, or of a sample of 2,048.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    alpha : float
        The power of the edges. It must be below the dimension.
    metric, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    Dimension
        Its curve holds the log of that sum against the number of rows.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> dp.spanning_tree_dimension(swiss_roll(1000).data).n_components
    2
    """
    table = as_matrix(X)
    fields = _native.spanning_tree_dimension(
        table,
        alpha=alpha,
        metric=metric,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)


def participation_ratio(
    X: TableLike,
    *,
    metric: Metric = "euclidean",
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The number of equal principal axes that would share the variance as evenly as these do.

    It is sum(v) ** 2 / sum(v ** 2) of the principal variances v (Gao et al., 2017). It describes
    the flat space around the rows, so a curved sheet counts for more than 2.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    metric : {"euclidean", "cosine", "precomputed"}
        Under "cosine" the rows are brought to unit length. Distances must be Euclidean ones.
    standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    Dimension
        Few rows make the ratio read low, and the interval reaches up to what many would give.

    Notes
    -----
    Repeated rows stay in. It samples 4,096 rows if both sides of the table are longer.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import cube
    >>> dp.participation_ratio(cube(2000, dimension=3, n_columns=20).data).n_components
    3
    """
    table = as_matrix(X)
    fields = _native.participation_ratio(
        table,
        metric=metric,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)
