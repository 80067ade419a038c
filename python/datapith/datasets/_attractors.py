"""Chaotic attractors, as one orbit in time order. A single column is a time series."""

import math

import numpy as np

from ._dataset import Dataset, generator

_State = tuple[float, float, float]

_HENON_TRANSIENT = 1000
_LORENZ_TRANSIENT = 30.0
_LORENZ_LONGEST_STEP = 0.025
_LORENZ_LONGEST_INTERVAL = 10.0


def henon(n_samples: int = 10_000, *, random_state: int = 0) -> Dataset:
    """The Hénon map with a = 1.4 and b = 0.3. Correlation dimension about 1.22."""
    x, y = generator(n_samples, random_state).uniform(0, 0.1, 2).tolist()
    data = np.empty((_HENON_TRANSIENT + n_samples, 2))
    for row in range(len(data)):
        data[row] = x, y = 1 - 1.4 * x * x + y, 0.3 * x
    return Dataset(data[_HENON_TRANSIENT:], 1.22, ("x", "y"))


def lorenz(n_samples: int = 10_000, *, step: float = 0.25, random_state: int = 0) -> Dataset:
    """The Lorenz system with its usual constants. Correlation dimension about 2.05.

    Rows are `step` time units apart. Below about 0.1, neighbouring rows are close only because
    they are close in time, so estimators need a Theiler window.
    """
    if not 0 < step <= _LORENZ_LONGEST_INTERVAL:
        raise ValueError(
            f"step must be above 0 and at most {_LORENZ_LONGEST_INTERVAL:g}, not {step}"
        )
    x, y, z = generator(n_samples, random_state).normal([0, 0, 25], 5).tolist()
    state = _advance((x, y, z), _LORENZ_TRANSIENT)
    data = np.empty((n_samples, 3))
    for row in range(n_samples):
        data[row] = state = _advance(state, step)
    return Dataset(data, 2.05, ("x", "y", "z"))


def _advance(state: _State, duration: float) -> _State:
    """Classical Runge-Kutta."""
    steps = math.ceil(duration / _LORENZ_LONGEST_STEP)
    h = duration / steps
    for _ in range(steps):
        k1 = _velocity(*state)
        k2 = _velocity(*_moved(state, k1, h / 2))
        k3 = _velocity(*_moved(state, k2, h / 2))
        k4 = _velocity(*_moved(state, k3, h))
        for velocity, share in (k1, 1 / 6), (k2, 1 / 3), (k3, 1 / 3), (k4, 1 / 6):
            state = _moved(state, velocity, share * h)
    return state


def _velocity(x: float, y: float, z: float) -> _State:
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def _moved(state: _State, velocity: _State, time: float) -> _State:
    (x, y, z), (u, v, w) = state, velocity
    return x + time * u, y + time * v, z + time * w
