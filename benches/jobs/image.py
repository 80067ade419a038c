"""Box counting on pixels against NumPy reshapes, each scale made from the one before."""

from collections.abc import Callable
from typing import Any

import datapith as dp
import numpy as np

from ..job import Job


def by_reshapes(mask: Any) -> float:
    counts = [np.count_nonzero(mask)]
    while len(mask) % 2 == 0 and len(mask) > 16:
        for axis in range(mask.ndim):
            mask = mask.reshape(*mask.shape[:axis], -1, 2, *mask.shape[axis + 1 :]).any(axis + 1)
        counts.append(np.count_nonzero(mask))
    return float(-np.polyfit(range(len(counts)), np.log2(counts), 1)[0])


def triangle(side: int) -> Any:
    return (np.arange(side)[:, None] & np.arange(side)) == 0


def ball(side: int, axes: int) -> Any:
    squares = np.linspace(-1, 1, side, dtype=np.float32) ** 2
    return sum(np.ix_(*[squares] * axes)) < 1


def box_counting(name: str, data: Callable[[], Any], target: float = 5) -> Job:
    return Job(
        f"image-{name}",
        data,
        lambda mask: dp.image_dimension(mask).dimension,
        {"NumPy": by_reshapes},
        lambda ours, theirs: abs(ours - theirs) < 0.1,
        target,
    )


JOBS = [
    box_counting("triangle-4096", lambda: triangle(4096)),
    box_counting("disc-4096", lambda: ball(4096, 2)),
    box_counting("ball-400", lambda: ball(400, 3)),
    box_counting("triangle-256", lambda: triangle(256), 2),
]
