"""Wide tables are laid out by rows, and keep their values."""

from functools import partial

import datapith as dp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from datapith._input import as_table
from datapith._layout import by_rows


@pytest.mark.parametrize("n_rows", [50, 5000])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8"])
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_wide_frame_keeps_its_values_and_names(frame, dtype, n_rows):
    X = np.random.default_rng(0).integers(1000, size=(n_rows, 70)).astype(dtype)
    columns = {f"c{j}": column.copy() for j, column in enumerate(X.T)}
    table = by_rows(as_table(frame(columns)))
    assert table.values.flags.c_contiguous
    assert np.array_equal(table.values, X)
    assert table.names == list(columns)


@pytest.mark.parametrize("frame", [partial(pd.DataFrame, dtype="Int64"), pl.DataFrame, pa.table])
def test_a_null_in_a_wide_frame_is_missing(frame):
    values = as_table(frame({f"c{j}": [j, None if j == 7 else 1] for j in range(30)})).values
    assert np.argwhere(np.isnan(values)).tolist() == [[1, 7]]


def test_queries_among_few_rows_find_the_neighbours_of_brute_force():
    rng = np.random.default_rng(0)
    X, queries = rng.standard_t(2, (3000, 24)), rng.standard_t(2, (3100, 24))
    found = dp.nearest_neighbors(np.asfortranarray(X), 10, queries=queries)
    for query, indices in zip(queries[::20], found.indices[::20], strict=True):
        assert np.array_equal(indices, np.argsort(((X - query) ** 2).sum(axis=1))[:10])
