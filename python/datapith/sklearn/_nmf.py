"""NMF as an estimator that can stand in for scikit-learn's."""

import numbers
import warnings
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted, check_non_negative

from .. import _native
from .._functions.nmf import Penalty, nmf, penalty_pair
from .._input.sparse import as_matrix
from .._input.table import as_doubles
from .._types import Array, TableLike
from ._base import FLOATS, Estimator

_KULLBACK_LEIBLER = "kullback-leibler"


class NMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """`datapith.nmf` with the parameters of ``sklearn.decomposition.NMF``, beside its own options.

    It transforms to the weights. `tol` and `max_iter` have the meanings and defaults of
    `datapith.nmf`.

    Parameters
    ----------
    n_components : int, "auto" or None
        None is the number of columns. So is "auto", unless `fit` is given `H`. Neither chooses a
        rank, as ``datapith.nmf(X)`` does.
    init : str, (weights, components) or None
        As in `datapith.nmf`, or "custom" for the `W` and `H` that are passed to `fit`. None is
        "nndsvda", or "random" if there are more components than rows or columns.
    solver : {"auto", "cd", "hals", "mu"}
        "cd" is "hals".
    beta_loss : {"frobenius", "kullback-leibler", 2, 1}
        Another name for `loss`.
    alpha_W : float
    alpha_H : float or "same"
    l1_ratio : float
        Penalties that are multiplied by the number of columns, for `W`, and of rows, for `H`.
        The share `l1_ratio` of each is added to `l1`, and the rest to `l2`.
    verbose : int
        Whether to show progress.
    shuffle : bool
        Has no effect: the components are always updated in order.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
    n_components_, n_iter_ : int
    reconstruction_err_ : float
        ``sqrt(2 * loss)``, which for the Frobenius loss is the norm of the residual.
    relative_error_ : float
    result_ : datapith.Factorization

    Examples
    --------
    >>> model = NMF(1).fit([[1, 2], [2, 4], [3, 6]])
    >>> model.inverse_transform(model.transform([[5, 10]])).round(6).tolist()
    [[5.0, 10.0]]
    """

    _own_parameters = (
        *("n_components", "init", "solver", "beta_loss", "loss", "verbose", "shuffle"),
        *("alpha_W", "alpha_H", "l1_ratio", "l1", "l2"),
    )
    _takes_sparse = True

    def __init__(
        self,
        n_components: int | str | None = "auto",
        *,
        init: Any = None,
        solver: str = "auto",
        beta_loss: str | float = "frobenius",
        tol: float = 2e-5,
        max_iter: int = 1000,
        random_state: Any = 0,
        alpha_W: float = 0.0,
        alpha_H: float | str = "same",
        l1_ratio: float = 0.0,
        verbose: int = 0,
        shuffle: bool = False,
        loss: str = "frobenius",
        l1: Penalty = 0.0,
        l2: Penalty = 0.0,
        nan_policy: str = "raise",
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.solver = solver
        self.beta_loss = beta_loss
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.alpha_W = alpha_W
        self.alpha_H = alpha_H
        self.l1_ratio = l1_ratio
        self.verbose = verbose
        self.shuffle = shuffle
        self.loss = loss
        self.l1 = l1
        self.l2 = l2
        self.nan_policy = nan_policy
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: TableLike, y: None = None, W: TableLike = None, H: TableLike = None) -> "NMF":
        """Factorise `X`, of shape (n_samples, n_features), dense or sparse.

        `W` and `H` are the start if ``init="custom"``.
        """
        rows = self._matrix(X, reset=True)
        rank, init = self._start(rows, W, H)
        options = self._options() | self._method() | self._penalties(rows.shape)
        self.result_ = found = nmf(rows, rank, init=init, progress=bool(self.verbose), **options)
        self.components_, self.n_iter_ = found.components, found.n_iter
        self.reconstruction_err_ = found.reconstruction_error
        self.relative_error_ = found.relative_error
        self.n_components_ = self._n_components = self._n_features_out = found.n_components
        if found.n_iter == self.max_iter and self.tol > 0:
            message = (
                f"Maximum number of iterations ({self.max_iter}) used up; raise max_iter or tol"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def fit_transform(
        self, X: TableLike, y: None = None, W: TableLike = None, H: TableLike = None
    ) -> Array:
        """Fit, and return the weights, with shape (n_samples, n_components)."""
        return self.fit(X, W=W, H=H).result_.weights.copy()

    def transform(self, X: TableLike) -> Array:
        """The weights of new rows, with shape (n_samples, n_components)."""
        check_is_fitted(self)
        return self._weights(self._matrix(X, reset=False), self.components_)

    def inverse_transform(self, X: TableLike) -> Array:
        """The rows that weights of shape (n_samples, n_components) stand for."""
        check_is_fitted(self)
        rows: Array = check_array(X, dtype=FLOATS, accept_sparse=True) @ self.components_
        return rows

    def _matrix(self, X: TableLike, reset: bool) -> Any:
        return self._checked(X, dtype=FLOATS, ensure_non_negative=True, reset=reset)

    def _weights(self, rows: Any, components: Array) -> Array:
        penalties = self._penalties(rows.shape)
        return _native.nmf_weights(
            as_matrix(rows),
            as_doubles(components, "H"),
            **{name: penalty_pair(penalty, name) for name, penalty in penalties.items()},
            loss=self._method()["loss"],
            tol=self.tol,
            nan_policy=self.nan_policy,
            n_jobs=self.n_jobs,
        )

    def _start(self, rows: Any, W: TableLike, H: TableLike) -> tuple[Any, Any]:
        """The rank and the start, as `nmf` takes them."""
        rank, init = self.n_components, self.init
        if isinstance(init, str) and init == "custom":
            if W is None or H is None:
                raise ValueError('init="custom" needs a start; pass W and H to fit')
            init = _factor(W, "W", rows), _factor(H, "H", rows)
            if not (init[0].any() and init[1].any()):
                raise ValueError("W or H is full of zeros; pass a start with positive entries")
        elif W is not None or H is not None:
            warnings.warn('W and H are ignored unless init="custom"', RuntimeWarning, stacklevel=3)
        if rank == "auto" and isinstance(init, tuple | list):
            return None, init
        if rank is None or rank == "auto":
            rank = rows.shape[1]
        if init is None:
            is_high = isinstance(rank, numbers.Real) and rank > min(rows.shape)
            init = "random" if is_high else "nndsvda"
        return rank, init

    def _method(self) -> dict[str, Any]:
        loss = self.loss
        if self.beta_loss in (1, _KULLBACK_LEIBLER):
            loss = _KULLBACK_LEIBLER
        elif self.beta_loss not in (2, "frobenius"):
            raise ValueError(
                f'beta_loss must be "frobenius" (2) or "{_KULLBACK_LEIBLER}" (1), not '
                f"{self.beta_loss!r}; for other divergences use scikit-learn's NMF"
            )
        return {"loss": loss, "solver": "hals" if self.solver == "cd" else self.solver}

    def _penalties(self, shape: tuple[int, int]) -> dict[str, Any]:
        alpha_H = self.alpha_W if self.alpha_H == "same" else self.alpha_H
        limits = [("alpha_W", self.alpha_W, np.inf), ("alpha_H", alpha_H, np.inf)]
        for name, value, most in [*limits, ("l1_ratio", self.l1_ratio, 1)]:
            if not (isinstance(value, numbers.Real) and 0 <= float(value) <= most):
                raise ValueError(f"{name} must be a number from 0 to {most}, not {value!r}")
        if not (self.alpha_W or alpha_H):
            return {"l1": self.l1, "l2": self.l2}
        scaled = np.array([self.alpha_W * shape[1], float(alpha_H) * shape[0]])
        return {
            "l1": self.l1_ratio * scaled + penalty_pair(self.l1, "l1"),
            "l2": (1 - self.l1_ratio) * scaled + penalty_pair(self.l2, "l2"),
        }


def non_negative_factorization(
    X: TableLike,
    W: TableLike = None,
    H: TableLike = None,
    n_components: int | str | None = "auto",
    *,
    update_H: bool = True,
    **parameters: Any,
) -> tuple[Array, Array, int]:
    """The function of this name in ``sklearn.decomposition``, with the parameters of `NMF`.

    Parameters
    ----------
    X : table or SciPy sparse matrix of shape (n_samples, n_features)
    W : array of shape (n_samples, n_components), optional
    H : array of shape (n_components, n_features), optional
        The start if ``init="custom"``.
    n_components : int, "auto" or None
    update_H : bool
        If False, `H` stays as it is, and the best weights for it are found.

    Returns
    -------
    W, H : ndarray
    n_iter : int
        The number of updates of `H`.

    Examples
    --------
    >>> non_negative_factorization([[3.0, 6.0]], H=[[1.0, 2.0]], update_H=False)[0].round(6)
    array([[3.]])
    """
    model = NMF(n_components, **parameters)
    if update_H:
        return model.fit_transform(X, W=W, H=H), model.components_, model.n_iter_
    if H is None:
        raise ValueError("update_H=False needs the components; pass them as H")
    if W is not None:
        warnings.warn("W is ignored when update_H=False", RuntimeWarning, stacklevel=2)
    rows = model._matrix(X, reset=True)
    H = _factor(H, "H", rows)
    if n_components not in ("auto", None, len(H)):
        raise ValueError(f"n_components is {n_components}, but H has {len(H)} rows")
    return model._weights(rows, H), H, 0


def _factor(values: TableLike, name: str, rows: Any) -> Array:
    """A factor that the user gave, if scikit-learn would take it."""
    factor: Array = check_array(values, input_name=name)
    check_non_negative(factor, f"NMF (input {name})")
    if factor.dtype != rows.dtype:
        raise TypeError(f"{name} should have the same dtype as X, which is {rows.dtype}")
    return factor
