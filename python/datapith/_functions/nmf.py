"""Non-negative matrix factorisation."""

from typing import Any, Literal, TypeAlias

import numpy as np

from .. import _native
from .._input.sparse import as_matrix
from .._input.table import as_doubles
from .._results.base import with_notes
from .._results.factorization import Factorization
from .._results.similarity import SimilarityFactor
from .._types import Array, NanPolicy, Progress, TableLike
from .similarity_nmf import orthogonal_nmf, symmetric_nmf

__all__ = ["Factorization", "SimilarityFactor", "nmf", "orthogonal_nmf", "symmetric_nmf"]

#: One strength for both factors, or one for the weights and one for the components.
Penalty: TypeAlias = float | tuple[float, float]


def nmf(
    X: TableLike,
    n_components: int,
    *,
    loss: Literal["frobenius", "kullback-leibler"] = "frobenius",
    solver: Literal["auto", "hals", "mu"] = "auto",
    init: Literal["nndsvda", "fcm", "random"] | tuple[TableLike, TableLike] = "nndsvda",
    l1: Penalty = 0.0,
    l2: Penalty = 0.0,
    max_iter: int = 1000,
    tol: float = 2e-5,
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Factorization:
    """Non-negative weights and components whose product is near `X`.

    Parameters
    ----------
    X : table or SciPy sparse matrix of shape (n_rows, n_columns)
        No entry may be negative. A sparse matrix stays sparse.
    n_components : int
        At most the number of rows and of columns.
    loss : {"frobenius", "kullback-leibler"}
        Half the squared error, or the divergence that suits counts.
    solver : {"auto", "hals", "mu"}
        "auto" is HALS for the Frobenius loss and otherwise multiplicative updates, both with
        extrapolation. "mu" is Lee and Seung's plain updates, which never raise the loss.
    init : {"nndsvda", "fcm", "random"} or (weights, components)
        Start from singular vectors, from fuzzy c-means, at random, or from these factors.
    l1, l2 : float or (float, float)
        Add ``l1 * Z.sum() + l2 / 2 * (Z**2).sum()`` to the loss for each factor ``Z``.
        A pair is for the weights and the components.
    max_iter : int
    tol : float
        Stop when ten iterations have lowered the loss by less than this share each, or four by
        less than it in all, and then settle the weights as `Factorization.transform` does. At 0,
        return the factors of exactly `max_iter` iterations.
    nan_policy : {"raise", "omit"}
        "omit" fits the cells that are there, and keeps every row.
    random_state : int
    n_jobs : int, optional
    progress : bool or callable

    Returns
    -------
    Factorization

    Examples
    --------
    >>> import datapith as dp
    >>> found = dp.nmf([[1, 2], [2, 4], [3, 6]], 1)
    >>> (found.transform([[5, 10]]) @ found.components).round(6).tolist()
    [[5.0, 10.0]]
    """
    matrix = as_matrix(X)
    model = {"loss": loss, "l1": _both(l1, "l1"), "l2": _both(l2, "l2"), "tol": tol}
    model["nan_policy"] = nan_policy
    named = init is None or isinstance(init, str)
    fields = _native.nmf(
        matrix,
        n_components,
        None if named else _factors(init),
        init=init if named else None,
        solver=solver,
        max_iter=max_iter,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
        **model,
    )
    return Factorization(**with_notes(fields, matrix.notes), names=matrix.names, _model=model)


def _both(penalty: Any, name: str) -> Any:
    if not np.iterable(penalty) or isinstance(penalty, str):
        return None if penalty is None else (penalty, penalty)
    if len(pair := tuple(penalty)) != 2:
        raise ValueError(f"{name} must be a number, or a pair for the weights and the components")
    return pair


def _factors(init: Any) -> tuple[Array, Array]:
    if not isinstance(init, tuple | list) or len(init) != 2:
        raise TypeError('init must be "nndsvda", "fcm", "random" or a pair (weights, components)')
    return as_doubles(init[0], "init[0]"), as_doubles(init[1], "init[1]")
