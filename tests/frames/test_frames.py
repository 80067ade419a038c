import datetime
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from datapith._input.table import as_new_rows, as_table
from datapith._input.target import as_target
from numpy.testing import assert_array_equal

frames = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
series = pytest.mark.parametrize("make", [pd.Series, pl.Series, lambda x: pa.chunked_array([x])])
nan = np.nan


@frames
def test_numbers_are_kept_and_the_rest_is_listed(make):
    day = datetime.date(2020, 1, 1)
    columns = {
        "name": ["a", "b", None],
        "x": [1.5, None, 3.0],
        "day": [day] * 3,
        "n": [1, 2, None],
        "flag": [True, False, None],
        "price": [Decimal("1.5"), None, Decimal("2.0")],
        "list": [[1], [2, 4], [3]],
        "typed": ["1", "?", " 2e1"],
    }
    table = as_table(make(columns))
    assert table.names == ["x", "n", "flag", "price", "typed"]
    assert table.columns.tolist() == [1, 3, 4, 5, 7]
    expected = [[1.5, 1, 1, 1.5, 1], [nan, 2, 0, nan, nan], [3, nan, nan, 2, 20]]
    assert_array_equal(table.values, expected)
    notes = {note.code: note.message for note in table.notes}
    assert '"name"' in notes["text_columns"]
    assert '"day"' in notes["date_columns"]
    assert '"list"' in notes["nested_columns"]


@frames
def test_a_stray_word_names_its_row_and_value(make):
    cells = [str(i) for i in range(1000)]
    cells[777] = "about 5"
    with pytest.raises(ValueError, match=r'column "x" .* "about 5" at row 777'):
        as_table(make({"x": cells, "y": range(1000)}))


def test_a_stray_word_among_objects_is_named_by_its_label():
    frame = pd.DataFrame({"x": [1.0, 2.0, "oops"]}, index=["a", "b", "c"])
    with pytest.raises(ValueError, match=r'"oops" at row 2 \(index c\)'):
        as_table(frame)


def test_codes_and_categories_are_text():
    codes = ["1", "2", "3", "4", "5", "6", "A1", "B2", "C3", "D4"]
    frame = pd.DataFrame({"x": range(10), "ticket": codes, "pair": ["1_2"] * 10})
    assert as_table(frame.assign(kind=pd.Categorical(range(10)))).names == ["x"]


def test_pandas_types_names_and_index():
    columns = {0: pd.array([1, None], "Int64"), ("a", 1): pd.array([None, 2.5], "Float64")}
    columns |= {"b": pd.array([True, None], "boolean"), "h": np.ones(2, "f2")}
    columns |= {"s": pd.arrays.SparseArray([0.0, 4.0]), "a": pd.array([None, 1], "int8[pyarrow]")}
    table = as_table(pd.DataFrame(columns, index=["p", "q"]))
    assert_array_equal(table.values, [[1, nan, 1, 1, 0, nan], [nan, 2.5, nan, 1, 4, 1]])
    assert (table.names[0], list(table.index), table.columns) == ("0", ["p", "q"], None)


@frames
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_float_frame_costs_at_most_one_copy(make, dtype):
    values = np.random.default_rng(0).random((50_000, 20)).astype(dtype)
    frame = make({f"c{j}": values[:, j].copy() for j in range(20)})
    as_table(frame[:2])
    tracemalloc.start()
    table = as_table(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * values.nbytes
    assert_array_equal(table.values, values, strict=True)


def test_a_pandas_block_is_not_copied():
    frame = pd.DataFrame(np.ones((9, 3)))
    assert np.shares_memory(as_table(frame).values, frame.to_numpy())


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"a": ["x", "y"]}), "no column of numbers"),
        (pd.DataFrame([[1, "x"]], columns=["a", "a"]), 'repeats column "a"'),
        (pd.DataFrame({"a": [1j], "b": [1]}), 'column "a" holds a complex number'),
        (pl.LazyFrame({"a": [1]}), "collect"),
    ],
)
def test_tables_that_cannot_be_used(table, message):
    with pytest.raises((TypeError, ValueError), match=message):
        as_table(table)


@series
def test_a_series_is_one_column_or_a_target(make):
    assert_array_equal(as_table(make([1.0, 2.0])).values, [[1], [2]])
    numeric, labels = as_target(make([3, None, 5])), as_target(make(["b", None, "a", "b"]))
    assert_array_equal(numeric.values, [3, nan, 5])
    assert_array_equal(labels.values, [1, nan, 0, 1])
    assert (numeric.classes, labels.classes) == (None, ["a", "b"])


def test_targets_of_other_kinds():
    assert as_target(pd.Series([7, 9], dtype="category", name="kind"))[1:] == ([7, 9], "kind")
    assert as_target(np.array(["b", "a"])).values.tolist() == [1, 0]
    assert as_target([True, False]).classes == [False, True]
    assert as_target(pa.array(["b", "a"])).classes == ["a", "b"]
    assert as_target([[1], [None]]).classes is None
    with pytest.raises(ValueError, match="one value per row"):
        as_target(np.ones((3, 2)))


@frames
def test_new_rows_are_matched_by_name(make):
    frame = make({"b": [2.0], "note": ["x"], "a": [1.0]})
    assert as_new_rows(frame, ["a", "b"]).values.tolist() == [[1, 2]]
    with pytest.raises(ValueError, match='lacks column "c"'):
        as_new_rows(frame, ["a", "c"])
    with pytest.raises(ValueError, match='numbers in column "note"'):
        as_new_rows(frame, ["a", "note"])
