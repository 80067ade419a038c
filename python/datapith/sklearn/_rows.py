"""A sampler of rows, and a splitter."""

import numbers
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.base import OneToOneFeatureMixin
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import _safe_indexing, check_consistent_length

from .._functions.representatives import select_representatives, split_rows
from .._input.rows import as_strata
from .._types import Array, Kinds, MissingValues, TableLike
from ._base import Estimator, as_seed

#: For each of imbalanced-learn's strategies, whether a class is cut to the size of the smallest,
#: given whether it is the smallest and whether it is the largest.
_IS_CUT: dict[str, Callable[[bool, bool], bool]] = {
    "auto": lambda is_least, _: not is_least,
    "not minority": lambda is_least, _: not is_least,
    "majority": lambda _, is_most: is_most,
    "not majority": lambda _, is_most: not is_most,
    "all": lambda *_: True,
}


class RepresentativeSampler(OneToOneFeatureMixin, Estimator):
    """`datapith.select_representatives`, whose options are the parameters, as a sampler.

    It follows imbalanced-learn's protocol, and so works in its pipelines and its bagging. By
    default it keeps a tenth of the rows, and y is only resampled with X. `size=None` gives the
    cores of the clusters instead.

    Parameters
    ----------
    sampling_strategy : str, float, dict or callable, optional
        How many rows each class of y keeps, as in imbalanced-learn's under-samplers. It takes the
        place of `size`. "auto" cuts every class to the size of the smallest.
    stratify : bool
        Whether each class of y gets its share of `size`.

    Attributes
    ----------
    sample_indices_ : ndarray of shape (n_chosen,)
    sample_weight_ : ndarray of shape (n_chosen,) or None
        How many rows each chosen one stands for, unless they are cores.
    sampling_strategy_ : dict
        The number of rows for each class that `sampling_strategy` cuts.
    result_ : datapith.Representatives

    Examples
    --------
    >>> X, y = [[0], [1], [2.5], [20], [21], [22.5]], list("aaabbb")
    >>> RepresentativeSampler(size=2).fit_resample(X, y)
    ([[1], [21]], ['a', 'b'])
    >>> RepresentativeSampler(sampling_strategy="auto").fit_resample(X[:4], y[:4])
    ([[1], [20]], ['a', 'b'])
    """

    _own_parameters = ("sampling_strategy", "stratify")
    _sampling_type = "under-sampling"

    _takes_sparse = True

    def __init__(
        self,
        size: int | float | None = 0.1,
        *,
        objective: str = "typical",
        sampling_strategy: Any = None,
        stratify: bool = False,
        n_clusters: int | None = None,
        kinds: Kinds = None,
        missing_values: MissingValues = None,
        metric: str = "euclidean",
        standardize: bool | str = "auto",
        nan_policy: str = "use",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.size = size
        self.objective = objective
        self.sampling_strategy = sampling_strategy
        self.stratify = stratify
        self.n_clusters = n_clusters
        self.kinds = kinds
        self.missing_values = missing_values
        self.metric = metric
        self.standardize = standardize
        self.nan_policy = nan_policy
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: TableLike, y: TableLike = None) -> "RepresentativeSampler":
        """Choose among the rows of `X`, of shape (n_samples, n_features)."""
        options, self.sampling_strategy_ = self._options(), {}
        if self.stratify or self.sampling_strategy is not None:
            options["stratify"] = _classes(y)
        if self.sampling_strategy is not None:
            codes, labels = as_strata(options["stratify"], X)
            counts = dict(zip(labels, np.bincount(codes.astype(np.intp)).tolist(), strict=True))
            self.sampling_strategy_ = _cut_sizes(self.sampling_strategy, counts, y)
            options["size"] = counts | self.sampling_strategy_
        self.result_ = found = select_representatives(self._mixed(X), **options)
        self.sample_indices_, self.sample_weight_ = found.indices, found.weights
        return self

    def fit_resample(self, X: TableLike, y: TableLike = None) -> tuple[Any, Any]:
        """The chosen rows of `X` and of `y`, each in the type that it came in."""
        check_consistent_length(X, y)
        rows = self.fit(X, y).sample_indices_
        return _safe_indexing(X, rows), None if y is None else _safe_indexing(y, rows)


def _classes(y: TableLike) -> TableLike:
    if y is None:
        raise ValueError("stratify and sampling_strategy go by the classes of y; pass y")
    # imbalanced-learn also takes classes as one column of flags each.
    return np.argmax(y, axis=1) if np.ndim(y) == 2 and np.shape(y)[1] > 1 else y


def _cut_sizes(strategy: Any, counts: dict[Any, int], y: TableLike) -> dict[Any, int]:
    """The number of rows to keep of each class that the strategy cuts."""
    strategy = strategy(y) if callable(strategy) else strategy
    least, most = min(counts, key=counts.__getitem__), max(counts, key=counts.__getitem__)
    if isinstance(strategy, Mapping):
        return dict(strategy)
    if isinstance(strategy, str) and strategy in _IS_CUT:
        return {
            own: counts[least] for own in counts if _IS_CUT[strategy](own == least, own == most)
        }
    if isinstance(strategy, numbers.Real) and 0 < float(strategy) <= 1 and len(counts) == 2:
        return {own: int(counts[least] / float(strategy)) for own in counts if own != least}
    raise ValueError(
        f"sampling_strategy must be one of {list(_IS_CUT)}, a dict of class sizes, or for two "
        f"classes their ratio in (0, 1], not {strategy!r:.60}"
    )


class RepresentativeSplit(BaseCrossValidator):
    """`datapith.split_rows`, whose options are the parameters, as a cross-validator.

    Parameters
    ----------
    n_splits : int
        By "distribution", each split has a seed of its own, and test sets overlap as those of
        `ShuffleSplit` do. "cover" has only one split.
    stratify : bool
        Whether the rows of each class of y are split in the same proportion.

    Examples
    --------
    >>> [test.tolist() for _, test in RepresentativeSplit().split([[i] for i in range(10)])]
    [[2, 7]]
    """

    def __init__(
        self,
        n_splits: int = 1,
        *,
        test_size: int | float = 0.2,
        objective: str = "distribution",
        stratify: bool = False,
        kinds: Kinds = None,
        missing_values: MissingValues = None,
        metric: str = "euclidean",
        standardize: bool | str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        if n_splits < 1 or (objective == "cover" and n_splits > 1):
            raise ValueError(
                f'n_splits is {n_splits}; pass 1, or more for objective="distribution"'
            )
        self.n_splits = n_splits
        self.test_size = test_size
        self.objective = objective
        self.stratify = stratify
        self.kinds = kinds
        self.missing_values = missing_values
        self.metric = metric
        self.standardize = standardize
        self.random_state = random_state
        self.n_jobs = n_jobs

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits."""
        return self.n_splits

    def split(
        self, X: TableLike, y: TableLike = None, groups: Any = None
    ) -> Iterator[tuple[Array, Array]]:
        """The positions of the training rows and of the test rows, for each split."""
        if groups is not None:
            raise ValueError("this splitter does not keep groups together; use GroupShuffleSplit")
        names = "objective", "kinds", "missing_values", "metric", "standardize", "n_jobs"
        options = {name: getattr(self, name) for name in names}
        options["stratify"] = _classes(y) if self.stratify else None
        first = as_seed(self.random_state)
        for seed in range(first, first + self.n_splits):
            found = split_rows(X, self.test_size, random_state=seed, **options)
            yield found.train, found.test
