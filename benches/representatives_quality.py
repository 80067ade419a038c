"""Prints the accuracy tables of docs/representatives.md."""

import os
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
from .jobs.representatives import k_means_rows, medoids, our_rows

SPLITS = 10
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


if __name__ == "__main__":
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    for table in (purities(), accuracies()):
        for position, row in enumerate(table):
            print("| " + " | ".join(row) + " |" + ("\n" + "|---" * len(row) + "|") * (not position))
        print()
