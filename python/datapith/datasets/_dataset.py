"""What every generator returns."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._results.base import Result, short_repr
from .._types import Array


@dataclass(frozen=True, eq=False)
class Dataset(Result):
    """Rows of known dimension. It can be passed wherever an array can.

    Attributes
    ----------
    data : ndarray of shape (n_samples, n_columns)
    dimension : float
        The true dimension. For an attractor, the customary value of its correlation dimension.
    names : tuple of str or None
        The columns' names, where they have any.
    target : ndarray of shape (n_samples,) or None
        A value to predict, where there is one.
    """

    data: Array
    dimension: float
    names: tuple[str, ...] | None = None
    target: Array | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return (np.array if copy else np.asarray)(self.data, dtype=dtype)

    def __repr__(self) -> str:
        rows, columns = self.data.shape
        return short_repr(self, f"{rows} × {columns}, dimension={self.dimension:.4g}")


def check_count(value: object, name: str, least: int = 1) -> None:
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def generator(n_samples: int, random_state: int) -> np.random.Generator:
    check_count(n_samples, "n_samples")
    return np.random.default_rng(random_state)
