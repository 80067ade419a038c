"""Choosing columns and rows, clustering and factorising."""

from functools import partial
from typing import Any

import datapith as dp
import datapith.sklearn as estimators
import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import NMF
from sklearn.feature_selection import mutual_info_regression

from ..job import threads
from ..jobs import fuzzy, representatives
from ..jobs.grid import PAPER_SCALES
from ..methods import baselines as numpy_baselines
from ..methods import representatives as numpy_representatives
from .task import Task, floats, on_arrays

RANK, CLUSTERS, SIZE, STEPS, RUNS = 6, 7, 40, 50, 10

_RANKING = on_arrays({"NumPy": lambda X: numpy_baselines.rank_by_redundancy(X, list(PAPER_SCALES))})
_SUBSETS = on_arrays(
    {
        "KMeans": partial(representatives.k_means_rows, SIZE),
        "FasterPAM": partial(representatives.medoids, SIZE),
    }
)
_SMALL_FOR_MEDOIDS = {"FasterPAM": lambda n, _: n <= 3000}


def _rankable(n: int, d: int) -> bool:
    return 3 <= d <= 12 and n >= 1000 and n * d * d <= 3e6


def _with_target(X: Any) -> Any:
    return X, np.sqrt(floats(X)[:, 1] * floats(X)[:, 2])


def _scikit_learn_nmf(X: Any) -> float:
    return float(NMF(RANK, random_state=0).fit(X).reconstruction_err_)


def _scikit_learn_runs(X: Any) -> float:
    """The median relative error of fits from random starts."""
    runs = (NMF(RANK, init="random", random_state=seed).fit(X) for seed in range(RUNS))
    return float(np.median([run.reconstruction_err_ for run in runs]) / np.linalg.norm(X))


def _factorisable(n: int, d: int) -> bool:
    return d > RANK and n * (d + 50) <= 3e6


def fits_as_well(ours: float, theirs: float) -> bool:
    return ours <= 1.02 * theirs


def _covers_as_well(ours: Any, theirs: Any) -> bool:
    return representatives.covers_as_well(ours._replace(X=theirs.X), theirs)


def _our_subset(X: Any) -> Any:
    """In the table's own units, like the peers."""
    found = dp.select_representatives(X, size=SIZE, standardize=False)
    return representatives.Subset(X, found.indices)


def _clusterable(n: int, d: int) -> bool:
    return n * (d + 30) <= 5e6


def _same_centers(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, theirs, atol=1e-3 * np.ptp(theirs)))


def _fuzzy_estimator(case: fuzzy.Case) -> Any:
    options: Any = {"fuzziness": case.fuzziness, "init": case.centers, "tol": 0}
    model = estimators.FuzzyCMeans(len(case.centers), max_iter=fuzzy.ITERATIONS, **options)
    return model.fit(case.X).cluster_centers_


def _similarities(X: Any) -> Any:
    """A Gaussian kernel's matrix, and a start for its factor."""
    squares = squareform(pdist(floats(X), "sqeuclidean"))
    start = np.random.default_rng(0).random((len(X), RANK))
    return np.exp(-squares / np.median(squares)), start


def _similarity_factor(name: str) -> Task:
    def prototype(case: Any) -> Any:
        factor = getattr(numpy_representatives, name)
        return factor(case[0].__matmul__, case[1], STEPS, 0)

    return Task(
        name,
        lambda case: getattr(dp, name)(case[0], RANK, init=case[1], max_iter=STEPS, tol=0),
        {"NumPy prototype": prototype},
        lambda n, d: n <= 3000 and d <= 50,
        2,
        prepare=_similarities,
    )


_STARTED = partial(fuzzy.started, n_clusters=5, fuzziness=2.0)

TASKS = [
    Task(
        "select_features(scales)",
        partial(dp.select_features, scales=PAPER_SCALES),
        _RANKING,
        lambda n, d: _rankable(n, d) and d <= 5 and n >= 10_000,
        2,
    ),
    Task("select_features", dp.select_features, _RANKING, _rankable, 3),
    Task(
        "select_features(y)",
        lambda case: dp.select_features(*case),
        {"mutual information": lambda case: mutual_info_regression(*case, n_jobs=threads())},
        lambda n, d: d >= 3 and (n + 500) * d <= 3e5,
        3,
        prepare=_with_target,
    ),
    Task("fuzzy_cmeans", fuzzy.ours, fuzzy.PEERS, _clusterable, 5, _same_centers, _STARTED),
    Task(
        "nmf",
        lambda X: np.sqrt(2 * dp.nmf(X, RANK).losses[-1]),
        on_arrays({"scikit-learn": _scikit_learn_nmf}),
        _factorisable,
        6,
        fits_as_well,
    ),
    Task(
        "consensus_nmf",
        lambda X: np.median(dp.consensus_nmf(X, RANK, RUNS).run_errors),
        on_arrays({"scikit-learn": _scikit_learn_runs}),
        lambda n, d: _factorisable(RUNS * n, d),
        3,
        fits_as_well,
    ),
    Task(
        "select_representatives",
        partial(representatives.our_cores, CLUSTERS),
        on_arrays({"NumPy prototype": partial(representatives.prototype, CLUSTERS)}),
        lambda n, d: n <= 30_000 and n * d <= 1e6,
        4,
    ),
    Task(
        "select_representatives(size)",
        _our_subset,
        _SUBSETS,
        _clusterable,
        5,
        _covers_as_well,
        tried_on=_SMALL_FOR_MEDOIDS,
    ),
    _similarity_factor("symmetric_nmf"),
    _similarity_factor("orthogonal_nmf"),
    Task("sklearn.DimensionSelector", estimators.DimensionSelector().fit, _RANKING, _rankable, 1),
    Task(
        "sklearn.FuzzyCMeans",
        _fuzzy_estimator,
        fuzzy.PEERS,
        _clusterable,
        1,
        _same_centers,
        _STARTED,
    ),
    Task(
        "sklearn.NMF",
        lambda X: np.sqrt(2 * estimators.NMF(RANK).fit(X).result_.losses[-1]),
        on_arrays({"scikit-learn": _scikit_learn_nmf}),
        _factorisable,
        1,
        fits_as_well,
    ),
    Task(
        "sklearn.RepresentativeSampler",
        estimators.RepresentativeSampler(size=SIZE).fit,
        _SUBSETS,
        _clusterable,
        1,
        tried_on=_SMALL_FOR_MEDOIDS,
    ),
]
