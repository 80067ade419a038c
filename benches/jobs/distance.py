"""The distance-based estimators of dimension. Run as a module, it prints their accuracy."""

import warnings
from functools import partial
from typing import Any

import datapith as dp
import numpy as np
from datapith import datasets
from datapith.datasets import swiss_roll

from ..job import Job, threads
from .neighbors import curved, with_peers_loaded


def skdim_correlation(X: Any) -> Any:
    from skdim.id import CorrInt

    return CorrInt().fit(X).dimension_


def skdim_likelihood(X: Any) -> Any:
    from skdim.id import MLE

    return MLE().fit(X, n_jobs=threads()).dimension_


def within_5_percent(ours: Any, theirs: Any) -> bool:
    return bool(abs(float(ours) / theirs - 1) < 0.05)


roll = with_peers_loaded(lambda: swiss_roll(10_000).data, "skdim.id")


JOBS = [
    Job(
        "correlation-roll-10000x3",
        roll,
        dp.correlation_dimension,
        {"CorrInt": skdim_correlation},
        within_5_percent,
        100,
    ),
    Job(
        "levina-bickel-roll-10000x3",
        roll,
        dp.levina_bickel_dimension,
        {"MLE": skdim_likelihood},
        within_5_percent,
        5,
    ),
    # CorrInt needs an n × n matrix, so these have no peer. They show how time and memory grow.
    Job("correlation-roll-100000x3", lambda: swiss_roll(100_000).data, dp.correlation_dimension),
    Job("correlation-roll-1000000x3", lambda: swiss_roll(1_000_000).data, dp.correlation_dimension),
    Job(
        "correlation-manifold-100000x100", lambda: curved(100_000, 100, 5), dp.correlation_dimension
    ),
    Job(
        "correlation-manifold-1000000x100",
        lambda: curved(1_000_000, 100, 5),
        dp.correlation_dimension,
    ),
]

KNOWN = {
    "Swiss roll": swiss_roll,
    "3-cube in 20 columns": partial(datasets.cube, dimension=3, n_columns=20),
    "5-sphere": partial(datasets.sphere, dimension=5),
    "10-cube": partial(datasets.cube, dimension=10),
    "Cantor set": datasets.cantor_set,
    "Koch curve": datasets.koch_curve,
    "Sierpinski triangle": datasets.sierpinski_triangle,
    "Menger sponge": datasets.menger_sponge,
    "Hénon map": datasets.henon,
    "Lorenz attractor": datasets.lorenz,
}


def print_accuracy(n_draws: int = 5) -> None:
    """The mean estimate and the mean absolute error over a few draws of 10,000 rows."""
    warnings.simplefilter("ignore", dp.UnreliableWarning)
    estimators = dp.correlation_dimension, dp.levina_bickel_dimension, dp.two_nn_dimension
    print("| Data | Dimension | Correlation | Levina-Bickel | TwoNN |\n" + "|---" * 5 + "|")
    for name, draw in KNOWN.items():
        tables = [draw(10_000, random_state=seed) for seed in range(n_draws)]  # type: ignore[operator]
        truth, cells = tables[0].dimension, []
        for estimate in estimators:
            results = [estimate(table.data) for table in tables]
            found = np.array([result.dimension for result in results])
            flag = "" if all(result.reliable for result in results) else ", flagged"
            cells.append(f"{found.mean():.2f} ({np.abs(found / truth - 1).mean():.1%}{flag})")
        print(f"| {name} | {truth:.3g} | {' | '.join(cells)} |")


if __name__ == "__main__":
    print_accuracy()
