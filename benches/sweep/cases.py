"""A seeded choice of inputs for each task, spread over sizes, kinds, dtypes and layouts."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from zlib import crc32

import numpy as np

from . import chunked, command, crate, dimensions, fields, reductions, studies
from .tables import COLUMNS, DTYPES, KINDS, LAYOUTS, ROWS, Table, activations, real
from .task import Task

TASKS = [
    task
    for module in (dimensions, reductions, studies, fields, command, chunked, crate)
    for task in module.TASKS
]
#: A task with this many cases has a real table among them.
_FEWEST_WITH_REAL = 3
#: Few shapes are this large, so a seed would seldom pick one.
_LARGEST = {
    "pca_dimension": [Table("uniform", 10_000_000, 3, "f4")],
    "morisita_dimension": [Table("curved", 10_000_000, 2, "f4", "F")],
    "two_nn_dimension": [Table("curved", 2000, 4096, "f4"), Table("relu", 500, 65_536, "f4")],
    "intrinsic_dimension": [Table("relu", 200, 200_000, "f4")],
    "nearest_neighbors": [Table("unlike", 8000, 400, "f4"), Table("halved", 30_000, 20)],
}
#: Each takes the activations of one real network.
_ON_ACTIVATIONS = ("two_nn_dimension", "intrinsic_dimension", "levina_bickel_dimension")


class Case(NamedTuple):
    task: Task
    table: Table

    @property
    def name(self) -> str:
        return f"{self.task.name}:{self.table}"


def _tables(task: Task, seed: int) -> Iterator[Table]:
    """One shape from each stretch of those that suit, from the smallest to the largest."""
    rng = np.random.default_rng([seed, crc32(task.name.encode())])
    named = [Table(name, *X.shape) for name, X in real().items() if task.suits(*X.shape)]
    n_real = int(task.n_cases >= _FEWEST_WITH_REAL and bool(named))
    shapes = sorted((s for s in product(ROWS, COLUMNS) if task.suits(*s)), key=np.prod)
    first = rng.integers(len(KINDS) * len(DTYPES) * len(LAYOUTS))
    for turn, stretch in enumerate(np.array_split(shapes, task.n_cases - n_real), first):
        kind, dtype, layout = (ways[turn % len(ways)] for ways in (KINDS, DTYPES, LAYOUTS))
        yield Table(kind, *rng.choice(stretch).tolist(), dtype, layout)
    if n_real:
        yield named[rng.integers(len(named))]


def cases(seed: int) -> list[Case]:
    picked = [Case(task, table) for task in TASKS for table in _tables(task, seed)]
    picked += [Case(task, table) for task in TASKS for table in _LARGEST.get(task.name, [])]
    named = {task.name: task for task in TASKS}
    return picked + [
        Case(named[name], Table(kind, *X.shape, "f4"))
        for name, (kind, X) in zip(_ON_ACTIVATIONS, activations().items(), strict=False)
    ]
