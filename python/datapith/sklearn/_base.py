"""What the estimators share: scikit-learn's checks of input, and its kinds of seed."""

import functools
import numbers
from dataclasses import fields, is_dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from .._input.arrays import unmasked
from .._input.plain import column_keys, is_plain_frame, plain_numbers
from .._input.table import Table, as_table, frame_or_none
from .._input.tensors import from_tensor, is_tensor
from .._types import Array, TableLike

FLOATS = [np.float64, np.float32]


def as_seed(random_state: Any) -> int:
    """One integer from any of scikit-learn's kinds of seed, or from a NumPy generator."""
    if isinstance(random_state, numbers.Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**63))
    return int(check_random_state(random_state).randint(2**31 - 1))


@functools.cache
def _option_names(cls: Any) -> list[str]:
    """The parameters that go to the function. `get_params` would find them anew at each fit."""
    names = [own.name for own in fields(cls)] if is_dataclass(cls) else cls._get_param_names()
    return [name for name in names if name not in cls._own_parameters]


def _are_names(keys: list[object]) -> bool:
    return set(map(type, keys)) == {str} and len(set(keys)) == len(keys)


def _accepted(
    values: Array,
    *,
    dtype: Any = None,
    ensure_min_samples: int = 1,
    ensure_non_negative: bool = False,
) -> Array | None:
    """What `check_array` would give for a plain table of numbers. None leaves the case to it."""
    if values.ndim != 2 or values.dtype.kind not in "iuf":
        return None
    if len(values) < ensure_min_samples or not values.size:
        return None
    if ensure_non_negative and values.min() < 0:
        return None
    return values if dtype is None or values.dtype in dtype else values.astype(dtype[0])


class Estimator(BaseEstimator):
    """An estimator whose parameters are the options of a function."""

    nan_policy: str
    random_state: Any
    #: Parameters that the function does not take as they are.
    _own_parameters: ClassVar[tuple[str, ...]] = ()
    _takes_sparse: ClassVar[bool] = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.nan_policy != "raise"
        tags.input_tags.sparse = self._takes_sparse
        tags.input_tags.pairwise = getattr(self, "metric", None) == "precomputed"
        return tags

    def _seed(self) -> int:
        return as_seed(getattr(self, "random_state", 0))

    def _options(self) -> dict[str, Any]:
        cls: Any = type(self)
        options = {name: getattr(self, name) for name in _option_names(cls)}
        return options | {"random_state": self._seed()}

    def _checked(self, X: TableLike, *, reset: bool = True, **checks: Any) -> Any:
        """scikit-learn's checks, which for plain numbers would take longer than a small fit."""
        X = from_tensor(X) if type(X) is not np.ndarray and is_tensor(X) else X
        values = X if type(X) is np.ndarray else plain_numbers(X)
        if values is not None and (values := _accepted(values, **checks)) is not None:
            self._check_columns(X, reset)
            return values
        checks["accept_sparse"] = self._takes_sparse and "csr"
        # The functions find missing values themselves, and name the cell and the remedy.
        return validate_data(self, unmasked(X), reset=reset, ensure_all_finite=False, **checks)

    def _check_columns(self, X: TableLike, reset: bool) -> None:
        """Sets or compares ``n_features_in_`` and ``feature_names_in_``."""
        if reset and type(X) is np.ndarray:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        elif reset and is_plain_frame(X) and _are_names(keys := column_keys(X)):
            self.n_features_in_, self.feature_names_in_ = len(keys), np.array(keys, object)
        else:
            validate_data(self, X, reset=reset, skip_check_array=True)

    def _mixed(self, X: TableLike, **checks: Any) -> Any:
        """The rows of a fit that knows kinds. scikit-learn would make numbers of a frame."""
        if not is_plain_frame(X) and frame_or_none(X, "X") is None:
            return self._checked(X, **checks)
        self._check_columns(X, reset=True)
        return X

    def _table(self, X: TableLike, **checks: Any) -> Table:
        """The rows of a fit, with their names for the notes."""
        table = as_table(self._checked(X, **checks))
        names = getattr(self, "feature_names_in_", None)
        return table if names is None else table._replace(names=names.tolist())
