"""The Rust interface. `rust/core/examples/timed.rs` times the call; the peers stay in Python."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..jobs import fuzzy, neighbors, series, spatial, stream
from ..jobs.grid import PAPER_SCALES
from . import dimensions, fields, reductions
from .task import Task

#: From a task's data: the table, a count, and further numbers.
Arguments = Callable[[Any], tuple[Any, int, Any]]


@cache
def _program() -> str:
    command = ["cargo", "build", "--release", "--quiet", "--example", "timed"]
    lines = subprocess.check_output(
        [*command, "--message-format", "json"], cwd=Path(__file__).parents[2] / "rust/core"
    )
    return str(next(filter(None, (json.loads(x).get("executable") for x in lines.splitlines()))))


def _seconds(function: str, table: Any, count: int, more: Any) -> float:
    X = np.asarray(table).reshape(len(table), -1)
    order = "F" if np.isfortran(X) else "C"
    done = subprocess.run(
        [_program(), *map(str, (function, *X.shape, X.dtype, order, count))],
        input=X.tobytes(order) + np.asarray(more, float).tobytes(),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise ValueError(done.stderr.decode())
    return float(done.stdout)


def _with(count: int = 0, more: Any = ()) -> Arguments:
    return lambda X: (X, count, more)


_DEFAULTS = ["intrinsic", "two_nn", "levina_bickel", "correlation", "pca", "local", "morisita"]
_ARGUMENTS: dict[str, Arguments] = {
    **{f"{name}_dimension": _with() for name in [*_DEFAULTS, "box_counting", "renyi", "image"]},
    "dimension_profile": _with(),
    "morisita_dimension(scales)": _with(more=PAPER_SCALES),
    "renyi_spectrum": _with(more=dimensions.ORDERS),
    "series_dimension": _with(series.EMBEDDING),
    "nearest_neighbors": _with(neighbors.K),
    "pair_counts": lambda case: (case[0], 0, case[1]),
    "select_features": _with(),
    "select_representatives": _with(reductions.CLUSTERS),
    "select_representatives(size)": _with(reductions.SIZE),
    "fuzzy_cmeans": lambda case: (case.X, fuzzy.ITERATIONS, case.centers),
    "nmf": _with(reductions.RANK),
    "symmetric_nmf": lambda case: (case[0], reductions.STEPS, case[1]),
    "orthogonal_nmf": lambda case: (case[0], reductions.STEPS, case[1]),
    "morisita_index": _with(spatial.SIMULATIONS, fields.SCALES),
    "functional_morisita": lambda case: (
        case[0],
        fields.SHUFFLES,
        np.r_[case[1], case[2], fields.SCALES],
    ),
    "MorisitaStream": lambda X: (
        X,
        fields.MOVES,
        np.r_[np.c_[X.min(axis=0), X.max(axis=0)].ravel(), stream.SCALES],
    ),
}


def _in_rust(task: Task) -> Task:
    return replace(
        task,
        name=f"rust.{task.name}",
        ours=lambda data: _seconds(task.name, *_ARGUMENTS[task.name](data)),
        n_cases=1,
        agree=None,
        # A frame is an array to both sides.
        prepare=lambda X: task.prepare(np.asarray(X)),
        times_itself=True,
    )


TASKS = [
    _in_rust(task)
    for task in [*dimensions.TASKS, *reductions.TASKS, *fields.TASKS]
    if task.name in _ARGUMENTS
]
