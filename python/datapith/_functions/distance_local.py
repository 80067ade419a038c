"""The dimension row by row, and scale by scale."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _native
from ._input import as_table
from ._layout import by_rows
from ._neighbors import Metric
from ._result import Note, Plottable, describe, with_notes
from ._types import Array, NanPolicy, Progress, TableLike

Standardize: TypeAlias = bool | Literal["auto"]


@dataclass(frozen=True, eq=False)
class DimensionProfile(Plottable):
    """The dimension against distance, from the smallest distance up.

    Attributes
    ----------
    distances : ndarray of shape (n_scales,)
        The geometric mean of the distances to the k-th and the 2k-th neighbour.
    dimensions : ndarray of shape (n_scales,)
        The dimension between those two neighbours.
    n_neighbors : ndarray of int, shape (n_scales,)
        Each k: 1, 2, 4, and so on.
    notes : tuple of Note
    """

    distances: Array
    dimensions: Array
    n_neighbors: Array
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        values = ", ".join(f"{value:.3g}" for value in self.dimensions)
        return describe(self, f"[{values}]", self.notes)


@dataclass(frozen=True, eq=False)
class LocalDimension(Plottable):
    """The dimension around each row.

    Attributes
    ----------
    dimensions : ndarray of shape (n_rows,)
        A repeated row has the value of its first copy. NaN, with a note, for a row that was left
        out or whose neighbours are all equally far.
    notes : tuple of Note
    index : pandas.Index or None
        The table's row labels.
    """

    dimensions: Array
    notes: tuple[Note, ...]
    _index: Any = None

    @property
    def index(self) -> Any:
        return self._index

    def __repr__(self) -> str:
        known = self.dimensions[~np.isnan(self.dimensions)]
        median = np.median(known) if known.size else np.nan
        return describe(self, f"{len(self.dimensions)} rows, median={median:.3g}", self.notes)


def local_dimension(
    X: TableLike,
    *,
    n_neighbors: int = 20,
    method: Literal["levina_bickel", "pca"] = "levina_bickel",
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> LocalDimension:
    """The dimension around each row.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    n_neighbors : int
        The size of each neighbourhood. At least 3.
    method : {"levina_bickel", "pca"}
        Levina and Bickel's formula, or the axes with over 5% of the first one's variance.
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    LocalDimension

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> round(dp.local_dimension(swiss_roll().data).dimensions.mean())
    2
    """
    table = by_rows(as_table(X))
    fields = _native.local_dimension(
        table,
        n_neighbors=n_neighbors,
        method=method,
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return LocalDimension(**with_notes(fields, table.notes), _index=table.index)


def dimension_profile(
    X: TableLike,
    *,
    metric: Metric = "euclidean",
    theiler: int = 0,
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> DimensionProfile:
    """The dimension at each scale, from the distances to the k-th and the 2k-th neighbour.

    Noise shows as a high value at small distances, and a manifold as a plateau.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    metric, theiler, standardize, nan_policy, random_state, n_jobs, progress
        As for `correlation_dimension`.

    Returns
    -------
    DimensionProfile

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import swiss_roll
    >>> dp.dimension_profile(swiss_roll().data).dimensions[:4].round()
    array([2., 2., 2., 2.])
    """
    table = by_rows(as_table(X))
    fields = _native.dimension_profile(
        table,
        metric=metric,
        theiler=theiler,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return DimensionProfile(**with_notes(fields, table.notes))
