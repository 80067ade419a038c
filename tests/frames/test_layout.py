"""Wide tables are laid out by rows, and keep their values."""

import sys
from functools import partial

import datapith as dp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from datapith._input.layout import by_rows
from datapith._input.mixed import as_mixed_table
from datapith._input.table import as_table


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


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("dtypes", [("i8", "f8"), ("i4", "f4"), ("i2", "f4"), ("i4", "i8")])
def test_columns_of_unlike_types_lose_no_digit(frame, dtypes):
    columns = {dtype: np.array([32_767, 0.1, -3]).astype(dtype) for dtype in dtypes}
    values = as_table(frame(columns)).values
    assert values.dtype != np.float32
    assert values.T.tolist() == [column.tolist() for column in columns.values()]


@pytest.mark.parametrize("dtype", [pl.Int8, pl.Int32, pl.Int64])
def test_a_null_among_integers_gives_double_precision(dtype):
    values = as_table(pl.DataFrame({"a": pl.Series([1, None], dtype=dtype)})).values
    np.testing.assert_array_equal(values, np.array([[1], [np.nan]]), strict=True)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_a_frame_of_one_type_takes_no_python_call_per_column(frame, dtype):
    def n_calls(width):
        table, calls = frame({f"c{j}": np.arange(3, dtype=dtype) for j in range(width)}), []
        sys.setprofile(lambda at, event, _: calls.append(at.f_code.co_filename))
        try:
            as_mixed_table(table)
        finally:
            sys.setprofile(None)
        return sum(file.startswith(dp.__path__[0]) for file in calls)

    assert n_calls(300) == n_calls(30)
