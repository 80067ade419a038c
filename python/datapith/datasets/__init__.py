"""Synthetic tables of known dimension.

>>> from datapith.datasets import swiss_roll
>>> swiss_roll(500)
Dataset(500 × 3, dimension=2)
"""

from ._attractors import henon, lorenz
from ._dataset import Dataset
from ._fractals import (
    cantor_dust,
    cantor_set,
    koch_curve,
    menger_sponge,
    sierpinski_carpet,
    sierpinski_triangle,
)
from ._manifolds import butterfly, cube, sphere, swiss_roll

__all__ = [
    "Dataset",
    "butterfly",
    "cantor_dust",
    "cantor_set",
    "cube",
    "henon",
    "koch_curve",
    "lorenz",
    "menger_sponge",
    "sierpinski_carpet",
    "sierpinski_triangle",
    "sphere",
    "swiss_roll",
]
