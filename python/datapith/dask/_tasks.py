"""The functions that run on workers."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._input.arrays import as_array
from .._input.table import Table
from .._types import Array


class Extent(NamedTuple):
    """Where a block lies in its table."""

    number: int
    first_row: int
    n_rows: int
    label: str


@contextmanager
def _inside(table: Table, place: Extent) -> Iterator[None]:
    try:
        if len(table.values) != place.n_rows:
            raise ValueError(
                f"there were {place.n_rows} rows and now are {len(table.values)}; the data must "
                "be the same each time that it is computed, so persist it or save it first"
            )
        yield
    except ValueError as error:
        raise ValueError(f"in {place.label}, {error}") from None


def _aligned(table: Table, side: Array | None = None) -> tuple[Table, Array | None]:
    """Arrays that came over the network can lie anywhere in a message."""

    def aligned(values: Array) -> Array:
        # NumPy calls every empty array aligned.
        return as_array(values) if values.size else values.copy()

    return table._replace(values=aligned(table.values)), None if side is None else aligned(side)


def survey(table: Table, side: Array | None, n_jobs: int) -> tuple[int, bytes]:
    return len(table.values), _native.survey_chunk(*_aligned(table, side), n_jobs=n_jobs)


def visit(
    request: bytes, table: Table, side: Array | None, place: Extent, state: bytes, n_jobs: int
) -> tuple[list[bytes], bytes]:
    """A block's parts of a pass, and its state afterwards."""
    with _inside(table, place):
        at = place.number, place.first_row
        return _native.map_chunk(request, *_aligned(table, side), at, state, n_jobs=n_jobs)


def merge(request: bytes, *parts: list[bytes]) -> list[bytes]:
    return [_native.merge_parts(request, [part for some in parts for part in some])]


def as_shards(parts: list[bytes]) -> Any:
    """A data frame with a row per shard, which Dask can shuffle."""
    import pandas as pd
    import pyarrow as pa

    contents = pd.array(parts, dtype=pd.ArrowDtype(pa.large_binary()))
    return pd.DataFrame({"shard": np.arange(len(parts)), "part": contents})


def merge_shard(request: bytes, shard: Any) -> list[bytes]:
    return merge(request, shard["part"].tolist())


def per_row(
    compute: bytes,
    table: Table,
    place: Extent,
    blanks: dict[str, Array],
) -> dict[str, Array]:
    """Outputs with an entry per row. A block that has no complete row gets the `blanks`.

    `compute` comes pickled, so that the arrays in it are aligned.
    """
    with _inside(table, place):
        if not np.isnan(table.values[0]).any() or not np.isnan(table.values).any(axis=1).all():
            found: dict[str, Array] = pickle.loads(compute)(_aligned(table)[0])
            return found
    return {name: np.repeat(blank[None], place.n_rows, axis=0) for name, blank in blanks.items()}


def take(table: Table, rows: Array) -> tuple[Array, Any]:
    return table.values[rows], None if table.index is None else table.index[rows]
