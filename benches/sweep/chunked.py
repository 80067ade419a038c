"""Dask arrays of four chunks. The peers gather the chunks and work in memory."""

from functools import partial
from typing import Any

import dask
import dask.array as da
import datapith.dask as dpd
import numpy as np

from ..job import threads
from ..jobs.grid import PAPER_SCALES
from .dimensions import MORISITA, TWO_NN
from .task import Call, Shapes, Task


def _chunked(X: Any) -> Any:
    return da.from_array(np.asarray(X), chunks=(len(X) // 4, -1))


def _task(name: str, ours: Call, peers: Any, suits: Shapes) -> Task:
    def on_threads(X: Any) -> Any:
        with dask.config.set(num_workers=threads()):
            return ours(X)

    return Task(f"dask.{name}", on_threads, peers, suits, 1, prepare=_chunked)


TASKS = [
    _task(
        "morisita_dimension(scales)",
        partial(dpd.morisita_dimension, scales=PAPER_SCALES),
        MORISITA,
        lambda n, d: d <= 5 and n == 1_000_000,
    ),
    _task(
        "intrinsic_dimension",
        dpd.intrinsic_dimension,
        TWO_NN,
        lambda n, d: 1 < d <= 3 and n == 300_000,
    ),
]
