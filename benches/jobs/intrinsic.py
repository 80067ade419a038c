"""``intrinsic_dimension`` beside TwoNN, scikit-dimension's fastest estimator."""

import importlib
from typing import Any

import datapith as dp
import numpy as np

from ..job import Job


def _benchmark_sets() -> list[Any]:
    from skdim.datasets import BenchmarkManifolds

    return list(BenchmarkManifolds(random_state=0).generate(n=2500).values())


def _manifold(n_rows: int, n_columns: int, dimension: int, dtype: type) -> Any:
    """Sinusoids of random linear forms of a cube."""
    # Importing the peer takes seconds, which must not count as its time.
    importlib.import_module("skdim")
    rng = np.random.default_rng(0)
    forms = rng.normal(size=(dimension, n_columns)) / np.sqrt(dimension)
    rows = rng.uniform(-1, 1, (n_rows, dimension)).astype(dtype) @ forms.astype(dtype)
    rows += rng.uniform(0, 2 * np.pi, n_columns).astype(dtype)
    return np.sin(rows, out=rows)


def _ours(rows: Any) -> float:
    return dp.intrinsic_dimension(rows).dimension


def _two_nn(rows: Any) -> float:
    from skdim.id import TwoNN

    return float(TwoNN().fit(rows).dimension_)


def _faiss_queries(rows: Any) -> float:
    """TwoNN from 2,000 exact queries, which is the least that a search-based estimate costs."""
    import faiss

    squares = faiss.knn(rows[:2000], rows, 3)[0]
    return float(2 / np.log(squares[:, 2] / squares[:, 1]).mean())


def _close(ours: Any, theirs: Any) -> bool:
    """TwoNN falls short in many dimensions, so on several sets only the typical one must agree."""
    return bool(np.median(np.abs(np.divide(theirs, ours) - 1)) < 0.15)


JOBS = [
    Job(
        "intrinsic-24-sets-of-2500",
        _benchmark_sets,
        lambda sets: [_ours(rows) for rows in sets],
        {"TwoNN": lambda sets: [_two_nn(rows) for rows in sets]},
        _close,
        target=2,
    ),
    Job(
        "intrinsic-300x8",
        lambda: _manifold(300, 8, 2, np.float64),
        _ours,
        {"TwoNN": _two_nn},
        _close,
    ),
    Job(
        "intrinsic-5000x384",
        lambda: _manifold(5000, 384, 6, np.float32),
        _ours,
        {"TwoNN": _two_nn},
        _close,
    ),
    Job(
        "intrinsic-100000x20",
        lambda: _manifold(100_000, 20, 3, np.float64),
        _ours,
        {"TwoNN": _two_nn},
        _close,
        target=50,
    ),
    Job(
        "intrinsic-1000000x384",
        lambda: _manifold(1_000_000, 384, 8, np.float32),
        _ours,
        {"faiss, 2,000 queries": _faiss_queries},
        _close,
        target=1,
    ),
]
