"""Feature selection against the NumPy baseline, and its growth with rows and columns."""

from typing import Any

import datapith as dp
import numpy as np
from datapith import datasets

from ..job import Job
from ..methods import baselines as numpy_baselines

SCALES = range(5, 26)


def mixed_butterfly(n_rows: int, n_columns: int) -> Any:
    """Smooth functions of the butterfly's three sources."""
    sources = datasets.butterfly(n_rows).data[:, [0, 1, 5]] / 5
    return np.tanh(sources @ np.random.default_rng(0).normal(size=(3, n_columns)))


def ranking(name: str, n_rows: int) -> Job:
    return Job(
        name,
        lambda: datasets.butterfly(n_rows).data,
        lambda X: dp.select_features(X, scales=SCALES).ranking.tolist(),
        {"NumPy": lambda X: numpy_baselines.rank_by_redundancy(X, list(SCALES))},
        lambda ours, theirs: ours == theirs,
        10,
    )


def growth(n_rows: int, n_columns: int, scales: range = SCALES) -> list[Job]:
    calls = {
        "scales": lambda X: dp.select_features(X, scales=scales),
        "automatic": dp.select_features,
        "target": lambda X: dp.select_features(X, X[:, 0] * X[:, 1]),
    }
    return [
        Job(
            f"features-{name}-{n_rows}x{n_columns}",
            lambda: mixed_butterfly(n_rows, n_columns),
            call,
        )
        for name, call in calls.items()
    ]


JOBS = [
    ranking("features-ranking-10000x8", 10_000),
    ranking("features-ranking-200000x8", 200_000),
    *growth(100_000, 50),
    *growth(1_000_000, 50),
    # No two rows share a cell of 1,000 columns on finer grids.
    *growth(10_000, 100, range(1, 4)),
    *growth(10_000, 1000, range(1, 4)),
]
