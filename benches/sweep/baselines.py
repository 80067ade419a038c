"""NumPy for the functions that have no peer and no baseline among the named jobs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..jobs.grid import PAPER_SCALES
from ..methods import baselines as numpy_baselines


def _cell_counts(U: Any, scales: range) -> Iterator[Any]:
    """At each scale, the counts of the cells of the unit cube. Empty ones may be left out."""
    for scale in scales:
        key = np.zeros(len(U), np.int64)
        for column in U.T:
            key *= scale
            key += np.minimum((column * scale).astype(np.int64), scale - 1)
        is_dense = scale ** U.shape[1] < 4 * len(U)
        yield np.bincount(key) if is_dense else np.unique(key, return_counts=True)[1]


def renyi(X: Any, orders: Any) -> Any:
    """The dimension of each order but 1, on the paper's scales."""
    U, sums = numpy_baselines.unit_columns(X), []
    for counts in _cell_counts(U, PAPER_SCALES):
        cells = np.bincount(counts)[1:]
        sizes = np.flatnonzero(cells)
        sums.append(cells[sizes] @ ((sizes[:, None] + 1) / len(X)) ** orders)
    return np.polyfit(np.log(PAPER_SCALES), np.log(sums), 1)[0] / (1 - orders)


def functional_morisita(points: Any, values: Any, thresholds: Any, scales: range, n: int) -> Any:
    """The slopes above each threshold, for the values as they are and for `n` shuffles of them."""
    U, rng = numpy_baselines.unit_columns(points), np.random.default_rng(0)
    cells = [np.minimum((U * scale).astype(np.intp), scale - 1) @ [scale, 1] for scale in scales]
    logs = np.empty((n + 1, len(thresholds), len(scales)))
    for shuffle in logs:
        for row, threshold in zip(shuffle, thresholds, strict=True):
            kept = np.flatnonzero(values >= threshold)
            counts = (np.bincount(cell[kept]) for cell in cells)
            row[:] = [np.log(count @ count - len(kept)) for count in counts]
        values = rng.permutation(values)
    return np.polyfit(np.log(scales), logs.reshape(-1, len(scales)).T, 1)[0]


def profile(X: Any) -> Any:
    """The dimension from the k-th and the 2k-th neighbours of up to 2,000 distinct rows."""
    from sklearn.neighbors import NearestNeighbors

    X = np.unique(X, axis=0)
    search = NearestNeighbors(n_neighbors=min(65, len(X))).fit(X)
    distances = search.kneighbors(X[:: len(X) // 2000 + 1])[0]
    ranks = 2 ** np.arange(int(np.log2(distances.shape[1] - 1)) + 1)
    return np.log(2) / np.diff(np.log(distances[:, ranks]).mean(axis=0))
