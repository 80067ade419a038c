"""Estimators of one dimension for all rows, from their distances."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression

from ..._results.neighbors import Neighbors
from ..._types import Fields, TableLike
from .base import GlobalEstimator

#: DANCo's statistics of a table, in the core's order.
_STATISTICS = ("dhat", "mu_nu", "mu_tau")


@dataclass(eq=False, repr=False)
class CorrInt(GlobalEstimator):
    """The slope of the correlation sum between the median distances to neighbours `k1` and `k2`.

    With `DM`, X is a matrix of distances.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(CorrInt().fit(swiss_roll().data).dimension_)
    2
    """

    k1: int = 10
    k2: int = 20
    DM: bool = False
    _: KW_ONLY
    random_state: Any = 0

    _name = "CorrInt"
    _own_parameters = ("DM",)

    @property
    def metric(self) -> str:
        return "precomputed" if self.DM else "euclidean"


@dataclass(eq=False, repr=False)
class TwoNN(GlobalEstimator):
    """The exponent of the law of T_2 / T_1, the ratio of the two nearest neighbours' distances.

    Parameters
    ----------
    discard_fraction : float
        The share of the largest ratios that is left out of the fit.
    dist : bool
        Whether X holds distances: T_1 and T_2 in its first two columns, or a square matrix of all.
    method : {"linear", "mle"}
        A line through the points ``x_`` and ``y_``, or maximum likelihood.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(TwoNN().fit(swiss_roll().data).dimension_)
    2
    """

    discard_fraction: float = 0.1
    dist: bool = False
    method: str = "linear"
    _: KW_ONLY
    random_state: Any = 0

    _name = "TwoNN"
    _own_parameters = ("dist",)

    def _n_needed(self, n_neighbors: int | None) -> int:
        return 2

    def fit(self, X: TableLike, y: None = None) -> "TwoNN":
        """Estimate the dimension of `X`: a table, distances, or a `datapith.Neighbors`."""
        if not self.dist or isinstance(X, Neighbors):
            self._run(X, False)
        else:
            values = self._rows(X).values
            # Rows of a square matrix fall to 0 at the diagonal. Lists of neighbours never fall.
            if values.shape[0] == values.shape[1] and (np.diff(values) < 0).any():
                self._run(values, False, metric="precomputed")
            else:
                self._run(values, False, (values[:, :2], None), standardize=False)
        if self.result_.reliable:
            self.x_: Any = self.x_[:, None]
            self.y_: Any = self.y_[:, None]
        return self


@dataclass(eq=False, repr=False)
class GRIDE(GlobalEstimator):
    """The likeliest dimension given each row's ratio T_n2 / T_n1 of distances. Fits ``error_`` too.

    `n2` is twice `n1` by default. With `multiscale`, the ranks 1, 2, 4, ... below `range_max` are
    ``scales_``, and give ``dimension_scales_``, ``error_scales_`` and ``radius_scales_``.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(GRIDE(n1=4).fit(swiss_roll().data).dimension_)
    2
    """

    n1: int = 1
    n2: int | None = None
    multiscale: bool = False
    range_max: int = 64

    _name = "GRIDE"

    def _n_needed(self, n_neighbors: int | None) -> int:
        return max(self.n2 or 2 * self.n1, self.range_max if self.multiscale else 0)


@dataclass(eq=False, repr=False)
class MiND_ML(GlobalEstimator):
    """The likeliest dimension, up to `D`, given each row's ratio T_1 / T_(k+1) of distances.

    `ver` is "MLk" for a real number, or "MLi" for an integer.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> int(MiND_ML(ver="MLi").fit(swiss_roll().data).dimension_)
    2
    """

    k: int = 20
    D: int = 10
    ver: str = "MLk"

    _name = "MiND_ML"

    def _n_needed(self, n_neighbors: int | None) -> int:
        return self.k + 1

    def _is_whole(self) -> bool:
        return self.ver == "MLi"


@dataclass(eq=False, repr=False)
class DANCo(GlobalEstimator):
    """The dimension of the ball whose distances and angles between neighbours are most like X's.

    Parameters
    ----------
    k : int
        The number of neighbours, at most 40.
    D : int, optional
        The largest answer. By default the number of columns.
    calibration_data : dict, optional
        The ``calibration_data_`` of an earlier fit with the same `k` and as many distinct rows.
    ver : {"DANCo", "DANCoFit", "MIND_MLk", "MIND_MLi"}
        "DANCo" holds the balls' distance estimates to at most `k`, as scikit-dimension does, and
        "DANCoFit" does not. The last two are `MiND_ML`.
    fractal : bool
        Whether to interpolate between whole dimensions.
    verbose : bool
        Has no effect.

    Notes
    -----
    It stops drawing balls well past the best dimension, so ``calibration_data_`` is shorter than
    scikit-dimension's. "DANCoFit" draws its balls too, for any `k` and `D`, where scikit-dimension
    reads a stored table.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> round(DANCo(random_state=0).fit(swiss_roll().data).dimension_)
    2
    """

    k: int = 10
    D: int | None = None
    calibration_data: dict[str, Any] | None = None
    ver: str = "DANCo"
    fractal: bool = True
    verbose: bool = False
    random_state: Any = None

    _name = "DANCo"
    _own_parameters = ("calibration_data", "verbose")

    def _is_whole(self) -> bool:
        return self.ver == "MIND_MLi" or (self.ver != "MIND_MLk" and not self.fractal)

    def _options(self) -> dict[str, Any]:
        options = super()._options()
        if (given := self.calibration_data) is not None:
            balls = given["calibration_data"]
            options["calibration"] = [float(ball[name]) for ball in balls for name in _STATISTICS]
            options["calibrated_for"] = (given["N"], given["k"])
        return options

    def _keep(self, fit: Fields) -> "DANCo":
        if (balls := fit["evidence"].pop("calibration", None)) is not None:
            self.calibration_data_ = {
                "k": int(fit["evidence"].pop("k")),
                "N": fit["result"]["n_samples"],
                "maxdim": len(balls),
                "calibration_data": [
                    dict(zip(_STATISTICS, x, strict=True)) for x in balls.tolist()
                ],
            }
        return super()._keep(fit)


@dataclass(eq=False, repr=False)
class KNN(GlobalEstimator):
    """The whole dimension at which the k-nearest-neighbour graph's length grows as it does here.

    `M` bootstrap samples are drawn of each size in `ps`, and edges are raised to the power `gamma`.
    The default sizes are the four above `k`, which are too small to tell much. Fits ``residual_``.

    Examples
    --------
    >>> from datapith.datasets import cube
    >>> model = KNN(k=5, ps=[200, 400, 800], M=10, random_state=0)
    >>> int(model.fit(cube(5000, dimension=2).data).dimension_)
    2
    """

    k: int | None = None
    ps: Any = None
    M: int = 1
    gamma: float = 2
    random_state: Any = None

    _name = "KNN"

    def _is_whole(self) -> bool:
        return True


@dataclass(eq=False, repr=False)
class PH(GlobalEstimator):
    """The persistent-homology dimension, from how a minimum spanning tree grows with its rows.

    Parameters
    ----------
    alpha : float or sequence of float
        The power of the edges. With several, ``dimension_`` has a value for each.
    n_range_min, n_range_max : float or int
        The least and the greatest size of a subset: shares of the rows if `range_type` is
        "fraction", and counts if it is "num".
    nsteps, subsamples : int
        The number of sizes, and of subsets of each.
    metric : {"euclidean", "cityblock", "chebyshev", "cosine", "precomputed"}

    Examples
    --------
    >>> from datapith.datasets import cube
    >>> round(PH(nsteps=10, random_state=0).fit(cube(500, dimension=2).data).dimension_)
    2
    """

    alpha: Any = 1.0
    n_range_min: float = 0.5
    n_range_max: float = 1.0
    range_type: str = "fraction"
    nsteps: int = 100
    subsamples: int = 10
    metric: str = "euclidean"
    random_state: Any = None

    _name = "PH"
    _own_parameters = ("range_type",)

    def _options(self) -> dict[str, Any]:
        if self.range_type not in ("fraction", "num"):
            raise ValueError(f'range_type must be "fraction" or "num", not {self.range_type!r}')
        return super()._options() | {
            "alpha": np.ravel(self.alpha),
            "in_shares": self.range_type == "fraction",
            "metric": "manhattan" if self.metric == "cityblock" else self.metric,
        }

    def fit(self, X: TableLike, y: None = None) -> "PH":
        """Estimate the dimension of `X`. ``x_`` and ``y_`` are the logs of sizes and lengths."""
        self._run(X, False)
        self.x_: Any = self.x_[:, None]
        self.y_: Any = self.y_ if np.ndim(self.alpha) else self.y_[:, 0]
        each = self.__dict__.pop("dimensions_")
        self.dimension_ = each if np.ndim(self.alpha) else self.dimension_
        return self

    @property
    def reg_(self) -> LinearRegression:
        """The line through ``x_`` and ``y_``."""
        return LinearRegression().fit(self.x_, self.y_)
