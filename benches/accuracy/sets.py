"""The sets that the accuracy tables report on."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pandas as pd
from datapith._types import Array

from ..job import shared_path
from ..methods import known_dimension
from ..quality import realistic
from . import unseen
from .manifolds import manifold

DRAWS = 3
BENCHMARK = "Benchmark, 2,500 rows"
RANDOM = "Random manifolds, 300 to 8,000 rows"
#: Far past the manifolds that the constants were fitted on.
_FIRST_UNSEEN = 100_000

_PATIENT = ["subject#", "age", "sex", "test_time", "motor_UPDRS", "total_UPDRS"]
_LABELS = {
    "abalone": ["sex", "rings"],
    "bei_trees": [],
    "breast_cancer_original": ["Id", "Class"],
    "concrete": ["strength"],
    "digits": ["digit"],
    "ionosphere": ["Class"],
    "jura": ["Landuse", "Rock"],
    "landsat_satellite": ["classes"],
    "orl_faces_28x23": ["subject", "shot"],
    "page_blocks": ["class"],
    "parkinsons_telemonitoring": _PATIENT,
    "quakes_fiji": [],
    "sic2004_gamma": ["record"],
}


class Case(NamedTuple):
    name: str
    draw: int
    rows: Array
    truth: float


def _benchmark() -> Iterator[Case]:
    from skdim.datasets import BenchmarkManifolds

    for draw in range(DRAWS):
        sets = BenchmarkManifolds(random_state=draw)
        for name, rows in sets.generate(n=2500).items():
            yield Case(name, draw, rows, sets.truth.loc[name, "Intrinsic Dimension"])


def _known(family: str, n_rows: int) -> Iterator[Case]:
    for name, (sample, truth) in getattr(known_dimension, family).items():
        for draw in range(DRAWS):
            yield Case(name, draw, sample(n_rows, np.random.default_rng(draw)), truth)


def _random() -> Iterator[Case]:
    for seed in range(_FIRST_UNSEEN, _FIRST_UNSEEN + 200):
        yield Case(str(seed), 0, *manifold(seed))


def tables_of(module: ModuleType, n_rows: int, draws: range) -> Iterator[Case]:
    """Draws from a module's families, but for those with a direction too near their noise."""
    for name, sample in module.FAMILIES.items():
        for draw in draws:
            if realistic.audit(name, np.random.default_rng(draw), 5, module.MODELS)["snr"] >= 3:
                yield Case(name, draw, *sample(n_rows, np.random.default_rng(draw)))


FAMILIES: dict[str, Callable[[], Iterator[Case]]] = {
    "Unseen families, 2,000 rows": lambda: tables_of(unseen, 2000, range(10)),
    "Unseen families, 10,000 rows": lambda: tables_of(unseen, 10_000, range(10, 15)),
    "Unseen families, 300 rows": lambda: tables_of(unseen, 300, range(10)),
    "Realistic families, 2,000 rows": lambda: tables_of(realistic, 2000, range(20, 30)),
    "Realistic families, 10,000 rows": lambda: tables_of(realistic, 10_000, range(30, 35)),
    "Realistic families, 300 rows": lambda: tables_of(realistic, 300, range(20, 30)),
    BENCHMARK: _benchmark,
    "Held out, 2,500 rows": lambda: _known("HELDOUT", 2500),
    "Held out, 500 rows": lambda: _known("HELDOUT", 500),
    "Held out, 1% noise, 2,500 rows": lambda: _known("HELDOUT_NOISY", 2500),
    "Fractals, 10,000 rows": lambda: _known("FRACTALS", 10_000),
    RANDOM: _random,
}


def real_tables() -> Iterator[tuple[str, Array]]:
    """The complete rows of each table, without its labels."""
    for name, labels in _LABELS.items():
        frame = pd.read_csv(shared_path(f"data/{name}.csv"))
        yield name, frame.drop(columns=labels).dropna().to_numpy(float)
