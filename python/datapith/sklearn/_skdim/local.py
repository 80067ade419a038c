"""Estimators that give each row a dimension."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from ..._functions.distance import levina_bickel_dimension
from ..._types import TableLike
from .base import Lists, LocalEstimator

#: Without noise this approximation is never used, and so is allowed.
_CONVERGENT = "guaranteed.convergence"


@dataclass(eq=False, repr=False)
class MLE(LocalEstimator):
    """Levina and Bickel's (k - 1) / sum(ln(T_k / T_j)), where T_j is the j-th neighbour's distance.

    Parameters
    ----------
    dnoise : {None, "dnoiseGaussH"}
        Whether distances have Gaussian noise of deviation `sigma`. That law does not need `n`.
    integral_approximation : {"Haro"}
    unbiased : bool
        Whether to use k - 2.
    neighborhood_based : bool
        If False, the rows' `K` nearest distances are pooled, and the smallest make one estimate.
    n_neighbors : int or (int, int), optional
        The default of `fit`. With a pair, or with `averaging`, the estimate is that of
        `datapith.levina_bickel_dimension`, which `random_state` is for.

    Notes
    -----
    With `dnoise`, integrals are taken to 1e-8 and not to scikit-dimension's 1%, which moves the
    estimate by up to about 0.1%.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(MLE().fit(swiss_roll().data).dimension_)
    2
    """

    dnoise: str | None = None
    sigma: float = 0
    n: int | None = None
    integral_approximation: str = "Haro"
    unbiased: bool = False
    neighborhood_based: bool = True
    K: int = 5
    _: KW_ONLY
    n_neighbors: Any = None
    averaging: Any = None
    random_state: Any = 0

    _name = "MLE"
    _own_parameters = (
        "dnoise",
        "n",
        "integral_approximation",
        "neighborhood_based",
        "K",
        "averaging",
    )
    _comb = "mle"

    def _n_needed(self, n_neighbors: int | None) -> int:
        return (n_neighbors or self.n_neighbors or 20) if self.neighborhood_based else self.K

    def _options(self) -> dict[str, Any]:
        if self.dnoise not in (None, "dnoiseGaussH"):
            raise ValueError(f'dnoise must be None or "dnoiseGaussH", not {self.dnoise!r}')
        if (name := self.integral_approximation) != "Haro" and (self.dnoise or name != _CONVERGENT):
            raise ValueError(f'integral_approximation must be "Haro", not {name!r}')
        return super()._options() | {"sigma": self.sigma if self.dnoise else 0}

    def _fit(self, X: TableLike, lists: Lists, given: dict[str, Any]) -> None:
        k = self.n_neighbors if given["n_neighbors"] is None else given["n_neighbors"]
        if self.averaging is not None or isinstance(k, tuple | list):
            own = {"n_neighbors": k, "averaging": self.averaging}
            self._fit_with(levina_bickel_dimension, X, **own)
        elif self.neighborhood_based:
            self._run(X, True, lists, **given)
        else:
            self._run(X, False, lists, pooled=(self.K, 20 if k is None else k), **given)

    def fit_predict(self, X: TableLike, y: None = None, *args: Any, **options: Any) -> Any:
        """The same as `fit_transform`."""
        return self.fit_transform(X, y, *args, **options)

    def fit_once(self, X: TableLike) -> Any:
        """The dimension of `X` as one neighbourhood, from the distances to its centroid."""
        return self._run(self._rows(X).values, False, n_neighbors=len(X)).dimension_


@dataclass(eq=False, repr=False)
class MOM(LocalEstimator):
    """The method of moments: m / (w - m), of the mean and the largest distance to the neighbours.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(MOM().fit(swiss_roll().data, n_neighbors=30).dimension_)
    2
    """

    _name = "MOM"

    def _n_needed(self, n_neighbors: int | None) -> int:
        return n_neighbors or 100


@dataclass(eq=False, repr=False)
class MADA(LocalEstimator):
    """Manifold-adaptive estimation: ln 2 / ln(T_k / T_(k/2)). With `DM`, X is a distance matrix.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(MADA().fit(swiss_roll().data).dimension_)
    2
    """

    DM: bool = False

    _name = "MADA"
    _own_parameters = ("DM",)

    def _n_needed(self, n_neighbors: int | None) -> int:
        return n_neighbors or 20

    @property
    def metric(self) -> str:
        return "precomputed" if self.DM else "euclidean"

    def _fit(self, X: TableLike, lists: Lists, given: dict[str, Any]) -> None:
        k = 20 if given["n_neighbors"] is None else given["n_neighbors"]
        if lists[0] is not None and lists[1] is not None:
            lists = (lists[0][:, :k], lists[1][:, :k]) if lists[0].shape[1] >= k else (None, None)
        super()._fit(X, lists, given)


@dataclass(eq=False, repr=False)
class TLE(LocalEstimator):
    """Tight local estimation, from all pairs of neighbours. Distances under `epsilon` are left out.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(TLE().fit(swiss_roll().data).dimension_)
    2
    """

    epsilon: float = 1e-4

    _name = "TLE"


@dataclass(eq=False, repr=False)
class ESS(LocalEstimator):
    """Expected simplex skewness, from the angles within each neighbourhood. Fits ``essval_`` too.

    Parameters
    ----------
    ver : {"a", "b"}
        Whether a simplex's volume is measured, or the projection of one edge on the other.
    d : int
        A simplex has d + 1 rows. With over 5,000 simplices, `random_state` draws so many.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(ESS().fit(swiss_roll().data, n_neighbors=30).dimension_)
    2
    """

    ver: str = "a"
    d: int = 1
    random_state: Any = None

    _name = "ESS"

    def fit_once(self, X: TableLike, y: None = None) -> "ESS":
        """Estimate the dimension of `X` as one neighbourhood."""
        return self._run(X, False)
