"""Fit the constants in ``intrinsic/tangent.rs`` by maximum likelihood, and print them as Rust.

The evidence comes from the library itself, on the manifolds of ``training.py``.
"""

import argparse

import numpy as np
from datapith import _native
from datapith._input.table import as_table
from datapith._types import Array, Fields
from scipy.optimize import minimize

from .manifolds import manifold

#: No single manifold may weigh more than this chance allows.
_LEAST_CHANCE = 1e-4


def evidence(n_manifolds: int) -> list[Fields]:
    """What is weighed for each manifold on which a whole number is chosen by weight."""
    found = []
    for seed in range(n_manifolds):
        rows, truth = manifold(seed)
        candidates = _native.intrinsic_candidates(as_table(rows))
        if candidates is not None:
            found.append(candidates | {"truth": truth})
    return found


def fit(cases: list[Fields]) -> Array:
    sizes = [len(case["gap"]) for case in cases]
    starts = np.cumsum([0, *sizes[:-1]])
    number = np.concatenate([np.arange(1, size + 1) for size in sizes])
    each = {
        name: np.concatenate([np.broadcast_to(case[name], len(case["gap"])) for case in cases])
        for name in cases[0]
    }

    def loss(constants: Array) -> float:
        (fall, angle), above, below, (gap, earlier, end) = np.split(constants, [2, 5, 7])
        correction = fall * each["reach"] * each["fall"] + angle * each["angle"]
        off = np.log(number / each["count"]) - correction
        width_above = above[0] + above[1] * each["reach"] * np.maximum(each["fall"], 0)
        width_above += above[2] * each["unevenness"]
        width_below = below[0] + below[1] * each["reach"] ** 3
        score = gap * each["gap"] + earlier * each["earlier"] + end * each["end"]
        score -= np.maximum(off / width_above, -off / width_below) ** 1.5
        chance = np.exp(score - np.repeat(np.maximum.reduceat(score, starts), sizes))
        right = np.add.reduceat(chance * (number == each["truth"]), starts)
        return float(-np.log(right / np.add.reduceat(chance, starts) + _LEAST_CHANCE).mean())

    free, width = (None, None), (0.01, None)
    bounds = [free] * 2 + [width] * 5 + [free] * 3
    return np.asarray(minimize(loss, [1, 0, *[0.1] * 5, 1, 0, 0], bounds=bounds).x)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.accuracy.fit", description=__doc__)
    parser.add_argument("--manifolds", type=int, default=2000)
    values = iter(fit(evidence(parser.parse_args().manifolds)))
    for name in ("FALL_WEIGHT", "ANGLE_WEIGHT"):
        print(f"const {name}: f64 = {next(values):.2f};")
    for name, size in (("WIDTH_ABOVE", 3), ("WIDTH_BELOW", 2)):
        print(
            f"const {name}: [f64; {size}] = {[round(float(next(values)), 3) for _ in range(size)]};"
        )
    for name in ("GAP_WEIGHT", "EARLIER_WEIGHT", "END_WEIGHT"):
        print(f"const {name}: f64 = {next(values):.2f};")


if __name__ == "__main__":
    main()
