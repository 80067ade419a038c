"""Non-negative matrix factorisation."""

from typing import Any, Literal, TypeAlias

import numpy as np

from .. import _native
from .._input.sparse import as_matrix
from .._input.table import as_doubles
from .._results.base import with_notes
from .._results.factorization import ConsensusFactorization, Factorization, RankCurve
from .._types import Array, NanPolicy, Progress, TableLike

__all__ = ["ConsensusFactorization", "Factorization", "RankCurve", "consensus_nmf", "nmf"]

#: One strength for both factors, or one for the weights and one for the components.
Penalty: TypeAlias = float | tuple[float, float]
Loss: TypeAlias = Literal["frobenius", "kullback-leibler"]
Start: TypeAlias = Literal["nndsvda", "nndsvd", "nndsvdar", "fcm", "random"]


def nmf(
    X: TableLike,
    n_components: int | None = None,
    *,
    loss: Loss = "frobenius",
    solver: Literal["auto", "hals", "mu"] = "auto",
    init: Start | tuple[TableLike, TableLike] = "nndsvda",
    l1: Penalty = 0.0,
    l2: Penalty = 0.0,
    max_components: int = 100,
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
    n_components : int, optional
        By default the rank that best predicts held-out cells, or that of the factors in `init`.
        At most the number of rows and of columns, unless the start is random or given.
    loss : {"frobenius", "kullback-leibler"}
        Half the squared error, or the divergence that suits counts.
    solver : {"auto", "hals", "mu"}
        "auto" is HALS for the Frobenius loss and otherwise multiplicative updates, both with
        extrapolation. "mu" is Lee and Seung's plain updates, which never raise the loss.
    init : {"nndsvda", "nndsvd", "nndsvdar", "fcm", "random"} or (weights, components)
        Start from singular vectors (with their zeros filled in evenly, kept, or filled in at
        random), from fuzzy c-means, at random, or from these factors.
    l1, l2 : float or (float, float)
        Add ``l1 * Z.sum() + l2 / 2 * (Z**2).sum()`` to the loss for each factor ``Z``.
        A pair is for the weights and the components.
    max_components : int
        The highest rank to try, where the rank is chosen.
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

    Notes
    -----
    A fit reads the table in place, CSR included, and the choice of rank copies its sample in
    float32. A dense table of 8,000 rows or more gets a warm start on a sample, which another order
    of the rows changes. The error of a sparse fit comes from sums, so it is not resolved below
    about 1e-8, or 1e-3 in float32. `l1` and `l2` are not multiplied by the table's size.

    To choose the rank, copies of a row count once and a wide table is transposed. Under the
    Frobenius loss, rows and columns are scaled to equal noise, and `curve` is the loss of the
    scaled table. The result is a fresh fit of the table as given. If every part is weaker than the
    noise, rank 1 may be called reliable.

    With the note `no_structure`, one component was fitted. `too_few_points` says that no cells can
    be held out of under 10 rows and under 10 columns, and `unused_components` that no row has
    weight in some. `max_iter`, `missing`, `all_zero` and `sampled` only describe the fit.

    References
    ----------
    Lee and Seung (2001) for the updates; Owen and Perry (2009) for holding out cells.

    Examples
    --------
    >>> import datapith as dp
    >>> found = dp.nmf([[1, 2], [2, 4], [3, 6]], 1)
    >>> (found.transform([[5, 10]]) @ found.components).round(6).tolist()
    [[5.0, 10.0]]
    """
    matrix = as_matrix(X)
    model = {"loss": loss, "l1": penalty_pair(l1, "l1"), "l2": penalty_pair(l2, "l2"), "tol": tol}
    model["nan_policy"] = nan_policy
    named = init is None or isinstance(init, str)
    fields = _native.nmf(
        matrix,
        n_components,
        None if named else _factors(init),
        init=init if named else None,
        solver=solver,
        max_components=max_components,
        max_iter=max_iter,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
        **model,
    )
    if fields["curve"] is not None:
        fields["curve"] = RankCurve(**fields["curve"])
    return Factorization(**with_notes(fields, matrix.notes), names=matrix.names, _model=model)


def consensus_nmf(
    X: TableLike,
    n_components: int,
    n_runs: int = 100,
    *,
    loss: Loss = "frobenius",
    max_iter: int = 1000,
    tol: float = 2e-5,
    nan_policy: NanPolicy = "raise",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> ConsensusFactorization:
    """The components that many fits from random starts agree on, and how well they agree.

    Each run's components are matched one to one with the consensus, which is their median. The
    weights are then fitted to it.

    Parameters
    ----------
    X : table or SciPy sparse matrix of shape (n_rows, n_columns)
        No entry may be negative. A sparse matrix stays sparse.
    n_components : int
        ``nmf(X).n_components`` is the rank that the table supports.
    n_runs : int
        From 2 to 10,000.
    loss : {"frobenius", "kullback-leibler"}
    max_iter : int
    tol : float
        These three are those of each run, as in `nmf`.
    nan_policy : {"raise", "omit"}
        "omit" fits the cells that are there, and keeps every row.
    random_state : int
    n_jobs : int, optional
    progress : bool or callable

    Returns
    -------
    ConsensusFactorization

    Notes
    -----
    It copies the table in float32, and keeps every run's components. If the runs disagree, the note
    is `unstable_components`.

    References
    ----------
    Kotliar and others (2019).

    Examples
    --------
    >>> import datapith as dp
    >>> found = dp.consensus_nmf([[6, 0, 8], [0, 1, 0], [3, 2, 4]], 2)
    >>> found.components.round(2).tolist(), found.reliable
    ([[0.6, 0.0, 0.8], [0.0, 1.0, 0.0]], True)
    """
    matrix = as_matrix(X)
    model = {"loss": loss, "tol": tol, "nan_policy": nan_policy}
    fields = _native.consensus_nmf(
        matrix,
        n_components,
        n_runs=n_runs,
        max_iter=max_iter,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
        **model,
    )
    fields = with_notes(fields, matrix.notes)
    return ConsensusFactorization(**fields, names=matrix.names, _model=model)


def penalty_pair(penalty: Any, name: str) -> Any:
    """A penalty as its strengths for the weights and for the components."""
    if not np.iterable(penalty) or isinstance(penalty, str):
        return None if penalty is None else (penalty, penalty)
    if len(pair := tuple(penalty)) != 2:
        raise ValueError(f"{name} must be a number, or a pair for the weights and the components")
    return pair


def _factors(init: Any) -> tuple[Array, Array]:
    if not isinstance(init, tuple | list) or len(init) != 2:
        raise TypeError('init must be a name, such as "nndsvda", or a pair (weights, components)')
    return as_doubles(init[0], "init[0]"), as_doubles(init[1], "init[1]")
