"""The choice of columns against Boruta and the NumPy baseline, and its growth with the table."""

from functools import partial
from typing import Any

import datapith as dp
import numpy as np
from datapith import datasets

from ..columns import peers
from ..job import Job
from ..methods import baselines as numpy_baselines
from ..quality import judges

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


def for_target(table: str) -> Job:
    """The two agree if Boruta, which keeps every relevant column, keeps our first."""
    return Job(
        f"features-target-{table}",
        partial(judges.load, table),
        lambda task: dp.select_features(*task).selected,
        {"Boruta": lambda task: peers.boruta(*task)},
        lambda ours, theirs: ours[0] in theirs,
        5,
    )


CALLS = {
    "scales": lambda X: dp.select_features(X, scales=SCALES),
    "automatic": dp.select_features,
    "target": lambda X: dp.select_features(X, X[:, 0] * X[:, 1]),
}


def growth(n_rows: int, n_columns: int, *names: str) -> list[Job]:
    table = partial(mixed_butterfly, n_rows, n_columns)
    return [Job(f"features-{name}-{n_rows}x{n_columns}", table, CALLS[name]) for name in names]


JOBS = [
    ranking("features-ranking-10000x8", 10_000),
    ranking("features-ranking-200000x8", 200_000),
    *map(for_target, ["titanic", "adult", "ames", "tissue"]),
    *growth(100_000, 50, *CALLS),
    *growth(1_000_000, 50, *CALLS),
    *growth(10_000, 1000, "automatic", "target"),
    *growth(200, 200_000, "automatic", "target"),
]
