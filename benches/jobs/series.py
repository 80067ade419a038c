"""One delay embedding against the n by n method of nolds' corr_dim, written in NumPy."""

import warnings
from typing import Any

import datapith as dp
import numpy as np
from datapith import datasets

from ..job import Job

EMBEDDING = 4


def ours(x: Any) -> float:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dp.UnreliableWarning)
        return dp.series_dimension(x, embedding_dimensions=EMBEDDING, lag=1).dimension


def all_distances(x: Any) -> float:
    vectors = np.lib.stride_tricks.sliding_window_view(x, EMBEDDING)
    distances = np.empty((len(vectors), len(vectors)))
    for row, vector in zip(distances, vectors, strict=True):
        row[:] = np.sqrt(((vectors - vector) ** 2).sum(axis=1))
    radii = x.std() * np.geomspace(0.1, 0.5, 55)
    pairs = [np.count_nonzero(distances < radius) - len(vectors) for radius in radii]
    return float(np.polyfit(np.log(radii), np.log(pairs), 1)[0])


def henon(n_values: int) -> Any:
    return datasets.henon(n_values).data[:, 0].copy()


JOBS = [
    Job(
        "series-one-embedding-1e4",
        lambda: henon(10**4),
        ours,
        {"NumPy": all_distances},
        lambda ours, theirs: abs(ours - theirs) < 0.1,
        100,
    ),
    Job("series-default-1e6", lambda: henon(10**6), dp.series_dimension),
]
