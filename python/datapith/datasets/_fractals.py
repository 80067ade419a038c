"""Self-similar sets. Rows are independent and uniform on the set, so every D_q is the same."""

import itertools
import math

import numpy as np

from .._types import Array
from ._dataset import Dataset, generator

_FLOAT_BITS = 53


def cantor_set(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """The middle-thirds Cantor set, in one column. Dimension ln 2 / ln 3."""
    return _self_similar(_thirds(1, most_middles=0), 3, n_samples, random_state)


def cantor_dust(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """The product of two Cantor sets. Dimension ln 4 / ln 3."""
    return _self_similar(_thirds(2, most_middles=0), 3, n_samples, random_state)


def sierpinski_carpet(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """The Sierpinski carpet. Dimension ln 8 / ln 3."""
    return _self_similar(_thirds(2, most_middles=1), 3, n_samples, random_state)


def menger_sponge(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """The Menger sponge. Dimension ln 20 / ln 3."""
    return _self_similar(_thirds(3, most_middles=1), 3, n_samples, random_state)


def sierpinski_triangle(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """The equilateral Sierpinski triangle. Dimension ln 3 / ln 2."""
    corners = np.array([[0, 0], [1, 0], [0.5, math.sqrt(3) / 2]])
    return _self_similar(corners, 2, n_samples, random_state)


def koch_curve(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """The Koch curve from (0, 0) to (1, 0). Dimension ln 4 / ln 3."""
    rng = generator(n_samples, random_state)
    turns = np.exp(1j * np.pi / 3 * np.array([0, 1, -1, 0]))
    starts = np.cumsum(turns) - turns
    points = np.zeros(n_samples, dtype=complex)
    for _ in range(_depth(3)):
        piece = rng.integers(4, size=n_samples)
        points = (starts[piece] + turns[piece] * points) / 3
    return Dataset(np.column_stack([points.real, points.imag]), math.log(4, 3))


def _thirds(n_columns: int, most_middles: int) -> Array:
    """The cells of a 3 × 3 × … block that are in the middle along few enough axes."""
    cells = itertools.product(range(3), repeat=n_columns)
    return np.array([cell for cell in cells if cell.count(1) <= most_middles], dtype=float)


def _depth(shrink: int) -> int:
    return math.ceil(_FLOAT_BITS / math.log2(shrink))


def _self_similar(places: Array, shrink: int, n_samples: int, random_state: int) -> Dataset:
    """The set made of copies of itself, `shrink` times smaller, at ``places / shrink``."""
    rng = generator(n_samples, random_state)
    data = np.zeros((n_samples, places.shape[1]))
    for _ in range(_depth(shrink)):
        data = (data + places[rng.integers(len(places), size=n_samples)]) / shrink
    return Dataset(data, math.log(len(places), shrink))
