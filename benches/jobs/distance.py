"""The distance-based estimators of dimension."""

from typing import Any

import datapith as dp
from datapith.datasets import swiss_roll

from ..job import Job, threads
from .neighbors import curved


def skdim_correlation(X: Any) -> Any:
    from skdim.id import CorrInt

    return CorrInt().fit(X).dimension_


def skdim_likelihood(X: Any) -> Any:
    from skdim.id import MLE

    return MLE().fit(X, n_jobs=threads()).dimension_


def within_5_percent(ours: Any, theirs: Any) -> bool:
    return bool(abs(float(ours) / theirs - 1) < 0.05)


def roll() -> Any:
    return swiss_roll(10_000).data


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
