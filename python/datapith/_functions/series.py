"""The dimension of a time series."""

from collections.abc import Iterable
from typing import Any

from .. import _native
from .._input.options import as_several
from .._input.times import as_series
from .._results.dimension import as_dimension
from .._results.series import SeriesDimension
from .._types import NanPolicy, Progress, TableLike

__all__ = ["SeriesDimension", "series_dimension"]


def series_dimension(
    x: TableLike,
    *,
    times: Any = None,
    embedding_dimensions: int | Iterable[int] | None = None,
    lag: int | None = None,
    theiler: int | None = None,
    random_state: int = 0,
    nan_policy: NanPolicy = "raise",
    n_jobs: int | None = None,
    progress: Progress = False,
) -> SeriesDimension:
    """The correlation dimension of a time series, where it stops growing with the embedding.

    Parameters
    ----------
    x : array-like or data frame of shape (n_times,) or (n_times, n_channels)
        At least 100 evenly spaced values, in time order unless they have times.
    times : array-like of shape (n_times,), str or False, optional
        Each row's time, or the column that holds it, which shows gaps, repeats and rows out of
        order. By default a frame's index or column of dates, if it has one. False ignores those.
    embedding_dimensions : int or sequence of int, optional
        Delayed values of each channel per vector. By default 1 to 10, or to 6 for several channels.
    lag : int, optional
        Steps between those values. By default, the lag at which the autocorrelation falls by 1/e.
    theiler : int, optional
        Vectors at most this many steps apart do not pair. By default ten times that lag.
    random_state : int
        Seeds the sample of vectors.
    nan_policy : {"raise", "omit"}
        Whether a NaN is an error, or the vectors that hold it are left out.
    n_jobs, progress
        As in `morisita_dimension`.

    Returns
    -------
    SeriesDimension
        NaN and unreliable if the dimension does not saturate, as for noise.

    Notes
    -----
    Each channel is brought to one spread, and no delay vector takes the two sides of a gap for
    neighbours.

    - `flat_runs`: stretches that are stuck, idle or filled by a straight line were left out.
      Unreliable if nearly every vector meets one, as in a clipped signal.
    - `time_gaps`: the times skip steps. Unreliable if nearly every vector spans a gap.
    - `repeated_times`: the first row of each time was kept. Unreliable if over 1% repeat, as when
      several stations share a column.
    - Always unreliable are `uneven_times` (resample the series), `no_saturation` (noise, or too
      many dimensions), `too_few_points` (a short record), `no_linear_part` (a ragged curve) and
      `few_embeddings` (under three were asked for).

    References
    ----------
    Grassberger and Procaccia (1983), "Measuring the strangeness of strange attractors".

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import henon
    >>> result = dp.series_dimension(henon().data[:, 0])
    >>> result.saturates, round(result.dimension, 1)
    (True, 1.2)
    """
    table, times = as_series(x, times)
    fields = _native.series_dimension(
        table,
        times,
        embedding_dimensions=as_several(embedding_dimensions),
        lag=lag,
        theiler=theiler,
        random_state=random_state,
        nan_policy=nan_policy,
        n_jobs=n_jobs,
        progress=progress,
    )
    estimate = as_dimension(fields.pop("estimate"), table.notes)
    return SeriesDimension(**vars(estimate), **fields)
