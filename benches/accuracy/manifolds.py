"""Random manifolds for fitting the constants of ``intrinsic_dimension``.

A manifold is a product of random pieces, put through a random smooth map, with or without noise.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

Array = np.ndarray[Any, np.dtype[Any]]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _on_sphere(rng: Generator, n: int, columns: int, power: float = 2) -> Array:
    values = rng.gamma(1 / power, size=(n, columns)) ** (1 / power)
    values *= rng.choice([-1, 1], values.shape)
    return np.asarray(values / np.linalg.norm(values, power, axis=1, keepdims=True))


def _solid(rng: Generator, n: int, d: int) -> Array:
    """A region of d-space under one of several densities, with columns of about unit spread."""
    centres = rng.normal(size=(rng.integers(2, 7), d)) * rng.uniform(0.5, 2.5)
    densities: list[Callable[[], Array]] = [
        lambda: rng.random((n, d)),
        lambda: rng.random((n, d)),
        lambda: rng.normal(size=(n, d)),
        lambda: _on_sphere(rng, n, d + 2)[:, :d],
        lambda: rng.beta(log_uniform(rng, 0.6, 6), log_uniform(rng, 0.6, 6), (n, d)),
        lambda: np.exp(rng.normal(size=(n, d)) * rng.uniform(0.3, 1.2)),
        lambda: rng.random((n, d)) ** log_uniform(rng, 1, 5),
        lambda: rng.gamma(log_uniform(rng, 1, 6), size=(n, d)),
        lambda: rng.normal(size=(n, d)) * rng.lognormal(0, rng.uniform(0.1, 0.6), (n, 1)),
        lambda: rng.normal(size=(n, d)) + centres[rng.integers(len(centres), size=n)],
        lambda: np.tanh(rng.normal(size=(n, d)) + rng.uniform(0.3, 1) * rng.normal(size=(n, 1))),
    ]
    values = densities[rng.integers(len(densities))]()
    values = (values - values.mean(0)) / values.std(0)
    return np.asarray(values * np.geomspace(1, rng.choice([1, 1, rng.uniform(0.15, 1)]), d))


def _shell(rng: Generator, n: int, d: int) -> Array:
    """The boundary of a rounded, stretched body in d + 1 columns."""
    power = rng.choice([2, log_uniform(rng, 1, 12)])
    axes = np.geomspace(1, rng.choice([1, rng.uniform(0.4, 1)]), d + 1)
    return np.asarray(_on_sphere(rng, n, d + 1, power) * axes)


def _arcs(rng: Generator, n: int, d: int) -> Array:
    """Each coordinate bent along an arc, up to a full circle, whose radius may follow another."""
    share = rng.random((n, d))
    # No sample of this size tells 20 circles from a solid of 40 dimensions, so many arcs are short.
    angles = share * min(2 * np.pi, rng.uniform(1, 9 if d <= 13 else 3.5))
    radii = 1 - rng.choice([0, rng.uniform(0, 0.9)]) * share[:, rng.permutation(d)]
    return np.hstack([radii * np.cos(angles), radii * np.sin(angles)])


def _chain(rng: Generator, n: int, d: int) -> Array:
    """The joints of a chain in the plane whose d hinges each turn within limits."""
    headings = np.cumsum(rng.uniform(-1, 1, (n, d)) * rng.uniform(0.3, 2), axis=1)
    links = np.stack([np.cos(headings), np.sin(headings)])
    return np.hstack(list(np.cumsum(links, axis=2) if d <= 6 else links))


def _piece(rng: Generator, n: int, d: int) -> Array:
    kinds = [_solid, _solid, _solid, _solid, _solid, _shell, _shell, _arcs, _arcs, _chain]
    values = kinds[rng.integers(len(kinds) - (d > 12))](rng, n, d)
    values = values - values.mean(0)
    return np.asarray(values * np.sqrt(d / values.var(0).sum()))


def _bend(rng: Generator, x: Array) -> Array:
    """A random smooth map that is one to one."""
    x = x / np.sqrt(x.var(0).mean())
    columns = x.shape[1]
    width = min(int(columns * rng.uniform(2, 5)) + 3, max(160, 2 * columns))
    forms, others = x @ rng.normal(size=(2, columns, width)) / np.sqrt(columns)
    shifts, strength = rng.normal(size=width), log_uniform(rng, 0.3, 1.5)
    few = rng.integers(1, columns + 2)
    maps: list[Callable[[], Array]] = [
        lambda: np.tanh(strength * forms + shifts / 2),
        lambda: np.logaddexp(0, 2 * strength * forms + shifts),
        lambda: np.exp(-((strength * forms + shifts) ** 2) / 2),
        lambda: np.hstack([x, strength * (forms * others)[:, :few] / 2]),
        lambda: np.hstack([x, np.cos(1.5 * strength * forms + 3 * shifts)[:, :few]]),
        lambda: np.hstack([x, strength * np.sqrt(1 + x * x) * np.roll(np.tanh(x), 1, axis=1)]),
    ]
    return maps[rng.integers(len(maps))]()


def manifold(seed: int) -> tuple[Array, int]:
    """The rows and the dimension of the manifold with this number."""
    rng = np.random.default_rng([seed, 0xD1])
    n, d = int(log_uniform(rng, 300, 8000)), int(log_uniform(rng, 1.5, 30 if seed % 3 else 90))
    first = int(rng.integers(1, d)) if d > 1 and rng.random() < 0.3 else d
    x = np.hstack([_piece(rng, n, part) for part in (first, d - first) if part])
    if rng.random() < 0.55:
        x = _bend(rng, x)
    if rng.random() < 0.3:
        columns = x.shape[1] + rng.choice([0, rng.integers(1, 30)])
        x = x @ np.linalg.qr(rng.normal(size=(columns, x.shape[1])))[0].T
        x += log_uniform(rng, 0.003, 0.04) * np.sqrt(x.var(0).mean()) * rng.normal(size=x.shape)
    return x, d
