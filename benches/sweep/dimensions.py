"""The estimators of dimension, and the searches and counts beneath them."""

from functools import partial
from typing import Any

import datapith as dp
import datapith.sklearn as estimators
import numpy as np
from scipy.spatial.distance import pdist
from skdim.id import MLE, TwoNN, lPCA

from ..job import threads
from ..jobs import distance, neighbors
from ..jobs.grid import PAPER_SCALES
from ..methods import baselines as numpy_baselines
from . import baselines
from .task import Task, floats, on_arrays

ORDERS = np.array([0, 0.5, 2, 3, 4, 5])


def _searchable(n: int, d: int) -> bool:
    return n * d <= 4e6 and (n * n * (d + 40) <= 2e10 or (d <= 3 and n <= 300_000))


def _estimable(n: int, d: int) -> bool:
    return d > 1 and n <= 100_000 and _searchable(n, d)


def _gridded(n: int, d: int) -> bool:
    """The baseline's keys have 63 bits, and the finest scale needs some cell with two rows."""
    return d <= 12 and n * d <= 1e7 and n * n > 25 ** min(d, 5)


def _mostly_close(ours: Any, theirs: Any) -> bool:
    """Peers that work in single precision lose the small distances of heavy-tailed rows."""
    return bool(np.isclose(ours, theirs, rtol=0.01, atol=0.01 * ours.mean()).mean() > 0.9)


def _with_radii(X: Any) -> Any:
    """Radii that hold from a thousandth to a tenth of the pairs."""
    gaps = pdist(floats(X)[:: len(X) // 200])
    return X, 1.0001 * np.geomspace(*np.quantile(gaps[gaps > 0], [0.001, 0.1]), 12)


def _morisita(X: Any) -> Any:
    return numpy_baselines.morisita(X, list(PAPER_SCALES))


_TWO_NN = on_arrays({"TwoNN": lambda X: TwoNN().fit(X)})
_MLE = on_arrays({"MLE": distance.skdim_likelihood})
_CORRINT = on_arrays({"CorrInt": distance.skdim_correlation})
_LPCA = on_arrays({"lPCA": lambda X: lPCA().fit(X)})
_MORISITA = on_arrays({"NumPy": _morisita})


def _renyi(orders: Any) -> Any:
    return on_arrays({"NumPy": partial(baselines.renyi, orders=np.array(orders, float))})


def _fitted(estimator: type) -> Any:
    return lambda X: estimator().fit(X)


def _square(n: int, d: int) -> bool:
    return n <= 3000 and _estimable(n, d)


def _decomposable(n: int, d: int) -> bool:
    return d > 1 and n * d <= 3e7 and n * d * min(n, d) <= 2e9


TASKS = [
    Task(
        "nearest_neighbors",
        lambda X: dp.nearest_neighbors(X, neighbors.K).distances,
        on_arrays(neighbors.TREES | neighbors.FLAT),
        _searchable,
        8,
        _mostly_close,
        tried_on=dict.fromkeys(neighbors.TREES, lambda n, d: d <= 8 or n * n * d <= 2e9)
        | dict.fromkeys(neighbors.FLAT, lambda n, d: d > 3 or n <= 1000),
    ),
    Task(
        "pair_counts",
        lambda case: dp.pair_counts(*case).counts,
        {
            "SciPy": lambda case: neighbors.scipy_pairs(*case),
            "BLAS": lambda case: neighbors.blas_pairs(np.asarray(case[0], float), case[1]),
        },
        lambda n, d: n <= (30_000 if d <= 2 else 10_000) and _searchable(n, d),
        5,
        np.array_equal,
        _with_radii,
        {"SciPy": lambda n, d: d <= 5 or n <= 1000, "BLAS": lambda n, d: d > 3 or n <= 3000},
    ),
    Task("intrinsic_dimension", dp.intrinsic_dimension, _TWO_NN, _estimable, 7),
    Task("summarize", dp.summarize, _TWO_NN, _estimable, 2),
    Task("two_nn_dimension", dp.two_nn_dimension, _TWO_NN, _estimable, 4),
    Task("levina_bickel_dimension", dp.levina_bickel_dimension, _MLE, _estimable, 4),
    Task("correlation_dimension", dp.correlation_dimension, _CORRINT, _square, 4),
    Task("pca_dimension", dp.pca_dimension, _LPCA, _decomposable, 5),
    Task(
        "local_dimension",
        dp.local_dimension,
        on_arrays({"MLE": lambda X: MLE().fit(X, n_jobs=threads()).dimension_pw_}),
        _estimable,
        3,
    ),
    Task(
        "dimension_profile",
        dp.dimension_profile,
        on_arrays({"scikit-learn": baselines.profile}),
        _estimable,
        3,
    ),
    Task(
        "morisita_dimension(scales)",
        lambda X: dp.morisita_dimension(X, scales=PAPER_SCALES).dimension,
        _MORISITA,
        lambda n, d: _gridded(n, d) and d <= 5,
        5,
        partial(np.isclose, atol=0.01),
    ),
    Task("morisita_dimension", dp.morisita_dimension, _MORISITA, _gridded, 5),
    Task("box_counting_dimension", dp.box_counting_dimension, _renyi([0]), _gridded, 3),
    Task("renyi_dimension", dp.renyi_dimension, _renyi([2]), _gridded, 3),
    Task("renyi_spectrum", partial(dp.renyi_spectrum, q=ORDERS), _renyi(ORDERS), _gridded, 3),
    Task(
        "sklearn.IntrinsicDimension", _fitted(estimators.IntrinsicDimension), _TWO_NN, _estimable, 1
    ),
    Task("sklearn.TwoNN", _fitted(estimators.TwoNN), _TWO_NN, _estimable, 1),
    Task("sklearn.MLE", _fitted(estimators.MLE), _MLE, _estimable, 1),
    Task("sklearn.CorrInt", _fitted(estimators.CorrInt), _CORRINT, _square, 1),
    Task("sklearn.lPCA", _fitted(estimators.lPCA), _LPCA, _decomposable, 1),
    Task("sklearn.Morisita", _fitted(estimators.Morisita), _MORISITA, _gridded, 1),
    Task("sklearn.BoxCounting", _fitted(estimators.BoxCounting), _renyi([0]), _gridded, 1),
    Task("sklearn.Renyi", _fitted(estimators.Renyi), _renyi([2]), _gridded, 1),
]
