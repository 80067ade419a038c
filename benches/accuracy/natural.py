"""Tables cut from the photographs and handwritten digits that scikit-learn bundles.

They show the fit what real data with no single dimension looks like, which simulations miss.
"""

from functools import cache

import numpy as np
from numpy.random import Generator
from scipy import ndimage
from sklearn.datasets import load_digits, load_sample_images

from .manifolds import Array, log_uniform
from .tables import Table


@cache
def _sources() -> tuple[Array, list[Array]]:
    return load_digits().images, load_sample_images().images


def _patches(rng: Generator, n: int) -> Array:
    side, stride = rng.integers(5, 13), rng.integers(2, 12)
    photograph = _sources()[1][rng.integers(2)][..., : rng.choice([1, 3])]
    steps = stride * np.arange(side)
    down, across = (rng.integers(size - steps[-1], size=n) for size in photograph.shape[:2])
    cut = photograph[down[:, None, None] + steps[:, None], across[:, None, None] + steps]
    return np.asarray(cut.reshape(n, -1), float)


def _digits(rng: Generator, n: int) -> Array:
    pictures = rng.permutation(_sources()[0])[:n]
    if rng.random() < 0.3:
        moves = rng.integers(3, size=(len(pictures), 2))
        pictures = np.array(
            [np.pad(x, [(a, 2 - a), (b, 2 - b)]) for x, (a, b) in zip(pictures, moves, strict=True)]
        )
    if rng.random() < 0.2:
        pictures = ndimage.gaussian_filter(pictures, (0, 0.6, 0.6))
    return np.asarray(pictures.reshape(len(pictures), -1))


def natural(seed: int) -> Table:
    """Pictures as they are, with a little noise, or as the outputs of a random network."""
    rng = np.random.default_rng([seed, 0x4A7])
    x = [_patches, _digits][rng.integers(2)](rng, int(log_uniform(rng, 200, 3000)))
    for _ in range(rng.choice(4, p=[0.5, 0.2, 0.2, 0.1])):
        x = x - x.mean(0)
        x /= np.linalg.norm(x, axis=1, keepdims=True) ** rng.random()
        forms = rng.normal(size=(x.shape[1], int(log_uniform(rng, 60, 400))))
        x = x @ (forms * np.exp(rng.uniform(0, 0.7) * rng.normal(size=forms.shape[1])))
        x = np.maximum(x / x.std() + rng.uniform(-0.7, 1), 0)
    noise = rng.choice([0, log_uniform(rng, 0.02, 0.2)]) * np.sqrt(x.var(0).mean())
    return Table("natural", x + noise * rng.normal(size=x.shape), None)
