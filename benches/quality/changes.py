"""Changes to a real table whose effect on the dimension is known, although the dimension is not.

Each takes a complete numeric array and a generator. It returns the changed array, and the dimension
that it must have, as a function of the first one's.
"""

from collections.abc import Callable

import numpy as np


def _measured(X: np.ndarray) -> np.ndarray:
    return np.flatnonzero([len(np.unique(column)) >= 20 for column in X.T])


def logarithm(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Callable]:
    """The most skewed column is replaced by its logarithm."""
    j = max(
        _measured(X), key=lambda j: np.mean((X[:, j] - X[:, j].mean()) ** 3) / X[:, j].std() ** 3
    )
    changed, above = X.copy(), X[:, j] - X[:, j].min()
    changed[:, j] = np.log(above + np.quantile(above[above > 0], 0.05))
    return changed, lambda d: d


def derived(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Callable]:
    """The product of two columns is added."""
    return np.column_stack(
        [X, X[:, rng.choice(_measured(X), 2, replace=False)].prod(axis=1)]
    ), lambda d: d


def category(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Callable]:
    """An unrelated code of three levels is added."""
    return np.column_stack([X, rng.integers(3, size=len(X))]), lambda d: d


def most_rows(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Callable]:
    """A tenth of the rows is left out."""
    return X[rng.random(len(X)) < 0.9], lambda d: d


def unrelated(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Callable]:
    """A shuffled copy of one column is added."""
    return np.column_stack([X, rng.permutation(X[:, rng.choice(_measured(X))])]), lambda d: d + 1


def shuffled(X: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Callable]:
    """Up to five columns of many values are kept, and each is shuffled by itself."""
    columns = rng.permutation(_measured(X))[:5]
    return np.column_stack([rng.permutation(X[:, j]) for j in columns]), lambda d: len(columns)


CHANGES = [logarithm, derived, category, most_rows, unrelated, shuffled]
