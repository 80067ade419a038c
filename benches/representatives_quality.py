"""Prints the tables of docs/accuracy.md for rows, or those that are named as arguments."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import datapith as dp
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

from .job import shared_path
from .jobs.representatives import k_means_rows, kennard_stone, medoids, our_rows, our_subset, twins
from .quality import judges

SPLITS = 10
NUMERIC = (
    "abalone",
    "breast_cancer_original",
    "concrete",
    "digits",
    "ionosphere",
    "landsat_satellite",
    "page_blocks",
    "parkinsons_telemonitoring",
    "quakes_fiji",
)
#: Each takes the rows, the size and the number of classes.
CHOOSERS: dict[str, Callable[[Any, int, int], Any]] = {
    "`size`": lambda X, size, _: our_rows(size, X).indices,
    "`size`, `n_clusters`": lambda X, size, n: dp.select_representatives(X, n, size=size).indices,
    "FasterPAM": lambda X, size, _: medoids(size, X).indices,
    "k-means' rows": lambda X, size, _: k_means_rows(size, X).indices,
    "Random": lambda X, size, _: np.random.default_rng(size).permutation(len(X))[:size],
}


def _load(name: str) -> tuple[Any, Any]:
    if name in ("faces", "Landsat"):
        file = "orl_faces_28x23" if name == "faces" else "landsat_satellite"
        frame = pd.read_csv(shared_path(f"data/{file}.csv")).drop(columns="shot", errors="ignore")
        classes = frame.pop("subject" if name == "faces" else "classes")
        return frame.to_numpy(float), pd.factorize(classes)[0]
    X, y = getattr(datasets, f"load_{name.replace(' ', '_')}")(return_X_y=True)
    return scale(X) if name in ("wine", "breast cancer") else X, y


def _purity(labels: Any, y: Any, judged: Any, voters: Any) -> float:
    """The share of the judged rows in the majority class of their cluster's voters."""
    votes = np.zeros((labels.max() + 1, y.max() + 1))
    np.add.at(votes, (labels[voters], y[voters]), 1)
    return float(np.mean(votes.argmax(1)[labels[judged]] == y[judged]))


def purities() -> Iterator[list[str]]:
    yield ["Data", "Kept", "Whole clusters", "Cores, own majority", "Cores, cluster's majority"]
    for name in ("iris", "wine", "breast cancer", "digits", "faces"):
        X, y = _load(name)
        found, everyone = dp.select_representatives(X, len(set(y))), np.arange(len(y))
        readings = [(everyone, everyone), (found.indices, found.indices), (found.indices, everyone)]
        shares = (f"{_purity(found.labels, y, *rows):.3f}" for rows in readings)
        yield [name, f"{len(found.indices) / len(y):.0%}", *shares]


def _accuracy(split: list[Any], rows: Any) -> float:
    X, held_out, y, answers = split
    return 100 * float(np.mean(y[rows][pairwise_distances_argmin(held_out, X[rows])] == answers))


def accuracies() -> Iterator[list[str]]:
    yield ["Data", *CHOOSERS]
    means = []
    for name in ("digits", "faces", "Landsat", "wine", "breast cancer"):
        X, y = _load(name)
        count, scores = len(set(y)), []
        for seed in range(SPLITS):
            split = train_test_split(X, y, test_size=0.4, random_state=seed, stratify=y)
            for per_class in (1, 2) if name == "faces" else (2, 5, 10):
                picks = (choose(split[0], per_class * count, count) for choose in CHOOSERS.values())
                scores.append([_accuracy(split, rows) for rows in picks])
        means.append(np.mean(scores, axis=0))
        yield [name, *(f"{score:.1f}" for score in means[-1])]
    yield ["**Mean**", *(f"{score:.2f}" for score in np.mean(means, axis=0))]
    X, y = datasets.make_blobs(120_000, 16, centers=10, cluster_std=5, random_state=0)
    split = train_test_split(X, y, train_size=100_000, shuffle=False)
    cells = [
        "" if name == "FasterPAM" else f"{_accuracy(split, choose(split[0], 1000, 10)):.1f}"
        for name, choose in CHOOSERS.items()
    ]
    yield ["1,000 of 100,000 × 16, ten blobs", *cells]


def _gower_ratio(name: str) -> float:
    from kmedoids import fasterpam

    frame = judges.load(name)[0]
    distances = judges.gower(frame)
    ours, theirs = (
        dp.select_representatives(frame, size=10),
        fasterpam(distances, 10, random_state=0, n_cpu=1),
    )
    cost = judges.typical_cost(distances)
    return float(cost(ours.indices) / cost(theirs.medoids))


def _numeric_tables() -> Iterator[Any]:
    """Standard scores of at most 3,000 rows, since both peers standardise."""
    for name in NUMERIC:
        frame = pd.read_csv(shared_path(f"data/{name}.csv")).select_dtypes("number").dropna()
        X = frame.sample(frac=1, random_state=0)[:3000].to_numpy(float)
        yield scale(X[:, X.std(axis=0) > 0])


def objectives() -> Iterator[list[str]]:
    yield ["Objective", "Cost", "Tables", "Against", "Mean ratio", "Worst"]
    energies, gaps = [], []
    for X in _numeric_tables():
        distances = judges.euclidean(X)
        energy, gap = judges.energy_cost(distances), judges.cover_cost(distances)
        for ratio in 5, 20:
            theirs = twins(X, ratio).indices
            ours = our_subset("distribution", len(theirs), X, standardize=False).indices
            energies.append(energy(ours) / energy(theirs))
        order = kennard_stone(X).indices
        ours = our_subset("cover", len(X) // 2, X, standardize=False).indices
        gaps += [gap(ours[:size]) / gap(order[:size]) for size in (len(X) // 20, len(X) // 5)]
    rows = [
        (
            "typical",
            "Mean Gower distance, 10 rows",
            "14 mixed",
            "FasterPAM",
            [*map(_gower_ratio, judges.TABLES)],
        ),
        ("distribution", "Energy distance, 5% and 20%", "9 numeric", "twinning", energies),
        ("cover", "Largest gap, 5% and 20%", "9 numeric", "kennard-stone", gaps),
    ]
    for objective, *cells, ratios in rows:
        yield [f'`"{objective}"`', *cells, f"{np.mean(ratios):.2f}", f"{max(ratios):.2f}"]


def rounds() -> Iterator[list[str]]:
    X, y = (
        np.load(shared_path(f"data/embeddings/minilm_clinc150{end}.npy")) for end in ("", "_labels")
    )
    split = train_test_split(X.astype(np.float32), y, test_size=0.2, random_state=0)

    def accuracy(sizes: tuple[int, ...], seed: int) -> float:
        rows = None
        for size in np.cumsum(sizes):
            rows = dp.select_representatives(
                split[0], size=size, keep=rows, random_state=seed
            ).indices
        return _accuracy(split, rows)

    plans = [(100,), (144,), (145,), (200,), (100, 100), (50, 50, 50, 50), (300,), (400,)]
    yield ["Rows", *(" + ".join(map(str, sizes)) for sizes in plans)]
    yield [
        "Accuracy",
        *(f"{np.mean([accuracy(own, seed) for seed in range(5)]):.1f}" for own in plans),
    ]


if __name__ == "__main__":
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    tables = {table.__name__: table for table in (objectives, rounds, accuracies, purities)}
    for name in sys.argv[1:] or tables:
        for position, row in enumerate(tables[name]()):
            print("| " + " | ".join(row) + " |" + ("\n" + "|---" * len(row) + "|") * (not position))
        print()
