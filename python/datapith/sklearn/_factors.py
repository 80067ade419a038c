"""Fuzzy c-means and NMF as estimators."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.validation import check_array, check_is_fitted

from .._functions.fuzzy import fuzzy_cmeans
from .._functions.nmf import nmf
from .._types import Array, TableLike
from ._base import FLOATS, Estimator


class FuzzyCMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator):
    """`datapith.fuzzy_cmeans`, whose options are the parameters. It transforms to memberships.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    memberships_ : ndarray of shape (n_samples, n_clusters)
    labels_ : ndarray of shape (n_samples,)
    fuzziness_ : float
    n_iter_ : int
    result_ : datapith.FuzzyClusters

    Examples
    --------
    >>> model = FuzzyCMeans(2, init=[[0], [9]]).fit([[0], [1], [10], [11]])
    >>> model.predict([[2], [8]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        fuzziness: float | None = None,
        init: Any = "k-means++",
        n_init: int | None = None,
        max_iter: int = 500,
        tol: float = 1e-4,
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzziness = fuzziness
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: TableLike, y: None = None) -> "FuzzyCMeans":
        """Cluster the rows of `X`, of shape (n_samples, n_features)."""
        self.result_ = found = fuzzy_cmeans(self._table(X, dtype=FLOATS), **self._options())
        self.cluster_centers_, self.memberships_ = found.centers, found.memberships
        self.labels_, self.fuzziness_, self.n_iter_ = found.labels, found.fuzziness, found.n_iter
        self._n_features_out = len(found.centers)
        return self

    def predict(self, X: TableLike) -> Array:
        """The nearest centre of each row, with shape (n_samples,)."""
        rows = self._new_rows(X)
        return self.result_.predict(rows, **self._run_options())

    def predict_proba(self, X: TableLike) -> Array:
        """The memberships, with shape (n_samples, n_clusters)."""
        rows = self._new_rows(X)
        return self.result_.predict_memberships(rows, **self._run_options())

    def transform(self, X: TableLike) -> Array:
        """The memberships, with shape (n_samples, n_clusters)."""
        return self.predict_proba(X)

    def score(self, X: TableLike, y: None = None) -> float:
        """The negative of the objective on `X`, so that higher is better."""
        rows = self._new_rows(X)
        if self.nan_policy == "omit":
            rows = rows[~np.isnan(rows).any(axis=1)]
        shares = self.result_.predict_memberships(rows, **self._run_options())
        origin = self.cluster_centers_.mean(axis=0)
        squared = euclidean_distances(rows - origin, self.cluster_centers_ - origin, squared=True)
        return -float((shares**self.fuzziness_ * squared).sum())

    def _new_rows(self, X: TableLike) -> Any:
        check_is_fitted(self)
        return self._checked(X, dtype=FLOATS, reset=False)

    def _run_options(self) -> dict[str, Any]:
        return {"nan_policy": self.nan_policy, "n_jobs": self.n_jobs}


class NMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """`datapith.nmf`, whose options are the parameters. It transforms to the weights.

    By default `n_components` is the most that the table allows.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
    n_components_, n_iter_ : int
    relative_error_ : float
    result_ : datapith.Factorization

    Examples
    --------
    >>> model = NMF(1).fit([[1, 2], [2, 4], [3, 6]])
    >>> model.inverse_transform(model.transform([[5, 10]])).round(6).tolist()
    [[5.0, 10.0]]
    """

    _own_parameters = ("n_components",)

    def __init__(
        self,
        n_components: int | None = None,
        *,
        loss: str = "frobenius",
        solver: str = "auto",
        init: Any = "nndsvda",
        l1: float | tuple[float, float] = 0.0,
        l2: float | tuple[float, float] = 0.0,
        max_iter: int = 1000,
        tol: float = 2e-5,
        nan_policy: str = "raise",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.loss = loss
        self.solver = solver
        self.init = init
        self.l1 = l1
        self.l2 = l2
        self.max_iter = max_iter
        self.tol = tol
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: TableLike, y: None = None) -> "NMF":
        """Factorise `X`, of shape (n_samples, n_features), dense or sparse."""
        rows = self._matrix(X, reset=True)
        rank = min(rows.shape) if self.n_components is None else self.n_components
        self.result_ = found = nmf(rows, rank, **self._options())
        self.components_, self.relative_error_ = found.components, found.relative_error
        self.n_components_ = self._n_features_out = len(found.components)
        self.n_iter_ = found.n_iter
        return self

    def fit_transform(self, X: TableLike, y: None = None) -> Array:
        """Fit, and return the weights, with shape (n_samples, n_components)."""
        return self.fit(X).result_.weights.copy()

    def transform(self, X: TableLike) -> Array:
        """The weights of new rows, with shape (n_samples, n_components)."""
        check_is_fitted(self)
        return self.result_.transform(self._matrix(X, reset=False), n_jobs=self.n_jobs)

    def inverse_transform(self, X: TableLike) -> Array:
        """The rows that weights of shape (n_samples, n_components) stand for."""
        check_is_fitted(self)
        rows: Array = check_array(X, dtype=FLOATS) @ self.components_
        return rows

    def _matrix(self, X: TableLike, reset: bool) -> Any:
        return self._checked(
            X, dtype=FLOATS, accept_sparse="csr", ensure_non_negative=True, reset=reset
        )
