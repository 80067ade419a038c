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


def our_subset(objective: str, size: int, X: Any, **options: Any) -> Subset:
    found = dp.select_representatives(X, size=size, objective=objective, **options)
    return Subset(X, found.indices)


def our_test_set(X: Any) -> Subset:
    return Subset(X, dp.split_rows(X).test)


def twins(X: Any, ratio: int = 5, start: int = 0) -> Subset:
    from twinning import twin

    return Subset(X, twin(X, ratio, u1=start).astype(np.intp))


def matches_as_well(ours: Subset, theirs: Subset) -> bool:
    """Whether the energy distance is no larger. In place of all pairs it takes random directions,
    along which it is the mean squared gap between the distribution functions."""
    lines = ours.X @ np.random.default_rng(0).normal(size=(ours.X.shape[1], 64))
    order = lines.argsort(axis=0)
    steps = np.diff(np.take_along_axis(lines, order, 0), axis=0)

    def energy(rows: Any) -> float:
        excess = np.isin(np.arange(len(lines)), rows) / len(rows) - 1 / len(lines)
        return float((excess[order].cumsum(axis=0)[:-1] ** 2 * steps).sum())

    return energy(ours.indices) <= energy(theirs.indices)


def kennard_stone(X: Any) -> Subset:
    from kennard_stone import train_test_split

    rows = train_test_split(X, np.arange(len(X)), test_size=0.2, n_jobs=threads())[2]
    # It lists the row that was chosen last first.
    return Subset(X, rows[::-1])


def our_training_set(X: Any) -> Subset:
    return Subset(X, dp.split_rows(X, objective="cover").train)


def largest_gap(subset: Subset) -> float:
    from sklearn.metrics import pairwise_distances_argmin_min

    return float(pairwise_distances_argmin_min(subset.X, subset.X[subset.indices])[1].max())


def fpsample(method: str, *arguments: int, X: Any) -> Subset:
    import fpsample as peer

    return Subset(X, getattr(peer, method)(X, *arguments, start_idx=0).astype(np.intp))


def _leaves_no_wider_gap(ours: Subset, theirs: Subset) -> bool:
    return largest_gap(ours) <= 1.03 * largest_gap(theirs)


def _mixed_sources(n_rows: int, n_columns: int, n_sources: int) -> Any:
    """Standard scores of a few sources and noise. A kd-tree is at its best on such rows."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_sources)) @ rng.normal(size=(n_sources, n_columns))
    X += 0.1 * rng.normal(size=X.shape)
    return (X - X.mean(axis=0)) / X.std(axis=0)


def _farthest(size: int, n_rows: int, n_columns: int) -> Job:
    # The bucket methods take at most eight columns.
    calls: dict[str, tuple[Any, ...]] = {"fpsample": ("fps_sampling", size)}
    if n_columns <= 8:
        calls = {f"fpsample, h={h}": ("bucket_fps_kdline_sampling", size, h) for h in (5, 7, 9)}
    return Job(
        f"cover-{size}-of-{n_rows}x{n_columns}",
        lambda: np.random.default_rng(0).random((n_rows, n_columns), np.float32),
        partial(our_subset, "cover", size, keep=[0], standardize=False),
        {name: lambda X, call=call: fpsample(*call, X=X) for name, call in calls.items()},
        _leaves_no_wider_gap,
        2,
    )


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
    _subset(None, 10, 1_000_000, 16, "KMeans"),
    *(
        Job(
            f"representatives-{count}-clusters",
            partial(_blobs, 20_000, 16, count, 3.0),
            partial(our_cores, count),
        )
        for count in (20, 100, 200)
    ),
    Job(
        "distribution-20000-of-100000x16",
        partial(_mixed_sources, 100_000, 16, 4),
        partial(our_subset, "distribution", 20_000),
        {"twinning": twins},
        matches_as_well,
        2,
    ),
    Job("distribution-split-1000000x16", partial(_mixed_sources, 1_000_000, 16, 4), our_test_set),
    Job(
        "cover-split-10000x100",
        partial(_mixed_sources, 10_000, 100, 10),
        our_training_set,
        {"kennard-stone": kennard_stone},
        _leaves_no_wider_gap,
        50,
    ),
    _farthest(10_000, 100_000, 3),
    _farthest(4096, 1_000_000, 3),
    _farthest(1000, 20_000, 100),
]
