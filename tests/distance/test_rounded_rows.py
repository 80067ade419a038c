"""Rows that coincide once they are rounded are different points, unlike true copies."""

import datapith as dp
import numpy as np
import pytest
from support import allow_unreliable, codes

BY_PAIRS = [dp.morisita_dimension, dp.box_counting_dimension, dp.correlation_dimension]
BY_NEIGHBORS = [dp.two_nn_dimension, dp.levina_bickel_dimension]
COPIES = {
    "none": lambda X: X,
    "a third": lambda X: np.r_[X, X[: len(X) // 3]],
    "all and a crowd": lambda X: np.r_[X, X, np.repeat(X[:1], 300, axis=0)],
}


def rounded(n_rows, levels, n_columns=1, seed=0):
    return np.random.default_rng(seed).integers(levels, size=(n_rows, n_columns))


@allow_unreliable
@pytest.mark.parametrize("estimate", BY_PAIRS + BY_NEIGHBORS)
@pytest.mark.parametrize("copies", COPIES)
@pytest.mark.parametrize(
    ("n_rows", "levels", "n_columns", "step"),
    [(500, 2500, 1, 1), (3000, 10_000, 1, 0.01), (3000, 60_000, 1, 1), (2000, 100, 2, 0.1)],
)
def test_light_rounding_leaves_no_bias(estimate, copies, n_rows, levels, n_columns, step):
    tables = (step * rounded(n_rows, levels, n_columns, seed) for seed in range(8))
    found = [estimate(COPIES[copies](X)).dimension for X in tables]
    assert np.mean(found) == pytest.approx(n_columns, rel=0.07)


@pytest.mark.parametrize("estimate", BY_PAIRS)
@pytest.mark.parametrize("levels", [300, 3000, 15_000])
def test_pairs_allow_for_repeats_that_were_dropped(estimate, levels):
    result = estimate(np.unique(rounded(3000, levels)))
    assert result.dimension == pytest.approx(1, abs=0.06)


def test_two_nn_flags_repeats_that_were_dropped():
    with pytest.warns(dp.UnreliableWarning, match="repeats are missing"):
        dp.two_nn_dimension(np.unique(rounded(3000, 30_000)))


def test_only_true_copies_are_left_out():
    X = rounded(4000, 20_000)
    assert dp.two_nn_dimension(X).n_samples == len(X)
    twice = dp.two_nn_dimension(np.r_[X, X])
    assert twice.n_samples == pytest.approx(len(X), rel=0.03)
    assert {"duplicates", "quantised"} <= codes(twice)
    assert np.isfinite(dp.local_dimension(np.r_[X, X]).dimensions).all()


@allow_unreliable
@pytest.mark.parametrize("estimate", BY_PAIRS + BY_NEIGHBORS)
@pytest.mark.parametrize("levels", [800, 4000, 20_000, 400_000])
def test_a_rounded_curve_is_right_or_flagged(estimate, levels):
    t = np.random.default_rng(0).random(4000)
    result = estimate(np.round(levels / 4 * np.c_[np.cos(4 * t), np.sin(4 * t), t]))
    assert result.reliable or (estimate in BY_NEIGHBORS and levels < 400_000)
    assert not result.reliable or result.dimension == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("offset", [1, 1000])
def test_two_nn_flags_uneven_steps(offset):
    with pytest.warns(dp.UnreliableWarning, match="round"):
        dp.two_nn_dimension(np.log(offset + rounded(3000, 10_000)))


def test_two_nn_flags_steps_that_never_recur():
    with pytest.warns(dp.UnreliableWarning, match="uneven"):
        dp.two_nn_dimension(rounded(3000, 15_000) ** 2.5)


def test_chance_repeats_are_found_in_many_columns():
    X = rounded(3000, 10_000) * np.arange(1, 21)
    assert dp.levina_bickel_dimension(X).n_samples == len(X)


def test_a_far_value_does_not_hide_the_rounding():
    X = np.r_[rounded(3000, 10_000), [[-1e30]]]
    assert dp.two_nn_dimension(X).dimension == pytest.approx(1, abs=0.07)
