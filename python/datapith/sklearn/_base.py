"""What the estimators share: scikit-learn's checks of input, and its kinds of seed."""

import numbers
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, validate_data

from .._input.arrays import unmasked
from .._input.table import Table, as_table, frame_or_none, plain_numbers
from .._input.tensors import from_tensor, is_tensor
from .._types import TableLike

FLOATS = [np.float64, np.float32]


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

    def _options(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False).items()
        options = {name: value for name, value in parameters if name not in self._own_parameters}
        if not isinstance(self.random_state, numbers.Integral):
            options["random_state"] = int(check_random_state(self.random_state).randint(2**31 - 1))
        return options

    def _checked(self, X: TableLike, **checks: Any) -> Any:
        # The functions find missing values themselves, and name the cell and the remedy.
        checks["ensure_all_finite"] = False
        checks.setdefault("accept_sparse", self._takes_sparse and "csr")
        X = from_tensor(X) if is_tensor(X) else X
        if (values := plain_numbers(X)) is None:
            return validate_data(self, unmasked(X), **checks)
        # scikit-learn's own look at a frame's types takes longer than a small fit.
        reset = checks.pop("reset", True)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return check_array(values, estimator=self, input_name="X", **checks)

    def _mixed(self, X: TableLike, **checks: Any) -> Any:
        """The rows of a fit that knows kinds. scikit-learn would make numbers of a frame."""
        if frame_or_none(X, "X") is None:
            return self._checked(X, **checks)
        validate_data(self, X, skip_check_array=True)
        return X

    def _table(self, X: TableLike, **checks: Any) -> Table:
        """The rows of a fit, with their names for the notes."""
        table = as_table(self._checked(X, **checks))
        names = getattr(self, "feature_names_in_", None)
        return table if names is None else table._replace(names=names.tolist())
