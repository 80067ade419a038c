"""The two kinds of estimator in scikit-dimension: global ones, and those with a value per row."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np
from sklearn.utils import TransformerTags
from sklearn.utils.validation import check_is_fitted

from ... import _native
from ..._input.arrays import as_array
from ..._input.layout import by_rows
from ..._input.table import Table
from ..._results.dimension import Dimension, as_dimension
from ..._results.neighbors import Neighbors
from ..._types import Array, Fields, NanPolicy, TableLike
from .._base import Estimator

Self = TypeVar("Self", bound="PublishedEstimator")
Global = TypeVar("Global", bound="GlobalEstimator")
Local = TypeVar("Local", bound="LocalEstimator")
#: Each row's distances to its neighbours, and their positions.
Lists = tuple[Array | None, Array | None]

#: The classes have no verdict, so notes on rows that a formula could not use are also warnings.
_WARNED = ("duplicates", "too_few_points")
_COUNTS = ("n_neighbors", "nmin", "nmax", "scales")


@dataclass(eq=False, repr=False, kw_only=True)
class PublishedEstimator(Estimator):
    """The base of the classes that bear scikit-dimension's names.

    Parameters
    ----------
    standardize : bool or "auto"
        Whether to bring the columns to one spread. By default they are left alone.
    nan_policy : {"raise", "omit"}
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Attributes
    ----------
    dimension_ : float or int
        NaN if the formula has no value.
    result_ : datapith.Dimension
        The same with its notes. It has no interval, since a formula does not judge its answer.
    """

    standardize: bool | str = False
    nan_policy: NanPolicy = "raise"
    n_jobs: int | None = None

    #: The estimator's name in the core.
    _name: ClassVar[str]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags

    def transform(self, X: TableLike = None) -> Any:
        """The fitted dimension. `X` is only checked against the table of the fit."""
        check_is_fitted(self, "dimension_")
        if X is not None:
            values = self._checked(X, reset=False)
            if self.nan_policy == "raise" and not np.isfinite(values).all():
                raise ValueError("X holds NaN or infinity; fill those cells, or drop their rows")
        return self.dimension_

    def transform_pw(self, X: TableLike = None) -> Any:
        """Each row's dimension, in a pair with the smoothed ones if those were asked for."""
        check_is_fitted(self, "dimension_pw_")
        smoothed = getattr(self, "dimension_pw_smooth_", None)
        return self.dimension_pw_ if smoothed is None else (self.dimension_pw_, smoothed)

    def _is_whole(self) -> bool:
        """Whether the answers are integers."""
        return False

    def _n_needed(self, n_neighbors: int | None) -> int:
        """How many neighbours of each row stand in for the table, if any number can."""
        raise TypeError(f"{self._name} needs the table itself, not only its rows' neighbours")

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"metric": getattr(self, "metric", None)}

    def _fit_with(self: Self, function: Callable[..., Dimension], X: TableLike, **own: Any) -> Self:
        """Fit by one of datapith's functions, for options that only those have."""
        shared = {name: getattr(self, name) for name in ("standardize", "nan_policy", "n_jobs")}
        self.result_ = function(self._rows(X), random_state=self._seed(), **shared, **own)
        self.dimension_: Any = self.result_.dimension
        return self

    def _rows(self, X: TableLike) -> Table:
        return by_rows(self._table(X, ensure_min_samples=2))

    def _run(
        self: Self, X: TableLike, pointwise: bool, lists: Lists = (None, None), **given: Any
    ) -> Self:
        if isinstance(X, Neighbors):
            k = self._n_needed(given.get("n_neighbors"))
            if X.of_queries or X.distances.shape[1] < k:
                raise ValueError(
                    f"{self._name} needs {k} neighbours of each of a table's own rows; "
                    f"pass nearest_neighbors(X, {k}), or the table"
                )
            given["metric"] = X.metric if X.metric in _ANGULAR else "euclidean"
            X, lists = X.distances, (X.distances[:, :k], X.indices[:, :k])
        options = self._options() | {name: x for name, x in given.items() if x is not None}
        distances, indices = (
            None if values is None else np.ascontiguousarray(as_array(values, "neighbours"), dtype)
            for values, dtype in zip(lists, (np.float64, np.int64), strict=True)
        )
        if any(values is not None and values.ndim != 2 for values in (distances, indices)):
            raise ValueError("precomputed neighbours must have shape (n_samples, n_neighbors)")
        table = self._rows(X)
        fit = _native.published_fit(table, self._name, pointwise, distances, indices, **options)
        return self._keep(fit)

    def _keep(self: Self, fit: Fields) -> Self:
        self.result_ = result = as_dimension(fit["result"])
        for note in result.notes if result.reliable else ():
            if note.code in _WARNED:
                warnings.warn(f"{note.message} ({note.code})", stacklevel=4)
        evidence = fit["evidence"]
        self.dimension_ = np.float64(result.dimension)
        if "dimension_pw" in evidence:
            self.__dict__.pop("dimension_pw_smooth_", None)
            self.dimension_pw_ = self._typed(evidence.pop("dimension_pw"))
        else:
            self.dimension_ = self._typed(self.dimension_)
        for name, values in evidence.items():
            setattr(self, f"{name}_", (values.astype(np.int64) if name in _COUNTS else values)[()])
        self.is_fitted_ = True
        return self

    def _typed(self, values: Any) -> Any:
        return values.astype(np.int64) if self._is_whole() and np.isfinite(values).all() else values


#: The metrics whose distances the estimators turn into chords.
_ANGULAR = ("cosine", "correlation")


class GlobalEstimator(PublishedEstimator):
    """An estimator of one dimension for all rows, which `fit_pw` applies to each neighbourhood."""

    def fit(self: Global, X: TableLike, y: None = None) -> Global:
        """Estimate the dimension of `X`, of shape (n_samples, n_features)."""
        return self._run(X, False)

    def fit_transform(self, X: TableLike, y: None = None) -> Any:
        """Fit, and return the dimension."""
        return self.fit(X).dimension_

    def fit_pw(
        self: Global,
        X: TableLike,
        precomputed_knn: Array | Neighbors | None = None,
        smooth: bool = False,
        n_neighbors: int = 100,
        n_jobs: int | None = None,
    ) -> Global:
        """Fit each row's neighbours as a table, for ``dimension_pw_``.

        `precomputed_knn` holds their positions. With `smooth`, ``dimension_pw_smooth_`` is the mean
        over each row and its neighbours.
        """
        if isinstance(X, Neighbors):
            raise TypeError("fit_pw needs the table itself; pass the neighbours as precomputed_knn")
        given = precomputed_knn
        lists = (None, given.indices if isinstance(given, Neighbors) else given)
        return self._run(X, True, lists, smooth=smooth, n_neighbors=n_neighbors, n_jobs=n_jobs)

    def fit_transform_pw(
        self,
        X: TableLike,
        precomputed_knn: Array | Neighbors | None = None,
        smooth: bool = False,
        n_neighbors: int = 100,
        n_jobs: int | None = None,
    ) -> Any:
        """`fit_pw`, then `transform_pw`."""
        return self.fit_pw(X, precomputed_knn, smooth, n_neighbors, n_jobs).transform_pw()


class LocalEstimator(PublishedEstimator):
    """An estimator that gives each row a dimension, as ``dimension_pw_``, and averages those."""

    _comb: ClassVar[str] = "mean"

    def fit(
        self: Local,
        X: TableLike,
        y: None = None,
        precomputed_knn_arrays: Lists | Neighbors | None = None,
        smooth: bool = False,
        n_neighbors: int | None = None,
        comb: str | None = None,
        n_jobs: int | None = None,
    ) -> Local:
        """Estimate the dimension around each row of `X`, of shape (n_samples, n_features).

        Parameters
        ----------
        precomputed_knn_arrays : (distances, indices) or datapith.Neighbors, optional
            Each row's neighbours, without itself. All of their columns are used.
        smooth : bool
            Whether to fit ``dimension_pw_smooth_``, the mean over each row and its neighbours.
        n_neighbors : int, optional
            By default 100 for ESS and MOM, and 20 for the others.
        comb : {"mean", "median", "mle"}, optional
            How the rows' estimates become ``dimension_``. "mle" is their harmonic mean, and is
            the default of MLE. That of the others is "mean".
        """
        lists = precomputed_knn_arrays
        given: dict[str, Any] = {"smooth": smooth, "n_neighbors": n_neighbors, "n_jobs": n_jobs}
        if isinstance(lists, Neighbors):
            given["metric"] = lists.metric if lists.metric in _ANGULAR else None
            lists = (lists.distances, lists.indices)
        self._fit(X, (None, None) if lists is None else lists, given | {"comb": comb or self._comb})
        self.comb_ = comb or self._comb
        return self

    def _fit(self, X: TableLike, lists: Lists, given: dict[str, Any]) -> None:
        self._run(X, True, lists, **given)

    def fit_transform(self, X: TableLike, y: None = None, *args: Any, **options: Any) -> Any:
        """Fit, with the same arguments, and return the dimension."""
        return self.fit(X, y, *args, **options).dimension_

    def fit_pw(
        self: Local, X: TableLike, n_neighbors: int = 100, n_jobs: int | None = None
    ) -> Local:
        """`fit`, with the large neighbourhoods of a global estimator's `fit_pw`."""
        return self.fit(X, n_neighbors=n_neighbors, n_jobs=n_jobs)

    def fit_transform_pw(
        self,
        X: TableLike,
        precomputed_knn_arrays: Lists | Neighbors | None = None,
        smooth: bool = False,
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
    ) -> Any:
        """`fit`, then `transform_pw`."""
        self.fit(X, None, precomputed_knn_arrays, smooth, n_neighbors, n_jobs=n_jobs)
        return self.transform_pw()
