"""Smooth sets, whose dimension is a whole number."""

import numpy as np

from .._types import Array
from ._dataset import Dataset, check_count, generator

# The weights of X1 and X2 in each of the ten sigmoids, and of the sigmoid in the target.
_BUTTERFLY_WEIGHTS = (
    (0.6655, 0.8939, 1.3446),
    (1.2611, -0.3512, -0.0115),
    (0.3961, -1.7827, 1.2770),
    (-1.7065, -0.5297, 0.5962),
    (0.8807, 1.9574, -0.8530),
    (1.8260, 0.7962, -0.7290),
    (1.3400, 1.5001, 1.2339),
    (1.2919, -0.4462, 0.1186),
    (-1.3902, 1.6856, 0.5277),
    (0.0743, 1.5625, -0.6952),
)


def swiss_roll(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """A sheet rolled up in three columns. Dimension 2."""
    along, across = generator(n_samples, random_state).uniform(-1, 1, (2, n_samples))
    radius = np.sqrt(2 + 2 * along)
    angle = 2 * np.pi * radius
    data = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), 2 * across])
    return Dataset(data, 2, ("x", "y", "z"))


def butterfly(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """Golay and Kanevski's test of feature selection. Dimension 3.

    X1, X2 and I6 are independent, and the other five columns follow from them.
    The target follows from X1 and X2 alone.
    """
    x1, x2, i6 = generator(n_samples, random_state).uniform(-5, 5, (3, n_samples))
    i7 = np.log10(i6 + 5)
    data = np.column_stack(
        [x1, x2, np.log10(x1 + 5), x1**2 - x2**2, x1**4 + x2**4, i6, i7, i6 + i7]
    )
    target = np.zeros(n_samples)
    for a, b, weight in _BUTTERFLY_WEIGHTS:
        target += weight / (1 + np.exp(-a * x1 - b * x2))
    return Dataset(data, 3, ("X1", "X2", "J3", "J4", "J5", "I6", "I7", "I8"), target)


def cube(
    n_samples: int = 10_000,
    *,
    dimension: int = 3,
    n_columns: int | None = None,
    random_state: int = 0,
) -> Dataset:
    """Uniform points of [−1, 1]^dimension, rotated at random into `n_columns` if that is given."""
    check_count(dimension, "dimension")
    rng = generator(n_samples, random_state)
    return Dataset(_rotated(rng.uniform(-1, 1, (n_samples, dimension)), n_columns, rng), dimension)


def sphere(
    n_samples: int = 10_000,
    *,
    dimension: int = 2,
    n_columns: int | None = None,
    random_state: int = 0,
) -> Dataset:
    """Uniform points of a unit sphere in ``dimension + 1`` columns, or rotated into `n_columns`."""
    check_count(dimension, "dimension")
    rng = generator(n_samples, random_state)
    data = rng.normal(size=(n_samples, dimension + 1))
    data /= np.linalg.norm(data, axis=1, keepdims=True)
    return Dataset(_rotated(data, n_columns, rng), dimension)


def _rotated(data: Array, n_columns: int | None, rng: np.random.Generator) -> Array:
    if n_columns is None:
        return data
    check_count(n_columns, "n_columns", least=data.shape[1])
    rotated: Array = data @ np.linalg.qr(rng.normal(size=(n_columns, data.shape[1])))[0].T
    return rotated
