"""Representative rows: the clusters' cores, and subsets of a given size."""

from functools import partial
from typing import Any, NamedTuple

import datapith as dp
import numpy as np

from ..job import Job, threads
from ..methods import representatives as numpy_representatives


class Cores(NamedTuple):
    labels: Any
    share_kept: float


class Subset(NamedTuple):
    X: Any
    indices: Any


def _blobs(n_rows: int, n_columns: int, n_clusters: int, spread: float) -> Any:
    from sklearn.datasets import make_blobs

    return make_blobs(n_rows, n_columns, centers=n_clusters, cluster_std=spread, random_state=0)[0]


def our_cores(n_clusters: int, X: Any) -> Cores:
    found = dp.select_representatives(X, n_clusters)
    return Cores(found.labels, len(found.indices) / len(X))


def prototype(n_clusters: int, X: Any) -> Cores:
    model = numpy_representatives.fit(X, n_clusters)
    return Cores(model.labels, len(model.representatives) / len(X))


def same_cores(ours: Cores, theirs: Cores) -> bool:
    """The landmarks differ, and with them the rows at the clusters' borders."""
    from sklearn.metrics import adjusted_rand_score

    alike = adjusted_rand_score(ours.labels, theirs.labels) > 0.9
    return bool(alike and abs(ours.share_kept - theirs.share_kept) < 0.1)


def our_rows(size: int, X: Any) -> Subset:
    return Subset(X, dp.select_representatives(X, size=size).indices)


def medoids(size: int, X: Any) -> Subset:
    from kmedoids import fasterpam
    from sklearn.metrics import pairwise_distances

    found = fasterpam(pairwise_distances(X), size, random_state=0, n_cpu=threads())
    return Subset(X, found.medoids.astype(np.intp))


def k_means_rows(size: int, X: Any) -> Subset:
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances_argmin

    centers = KMeans(size, n_init=1, random_state=0).fit(X).cluster_centers_
    return Subset(X, pairwise_distances_argmin(centers, X))


def covers_as_well(ours: Subset, theirs: Subset) -> bool:
    """Whether the mean distance to the nearest chosen row is within 5% of the peer's."""
    from sklearn.metrics import pairwise_distances_argmin_min

    gaps = [pairwise_distances_argmin_min(X, X[rows])[1].mean() for X, rows in (ours, theirs)]
    return bool(gaps[0] <= 1.05 * gaps[1])


def _cores(target: float | None, n_rows: int, n_columns: int, count: int, spread: float) -> Job:
    return Job(
        f"representatives-{n_rows}x{n_columns}",
        partial(_blobs, n_rows, n_columns, count, spread),
        partial(our_cores, count),
        {"NumPy prototype": partial(prototype, count)},
        same_cores,
        target,
    )


def _subset(target: float | None, size: int, n_rows: int, n_columns: int, *peers: str) -> Job:
    known = {"FasterPAM": medoids, "KMeans": k_means_rows}
    return Job(
        f"subset-{size}-of-{n_rows}x{n_columns}",
        partial(_blobs, n_rows, n_columns, 10, 5.0),
        partial(our_rows, size),
        {name: partial(known[name], size) for name in peers},
        covers_as_well,
        target,
    )


JOBS = [
    _cores(25, 1_000_000, 16, 10, 5.0),
    _cores(3, 400, 10_000, 40, 25.0),
    _cores(None, 2000, 8, 5, 3.0),
    _subset(5, 100, 20_000, 64, "FasterPAM"),
    # FasterPAM's matrix would take 80 GB.
    _subset(3, 1000, 100_000, 16, "KMeans"),
    _subset(None, 50, 2000, 30, "FasterPAM", "KMeans"),
]
