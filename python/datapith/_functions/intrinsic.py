"""The default estimator of dimension."""

from .. import _native
from .._input.layout import by_rows
from .._input.mixed import as_mixed_table
from .._results.dimension import Dimension, as_dimension
from .._types import Kinds, Metric, MissingValues, NanPolicy, Progress, Standardize, TableLike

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
    """How many continuous quantities must be known to rebuild a row, up to its noise.

    Noise, rounding and categories do not count, and a column that is unrelated to the rest counts
    as one. The others are measured by how fast neighbours recede, (ψ(2k) − ψ(k)) / E ln(T₂ₖ / Tₖ)
    for the distance Tₖ to the k-th (Levina and Bickel 2004), and by the principal variances of
    neighbourhoods (Little, Maggioni and Rosasco 2017), above the noise floor if there is one. A
    model that was fitted on simulated tables turns these into a chance for each dimension, which
    gives the answer, its interval and its verdict.

    Parameters
    ----------
    X : array or data frame of shape (n_samples, n_features)
        One row per sample, or the square matrix of distances if `metric` is "precomputed".
    metric : {"euclidean", "cosine", "correlation", "manhattan", "chebyshev", "precomputed"}
        How far apart two rows are.
    standardize : "auto" or bool
        Whether to bring the columns to one spread. "auto" does so if their units look unlike.
        False turns off every step that treats columns one by one, and so gives the answer of the
        table's distance matrix.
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
        Chooses the sample of a large table, or of one with gaps.
    n_jobs : int, optional
        Threads to use. By default all that are allowed; -2 is all but one.
    progress : bool or callable
        True for a bar on stderr, or a function of (stage, done, total).

    Returns
    -------
    Dimension
        Its `curve` is the dimension against distance, and its `details` the dimension when 20% to
        1% of the variation is ignored. Its `method` is "tangent_space" for a whole number,
        "plateau" for a fraction, and "unrelated_columns" if the columns were simply counted.

    Warns
    -----
    UnreliableWarning
        If the data cannot support the estimate. The notes say why.

    Notes
    -----
    Under 32 distinct rows the answer is NaN. At most 131,072 rows are used, fewer if the table has
    over 64 columns, and at most 8,192 if it has gaps. Under a metric other than "euclidean" the
    distances are measured as they are, with no search for unrelated columns or a noise floor.

    Columns are taken to share a unit if they have a common noise level, a common range, or a great
    many spreads that form a continuum. The numbers of a vector always do.

    These notes only say what was done: `categories`, `unrelated_columns`, `derived_columns`,
    `noise_columns`, `discrete_columns`, `unclear_units`, `noise_floor`, `clumps`, `quantised`,
    `theiler_window`, `oversampled`, `standardized`, `duplicates`, `near_duplicates`, `outliers`,
    `constant_columns`, `missing` and `sampled`.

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
