"""What studies of embeddings call, and tables that are sparse, or mixed and gappy."""

from functools import partial
from typing import Any

import datapith as dp
import datapith.sklearn as estimators
import numpy as np
import pandas as pd
import skdim.id
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.decomposition import NMF
from sklearn.feature_selection import mutual_info_regression
from sklearn.metrics import pairwise_distances

from ..columns.peers import coded
from ..job import threads
from ..jobs import embeddings, representatives
from .reductions import RANK, SIZE, fits_as_well
from .task import Task, floats, on_arrays

_CLASSES = ("FisherS", "GRIDE", "MADA", "MiND_ML", "MOM", "TLE")
_PARTS = 8


def _spanning_trees(X: Any) -> float:
    """The growth of the tree's length from a quarter of the rows to all."""
    distances, sizes = pairwise_distances(X), np.array([len(X) // 4, len(X) // 2, len(X)])
    lengths = [minimum_spanning_tree(distances[:size, :size]).sum() for size in sizes]
    return float(1 / (1 - np.polyfit(np.log(sizes), np.log(lengths), 1)[0]))


def _participation(X: Any) -> float:
    X = X - X.mean(axis=0)
    products = X.T @ X if len(X) > X.shape[1] else X @ X.T
    return float(np.trace(products) ** 2 / np.square(products).sum())


def _class(name: str) -> Task:
    return Task(
        f"sklearn.{name}",
        lambda X: getattr(estimators, name)().fit(X),
        on_arrays({name: lambda X: getattr(skdim.id, name)().fit(X)}),
        lambda n, d: n <= 1000 and 3 <= d <= 512,
        1,
    )


def _as_counts(X: Any) -> Any:
    """Whole numbers in the twentieth of the cells that are largest in their columns."""
    X = floats(X)
    return sparse.csr_array(np.ceil(5 * X / X.max()) * (np.quantile(X, 0.95, axis=0) <= X))


def _as_mixed(X: Any) -> pd.DataFrame:
    """Every third column is cut into labels, and one cell in twenty is missing."""
    frame, rng = pd.DataFrame(floats(X)).add_prefix("c"), np.random.default_rng(0)
    for name in frame.columns[::3]:
        frame[name] = pd.cut(frame[name].rank(), 5, labels=list("abcde"), ordered=False)
    return frame.mask(rng.random(frame.shape) < 0.05)


def _mixed_with_target(X: Any) -> Any:
    return _as_mixed(X), np.sqrt(floats(X)[:, 1] * floats(X)[:, 2])


TASKS = [
    Task(
        "spanning_tree_dimension",
        dp.spanning_tree_dimension,
        on_arrays({"SciPy": _spanning_trees}),
        lambda n, d: n <= 1000 and d > 1,
        2,
    ),
    Task(
        "participation_ratio",
        dp.participation_ratio,
        on_arrays({"NumPy": _participation}),
        lambda n, d: d > 1 and n * d <= 3e7 and n * d * min(n, d) <= 2e9,
        2,
    ),
    Task(
        "compare_dimensions",
        dp.compare_dimensions,
        {"a loop over MLE": embeddings.loop_over_mle},
        lambda n, d: 1000 <= n <= 10_000 and 1 < d <= 512,
        2,
        prepare=lambda X: np.split(floats(X), _PARTS),
    ),
    *map(_class, _CLASSES),
    Task(
        "split_rows",
        dp.split_rows,
        {"twinning": lambda X: representatives.twins(np.ascontiguousarray(X, float))},
        lambda n, d: n <= 30_000 and n * n * d <= 5e9,
        2,
    ),
    Task(
        "select_representatives(cover)",
        partial(dp.select_representatives, size=SIZE, objective="cover", standardize=False),
        on_arrays({"fpsample": lambda X: representatives.fpsample("fps_sampling", SIZE, X=X)}),
        lambda n, d: n * d <= 5e6,
        2,
    ),
    Task(
        "nearest_neighbors(sparse)",
        lambda X: dp.nearest_neighbors(X, 10).distances,
        {"scikit-learn": embeddings.brute_neighbors},
        lambda n, d: n <= 10_000 and d >= 128 and n * d <= 2e7,
        2,
        np.allclose,
        _as_counts,
    ),
    Task(
        "nmf(sparse)",
        lambda X: np.sqrt(2 * dp.nmf(X, RANK).losses[-1]),
        {"scikit-learn": lambda X: NMF(RANK, random_state=0).fit(X).reconstruction_err_},
        lambda n, d: n <= 30_000 and d >= 128 and n * d <= 2e7,
        2,
        fits_as_well,
        _as_counts,
    ),
    Task(
        "intrinsic_dimension(mixed)",
        partial(dp.intrinsic_dimension, nan_policy="use"),
        {"TwoNN": lambda frame: skdim.id.TwoNN().fit(coded(frame))},
        lambda n, d: n <= 10_000 and 3 <= d <= 128,
        2,
        prepare=_as_mixed,
    ),
    Task(
        "select_features(mixed)",
        lambda case: dp.select_features(*case),
        {
            "mutual information": lambda case: mutual_info_regression(
                coded(case[0]), case[1], n_jobs=threads()
            )
        },
        lambda n, d: d >= 3 and (n + 500) * d <= 3e5,
        2,
        prepare=_mixed_with_target,
    ),
    Task(
        "select_representatives(mixed)",
        partial(dp.select_representatives, size=SIZE),
        {"KMeans": lambda frame: representatives.k_means_rows(SIZE, coded(frame))},
        lambda n, d: 3 <= d <= 128 and n * (d + 30) <= 5e6,
        2,
        prepare=_as_mixed,
    ),
]
