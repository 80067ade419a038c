"""Fit the constants of ``intrinsic_dimension`` by maximum likelihood, and write ``fitted.rs``.

The statistics come from the library itself, on the simulations of ``tables.py`` and
``manifolds.py``, the families of ``benches/quality/realistic.py`` and the pictures of
``natural.py``. The seeds are ones that no published figure uses.
The model is described in ``intrinsic/posterior.rs``.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from datapith import _native
from datapith._input.table import as_table
from datapith._types import Array, Fields

from ..quality import realistic
from .manifolds import log_uniform, manifold
from .natural import natural
from .tables import Table, dense_fractal, lumpy, periodic, table, thick

_FITTED = Path(__file__).parents[2] / "rust/core/src/methods/dimension/intrinsic/fitted.rs"
#: The ridge functions of the two regressions.
_TERMS = 24, 36
#: The place of the statistic that says whether a view is the one above the noise floor.
_ABOVE_FLOOR = 15
#: No single table may weigh more than this chance allows, since a few are mislabelled.
_LEAST_CHANCE = 1e-3


class Case(NamedTuple):
    """One view of one table."""

    count: float
    table: Array
    numbers: Array
    #: The share of the right answer that each whole number has. All are 0 if none is right.
    right: Array


def simulated(seed: int) -> Table:
    rng = np.random.default_rng([seed, 0xF17])
    if seed % 10 < 2 or seed % 20 == 2:
        rows, truth = manifold(seed)
        return Table("manifold", rows[: int(log_uniform(rng, 200, 10_000))], (truth, truth))
    if seed % 10 == 3:
        name = rng.choice(list(realistic.FAMILIES))
        rows, truth = realistic.FAMILIES[name](int(log_uniform(rng, 200, 3000)), rng)
        return Table(name, rows, (truth, truth))
    return table(seed)


#: Each source, and the part of the general tables that it adds. The others are rare among those.
_SOURCES = (
    (simulated, 1),
    (periodic, 30),
    (natural, 30),
    (lumpy, 30),
    (thick, 10),
    (dense_fractal, 15),
)


def views(make: Callable[[int], Table], seed: int) -> list[Fields]:
    """A few tables have gaps, and a few are taken as given, as a distance matrix would be."""
    (kind, rows, truth), rng = make(seed), np.random.default_rng([seed, 0x6A9])
    options: Fields = {"nan_policy": "use", "n_jobs": 1}
    if rng.random() < 0.07 and truth and kind not in ("manifold", "wound", "faces"):
        rows = np.where(rng.random(rows.shape) < rng.uniform(0.02, 0.15), np.nan, rows)
    elif kind in (
        "manifold",
        "wound",
        "faces",
        "fractal",
        "graded",
        "classes",
        "blobs",
        "turned",
        "periodic",
        "thick",
    ):
        options["standardize"] = False if rng.random() < 0.3 else "auto"
    found = _native.intrinsic_statistics(as_table(rows), **options)
    return [view | {"kind": kind, "truth": truth} for view in found]


def as_case(view: Fields, n_statistics: int) -> Case | None:
    """None if the view cannot show the right answer."""
    numbers = view["numbers"].reshape(-1, n_statistics)
    low, high = view["truth"] or (0, -1)
    each = view["added"] + np.arange(1, len(numbers) + 1)
    right = (low <= each) & (each <= high)
    # Without their floor, a few coarse columns look like a few fine ones, whose answer differs.
    is_coarse = view["kind"].endswith(("as_counts", "as_items")) and not view["table"][_ABOVE_FLOOR]
    if view["weight"] < 0.3 or is_coarse or (view["truth"] and not right.any()):
        return None
    return Case(view["count"], view["table"], numbers, right / max(right.sum(), 1))


class Regression:
    """y = B r(A x), on standardised inputs, with what Adam needs to fit it."""

    def __init__(self, inputs: Array, n_terms: int, start: list[float], seed: int) -> None:
        rng, width = np.random.default_rng(seed), inputs.shape[1]
        self.mean, self.deviation = inputs.mean(0), inputs.std(0) + 1e-3
        forms = rng.normal(size=(width, n_terms)) / np.sqrt(width)
        outputs = 0.02 * rng.normal(size=(n_terms, len(start)))
        self.parts = [np.float32(x) for x in (forms, np.zeros(n_terms), outputs, start)]
        self.moments = [np.zeros((2, *part.shape), "f") for part in self.parts]

    def at(self, inputs: Array) -> Array:
        self.inputs = (inputs - self.mean) / self.deviation
        u = self.inputs @ self.parts[0] + self.parts[1]
        root = 1 / np.sqrt(1 + u * u)
        self.terms, self.slopes = u * (1 + u * root) / 2, (1 + u * root * (1 + root * root)) / 2
        return np.asarray(self.terms @ self.parts[2] + self.parts[3])

    def descend(self, slope: Array, rate: float, decay: float) -> None:
        """One step against the `slope` of the loss in the last outputs."""
        inner = slope @ self.parts[2].T * self.slopes
        slopes = self.inputs.T @ inner, inner.sum(0), self.terms.T @ slope, slope.sum(0)
        for part, moments, own in zip(self.parts, self.moments, slopes, strict=True):
            moments[0] += 0.1 * (own - moments[0])
            moments[1] += 0.01 * (own * own - moments[1])
            part -= rate * (
                moments[0] / np.sqrt(moments[1] + 1e-12) + decay * part * (part.ndim > 1)
            )

    def as_rust(self, name: str) -> str:
        def listed(first: Array, rest: Array) -> str:
            values = [f"{x:.4f}," for x in np.column_stack([first, rest.T]).flat]
            return "".join(
                f"        {' '.join(values[i : i + 10])}\n" for i in range(0, len(values), 10)
            )

        forms = self.parts[0] / self.deviation[:, None]
        return (
            f"\n#[rustfmt::skip]\npub(super) static {name}: Regression = Regression {{\n"
            f"    forms: &[\n{listed(self.parts[1] - self.mean @ forms, forms)}    ],\n"
            f"    outputs: &[\n{listed(self.parts[3], self.parts[2])}    ],\n}};\n"
        )


class Batch:
    """Cases side by side, with a row for each of their whole numbers."""

    def __init__(self, cases: list[Case]) -> None:
        sizes = [len(case.right) for case in cases]
        self.starts, self.case = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(cases)), sizes)
        self.table = np.array([case.table for case in cases], "f")
        self.numbers = np.concatenate([case.numbers for case in cases], dtype="f")
        self.right = np.concatenate([case.right for case in cases], dtype="f")
        logs = [np.log(np.arange(1, len(case.right) + 1) / case.count) for case in cases]
        self.logs = np.concatenate(logs, dtype="f")

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def inputs(self, first: Array) -> Array:
        off = (self.logs - first[self.case, 0]) / np.exp(first[self.case, 1].clip(-4.5, 1))
        distance = np.arcsinh(off), np.log1p(off * off)
        return np.column_stack([self.numbers, self.table[self.case], *distance])

    def chances(self, of_table: Regression, of_number: Regression) -> tuple[Array, Array, Array]:
        """The outputs of the first regression, and the chances of the numbers and of a fraction."""
        first = of_table.at(self.table)
        inputs = self.inputs(first)
        scores = of_number.at(inputs)[:, 0] - inputs[:, -1]
        best = np.maximum(np.maximum.reduceat(scores, self.starts), first[:, 2])
        whole, fraction = np.exp(scores - best[self.case]), np.exp(first[:, 2] - best)
        total = self.sums(whole) + fraction
        return first, whole / total[self.case], fraction / total

    def descend(
        self, of_table: Regression, of_number: Regression, rate: float, decay: float
    ) -> None:
        first, whole, fraction = self.chances(of_table, of_number)
        is_whole = self.sums(self.right)
        right = self.sums(whole * (self.right > 0)) + fraction * (1 - is_whole)
        weight = (right + _LEAST_CHANCE / 20) / (right + _LEAST_CHANCE) / len(first)
        of_number.descend(((whole - self.right) * weight[self.case])[:, None], rate, decay)
        # The error of the corrected count is Student's t with three degrees of freedom.
        scale = np.exp(first[:, 1].clip(-4.5, 1))
        off = (self.sums(self.logs * self.right) - first[:, 0]) / scale
        pull, share = 4 * off / (3 + off * off), 0.3 * is_whole / len(first)
        slopes = -share * pull / scale, share * (1 - pull * off), (fraction - 1 + is_whole) * weight
        of_table.descend(np.column_stack(slopes), rate, decay)


def fit(cases: list[Case], passes: int = 80, decay: float = 0.15) -> tuple[Regression, Regression]:
    rng, some = np.random.default_rng(0), Batch(cases[:2000])
    of_table = Regression(some.table, _TERMS[0], [0, -1.5, 0], 1)
    of_number = Regression(some.inputs(of_table.at(some.table)), _TERMS[1], [0], 2)
    for done in range(passes):
        if done % 8 == 0:
            parts = np.array_split(rng.permutation(len(cases)), len(cases) // 64)
            batches = [Batch([cases[i] for i in part]) for part in parts]
        rate = 0.006 * min(1, (done + 1) / 3) * (1 - done / passes)
        for i in rng.permutation(len(batches)):
            batches[i].descend(of_table, of_number, rate, decay)
    return of_table, of_number


def write(of_table: Regression, of_number: Regression) -> None:
    _FITTED.write_text(
        "//! Written by `python -m benches.accuracy.fit`. Do not edit.\n\n"
        "#![allow(clippy::approx_constant)]\n\nuse super::posterior::Regression;\n"
        + of_table.as_rust("TABLE")
        + of_number.as_rust("NUMBER")
    )


def as_cases(found: list[Fields]) -> list[Case]:
    # A view with one whole number to weigh shows how many statistics each has.
    n_statistics = min(len(view["numbers"]) for view in found)
    return [case for view in found if (case := as_case(view, n_statistics))]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.accuracy.fit", description=__doc__)
    parser.add_argument("--tables", type=int, default=12_000)
    count = parser.parse_args().tables
    found = [
        view
        for make, part in _SOURCES
        for seed in range(count // part)
        for view in views(make, seed)
    ]
    write(*fit(as_cases(found)))


if __name__ == "__main__":
    main()
