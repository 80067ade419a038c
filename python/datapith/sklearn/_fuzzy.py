"""Fuzzy c-means as an estimator."""

from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.validation import check_is_fitted

from .._functions.fuzzy import fuzzy_cmeans
from .._types import Array, TableLike
from ._base import FLOATS, Estimator


class FuzzyCMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator):
    """`datapith.fuzzy_cmeans`, whose options are the parameters. It transforms to memberships.

    With ``n_clusters=None`` it chooses the count.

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
        n_clusters: int | None = 8,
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
