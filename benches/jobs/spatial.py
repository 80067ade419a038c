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


def numpy_shuffles(points: Any, thresholds: Any, scales: list[int]) -> Any:
    """The upper envelope of the slopes above each threshold. The last column holds the values."""
    rng, slopes = np.random.default_rng(0), []
    cells = [(points[:, :2] * scale).astype(np.intp) @ (scale, 1) for scale in scales]
    sizes = (points[:, 2] >= thresholds[:, None]).sum(axis=1)
    for _ in range(199):
        order = rng.permutation(len(points))
        shuffled = [cell[order] for cell in cells]
        counts = [[np.bincount(cell[:size]) for size in sizes] for cell in shuffled]
        pairs = np.array([[count @ count for count in line] for line in counts]) - sizes
        slopes.append(np.polyfit(np.log(scales), np.log(pairs), 1)[0] + 2)
    return np.quantile(slopes, 0.975, axis=0)


def shuffles(n_points: int) -> Job:
    thresholds, scales = np.arange(10) / 10, [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128]
    options: Any = {"thresholds": thresholds, "scales": scales, "window": (0, 1)}
    return Job(
        f"spatial-functional-{n_points}",
        lambda: np.random.default_rng(1).random((n_points, 3)),
        lambda X: dp.functional_morisita(X[:, :2], X[:, 2], n_simulations=199, **options).high,
        {"NumPy": lambda X: numpy_shuffles(X, thresholds, scales)},
        lambda ours, theirs: np.allclose(ours, theirs, atol=0.002),
        5,
    )


JOBS = [
    shuffles(100_000),
    envelope(3600, range(1, 21), 10),
    envelope(3600, range(5, 105, 5), 2),
    envelope(300, range(1, 11), 2),
]
