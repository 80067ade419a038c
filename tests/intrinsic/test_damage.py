"""Ordinary flaws in a table, and changes that must not matter."""

import pickle

import datapith as dp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from support import allow_unreliable, codes, cube

CUBE = cube()
NOISE = np.random.default_rng(1).normal(size=(2000, 384))


def with_cell(value):
    rows = CUBE.copy()
    rows[5, 7] = value
    return rows


def recurring(times, change):
    rows = np.repeat(np.random.default_rng(2).random((2000 // times, 4)), times, axis=0)
    rows[:, 0] += change * NOISE[:, 0]
    return rows


def nudged():
    rows = cube(n_columns=384).astype(np.float32)
    return np.r_[rows, np.nextafter(rows[:60], np.float32(9))]


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        (lambda: np.r_[CUBE, CUBE[:200]], "duplicates"),
        (lambda: np.r_[CUBE, CUBE], "duplicates"),
        (nudged, "near_duplicates"),
        (lambda: np.r_[CUBE, CUBE[:400] + 1e-3 * NOISE[:400, :20]], "clumps"),
        (lambda: with_cell(1e6), "outliers"),
        (lambda: with_cell(1e300), "outliers"),
        (lambda: np.c_[CUBE, np.ones(2000)], "constant_columns"),
        (lambda: CUBE * np.r_[1000, np.ones(19)], "standardized"),
        (lambda: CUBE * np.r_[0.001, np.ones(19)], "standardized"),
        (lambda: CUBE * np.r_[np.full(15, 1000), np.ones(5)], "standardized"),
        (lambda: cube(n_columns=384) + 0.01 * NOISE, "noise_floor"),
        (lambda: cube(n_columns=384) + 0.03 * NOISE, "noise_floor"),
        (lambda: np.indices((13, 13, 13)).reshape(3, -1).T @ CUBE[:3], "quantised"),
        (lambda: np.round(8 * cube(n_columns=3)), "quantised"),
        (lambda: np.round(20 * cube(n_columns=3)), "quantised"),
    ],
)
def test_a_damaged_cube_has_three_dimensions_and_a_note(rows, code):
    result = dp.intrinsic_dimension(rows())
    assert result.dimension == 3
    assert code in codes(result)


@pytest.mark.parametrize("times", [2, 5, 20])
def test_recurring_rows_are_looked_past(times):
    result = dp.intrinsic_dimension(recurring(times, 0.002))
    assert (result.dimension, result.n_components) == (4, 4)
    assert codes(result) & {"clumps", "theiler_window"}


@allow_unreliable
@pytest.mark.parametrize("change", [0.01, 0.03, 0.05, 0.07, 0.1, 0.2])
def test_loosely_recurring_rows_are_never_confidently_wrong(change):
    result = dp.intrinsic_dimension(recurring(5, change))
    assert result.dimension == pytest.approx(4, rel=0.2) or not result.reliable


def outcome(result):
    return [result.dimension, *result.interval, *result.curve.values]


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows + 1e6,
        lambda rows: rows + 1e9,
        lambda rows: rows * 1e-20,
        lambda rows: rows * 1e300,
        lambda rows: rows * 1e-300,
        lambda rows: rows[::-1, ::-1],
        lambda rows: np.asfortranarray(rows, np.float32),
    ],
)
def test_offset_scale_order_and_layout_do_not_matter(change):
    expected = outcome(dp.intrinsic_dimension(CUBE))
    assert outcome(dp.intrinsic_dimension(change(CUBE))) == pytest.approx(expected, rel=1e-3)


def test_threads_do_not_change_a_bit():
    rows = np.tanh(cube(20_000, 30, 9))
    one, two = (dp.intrinsic_dimension(rows, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert one.to_dict() == pickle.loads(pickle.dumps(two)).to_dict()


@pytest.mark.parametrize("rows", [CUBE[:900], np.tanh(3 * cube(2200, 30, 8))])
def test_points_and_their_distances_give_one_answer(rows):
    from_points = dp.intrinsic_dimension(rows, standardize=False)
    from_distances = dp.intrinsic_dimension(cdist(rows, rows), metric="precomputed")
    assert outcome(from_distances) == pytest.approx(outcome(from_points))


def test_cosine_ignores_the_lengths_of_rows():
    assert dp.intrinsic_dimension(NOISE[:, :5], metric="cosine").dimension == 4


def test_nan_is_named_or_left_out():
    with pytest.raises(ValueError, match=r"row 5, column 7.*nan_policy"):
        dp.intrinsic_dimension(with_cell(np.nan))
    result = dp.intrinsic_dimension(with_cell(np.nan), nan_policy="omit")
    assert (result.dimension, result.n_samples) == (3, 1999)


@pytest.mark.parametrize("rows", [CUBE[:1], CUBE[:2], CUBE[:31], np.ones((500, 3))])
def test_too_few_distinct_rows_have_no_answer(rows):
    with pytest.warns(dp.UnreliableWarning, match="too few rows"):
        result = dp.intrinsic_dimension(rows)
    assert np.isnan(result.dimension)


def test_few_rows_of_a_high_ball_are_unreliable():
    ball = (NOISE[:256, :52] / np.linalg.norm(NOISE[:256, :52], axis=1, keepdims=True))[:, :50]
    with pytest.warns(dp.UnreliableWarning, match="too few rows"):
        dp.intrinsic_dimension(ball)


def test_rows_that_are_all_equally_far_apart_have_no_answer():
    with pytest.warns(dp.UnreliableWarning, match="equally far"):
        assert np.isnan(dp.intrinsic_dimension(np.eye(100), standardize=False).dimension)


def test_a_trajectory_is_noted_and_a_window_reads_across_its_turns():
    time = 0.01 * np.arange(20_000)
    rows = np.c_[np.cos(time), np.sin(time), np.cos(1.618 * time), np.sin(1.618 * time)]
    assert "theiler_window" in codes(dp.intrinsic_dimension(rows))
    with pytest.raises(ValueError, match=r"theiler is 1000000000000.*at most 9984"):
        dp.intrinsic_dimension(rows, theiler=10**12)


@allow_unreliable
@settings(max_examples=150)
@given(
    arrays(
        np.float64,
        st.tuples(st.integers(32, 90), st.integers(1, 4)),
        elements=st.floats(allow_nan=False, allow_infinity=False) | st.integers(0, 5).map(float),
        fill=st.nothing(),
    ),
    st.sampled_from(["euclidean", "chebyshev", "manhattan"]),
    st.booleans(),
)
def test_any_finite_table_gets_an_ordered_interval_or_a_reason(rows, metric, standardize):
    result = dp.intrinsic_dimension(rows, metric=metric, standardize=standardize)
    low, high = result.interval
    assert 0 <= low <= result.dimension <= high <= rows.shape[1] or not result.reliable
    assert result.reliable or result.notes
