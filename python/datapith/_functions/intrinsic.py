"""The default estimator of dimension."""

from .. import _native
from .._input.layout import by_rows
from .._input.mixed import as_mixed_table
from .._results.dimension import Dimension, as_dimension
from .._types import Kinds, MissingValues, NanPolicy, Progress, TableLike
from .distance import Standardize
from .neighbors import Metric

__all__ = ["intrinsic_dimension"]


def intrinsic_dimension(
    X: TableLike,
    *,
    metric: Metric = "euclidean",
    standardize: Standardize = "auto",
    theiler: int = 0,
    nan_policy: NanPolicy = "raise",
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """How many dimensions the rows have: a whole number for a smooth manifold, else a fraction.

    It reads how fast the number of neighbours grows with distance, and how many directions the
    neighbours span. Repeated rows, clumps, noise and rounding are looked past, with a note.

    Parameters
    ----------
    X : array or data frame of shape (n_samples, n_features)
        One row per sample, or the square matrix of distances if `metric` is "precomputed".
    metric : {"euclidean", "cosine", "correlation", "manhattan", "chebyshev", "precomputed"}
        How far apart two rows are.
    standardize : "auto" or bool
        Whether to bring the columns to one spread. "auto" does so if their units look unlike.
        Pass False for true coordinates.
    theiler : int
        Rows at most this many places apart are not neighbours. At 0 the window is chosen from the
        rows, and is none unless they follow each other closely, as steps in time do.
    nan_policy : {"raise", "omit", "use"}
        What to do about rows that hold NaN. "use" fills their gaps from the other columns.
    kinds : dict, optional
        What some columns hold, such as ``{"zip": "category"}``. Categories are no dimensions.
    missing_values : value, list or dict, optional
        Values that stand for gaps, in all columns or by column. "auto" finds them.
    random_state : int
        Chooses the rows whose neighbourhoods are examined.
    n_jobs : int, optional
        Threads to use. By default all that are allowed; -2 is all but one.
    progress : bool or callable
        True for a bar on stderr, or a function of (stage, done, total).

    Returns
    -------
    Dimension
        Its `curve` is the dimension against distance. Its `method` is "tangent_space" if a gap
        between local principal variances marks the answer, "plateau" if it was read where the
        curve is flat, and "corrected_count" if rows are too sparse for either.

    Warns
    -----
    UnreliableWarning
        If the data cannot support the estimate. The notes say why.

    Examples
    --------
    >>> import numpy as np
    >>> import datapith as dp
    >>> u, v = np.random.default_rng(0).uniform(0, 3, (2, 2000))
    >>> sheet = np.column_stack([u, v, np.sin(u) * v, np.cos(v) * u])
    >>> dp.intrinsic_dimension(sheet).dimension
    2.0
    """
    table = by_rows(as_mixed_table(X, kinds=kinds, missing_values=missing_values, n_jobs=n_jobs))
    fields = _native.intrinsic_dimension(
        table,
        metric=metric,
        standardize=standardize,
        theiler=theiler,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes, columns=table.columns)
