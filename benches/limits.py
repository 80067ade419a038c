"""Each headline kernel's share of the machine's limit, on one thread.

The limits are measured in the same run: NumPy's reading of a large array, and BLAS's product of two
large matrices. Products of 16-bit integers are taken to run at twice the rate of float32, since a
vector holds twice as many. A kernel's limit is the slower of its reading and its arithmetic.
"""

import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import datapith as dp
import numpy as np

from .environment import fair_environment
from .jobs.neighbors import gaussian
from .measure import timed
from .report import duration, print_header, print_row


class Work(NamedTuple):
    kernel: str
    input: str
    seconds: float
    bytes_read: float
    multiply_adds: float = 0
    number: str = "float64"


def _best(function: Callable[[Any], Any], data: Any) -> float:
    return min(timed(function, data)[1] for _ in range(3))


def _product_rate(dtype: str, side: int = 1536) -> float:
    left, right = (gaussian(side, side, dtype, seed) for seed in (0, 1))
    return side**3 / _best(left.__matmul__, right)


def _per_pass(fit: Callable[..., Any], X: Any) -> float:
    """A difference, so that checks and the start do not count."""
    few, many = (_best(partial(fit, max_iter=count, tol=0), X) for count in (2, 10))
    return (many - few) / 8


def _cell_counts() -> Iterator[Work]:
    """The table is read twice: for its bounds, and to count."""
    X = np.random.default_rng(0).random((10**7, 3))
    for scales in ([8, 16], range(5, 26)):
        seconds = _best(partial(dp.morisita_dimension, scales=scales), X)
        yield Work("Cell counting", f"{len(X)} × 3, {len(scales)} scales", seconds, 2 * X.nbytes)


def _all_pairs() -> Iterator[Work]:
    """Gaussian rows leave nothing to skip, and each pair is multiplied once."""
    for n_rows, width in [(20_000, 64), (15_000, 384)]:
        X, shape = gaussian(n_rows, width, "f4"), f"{n_rows} × {width}"
        work = X.nbytes, n_rows**2 / 2 * width, "int16"
        # These hold up to about a hundredth of the pairs.
        radii = np.sqrt(2 * width) - np.linspace(4, 2.3, 10)
        yield Work("Pair counts", shape, _best(partial(dp.pair_counts, radii=radii), X), *work)
        seconds = _best(partial(dp.nearest_neighbors, n_neighbors=10), X)
        yield Work("Neighbour tiles", f"{shape}, 10 neighbours", seconds, *work)


def _passes() -> Iterator[Work]:
    """Both multiply each value twice by each centre or component."""
    rng = np.random.default_rng(0)
    for n_rows, width, count in [(1_000_000, 16, 10), (20_000, 784, 10), (20_000, 784, 50)]:
        X, shape = rng.random((n_rows, width)), f"{n_rows} × {width}"
        work = X.nbytes, 2 * X.size * count
        fuzzy = partial(dp.fuzzy_cmeans, n_clusters=count, fuzziness=2.0, init=X[:count])
        yield Work("Fuzzy c-means pass", f"{shape}, {count} clusters", _per_pass(fuzzy, X), *work)
        start = rng.random((n_rows, count)), rng.random((count, width))
        nmf = partial(dp.nmf, n_components=count, solver="mu", init=start)
        # The weights are read and written, and multiplied twice by a square matrix of the rank.
        work = work[0] + 2 * start[0].nbytes, work[1] + 2 * n_rows * count**2
        yield Work("NMF pass", f"{shape}, rank {count}", _per_pass(nmf, X), *work)


def main() -> None:
    warnings.simplefilter("ignore", dp.UnreliableWarning)
    large = np.ones(50_000_000)
    bandwidth = large.nbytes / _best(np.max, large)
    rates = {"float64": _product_rate("f8"), "int16": 2 * _product_rate("f4")}
    arithmetic = " and ".join(f"{rate / 1e9:.0f} in {number}" for number, rate in rates.items())
    print(f"At {dp.simd_level()}, one thread reads {bandwidth / 1e9:.0f} GB a second.")
    print(f"Billions of multiply-adds a second: {arithmetic}.\n")
    print_header("Kernel,Input,Time,Limit,Set by,Share")
    for work in sorted([*_cell_counts(), *_all_pairs(), *_passes()], key=lambda work: work.kernel):
        limit, cause = max(
            (work.bytes_read / bandwidth, "memory"),
            (work.multiply_adds / rates[work.number], f"{work.number} arithmetic"),
        )
        times = duration(work.seconds), duration(limit)
        print_row([work.kernel, work.input, *times, cause, f"{limit / work.seconds:.0%}"])


if __name__ == "__main__":
    if (env := fair_environment(1)).items() <= os.environ.items():
        main()
    else:
        sys.exit(subprocess.call([sys.executable, "-m", "benches.limits"], env=env))
