"""Estimators that count rows in the cells of a grid."""

from collections.abc import Iterable, Sequence

from .. import _native
from .._input.options import bound_pairs
from .._input.table import as_table
from .._results.base import with_notes
from .._results.dimension import Dimension, as_dimension
from .._results.spectrum import Spectrum
from .._types import Array, NanPolicy, Progress, TableLike

__all__ = [
    "Spectrum",
    "box_counting_dimension",
    "morisita_dimension",
    "renyi_dimension",
    "renyi_spectrum",
]


def morisita_dimension(
    X: TableLike,
    *,
    order: int = 2,
    scales: Iterable[int] | None = None,
    bounds: Sequence[Sequence[float]] | Sequence[float] | Array | None = None,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The Morisita estimate of intrinsic dimension (Golay and Kanevski 2015).

    It reads how fast the chance that `order` rows share a cell falls as a grid gets finer.
    It suits dimensions up to about 5.

    Parameters
    ----------
    X : array-like or data frame of shape (n_rows, n_columns)
    order : int
        How many rows must share a cell, from 2 to 1000.
    scales : sequence of int, optional
        Cells per axis, for the published formula on the rows as they are. By default repeated
        rows are merged, outliers and rounding are allowed for, and the scales are chosen.
    bounds : array-like of shape (n_columns, 2) or (2,), optional
        Each column's (low, high). Rows outside are left out. By default, the data's own range.
    random_state : int
        Seeds the sample and the shifts of the grid when the scales are chosen.
    nan_policy : {"raise", "omit"}
        Whether a NaN is an error, or its row is left out.
    n_jobs : int, optional
        Threads. By default all that are allowed; negative counts back from all, as in joblib.
    progress : bool or callable
        True for a bar, or a function of ``(stage, done, total)``.

    Returns
    -------
    Dimension
        Its curve holds the log Morisita index at each scale.

    Notes
    -----
    These hold for all the grid methods. With `scales`, constant columns are skipped, and so is a
    scale at which no cell holds `order` rows. Without them a long table is sampled, and many or
    strongly correlated columns are turned onto their principal axes (the note `rotated`).

    The note `quantised` says that columns are rounded, `evenly_spaced` that the rows form a
    lattice, `noise_floor` that the slope was read above the noise, and `several_regimes` that the
    curve has more than one slope. `constant_columns`, `discrete_columns`, `sampled`, `missing`,
    `outside_window` and `empty_scales` also only describe the table or the work.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> dp.morisita_dimension(swiss_roll(10_000).data).n_components
    2
    """
    table = as_table(X)
    fields = _native.morisita_dimension(
        table,
        order=order,
        scales=scales,
        bounds=None if bounds is None else bound_pairs(bounds),
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)


def box_counting_dimension(
    X: TableLike,
    *,
    scales: Iterable[int] | None = None,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The box-counting dimension: how fast the occupied cells multiply as a grid gets finer.

    It suits fractals with many rows. On smooth data `morisita_dimension` is several times as
    accurate. For a picture, use `image_dimension`.

    Parameters
    ----------
    X : array-like or data frame of shape (n_rows, n_columns)
    scales, random_state, nan_policy, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    Dimension
        Its curve holds the log of the number of occupied cells at each scale.

    References
    ----------
    Golay and Kanevski (2015), arXiv:1408.0369.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import sierpinski_triangle
    >>> round(dp.box_counting_dimension(sierpinski_triangle(50_000).data).dimension, 1)
    1.6
    """
    table = as_table(X)
    fields = _native.box_counting_dimension(
        table,
        scales=scales,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)


def renyi_dimension(
    X: TableLike,
    *,
    q: float = 2.0,
    scales: Iterable[int] | None = None,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Dimension:
    """The Rényi dimension D_q: box counting at 0, information at 1 and correlation at 2.

    Parameters
    ----------
    X : array-like or data frame of shape (n_rows, n_columns)
    q : float
        Any real number. High values weigh the crowded cells, and low ones the sparse.
    scales, random_state, nan_policy, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    Dimension
        Its curve holds the Rényi information at each scale.

    Notes
    -----
    A q above 2 rests on the fullest cells, so its interval is wider. Below 2, the cells that the
    sample missed bias the estimate down. A true D_q never rises with q, so without `scales` no
    estimate for q < 2 is given below D_2 (the note `raised_to_pairs`).

    References
    ----------
    Golay and Kanevski (2015), arXiv:1408.0369.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import cantor_dust
    >>> round(dp.renyi_dimension(cantor_dust(20_000).data, q=1).dimension, 1)
    1.3
    """
    table = as_table(X)
    fields = _native.renyi_dimension(
        table,
        q=q,
        scales=scales,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_dimension(fields, table.notes)


def renyi_spectrum(
    X: TableLike,
    *,
    q: Iterable[float] | None = None,
    scales: Iterable[int] | None = None,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Spectrum:
    """The Rényi dimension for each q, from one count and on one set of scales.

    A level spectrum means one dimension throughout, and a falling one a multifractal.

    Parameters
    ----------
    X : array-like or data frame of shape (n_rows, n_columns)
    q : sequence of float, optional
        By default 0 to 5 in steps of 0.25.
    scales, random_state, nan_policy, n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    Spectrum

    References
    ----------
    Golay and Kanevski (2015), arXiv:1408.0369.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import sierpinski_carpet
    >>> dp.renyi_spectrum(sierpinski_carpet(50_000).data, q=[1, 2, 3]).dimensions.round(1)
    array([1.9, 1.9, 1.9])
    """
    table = as_table(X)
    fields = _native.renyi_spectrum(
        table,
        q=q,
        scales=scales,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    return Spectrum(**with_notes(fields, table.notes))
