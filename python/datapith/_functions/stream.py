"""The Morisita dimension of a set of rows that keeps changing."""

from collections.abc import Iterable, Sequence

import numpy as np

from .. import _native
from .._input.arrays import as_array
from .._input.options import bound_pairs
from .._input.table import as_table
from .._results.base import short_repr
from .._results.dimension import Dimension, as_dimension
from .._types import Array, TableLike

__all__ = ["MorisitaStream"]


class MorisitaStream:
    """The Morisita estimate on a fixed grid, kept up to date as rows are added and removed.

    A row costs the same however many the stream holds. The estimate is that of
    `morisita_dimension` on the rows held, with the same `bounds` and `scales`.

    Parameters
    ----------
    bounds : array-like of shape (n_columns, 2)
        Each column's (low, high). Rows outside are not counted, and the result says so.
    scales : sequence of int
        Cells per axis.

    Notes
    -----
    It keeps counts and not rows, so `remove` catches a row that was never added only if one of its
    cells is empty. A long call holds a copy of the counts while it runs, so that a failure changes
    nothing. Undoing an interrupted call takes as long as its work did.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> rows = swiss_roll(6000).data
    >>> stream = dp.MorisitaStream([(-2, 2)] * 3, scales=range(8, 24, 2))
    >>> stream.add(rows[:5000])
    >>> stream.add(rows[5000:])
    >>> stream.remove(rows[:1000])
    >>> stream.n_samples, stream.result().n_components
    (5000, 2)
    """

    def __init__(self, bounds: Sequence[Sequence[float]] | Array, scales: Iterable[int]) -> None:
        pairs = bound_pairs(bounds)
        self._stream = _native.Stream(pairs, scales)
        self._has_one_column = len(pairs) == 1

    def add(self, rows: TableLike) -> None:
        """Add rows of shape (n_rows, n_columns), or one row. After an error nothing has changed."""
        self._stream.update(self._as_rows(rows), True)

    def remove(self, rows: TableLike) -> None:
        """Remove rows that were added, in the same dtype. After an error nothing has changed."""
        self._stream.update(self._as_rows(rows), False)

    @property
    def dimension(self) -> float:
        """The estimate alone, which is quicker than `result`. NaN while rows are too few."""
        return self._stream.dimension()

    @property
    def n_samples(self) -> int:
        """The number of rows held inside the bounds."""
        return self._stream.n_samples()

    def result(self) -> Dimension:
        """The estimate with its curve, interval and verdict."""
        return as_dimension(self._stream.result())

    def __repr__(self) -> str:
        return short_repr(self, f"{self.n_samples} rows, dimension={self.dimension:.3g}")

    def _as_rows(self, rows: TableLike) -> Array:
        if type(rows) is np.ndarray and rows.ndim == 2:
            return as_array(rows, "rows")
        values = as_table(rows, "rows").values
        return (
            values.T if np.ndim(rows) == 1 and len(values) and not self._has_one_column else values
        )
