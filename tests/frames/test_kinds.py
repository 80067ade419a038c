"""Every column of a table comes in with its kind, whichever library holds it."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from datapith._input.mixed import as_mixed_table, as_rows_like
from datapith._input.table import as_table
from numpy.testing import assert_array_equal

frames = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
nan = np.nan
DAY = 86400


@frames
def test_each_type_gives_its_kind(make):
    zone = dt.timezone.utc
    columns = {
        "x": [1.5, None, 3.0, 4.0],
        "colour": ["red", "None", "None", "?"],
        "flag": [False, True, True, None],
        "day": [dt.date(1970, 1, 2), None, dt.date(1970, 1, 1), dt.date(1969, 12, 31)],
        "when": [dt.datetime(1970, 1, 1, 2, tzinfo=zone)] * 3 + [None],
        "iso": ["1970-01-01T01:00:00+05:00", "1970-01-02", "", "1970-01-01 00:01:00Z"],
        "span": [dt.timedelta(minutes=1), None, dt.timedelta(0), dt.timedelta(days=1)],
        "clock": [dt.time(1), dt.time(0, 1), None, dt.time(0)],
        "pair": [[1.0, 2.0], None, [3.0, 4.0], [5.0, None]],
        "ragged": [[1], [1, 2], None, [3]],
        "remark": ["it was far too cold", "we shall not come back", None, "all went very well"],
        "doors": ["2", "2", "4", "5+"],
    }
    table = as_mixed_table(make(columns))
    expected = {
        "x": ("number", [1.5, nan, 3, 4]),
        "colour": ("category", [1, 0, 0, nan]),
        "flag": ("category", [1, 0, 0, nan]),
        "day": ("date", [DAY, nan, 0, -DAY]),
        "when": ("date", [7200, 7200, 7200, nan]),
        "iso": ("date", [3600, DAY, nan, 60]),
        "span": ("number", [60, nan, 0, DAY]),
        "clock": ("number", [3600, 60, nan, 0]),
        "pair[0]": ("number", [1, nan, 3, 5]),
        "pair[1]": ("number", [2, nan, 4, nan]),
        "ragged": ("text", [0, 0, nan, 0]),
        "remark": ("text", [0, 0, nan, 0]),
        "doors": ("category", [0, 0, 1, 2]),
    }
    assert table.names == list(expected)
    assert table.kinds == [kind for kind, _ in expected.values()]
    assert_array_equal(table.values.T, [values for _, values in expected.values()])
    assert (table.levels[1], table.levels[2]) == (["None", "red"], [True, False])
    assert table.columns.tolist() == [*range(9), *range(8, 12)]
    assert_array_equal(
        as_rows_like(make(columns), table.header()).values[:, :10], table.values[:, :10]
    )


def test_a_date_keeps_its_own_wall_clock():
    noon = pd.DataFrame({"t": pd.to_datetime(["1970-01-01 12:00"]).tz_localize("Asia/Tokyo")})
    for frame in (noon, pl.from_pandas(noon), pa.table(noon)):
        assert as_mixed_table(frame).values.tolist() == [[DAY / 2]]


def test_every_spelling_of_a_category_gives_the_same_codes():
    words = ["b", "c", None, "a", "c", "a", "d"]
    numbers = [7.0, 3, nan, 9, 3, 9, 1]
    expected = [[2], [0], [nan], [1], [0], [1], [3]]
    for table, kinds in [
        (pd.DataFrame({"k": words}), None),
        (pd.DataFrame({"k": pd.Categorical(words, ["z", "d", "c", "b", "a"])}), None),
        (pl.DataFrame({"k": pl.Series(words, dtype=pl.Categorical)}), None),
        (pl.DataFrame({"k": pl.Series(words, dtype=pl.Enum(["d", "a", "b", "c"]))}), None),
        (pa.table({"k": pa.array(words).dictionary_encode()}), None),
        (np.array(words, object), None),
        (np.array(numbers), {0: "category"}),
        *(
            (make({"k": numbers}), {"k": "category"})
            for make in (pd.DataFrame, pl.DataFrame, pa.table)
        ),
    ]:
        assert_array_equal(as_mixed_table(table, kinds=kinds).values, expected)


def test_an_order_is_kept():
    sizes = pd.Categorical(["L", "S", "L", "M"], ["S", "M", "L"], ordered=True)
    for frame in (pd.DataFrame({"k": sizes}), pa.table(pd.DataFrame({"k": sizes}))):
        table = as_mixed_table(frame)
        assert (table.kinds, table.values.ravel().tolist()) == (["ordered"], [2, 0, 2, 1])


@frames
def test_new_rows_get_the_codes_of_the_fit(make):
    header = as_mixed_table(make({"k": ["a", "b", "b"], "x": [1.0, 2.0, 4.0]})).header()
    rows = as_rows_like(make({"x": [5.0, 6.0, 7.0], "k": ["a", "new", None]}), header)
    assert_array_equal(rows.values, [[1, 5], [2, 6], [nan, 7]])


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ({"zip": "category"}, 'in kinds, "zip" is not among the columns "k"'),
        ({"k": "factor"}, 'a kind is "number", .* or "text"'),
        ({"k": "date"}, 'column "k" is declared a date, but holds "a" at row 0'),
        ({"k": "number"}, 'column "k" is declared a number, but holds "a" at row 0'),
    ],
)
def test_kinds_that_cannot_be(kinds, message):
    with pytest.raises(ValueError, match=message):
        as_mixed_table(pd.DataFrame({"k": ["a", "b"], "x": [1, 2]}), kinds=kinds)


def test_masked_cells_are_gaps():
    masked = np.ma.masked_equal([[1, 2], [-9, 4]], -9)
    for read in (as_table, as_mixed_table):
        assert_array_equal(read(masked).values, [[1, 2], [nan, 4]])


def test_an_array_that_only_could_be_lazy_is_read():
    class InMemory:
        """As xarray's DataArray is."""

        def __dask_graph__(self):
            return None

        def __array__(self, dtype=None, copy=None):
            return np.eye(2)

    assert_array_equal(as_table(InMemory()).values, np.eye(2))


def test_long_arrow_integers_are_rounded():
    table = pa.table({"n": [2**60 + 1, None], "x": [1.0, 2.0]})
    for frame in (table, table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert_array_equal(as_table(frame).values, [[2.0**60, 1], [nan, 2]])


def test_a_stored_pandas_index_is_no_column():
    frame = pd.DataFrame({"a": [0.5, 0.1, 0.7], "b": 1.0}, index=[4, 9, 2])
    for stored in (
        pa.table(frame),
        pl.from_arrow(pa.table(frame)),
        pa.table(frame.rename_axis("t")),
    ):
        assert as_table(stored).names == ["a", "b"]
        assert as_mixed_table(stored).kinds == ["number", "number", "identifier"]


@pytest.mark.parametrize(
    "numbers",
    [[20240101, 20250101], [2024, 2025], [202401, 202501], [1704067200000, 1735689600000]],
)
def test_numbers_that_are_declared_dates_are_read_by_their_digits(numbers):
    table = as_mixed_table(pd.DataFrame({"when": numbers}), kinds={"when": "date"})
    assert table.values[:, 0].tolist() == [1704067200, 1735689600]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_keys_that_floats_would_merge_stay_apart(make):
    table = as_mixed_table(make({"x": np.arange(40) / 7, "store": 2**60 + np.arange(40) % 4}))
    assert table.levels == {1: [2**60 + i for i in range(4)]}


def test_an_xarray_is_an_array_whatever_it_offers_to_arrow():
    class DataArray:
        dims = ("row", "column")
        __arrow_c_stream__ = None

        def __array__(self, dtype=None, copy=None):
            return np.eye(3)

    assert as_mixed_table(DataArray()).values.shape == (3, 3)
