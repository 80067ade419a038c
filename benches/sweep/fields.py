"""Series, images, point patterns and streams, each made from a table."""

from typing import Any

import datapith as dp
import numpy as np

from ..jobs import image, series, spatial, stream
from ..methods import baselines as numpy_baselines
from . import baselines
from .task import Task, floats

SCALES, SHUFFLES, MOVES = range(2, 16), 99, 20


def _rasterised(X: Any) -> Any:
    """The pixels that hold a point, at a side that is a power of two."""
    side = 2 ** round(np.log2(4 * np.sqrt(len(X))))
    mask = np.zeros((side, side), bool)
    mask[tuple((numpy_baselines.unit_columns(floats(X)).T * (side - 1)).astype(int))] = 1
    return mask


def _marked(X: Any) -> Any:
    X = floats(X)
    return X[:, :2], X[:, 2], np.quantile(X[:, 2], [0.1, 0.3, 0.5, 0.7])


def _functional(case: Any) -> Any:
    points, values, thresholds = case
    options: Any = {"thresholds": thresholds, "scales": SCALES, "n_simulations": SHUFFLES}
    return dp.functional_morisita(points, values, **options)


def _growing(X: Any) -> list[float]:
    """The dimension after each of some batches."""
    counts, found = dp.MorisitaStream(np.c_[X.min(axis=0), X.max(axis=0)], stream.SCALES), []
    for batch in np.array_split(X, MOVES):
        counts.add(batch)
        found.append(counts.dimension)
    return found


def _recounted(X: Any) -> list[float]:
    ends = np.cumsum([len(batch) for batch in np.array_split(X, MOVES)])
    return [numpy_baselines.morisita(X[:end], stream.SCALES) for end in ends]


TASKS = [
    Task(
        "image_dimension",
        dp.image_dimension,
        {"NumPy": image.by_reshapes},
        lambda n, d: d == 2 and 1000 <= n <= 1_000_000,
        3,
        prepare=_rasterised,
    ),
    Task(
        "series_dimension",
        series.ours,
        {"NumPy": series.all_distances},
        lambda n, d: d == 1 and 500 <= n <= 3000,
        2,
        prepare=lambda X: floats(X)[:, 0],
    ),
    Task(
        "morisita_index",
        lambda X: dp.morisita_index(X, scales=SCALES, n_simulations=spatial.SIMULATIONS),
        {"NumPy": lambda X: spatial.numpy_envelope(X, SCALES)},
        lambda n, d: d == 2 and n <= 30_000,
        2,
    ),
    Task(
        "functional_morisita",
        _functional,
        {"NumPy": lambda case: baselines.functional_morisita(*case, SCALES, SHUFFLES)},
        lambda n, d: d == 3 and n <= 30_000,
        2,
        prepare=_marked,
    ),
    Task(
        "MorisitaStream",
        _growing,
        {"NumPy": _recounted},
        lambda n, d: d <= 3 and 3000 <= n <= 300_000,
        2,
        lambda ours, theirs: abs(ours[-1] - theirs[-1]) < 0.01,
        floats,
    ),
]
