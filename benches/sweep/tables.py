"""The inputs of the sweep: every kind of table that a seed can pick."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from ..accuracy.sets import real_tables
from ..job import SHARED
from ..jobs import awkward
from ..jobs.neighbors import curved

ROWS = (200, 500, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 10_000_000)
COLUMNS = (1, 2, 3, 5, 8, 12, 24, 50, 128, 512, 4096)
KINDS = (
    "uniform",
    "curved",
    "clustered",
    "heavy",
    "sorted",
    "repeated",
    "relu",
    "unlike",
    "halved",
)
DTYPES = ("f8", "f4", "i4", "f8", "f4", "f8", "i8")
LAYOUTS = ("C", "F", "pandas", "C", "polars")

_LAID_OUT = {
    "C": np.ascontiguousarray,
    "F": np.asfortranarray,
    "pandas": pd.DataFrame,
    "polars": lambda X: pl.from_numpy(X, orient="row"),
}


class Table(NamedTuple):
    """`kind` is one of `KINDS`, or the name of a real table."""

    kind: str
    n_rows: int
    n_columns: int
    dtype: str = "f8"
    layout: str = "C"

    def __str__(self) -> str:
        return f"{self.kind}-{self.n_rows}x{self.n_columns}-{self.dtype}-{self.layout}"

    def make(self) -> Any:
        """No value is negative, so that any table can be factorised."""
        X = _drawn(*self[:3]) if self.kind in KINDS else (real() | activations())[self.kind].copy()
        X -= X.min()
        if self.dtype.startswith("i"):
            X *= 10_000 / X.mean()
        return _LAID_OUT[self.layout](X.astype(self.dtype, copy=False))


@cache
def real() -> dict[str, Any]:
    return {name: np.asarray(rows, float) for name, rows in dict(real_tables()).items()}


@cache
def activations() -> dict[str, Any]:
    files = {
        "resnet": "resnet50_cifar_cats_pool",
        "gpt2": "gpt2_wikitext_last_token_L8",
        "minilm": "minilm_clinc150",
    }
    paths = {name: SHARED / f"data/embeddings/{file}.npy" for name, file in files.items()}
    return {name: np.load(path).astype(float) for name, path in paths.items() if path.exists()}


def _drawn(kind: str, n_rows: int, n_columns: int) -> Any:
    rng, shape = np.random.default_rng([n_rows, n_columns]), (n_rows, n_columns)
    if kind == "uniform":
        return rng.random(shape)
    if kind == "relu":
        return awkward.relu_outputs(*shape)
    if kind == "unlike":
        return awkward.unlike_lengths(rng.standard_normal(shape))
    if kind == "halved":
        return awkward.half_equal(rng.random(shape))
    if kind == "heavy":
        return np.exp(1.5 * rng.standard_normal(shape))
    if kind == "clustered":
        members = rng.choice(7, n_rows, p=rng.dirichlet(np.full(7, 3)))
        return 4 * rng.normal(size=(7, n_columns))[members] + rng.standard_normal(shape)
    dimension = min(4, (n_columns + 1) // 2)
    if kind == "repeated":
        return curved(n_rows // 4, n_columns, dimension, "f8")[
            rng.integers(n_rows // 4, size=n_rows)
        ]
    X = curved(n_rows, n_columns, dimension, "f8")
    return X[np.argsort(X[:, 0])] if kind == "sorted" else X
