"""Prints the figures of docs/accuracy.md for NMF and fuzzy c-means.

``python -m benches.factorization_quality [tables per family] [first seed]``
"""

import sys
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import datapith as dp
import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

DIVERGENCE = "kullback-leibler"


class Planted(NamedTuple):
    X: Any
    #: The rank, or the number of clusters.
    size: int


def parts(rng: Any, shape: tuple[int, int], rank: int, spread: float = 0.5) -> tuple[Any, Any]:
    """Gamma-distributed factors whose product has the mean 1. A low `spread` makes them sparse."""
    W = rng.gamma(spread, size=(shape[0], rank))
    H = rng.gamma(spread, size=(rank, shape[1]))
    return W / (rank * spread**2), H


def counts(shape: tuple[int, int], rank: int, mean: float, seed: int = 0) -> tuple[Any, Any]:
    """Sparse Poisson counts, as of genes in cells, and the components that they were drawn from."""
    rng = np.random.default_rng(seed)
    W, H = parts(rng, shape, rank, 0.3)
    return sparse.csr_array(rng.poisson(mean * W @ H).astype(float)), H


def matched_cosines(first: Any, second: Any) -> Any:
    """The cosine of each pair in the best matching of two sets of components."""
    first, second = (H / np.linalg.norm(H, axis=1, keepdims=True) for H in (first, second))
    cosines = first @ second.T
    return cosines[linear_sum_assignment(-cosines)]


def _signal(rng: Any) -> tuple[Any, int]:
    rank = int(rng.integers(2, 21))
    shape = int(rng.choice([200, 500, 1500])), int(rng.choice([60, 150, 400]))
    W, H = parts(rng, shape, rank, rng.choice([0.3, 0.5, 1.0]))
    return W @ H, rank


def gaussian(rng: Any) -> Planted:
    """The noise has 10% to 50% of the signal's standard deviation."""
    signal, rank = _signal(rng)
    noise = rng.uniform(0.1, 0.5) * signal.std() * rng.normal(size=signal.shape)
    return Planted(np.maximum(signal + noise, 0), rank)


def poisson(rng: Any) -> Planted:
    """The mean count is from 5 to 50."""
    signal, rank = _signal(rng)
    return Planted(rng.poisson(5 * 10 ** rng.random() * signal).astype(float), rank)


def unequal_poisson(rng: Any) -> Planted:
    """As `poisson`, with log-normal sizes of the rows (sigma 1) and of the columns (1.5)."""
    signal, rank = _signal(rng)
    sizes = rng.lognormal(0, 1, (len(signal), 1)) * rng.lognormal(0, 1.5, signal.shape[1])
    return Planted(rng.poisson(5 * 10 ** rng.random() * sizes * signal).astype(float), rank)


def sparse_poisson(rng: Any) -> Planted:
    """The mean count is from 0.2 to 1."""
    rank = int(rng.integers(2, 21))
    return Planted(counts((1500, 600), rank, rng.uniform(0.2, 1), rng.integers(2**31))[0], rank)


def blobs(rng: Any) -> Planted:
    """Normal clusters whose sizes differ up to threefold, 6 standard deviations apart or more."""
    count, width = int(rng.integers(2, 21)), int(rng.choice([2, 3, 5, 10, 50]))
    centers, reach = np.empty((0, width)), 3.0
    while len(centers) < count:
        center, reach = rng.uniform(-reach, reach, width), 1.02 * reach
        if np.linalg.norm(centers - center, axis=1).min(initial=np.inf) >= 6:
            centers = np.vstack([centers, center])
    X = np.repeat(centers, rng.integers(50, 150, count) * rng.choice([1, 3]), axis=0)
    return Planted(X + rng.normal(size=X.shape), count)


def noise(rng: Any) -> Any:
    """Independent cells of one distribution."""
    shape = int(rng.choice([200, 500, 1500])), int(rng.choice([10, 60, 400]))
    kinds = [rng.random(shape), rng.poisson(3.0, shape), np.abs(rng.normal(5, 1, shape))]
    return kinds[rng.integers(3)].astype(float)


def _rank(loss: Any) -> Callable[[Any], tuple[int, bool]]:
    def choose(X: Any) -> tuple[int, bool]:
        found = dp.nmf(X, loss=loss)
        return found.n_components, found.reliable

    return choose


def _count(X: Any) -> tuple[int, bool]:
    found = dp.fuzzy_cmeans(X)
    return found.n_clusters, found.reliable


SIZES = [
    ("Gaussian noise, Frobenius", gaussian, _rank("frobenius")),
    ("Poisson counts, Frobenius", poisson, _rank("frobenius")),
    ("Poisson counts, Kullback-Leibler", poisson, _rank(DIVERGENCE)),
    ("Unequal rows and columns, Frobenius", unequal_poisson, _rank("frobenius")),
    ("Sparse counts, Frobenius", sparse_poisson, _rank("frobenius")),
    ("Sparse counts, Kullback-Leibler", sparse_poisson, _rank(DIVERGENCE)),
    ("Clusters", blobs, _count),
]
VERDICTS = {
    "Frobenius": _rank("frobenius"),
    "Kullback-Leibler": _rank(DIVERGENCE),
    "c-means": _count,
}


def main(n_tables: int = 20, first_seed: int = 5000) -> None:
    warnings.simplefilter("ignore", dp.UnreliableWarning)
    seeds = range(first_seed, first_seed + n_tables)
    print("| Tables | Exact | Within one | Called reliable |\n|---|---|---|---|")
    for name, family, choose in SIZES:
        tables = (family(np.random.default_rng(seed)) for seed in seeds)
        found, reliable, true = np.array([(*choose(X), size) for X, size in tables]).T
        tallies = (sum(found == true), sum(abs(found - true) <= 1), sum(reliable))
        print(f"| {name} |", *(f"{tally} of {n_tables} |" for tally in tallies), flush=True)
    print("\n| Pure noise | Called unreliable |\n|---|---|")
    for name, choose in VERDICTS.items():
        tally = sum(not choose(noise(np.random.default_rng(seed)))[1] for seed in seeds)
        print(f"| {name} | {tally} of {n_tables} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
