"""A sliding window of 10,000 rows that moves ten rows at a time, against a NumPy recount."""

from collections.abc import Callable
from typing import Any

import datapith as dp
import numpy as np
from datapith import datasets

from ..job import Job
from ..methods import baselines as numpy_baselines

WINDOW, STEP, MOVES = 10_000, 10, 1000
SCALES = list(range(8, 24, 2))


def slide(read: Callable[[dp.MorisitaStream], float]) -> Callable[[Any], float]:
    def run(X: Any) -> float:
        stream = dp.MorisitaStream(np.c_[X.min(axis=0), X.max(axis=0)], SCALES)
        stream.add(X[:WINDOW])
        for start in range(0, MOVES * STEP, STEP):
            stream.add(X[start + WINDOW : start + WINDOW + STEP])
            stream.remove(X[start : start + STEP])
            dimension = read(stream)
        return dimension

    return run


def recount(X: Any) -> float:
    morisita = numpy_baselines.morisita
    ends = range(WINDOW + STEP, len(X) + 1, STEP)
    return [float(morisita(X[end - WINDOW : end], SCALES)) for end in ends][-1]


JOBS = [
    Job(
        f"stream-{name}",
        lambda: datasets.swiss_roll(WINDOW + MOVES * STEP).data,
        slide(read),
        {"NumPy": recount},
        # The baseline takes its bounds from each window.
        lambda ours, theirs: abs(ours - theirs) < 0.02,
        100,
    )
    for name, read in {
        "dimension": lambda stream: stream.dimension,
        "result": lambda stream: stream.result().dimension,
    }.items()
]
