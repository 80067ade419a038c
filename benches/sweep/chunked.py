"""Dask arrays of four chunks. The peers gather the chunks and work in memory."""

from dataclasses import replace
from functools import partial
from typing import Any

import dask
import dask.array as da
import datapith.dask as dpd
import numpy as np

from ..job import threads
from ..jobs import fuzzy, spatial
from ..jobs.grid import PAPER_SCALES
from . import dimensions, fields, reductions
from .task import Call, Shapes, Task

_IN_MEMORY = {task.name: task for task in [*dimensions.TASKS, *reductions.TASKS, *fields.TASKS]}


def _chunked(X: Any) -> Any:
    if isinstance(X, fuzzy.Case):
        return X._replace(X=_chunked(X.X))
    return da.from_array(np.asarray(X), chunks=(len(X) // 4, -1))


def _task(name: str, suits: Shapes, ours: Call | None = None) -> Task:
    """The task of this name in memory gives the peers."""

    def on_threads(X: Any) -> Any:
        with dask.config.set(num_workers=threads()):
            return (ours or getattr(dpd, name))(X)

    task = _IN_MEMORY[name]
    return replace(
        task,
        name=f"dask.{name}",
        ours=on_threads,
        suits=suits,
        n_cases=1,
        agree=None,
        prepare=lambda X: _chunked(task.prepare(X)),
    )


def _shapes(n_rows: int, fewest_columns: int, most_columns: int) -> Shapes:
    return lambda n, d: n == n_rows and fewest_columns <= d <= most_columns


def _fuzzy_cmeans(case: fuzzy.Case) -> Any:
    options: Any = {"fuzziness": case.fuzziness, "init": case.centers, "tol": 0}
    return dpd.fuzzy_cmeans(case.X, len(case.centers), max_iter=fuzzy.ITERATIONS, **options)


_GRIDDED = _shapes(1_000_000, 1, 5)

TASKS = [
    _task(
        "morisita_dimension(scales)", _GRIDDED, partial(dpd.morisita_dimension, scales=PAPER_SCALES)
    ),
    _task("box_counting_dimension", _GRIDDED),
    _task("renyi_dimension", _GRIDDED),
    _task("renyi_spectrum", _GRIDDED, partial(dpd.renyi_spectrum, q=dimensions.ORDERS)),
    _task("intrinsic_dimension", _shapes(300_000, 2, 3)),
    _task("two_nn_dimension", _shapes(300_000, 2, 3)),
    _task("levina_bickel_dimension", _shapes(100_000, 2, 3)),
    _task("correlation_dimension", _shapes(10_000, 2, 12)),
    _task(
        "morisita_index",
        _shapes(30_000, 2, 2),
        partial(dpd.morisita_index, scales=fields.SCALES, n_simulations=spatial.SIMULATIONS),
    ),
    _task("select_features", _shapes(300_000, 3, 5)),
    _task("fuzzy_cmeans", _shapes(300_000, 2, 24), _fuzzy_cmeans),
    _task("nmf", _shapes(100_000, 8, 24), lambda X: dpd.nmf(X, reductions.RANK)),
    _task(
        "select_representatives(size)",
        _shapes(100_000, 2, 24),
        partial(dpd.select_representatives, size=reductions.SIZE, standardize=False),
    ),
]
