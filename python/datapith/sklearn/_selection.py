"""A selector of columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from .._functions.features import select_features
from .._types import Array, Kinds, MissingValues, TableLike
from ._base import Estimator


class DimensionSelector(SelectorMixin, Estimator):
    """`datapith.select_features`, whose options are the parameters.

    By default it keeps the columns that explain y or, without y, those from which the rest of X can
    be rebuilt. A data frame may hold categories, dates and gaps. The methods "redundancy" and
    "elimination" ignore the y that a pipeline passes.

    Attributes
    ----------
    support_ : ndarray of bool, shape (n_features,)
    ranking_ : ndarray of shape (n_features,)
        The place of each column in the order of selection, from 1.
    result_ : datapith.FeatureSelection

    Examples
    --------
    >>> from datapith.datasets import butterfly
    >>> table = butterfly()
    >>> DimensionSelector().fit(table.data, table.target).get_support(indices=True).tolist()
    [0, 1]
    """

    def __init__(
        self,
        n_features: int | None = None,
        *,
        method: str | None = None,
        scales: Sequence[int] | None = None,
        min_explained: float = 0.8,
        keep: Sequence[int | str] = (),
        y_kind: str = "auto",
        kinds: Kinds = None,
        missing_values: MissingValues = None,
        nan_policy: str = "use",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_features = n_features
        self.method = method
        self.scales = scales
        self.min_explained = min_explained
        self.keep = keep
        self.y_kind = y_kind
        self.kinds = kinds
        self.missing_values = missing_values
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: TableLike = None) -> "DimensionSelector":
        """Choose among the columns of `X`, of shape (n_samples, n_features)."""
        target = y if self.method in (None, "relevance") else None
        X = self._mixed(X, ensure_min_samples=2)
        self.result_ = found = select_features(X, target, **self._options())
        self.ranking_ = np.full(self.n_features_in_, self.n_features_in_)
        self.ranking_[found.ranking] = np.arange(len(found.ranking)) + 1
        self.support_ = self.ranking_ <= len(found.selected)
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_
