"""Identifiers, labels and missing-value codes are known by their values and their names."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith._input.mixed import as_mixed_table, as_rows_like
from datapith.io import read_table
from numpy.testing import assert_array_equal
from support import shared_path

R = np.random.default_rng
VALUES = R(0).uniform(size=(200, 3))
WHOLE = R(1).integers(0, 50, 200)


def kinds_of(table, is_raw=True, **options):
    found = as_mixed_table(table, is_raw=is_raw, **options)
    return [found.kind(j) for j in range(found.values.shape[1])]


def beside_a_number(name, column, **options):
    return kinds_of(pd.DataFrame({"x": VALUES[:, 0], name: column}), **options)[1]


@pytest.mark.parametrize(
    "name", ["Id", "user_id", "subject#", "PassengerId", "Unnamed: 0", "No.", "rownames"]
)
def test_identifiers_are_known_by_name(name):
    assert beside_a_number(name, WHOLE, is_raw=False) == "identifier"
    assert beside_a_number(name, VALUES[:, 1]) == "number"
    assert beside_a_number(name, WHOLE, kinds={name: "number"}) == "number"


@pytest.mark.parametrize("name", ["acid", "humid", "heat_index", "number of rooms", "NO", "NO2"])
def test_measurements_with_similar_names_stay(name):
    assert beside_a_number(name, WHOLE) == "number"


@pytest.mark.parametrize("name", ["class", "zip", "area_code", "store_id"])
def test_labels_that_are_numbers_are_categories(name):
    table = as_mixed_table(pd.DataFrame({"x": VALUES[:, 0], name: 400 + WHOLE % 3}))
    assert table.kinds == ["number", "category"]
    assert [table.label(1, code) for code in table.values[:, 1]] == list(400 + WHOLE % 3)


def test_a_code_beside_a_numbered_series_is_a_label():
    pixels = pd.DataFrame({f"p{j}": WHOLE for j in range(20)})
    found = kinds_of(pixels.assign(digit=WHOLE % 10, weight=VALUES[:, 0]))
    assert found == ["number"] * 20 + ["category", "number"]


def test_a_counter_is_known_by_its_values_unless_it_counts_time():
    counter = np.delete(np.arange(201), 50)
    found = kinds_of(np.column_stack([counter, np.sort(VALUES[:, 0])]))
    assert found == ["identifier", "number"]
    assert beside_a_number("n", counter) == "identifier"
    assert beside_a_number("n", counter, is_raw=False) == "number"
    assert beside_a_number("year", 1800 + counter) == "number"


def test_a_shuffled_counter_is_an_identifier_unless_it_is_a_rank():
    assert beside_a_number("n", R(0).permutation(200) + 1) == "identifier"
    assert beside_a_number("rank", R(0).permutation(200) + 1) == "number"


def test_a_key_whose_values_recur_often_is_a_category():
    for name, kind in [("store_id", "category"), ("customer_id", "identifier")]:
        table = pd.DataFrame({"x": R(0).normal(size=2000), name: R(1).integers(0, 45, 2000)})
        assert kinds_of(table)[1] == kind


def test_a_name_or_number_identifies_rows_if_it_mostly_differs():
    assert beside_a_number("name", [f"n{i % 150}" for i in range(200)]) == "identifier"
    assert beside_a_number("policy number", R(0).integers(0, 10**6, 200)) == "identifier"
    assert beside_a_number("atomic number", WHOLE) == "number"


def test_seconds_since_1970_are_dates_if_they_are_named_so():
    seconds = R(0).integers(1.6e9, 1.7e9, 200)
    assert beside_a_number("created_at", seconds) == "date"
    assert beside_a_number("revenue", seconds) == beside_a_number("time", WHOLE) == "number"


def test_labels_that_all_differ_are_identifiers():
    assert beside_a_number("name", [f"n{i}" for i in range(200)]) == "identifier"
    assert beside_a_number("town", [f"n{i // 2}" for i in range(200)]) == "category"


def test_serial_numbers_are_told_from_amounts_and_coordinates():
    serials, amounts = R(0).integers(520_000, 540_000, 200), R(0).integers(10**5, 10**6, 200)
    assert beside_a_number("3", serials) == "identifier"
    assert beside_a_number("3", amounts) == beside_a_number("price", serials) == "number"
    assert kinds_of(np.column_stack([serials, serials[::-1] + 10**6])) == ["number"] * 2


@pytest.mark.parametrize(
    ("name", "identifiers"),
    [("bfi", ["rownames"]), ("horse-colic", ["3"]), ("adult", []), ("tissue", ["rownames"])],
)
def test_real_identifiers(name, identifiers):
    table = as_mixed_table(read_table(shared_path(f"data/mixed/{name}.csv")), is_raw=True)
    found = zip(table.names, table.kinds, strict=True)
    assert [name for name, kind in found if kind == "identifier"] == identifiers
    assert not table.codes


def with_code(code, share=0.02, dtype="f8"):
    values = (R(0).normal(size=(2000, 4)) * 5 + 20).astype(dtype)
    holes = R(1).uniform(size=values.shape) < share
    return np.where(holes, np.array(code, dtype), values), holes


@pytest.mark.parametrize("share", [0.001, 0.02, 0.9])
@pytest.mark.parametrize(
    ("code", "dtype"),
    [(-999, "f8"), (-999, "i2"), (-200, "f8"), (9999, "i8"), (-999.9, "f4"), (9.96921e36, "f4")]
    + [(np.finfo(dtype).min, dtype) for dtype in ("f4", "f8")]
    + [(np.inf, "f8")],
)
def test_a_code_becomes_a_gap(code, dtype, share):
    values, holes = with_code(code, share, dtype)
    table = as_mixed_table(values, is_raw=True)
    assert_array_equal(np.isnan(table.values), holes)
    assert [note.code for note in table.notes] == ["missing_codes"]
    assert_array_equal(as_rows_like(values, table.header()).values, table.values)
    assert not np.isnan(values).any()


def test_any_value_that_is_repeated_far_out_is_a_code():
    values, holes = with_code(7777)
    assert_array_equal(np.isnan(as_mixed_table(values, is_raw=True).values), holes)


def test_two_codes_in_one_column():
    values, holes = with_code(-999)
    values[:9, 0], values[9:12, 0], holes[:12, 0] = -9999, 9999, True
    assert_array_equal(np.isnan(as_mixed_table(values, is_raw=True).values), holes)


def test_a_plain_code_is_one_wherever_it_lies_outside_the_other_values():
    frame = pd.DataFrame(R(0).uniform(size=(500, 4)) * [10, 2000, 2000, 2000] - [0, 0, 0, 1000])
    frame.iloc[:20, 0] = frame.iloc[7, 1] = frame.iloc[:450, 2] = frame.iloc[:30, 3] = -200
    gaps = np.isnan(as_mixed_table(frame, is_raw=True).values).sum(axis=0)
    assert gaps.tolist() == [20, 1, 450, 0]


@pytest.mark.parametrize(
    "column",
    [
        np.where(R(0).uniform(size=2000) < 0.3, 0, R(1).normal(1000, 5, 2000)),
        R(0).normal(800, 150, 2000).clip(max=999),
        R(0).normal(-150, 30, 2000).clip(min=-200),
        R(0).lognormal(0, 3, 2000).round(),
        R(0).integers(0, 100, 2000),
        99 * R(0).integers(0, 2, 2000),
        np.r_[R(0).normal(size=1999), 5000],
    ],
)
def test_zeros_limits_tails_and_flags_are_no_codes(column):
    assert not as_mixed_table(column, is_raw=True).codes


def test_codes_are_declared_or_refused():
    values, holes = with_code(-999.9, dtype="f4")
    frame = pd.DataFrame(values, columns=list("abcd")).assign(e=["yes", "unknown"] * 1000)
    counts = holes.sum(axis=0).tolist()
    for missing_values, is_raw, expected in [
        (False, True, [0] * 5),
        ([], True, [0] * 5),
        (None, False, [0] * 5),
        ("auto", False, [*counts, 0]),
        ([-999.9, "unknown"], False, [*counts, 1000]),
        ({"a": -999.9}, False, [counts[0], 0, 0, 0, 0]),
        ({"a": []}, True, [0, *counts[1:], 0]),
    ]:
        table = as_mixed_table(frame, missing_values=missing_values, is_raw=is_raw)
        assert np.isnan(table.values).sum(axis=0).tolist() == expected


@pytest.mark.filterwarnings("ignore::datapith.UnreliableWarning")
@pytest.mark.parametrize(
    "function", [dp.intrinsic_dimension, dp.two_nn_dimension, dp.morisita_dimension]
)
def test_other_functions_name_a_code(function):
    notes = {note.code: note.message for note in function(with_code(-999)[0]).notes}
    assert "Found -999 in" in notes["missing_codes"]
