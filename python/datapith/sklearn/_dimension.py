"""Estimators of intrinsic dimension."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .._functions.grid import box_counting_dimension, morisita_dimension, renyi_dimension
from .._functions.intrinsic import intrinsic_dimension
from .._results.dimension import Dimension
from .._types import Kinds, MissingValues, TableLike
from ._base import Estimator

Self = TypeVar("Self", bound="DimensionEstimator")


class DimensionEstimator(Estimator):
    """The base of the estimators of dimension.

    Attributes
    ----------
    dimension_ : float
        NaN when the data cannot answer.
    result_ : datapith.Dimension
        The estimate with its interval, verdict, notes and curve.
    """

    _function: Callable[..., Dimension]

    def fit(self: Self, X: TableLike, y: None = None) -> Self:
        """Estimate the dimension of `X`, of shape (n_samples, n_features)."""
        return self._keep(self._function(self._table(X), **self._options()))

    def fit_transform(self, X: TableLike, y: None = None) -> float:
        """Fit, and return the dimension, as scikit-dimension does."""
        return self.fit(X).dimension_

    def _keep(self: Self, result: Dimension) -> Self:
        self.result_, self.dimension_ = result, result.dimension
        return self


class IntrinsicDimension(DimensionEstimator):
    """`datapith.intrinsic_dimension`, whose options are the parameters. Fits ``dimension_``.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> IntrinsicDimension().fit(swiss_roll().data).dimension_
    2.0
    """

    _takes_sparse = True

    def __init__(
        self,
        *,
        metric: str = "euclidean",
        standardize: bool | str = "auto",
        theiler: int = 0,
        kinds: Kinds = None,
        missing_values: MissingValues = None,
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.metric = metric
        self.standardize = standardize
        self.theiler = theiler
        self.kinds = kinds
        self.missing_values = missing_values
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: None = None) -> "IntrinsicDimension":
        """Estimate the dimension of `X`, which may hold categories and dates."""
        return self._keep(intrinsic_dimension(self._mixed(X), **self._options()))


class Morisita(DimensionEstimator):
    """`datapith.morisita_dimension`, whose options are the parameters. Fits ``dimension_``.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(Morisita().fit(swiss_roll().data).dimension_)
    2
    """

    _function = staticmethod(morisita_dimension)

    def __init__(
        self,
        *,
        order: int = 2,
        scales: Sequence[int] | None = None,
        bounds: Any = None,
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.order = order
        self.scales = scales
        self.bounds = bounds
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs


class BoxCounting(DimensionEstimator):
    """`datapith.box_counting_dimension`, whose options are the parameters. Fits ``dimension_``.

    Examples
    --------
    >>> from datapith.datasets import sierpinski_triangle
    >>> round(BoxCounting().fit(sierpinski_triangle(50_000).data).dimension_, 1)
    1.6
    """

    _function = staticmethod(box_counting_dimension)

    def __init__(
        self,
        *,
        scales: Sequence[int] | None = None,
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.scales = scales
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs


class Renyi(DimensionEstimator):
    """`datapith.renyi_dimension`, whose options are the parameters. Fits ``dimension_``.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(Renyi(q=2).fit(swiss_roll().data).dimension_)
    2
    """

    _function = staticmethod(renyi_dimension)

    def __init__(
        self,
        *,
        q: float = 2.0,
        scales: Sequence[int] | None = None,
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.q = q
        self.scales = scales
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs
