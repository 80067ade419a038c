"""Tables with so many rows that their neighbours are sought slice by slice."""

import datapith as dp
import numpy as np
import pytest
from support import allow_unreliable, codes

MANY = 2_150_000


def square(n_rows=MANY):
    return np.random.default_rng(0).uniform(size=(n_rows, 2))


@allow_unreliable
@pytest.mark.parametrize("rounded", [[0], [0, 1]])
def test_rounding_is_undone(rounded):
    x = square()
    x[:, rounded] = x[:, rounded].round(2)
    found = dp.levina_bickel_dimension(x)
    assert found.dimension == pytest.approx(2, abs=0.05)
    assert "quantised" in codes(found)


@pytest.mark.parametrize("estimate", [dp.two_nn_dimension, dp.correlation_dimension])
def test_repeats_by_chance_leave_no_bias(estimate):
    x = np.random.default_rng(0).integers(5 * MANY, size=MANY)
    assert estimate(x).dimension == pytest.approx(1, abs=0.03)


def test_near_copies_are_merged():
    x = square(MANY // 2)
    found = dp.two_nn_dimension(np.concatenate([x, np.nextafter(x, 2)]))
    assert found.dimension == pytest.approx(2, abs=0.06)
    assert "near_duplicates" in codes(found)


def test_few_distinct_rows_give_their_own_answer():
    x = square(1000)
    found, expected = dp.intrinsic_dimension(np.tile(x, (2150, 1))), dp.intrinsic_dimension(x)
    assert (found.interval, found.n_samples) == (expected.interval, 1000)


def test_one_row_that_fills_the_table_is_noticed():
    x = square()
    x[100_000:] = 0.5
    found = dp.intrinsic_dimension(x)
    assert (found.dimension, found.n_samples) == (2, pytest.approx(100_000, rel=0.03))


@allow_unreliable
def test_equal_rows_have_no_dimension():
    assert np.isnan(dp.levina_bickel_dimension(np.ones((MANY, 2))).dimension)


def test_bad_rows_are_named_by_their_place_in_the_table():
    x = square()
    x[2_000_000] = 0
    with pytest.raises(ValueError, match="row 2000000 is all zeros"):
        dp.intrinsic_dimension(x, metric="cosine")
    x[2_000_001, 1] = np.nan
    with pytest.raises(ValueError, match=r'^row 2000001, column 1 is NaN.*"omit".*"use"$'):
        dp.intrinsic_dimension(x)
