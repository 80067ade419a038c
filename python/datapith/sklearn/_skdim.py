"""Estimators of dimension under scikit-dimension's names, with its main parameters."""

from typing import Any, ClassVar, TypeVar

import numpy as np

from .._functions.distance import (
    correlation_dimension,
    levina_bickel_dimension,
    local_dimension,
    pca_dimension,
    two_nn_dimension,
)
from .._functions.neighbors import nearest_neighbors
from .._input.table import Table
from .._results.dimension import Dimension
from .._types import Array, TableLike
from ._dimension import DimensionEstimator

Self = TypeVar("Self", bound="PointwiseEstimator")

_LOCAL_PCA_THRESHOLD = 0.05


class PointwiseEstimator(DimensionEstimator):
    """An estimator that can also give each row its own dimension, as ``dimension_pw_``."""

    _local_method: ClassVar[str]

    def fit_pw(self: Self, X: TableLike, n_neighbors: int = 100, n_jobs: int | None = None) -> Self:
        """Estimate the dimension around each row with `datapith.local_dimension`."""
        shared = ("standardize", "nan_policy", "random_state", "n_jobs")
        options = {name: value for name, value in self._options().items() if name in shared}
        options |= {"method": self._local_method} | ({} if n_jobs is None else {"n_jobs": n_jobs})
        found = local_dimension(self._table(X), n_neighbors=n_neighbors, **options)
        self.dimension_pw_ = found.dimensions
        return self

    def fit_transform_pw(
        self, X: TableLike, n_neighbors: int = 100, n_jobs: int | None = None
    ) -> Array:
        """The dimension around each row, with shape (n_samples,)."""
        return self.fit_pw(X, n_neighbors, n_jobs).dimension_pw_


class MLE(PointwiseEstimator):
    """`datapith.levina_bickel_dimension`, whose options are the parameters. Fits ``dimension_``.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(MLE().fit(swiss_roll().data).dimension_)
    2
    """

    _local_method = "levina_bickel"

    def __init__(
        self,
        *,
        n_neighbors: int | tuple[int, int] = (10, 20),
        averaging: str = "mean",
        standardize: bool | str = "auto",
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.averaging = averaging
        self.standardize = standardize
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: TableLike,
        y: None = None,
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
    ) -> "MLE":
        """Estimate the dimension of `X`. The last two arguments override the parameters."""
        given: dict[str, Any] = {"n_neighbors": n_neighbors, "n_jobs": n_jobs}
        options = self._options() | {name: x for name, x in given.items() if x is not None}
        return self._keep(levina_bickel_dimension(self._table(X), **options))


class lPCA(PointwiseEstimator):
    """`datapith.pca_dimension`, with `alphaFO` as its threshold. Fits ``dimension_``.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> X = swiss_roll().data
    >>> lPCA().fit(X).dimension_, round(lPCA().fit_pw(X, n_neighbors=20).dimension_pw_.mean())
    (3.0, 2)
    """

    _local_method = "pca"
    _own_parameters = ("alphaFO",)

    def __init__(
        self,
        *,
        alphaFO: float = _LOCAL_PCA_THRESHOLD,
        n_neighbors: int | None = None,
        standardize: bool | str = "auto",
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.alphaFO = alphaFO
        self.n_neighbors = n_neighbors
        self.standardize = standardize
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit_pw(self, X: TableLike, n_neighbors: int = 100, n_jobs: int | None = None) -> "lPCA":
        """Estimate the dimension around each row with `datapith.local_dimension`."""
        if self.alphaFO != _LOCAL_PCA_THRESHOLD:
            raise ValueError(f"fit_pw works only with alphaFO={_LOCAL_PCA_THRESHOLD}")
        return super().fit_pw(X, n_neighbors, n_jobs)

    def _estimate(self, table: Table, **options: Any) -> Dimension:
        return pca_dimension(table, threshold=self.alphaFO, **options)


class TwoNN(DimensionEstimator):
    """`datapith.two_nn_dimension`. With `dist`, X is a matrix of distances. Fits ``dimension_``.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(TwoNN().fit(swiss_roll().data).dimension_)
    2
    """

    _own_parameters = ("dist",)

    def __init__(
        self,
        discard_fraction: float = 0.1,
        dist: bool = False,
        *,
        standardize: bool | str = "auto",
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.discard_fraction = discard_fraction
        self.dist = dist
        self.standardize = standardize
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def metric(self) -> Any:
        return "precomputed" if self.dist else "euclidean"

    def _estimate(self, table: Table, **options: Any) -> Dimension:
        return two_nn_dimension(table, metric=self.metric, **options)


class CorrInt(DimensionEstimator):
    """`datapith.correlation_dimension`. With `DM`, X is a matrix of distances. Fits ``dimension_``.

    By default the radii are chosen. Given `k1` or `k2`, they are the median distances to those two
    neighbours, the 10th and the 20th if one is not given.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(CorrInt(k1=10, k2=20).fit(swiss_roll().data).dimension_)
    2
    """

    _own_parameters = ("k1", "k2", "DM")

    def __init__(
        self,
        k1: int | None = None,
        k2: int | None = None,
        DM: bool = False,
        *,
        standardize: bool | str = "auto",
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.k1 = k1
        self.k2 = k2
        self.DM = DM
        self.standardize = standardize
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def metric(self) -> Any:
        return "precomputed" if self.DM else "euclidean"

    def _estimate(self, table: Table, **options: Any) -> Dimension:
        if self.k1 is not None or self.k2 is not None:
            k1, k2 = 10 if self.k1 is None else self.k1, 20 if self.k2 is None else self.k2
            if not 1 <= k1 < k2:
                raise ValueError(f"k1 must be at least 1 and below k2, not {k1} with k2={k2}")
            shared = {name: options[name] for name in ("nan_policy", "n_jobs")}
            distances = nearest_neighbors(table, k2, metric=self.metric, **shared).distances
            low, high = np.nanmedian(distances[:, [k1 - 1, k2 - 1]], axis=0)
            # The middle radius leaves the slope as it is, and shows whether the curve is straight.
            options["radii"] = [low, np.sqrt(low) * np.sqrt(high), high]
        return correlation_dimension(table, metric=self.metric, **options)
