"""Grid estimators against the NumPy baseline, since they have no Python peer."""

from collections.abc import Callable
from typing import Any

import datapith as dp
import numpy as np
from datapith import datasets

from ..job import Job
from ..methods import baselines as numpy_baselines

PAPER_SCALES = range(5, 26)


def morisita(name: str, data: Callable[[], Any], scales: range | None, target: float = 2) -> Job:
    """With no scales, the baseline still gets the paper's, so the answers only roughly agree."""
    tolerance = 0.15 if scales is None else 1e-6
    return Job(
        f"morisita-{name}",
        lambda: np.asarray(data()),
        lambda X: dp.morisita_dimension(X, scales=scales).dimension,
        {"NumPy": lambda X: numpy_baselines.morisita(X, list(scales or PAPER_SCALES))},
        lambda ours, theirs: abs(ours - theirs) < tolerance,
        target,
    )


JOBS = [
    morisita("roll-1e6x3", lambda: datasets.swiss_roll(10**6), PAPER_SCALES, 10),
    morisita("butterfly-1e6x8", lambda: datasets.butterfly(10**6), PAPER_SCALES, 8),
    morisita("roll-1000x3", lambda: datasets.swiss_roll(1000), range(1, 6), 5),
    morisita("automatic-1e6x3", lambda: datasets.swiss_roll(10**6), None),
    morisita("roll-1e7x3", lambda: datasets.swiss_roll(10**7), PAPER_SCALES, 10),
    morisita("sphere-1e6x6", lambda: datasets.sphere(10**6, dimension=5), PAPER_SCALES),
    morisita("cube-1e5x13", lambda: datasets.cube(10**5, n_columns=13), PAPER_SCALES),
]
