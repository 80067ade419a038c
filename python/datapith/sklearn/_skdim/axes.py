"""Estimators that start from the principal axes."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ... import _native
from ..._extras import needs_extra
from ..._functions.distance import pca_dimension
from ..._types import Array, TableLike
from .base import GlobalEstimator

#: The rows whose inner products with all others are held at once.
_BLOCK = 512


@dataclass(eq=False, repr=False)
class lPCA(GlobalEstimator):
    """The number of principal axes that count under a rule. Fits ``explained_var_`` and ``gap_``.

    Parameters
    ----------
    ver : str
        The rule: "FO" (over `alphaFO` times the first variance), "Fan" (`alphaFan`, `betaFan`,
        `PFan`), "maxgap", "ratio" (`alphaRatio` of the variance), "participation_ratio", "Kaiser"
        or "broken_stick"; or a test against white noise of variance `noise_var`: "MP", "GD", "KN"
        (`alphaKN`), "Minka", "denoised" or "parallel" (`n_permutations`, `quantile`, `null`).
    verbose : bool
        Has no effect.
    center : bool
        Whether the columns' means are taken off.
    fit_explained_variance : bool
        Whether X is a list of variances. Tests against noise then need `n_samples`.
    n_neighbors : int, optional
        With it, `fit` gives the local PCA of `datapith.pca_dimension`, at the threshold `alphaFO`.

    Examples
    --------
    >>> from datapith.datasets import swiss_roll
    >>> X = swiss_roll().data
    >>> int(lPCA().fit(X).dimension_), round(lPCA().fit_transform_pw(X, n_neighbors=20).mean())
    (3, 2)
    """

    ver: str = "FO"
    alphaRatio: float = 0.05
    alphaFO: float = 0.05
    alphaFan: float = 10
    betaFan: float = 0.8
    PFan: float = 0.95
    verbose: bool = True
    center: bool = True
    fit_explained_variance: bool = False
    _: KW_ONLY
    n_samples: int | None = None
    noise_var: Any = None
    alphaKN: float = 0.05
    n_permutations: int = 100
    quantile: float = 0.95
    null: str = "permute"
    random_state: Any = None
    n_neighbors: int | None = None

    _name = "lPCA"
    _own_parameters = ("verbose", "fit_explained_variance", "n_samples")

    def _is_whole(self) -> bool:
        return self.ver != "participation_ratio"

    def _seed(self) -> int:
        return super()._seed() if self.ver == "parallel" or self.random_state is not None else 0

    def _options(self) -> dict[str, Any]:
        noise = None if self.noise_var is None else np.ravel(self.noise_var)
        return super()._options() | {"noise_var": noise}

    def fit(self, X: TableLike, y: None = None) -> "lPCA":
        """Estimate the dimension of `X`, of shape (n_samples, n_features)."""
        if self.fit_explained_variance:
            variances = np.ascontiguousarray(X, np.float64).ravel()
            options = self._options() | {"n_samples": self.n_samples}
            return self._keep(_native.published_fit_variances(variances, **options))
        if self.n_neighbors is not None:
            own = {"n_neighbors": self.n_neighbors, "threshold": self.alphaFO}
            return self._fit_with(pca_dimension, X, **own)
        return self._run(X, False)


@dataclass(eq=False, repr=False)
class FisherS(GlobalEstimator):
    """The dimension of the sphere on which as many pairs are Fisher-inseparable as in X.

    After whitening, x is inseparable from y if x·y >= alpha x·x.

    Parameters
    ----------
    conditional_number : float
        Principal axes are kept while the first one's variance is under this many times theirs.
    project_on_sphere : bool
        Whether the whitened rows are brought to unit length.
    alphas : array, optional
        Rising values between 0 and 1. By default 0.6, 0.62, ..., 0.98.
    produce_plots : bool
        Whether `fit` draws the dimension against alpha. Needs matplotlib.
    verbose : bool
        Has no effect.
    limit_maxdim : bool
        Whether the answer is held to the number of columns.

    Attributes
    ----------
    alphas_, n_alpha_, separable_fraction_ : ndarray
        Each alpha, its dimension, and the share of rows that are separable from all others.
    p_alpha_ : ndarray of shape (n_alphas, n_samples)
        The share of the other rows that each row is inseparable from.
    Xp_ : ndarray of shape (n_samples, n_axes)
        The whitened rows.

    Examples
    --------
    >>> from datapith.datasets import cube
    >>> round(FisherS().fit(cube(1000, dimension=5).data).dimension_)
    5
    """

    conditional_number: float = 10
    project_on_sphere: Any = 1
    alphas: Any = None
    produce_plots: bool = False
    verbose: Any = 0
    limit_maxdim: bool = False

    _name = "FisherS"
    _own_parameters = ("produce_plots", "verbose")

    def _options(self) -> dict[str, Any]:
        return super()._options() | {
            "project_on_sphere": bool(self.project_on_sphere),
            "limit_maxdim": bool(self.limit_maxdim),
            "alphas": None if self.alphas is None else np.ravel(self.alphas),
        }

    def fit(self, X: TableLike, y: None = None) -> "FisherS":
        """Estimate the dimension of `X`, of shape (n_samples, n_features)."""
        self._run(X, False)
        if hasattr(self, "alphas_"):
            self.alphas_: Array = np.atleast_2d(self.alphas_)
        if self.produce_plots and self.result_.reliable:
            ax = _pyplot().subplots()[1]
            ax.plot(self.alphas_[0], self.n_alpha_, "o-")
            ax.axhline(self.dimension_, linestyle=":")
            ax.set(xlabel="alpha", ylabel="dimension")
        return self

    def _alpha(self, idx: str | int) -> int:
        if idx == "all_inseparable":
            return int(np.flatnonzero(self.p_alpha_.all(axis=1)).max(initial=0))
        if idx == "selected":
            return int(np.nanargmin(np.abs(self.n_alpha_ - self.dimension_)))
        if isinstance(idx, str):
            raise ValueError(f'idx must be "all_inseparable", "selected" or an index, not {idx!r}')
        return idx

    def point_inseparability_to_pointID(
        self, idx: str | int = "all_inseparable", force_definite_dim: bool = True, verbose: Any = 0
    ) -> tuple[Array, Array]:
        """Each row's dimension at one alpha, and the positions of the rows that have one.

        `idx` is the alpha's position, "selected" for that of the fit, or "all_inseparable" for the
        largest at which no row is separable from all others. With `force_definite_dim`, such a row
        counts as inseparable from one.
        """
        at = self._alpha(idx)
        shares = np.maximum(self.p_alpha_[at], force_definite_dim / self.p_alpha_.shape[1])
        found = np.array(_native.separability_dimensions(shares.tolist(), self.alphas_[0, at]))
        return found, np.flatnonzero(np.isfinite(found))

    def getSeparabilityGraph(
        self, idx: str | int = "all_inseparable", top_edges: int = 10_000
    ) -> tuple[list[tuple[int, int]], Array]:
        """`buildSeparabilityGraph` of the fitted rows, at the alpha that `idx` picks."""
        return self.buildSeparabilityGraph(self.Xp_, self.alphas_[0, self._alpha(idx)], top_edges)

    @staticmethod
    def buildSeparabilityGraph(
        data: Array, alpha: float, top_edges: int = 10_000
    ) -> tuple[list[tuple[int, int]], Array]:
        """The `top_edges` least separable pairs, or all for 0, and x·y / x·x - alpha."""
        pairs, excess = np.empty((0, 2), np.intp), np.empty(0)
        for first in range(0, len(data), _BLOCK):
            rows = data[first : first + _BLOCK]
            over = np.triu(rows @ data.T / (rows**2).sum(axis=1, keepdims=True) - alpha, first + 1)
            pairs = np.concatenate([pairs, np.argwhere(over > 0) + np.array([first, 0])])
            excess = np.concatenate([excess, over[over > 0]])
            kept = np.sort(np.argsort(-excess)[:top_edges]) if top_edges > 0 else slice(None)
            pairs, excess = pairs[kept], excess[kept]
        return [(i, j) for i, j in pairs.tolist()], excess

    @staticmethod
    def plotSeparabilityGraph(x: Array, y: Array, edges: Any, alpha: float = 0.3) -> None:
        """Draw the `edges` between points at `x` and `y` on the current axes. Needs matplotlib."""
        ends = np.reshape(np.asarray(edges, np.intp), (-1, 2)).T
        _pyplot().plot(np.asarray(x)[ends], np.asarray(y)[ends], "k-", alpha=alpha)


def _pyplot() -> Any:
    with needs_extra("plot"):
        from matplotlib import pyplot
    return pyplot
