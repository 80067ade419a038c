"""Simulation envelopes against the same in NumPy."""

from typing import Any

import datapith as dp
import numpy as np

from ..job import Job

SIMULATIONS = 999


def numpy_envelope(points: Any, scales: range) -> Any:
    rng, n = np.random.default_rng(0), len(points)
    indices = np.empty((SIMULATIONS, len(scales)))
    for row in indices:
        xy = rng.random((2, n))
        for i, scale in enumerate(scales):
            x, y = (xy * scale).astype(np.intp)
            counts = np.bincount(x * scale + y)
            row[i] = scale**2 * (counts @ counts - n) / (n * (n - 1))
    return np.quantile(indices, 0.975, axis=0)


def envelope(n_points: int, scales: range, target: float) -> Job:
    return Job(
        f"spatial-envelope-{n_points}-to-{scales[-1]}",
        lambda: np.random.default_rng(1).random((n_points, 2)),
        lambda X: dp.morisita_index(X, scales=scales, window=(0, 1), n_simulations=999).high,
        {"NumPy": lambda X: numpy_envelope(X, scales)},
        lambda ours, theirs: np.allclose(ours, theirs, rtol=0.05),
        target,
    )


JOBS = [
    envelope(3600, range(1, 21), 10),
    envelope(3600, range(5, 105, 5), 2),
    envelope(300, range(1, 11), 2),
]
