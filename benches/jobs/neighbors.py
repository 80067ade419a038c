"""Exact pair counts and nearest neighbours."""

import contextlib
import importlib
from collections.abc import Callable
from typing import Any

import datapith as dp
import numpy as np
from datapith.datasets import swiss_roll

from ..job import Job, threads

K = 20
ROLL_RADII = np.geomspace(0.02, 1, 20)
#: From a few dozen pairs to nearly all, for Gaussian rows of 64 columns.
WIDE_RADII = np.geomspace(7, 15, 20)


def gaussian(n_rows: int, n_columns: int, dtype: str = "f8", seed: int = 0) -> Any:
    return np.random.default_rng(seed).standard_normal((n_rows, n_columns), dtype=dtype)


def curved(n_rows: int, n_columns: int, dimension: int, dtype: str = "f4") -> Any:
    """Sinusoids of random linear forms of a cube's coordinates."""
    rng = np.random.default_rng(0)
    forms = rng.normal(size=(dimension, n_columns)) * 1.5 / np.sqrt(dimension)
    angles = rng.uniform(-1, 1, (n_rows, dimension)).astype(dtype) @ forms.astype(dtype)
    angles += rng.uniform(0, 2 * np.pi, n_columns)
    return np.sin(angles, out=angles)


def with_peers_loaded(data: Callable[[], Any], *modules: str) -> Callable[[], Any]:
    """A slow peer is timed once, and that one call must not include its import."""

    def load() -> Any:
        for module in modules:
            with contextlib.suppress(ImportError):
                importlib.import_module(module)
        return data()

    return load


def scipy_pairs(X: Any, radii: Any) -> Any:
    from scipy.spatial import cKDTree

    tree = cKDTree(X)
    return (tree.count_neighbors(tree, radii) - len(X)) // 2


def sklearn_pairs(X: Any, radii: Any) -> Any:
    from sklearn.neighbors import KDTree

    return (KDTree(X).two_point_correlation(X, radii, dualtree=True) - len(X)) // 2


def blas_pairs(X: Any, radii: Any, block: int = 256) -> Any:
    lengths, counts = np.einsum("ij,ij->i", X, X), np.zeros(len(radii) + 1, dtype=np.int64)
    for start in range(0, len(X), block):
        squares = -2 * X[start : start + block] @ X[start:].T
        squares += lengths[start:]
        squares += lengths[start : start + block, None]
        squares[np.tril_indices(len(squares))] = np.inf
        counts += np.bincount(np.searchsorted(radii**2, squares.ravel()), minlength=len(counts))
    return counts.cumsum()[:-1]


def scipy_tree(X: Any) -> Any:
    from scipy.spatial import cKDTree

    return cKDTree(X).query(X, K + 1, workers=threads())[0][:, 1:]


def pykdtree(X: Any) -> Any:
    from pykdtree.kdtree import KDTree

    return KDTree(X).query(X, K + 1)[0][:, 1:]


def faiss_flat(X: Any, queries: Any = None, k: int = K) -> Any:
    import faiss

    X = X.astype("f4", copy=False)
    if queries is None:
        return np.sqrt(faiss.knn(X, X, k + 1)[0][:, 1:])
    return np.sqrt(faiss.knn(queries, X, k)[0])


def sklearn_brute(X: Any) -> Any:
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=K, algorithm="brute").fit(X).kneighbors()[0]


def close(ours: Any, theirs: Any) -> bool:
    """Peers that work in single precision are not exact."""
    return bool(np.allclose(ours, theirs, rtol=1e-3))


def pairs_job(name: str, data: Callable[[], Any], radii: Any, peers: Any, target: float) -> Job:
    return Job(
        f"pairs-{name}",
        data,
        lambda X: dp.pair_counts(X, radii).counts,
        {label: lambda X, peer=peer: peer(X, radii) for label, peer in peers.items()},  # type: ignore[misc]
        np.array_equal,
        target,
    )


def self_job(name: str, data: Callable[[], Any], peers: Any, target: float) -> Job:
    return Job(
        f"neighbors-{name}",
        with_peers_loaded(data, "faiss", "sklearn.neighbors"),
        lambda X: dp.nearest_neighbors(X, K).distances,
        peers,
        close,
        target,
    )


def queries_job(name: str, n_rows: int, n_queries: int, n_columns: int, k: int) -> Job:
    return Job(
        f"neighbors-{name}",
        with_peers_loaded(
            lambda: (
                gaussian(n_rows, n_columns, "f4"),
                gaussian(n_queries, n_columns, "f4", seed=1),
            ),
            "faiss",
        ),
        lambda data: dp.nearest_neighbors(data[0], k, queries=data[1]).distances,
        {"faiss flat": lambda data: faiss_flat(data[0], data[1], k)},
        close,
        2,
    )


TREES = {"cKDTree": scipy_tree, "pykdtree": pykdtree}
FLAT = {"faiss flat": faiss_flat, "scikit-learn": sklearn_brute}

# On Gaussian rows of 16 columns or more a kd-tree visits most leaves, and is far behind the flat
# searches; the same goes for the trees' pair counts at 64 columns.
JOBS = [
    pairs_job(
        "roll-20000x3",
        lambda: swiss_roll(20_000).data,
        ROLL_RADII,
        {"SciPy": scipy_pairs, "scikit-learn": sklearn_pairs},
        25,
    ),
    pairs_job(
        "gaussian-10000x64", lambda: gaussian(10_000, 64), WIDE_RADII, {"BLAS": blas_pairs}, 5
    ),
    self_job("roll-200000x3", lambda: swiss_roll(200_000).data, TREES, 3),
    self_job("gaussian-20000x384", lambda: gaussian(20_000, 384, "f4"), FLAT, 2),
    self_job("manifold-20000x384", lambda: curved(20_000, 384, 10), FLAT, 4),
    self_job("gaussian-50000x8", lambda: gaussian(50_000, 8), TREES | FLAT, 2),
    self_job("gaussian-50000x16", lambda: gaussian(50_000, 16), FLAT, 2),
    self_job("gaussian-50000x32", lambda: gaussian(50_000, 32), FLAT, 2),
    self_job("gaussian-50000x64", lambda: gaussian(50_000, 64), FLAT, 2),
    self_job("manifold-50000x16", lambda: curved(50_000, 16, 3, "f8"), TREES, 2),
    queries_job("2000-queries-300000x384", 300_000, 2000, 384, K),
    queries_job("300000-queries-4096x16", 4096, 300_000, 16, 4),
]
