"""With no options, the estimators choose their scales and take care of the data."""

import pickle

import datapith as dp
import numpy as np
import pytest
from datapith import datasets
from support import allow_unreliable, codes, cube

from benches.methods import known_dimension

FRACTALS = [
    datasets.cantor_set,
    datasets.cantor_dust,
    datasets.sierpinski_triangle,
    datasets.sierpinski_carpet,
    datasets.koch_curve,
    datasets.menger_sponge,
    datasets.henon,
    datasets.lorenz,
]


def percent_error(result, truth):
    return 100 * abs(result.dimension / truth - 1)


@allow_unreliable
@pytest.mark.parametrize(("family", "most"), [("HELDOUT", 3), ("FRACTALS", 2)])
def test_mean_error_on_sets_of_known_dimension(family, most):
    errors = [
        percent_error(dp.morisita_dimension(draw(10_000, np.random.default_rng(0))), truth)
        for draw, truth in getattr(known_dimension, family).values()
        if truth <= 5
    ]
    assert np.mean(errors) <= most


@pytest.mark.parametrize("make", [*FRACTALS, datasets.swiss_roll, datasets.cube, datasets.sphere])
def test_each_data_set_has_its_stated_dimension(make):
    dataset = make()
    result = dp.morisita_dimension(dataset)
    assert percent_error(result, dataset.dimension) < 4
    assert result.interval[0] <= dataset.dimension <= result.interval[1]


def gross_outliers(X):
    rng = np.random.default_rng(1)
    return np.vstack([X, 1000 * rng.normal(size=(len(X) // 50, X.shape[1]))])


def one_far_cell(X):
    X = X.copy()
    X[7, 0] = 1e6
    return X


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (gross_outliers, "outliers"),
        (one_far_cell, "outliers"),
        (lambda X: np.vstack([X, X[: len(X) // 3]]), "duplicates"),
        (lambda X: np.vstack([X, X]).round(3), "duplicates"),
        (lambda X: np.vstack([X, np.repeat(X[:1], 1000, axis=0)]), "duplicates"),
    ],
)
@pytest.mark.parametrize("make", [datasets.swiss_roll, datasets.cube, datasets.sierpinski_triangle])
def test_outliers_and_repeats_leave_the_error_small(make, damage, code):
    dataset = make()
    result = dp.morisita_dimension(damage(dataset.data))
    assert percent_error(result, dataset.dimension) < 5
    assert code in codes(result)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X + 1e9,
        lambda X: X * 1e-20,
        lambda X: X * 1e300,
        lambda X: X * np.r_[1000, np.ones(19)],
        lambda X: X.astype(np.float32),
        one_far_cell,
    ],
)
def test_offsets_and_units_do_not_decide_the_answer(change):
    expected = dp.morisita_dimension(cube()).dimension
    assert expected == pytest.approx(3, abs=0.2)
    assert dp.morisita_dimension(change(cube())).dimension == pytest.approx(expected, abs=0.1)


def test_row_order_changes_no_bit():
    X = datasets.swiss_roll(70_000).data.round(3)
    shuffled = np.random.default_rng(0).permutation(X)
    result = dp.morisita_dimension(X)
    assert result.to_dict() == dp.morisita_dimension(shuffled).to_dict()
    assert "sampled" in codes(result)


def lattice(side, dimension):
    return np.indices((side,) * dimension).reshape(dimension, -1).T / side


@allow_unreliable
@pytest.mark.parametrize("estimate", [dp.morisita_dimension, dp.box_counting_dimension])
@pytest.mark.parametrize(
    ("X", "truth"),
    [
        (lattice(13, 3), 3),
        (lattice(13, 3) @ np.linalg.qr(cube(20, 3))[0].T, 3),
        (lattice(100, 2), 2),
        (lattice(1000, 1), 1),
        (np.c_[np.cos(6 * lattice(500, 1)), np.sin(6 * lattice(500, 1))], 1),
    ],
)
def test_evenly_spaced_rows(estimate, X, truth):
    result = estimate(X)
    assert percent_error(result, truth) < 12 or (
        estimate is dp.box_counting_dimension and not result.reliable
    )
    assert "noise_floor" not in codes(result)


@allow_unreliable
@pytest.mark.parametrize("seed", range(5))
def test_noise_round_a_curve_is_no_lattice(seed):
    rng = np.random.default_rng(seed)
    curve = np.sin(3 * rng.random((500, 1)) * rng.normal(size=25) + rng.normal(size=25))
    result = dp.morisita_dimension(curve + 0.003 * rng.normal(size=curve.shape))
    assert "evenly_spaced" not in codes(result)


@pytest.mark.parametrize("n_copies", [20, 300])
@pytest.mark.parametrize("n_columns", [3, 20])
def test_near_copies_count_as_repeats(n_columns, n_copies):
    X = cube(3000, n_columns).astype(np.float32)
    result = dp.morisita_dimension(np.vstack([X, np.nextafter(X[:n_copies], np.float32(9))]))
    assert result.dimension == pytest.approx(3, abs=0.2)
    assert "near_duplicates" in codes(result)


@allow_unreliable
def test_heavy_tails_are_seldom_taken_for_noise():
    X = np.exp(1.5 * np.random.default_rng(0).normal(size=(10_000, 2)))
    results = [dp.morisita_dimension(X, random_state=seed) for seed in range(30)]
    assert sum(percent_error(result, 2) > 10 for result in results) <= 4


@pytest.mark.parametrize("n_rows", [1000, 4000, 30_000])
@pytest.mark.parametrize("base", [2, 3, 5])
def test_one_column_of_dust_or_of_a_line(base, n_rows):
    x = (np.random.default_rng(0).random((n_rows, 50)) < 0.5) @ float(base) ** -np.arange(50)
    assert percent_error(dp.morisita_dimension(x), np.log(2) / np.log(base)) < 3


def test_fine_rounding_is_found_before_the_rows_fill_its_steps():
    rng = np.random.default_rng(0)
    result = dp.morisita_dimension(np.c_[rng.integers(3000, size=3000), rng.random(3000)])
    assert "quantised" in codes(result)


@pytest.mark.parametrize("share", [0.03, 0.2])
def test_a_column_of_mostly_zeros_does_not_stop_the_scales_early(share):
    X = np.random.default_rng(0).random((8000, 4))
    result = dp.morisita_dimension(np.c_[X[:, :2], X[:, 2] * (X[:, 3] < share)])
    assert result.dimension == pytest.approx(2, abs=0.15)
    assert result.curve.scales[-1] >= 48


@allow_unreliable
def test_noise_and_recurring_points_are_right_or_flagged():
    rng = np.random.default_rng(0)
    recurring = np.repeat(rng.random((400, 4)), 5, axis=0)
    recurring[:, 0] += 0.01 * rng.normal(size=2000)
    noisy = cube(2000, 384) + 0.01 * rng.normal(size=(2000, 384))
    for X, truth in (recurring, 4), (noisy, 3):
        result = dp.morisita_dimension(X)
        assert not result.reliable or percent_error(result, truth) < 15


@pytest.mark.parametrize("estimate", [dp.morisita_dimension, dp.box_counting_dimension])
@pytest.mark.parametrize(
    "X", [datasets.sphere(256, dimension=50), [[0, 1], [1, 0]], [[1, 2]], np.ones((99, 2))]
)
def test_too_few_rows_say_so(estimate, X):
    with pytest.warns(dp.UnreliableWarning):
        result = estimate(X)
    assert not result.reliable
    assert "too_few_points" in codes(result)


def test_box_counting_fills_four_columns():
    X = datasets.cube(100_000, dimension=4)
    assert dp.box_counting_dimension(X).dimension == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("order", [3, 5])
def test_higher_orders(order):
    result = dp.morisita_dimension(datasets.swiss_roll(), order=order)
    assert result.dimension == pytest.approx(2, abs=0.1)


def test_the_carpets_spectrum_is_flat_continuous_and_never_rises():
    carpet = datasets.sierpinski_carpet(100_000)
    spectrum = dp.renyi_spectrum(carpet, q=np.linspace(0, 4, 401))
    assert np.ptp(spectrum.dimensions) < 0.05
    assert spectrum.dimensions == pytest.approx(carpet.dimension, abs=0.05)
    steps = np.diff(spectrum.dimensions)
    assert -0.002 < steps.min() <= steps.max() <= 0


def test_the_spectrum_of_a_binomial_measure():
    bits = np.random.default_rng(0).random((50_000, 40)) < 0.3
    q = np.array([0.5, 2, 3, 4])
    spectrum = dp.renyi_spectrum(bits @ 0.5 ** np.arange(1, 41), q=q)
    weights = np.array([0.3**q, 0.7**q])
    truth = np.log2(weights.sum(0)) / (1 - q)
    assert np.all((spectrum.low <= truth) & (truth <= spectrum.high))
    assert spectrum.dimensions[1:] == pytest.approx(truth[1:], abs=0.03)
    alpha = -np.log2([0.3, 0.7]) @ weights / weights.sum(0)
    assert spectrum.alpha[1:] == pytest.approx(alpha[1:], abs=0.05)
    assert spectrum.f_alpha == pytest.approx(q * spectrum.alpha - spectrum.tau)


@allow_unreliable
def test_the_intervals_of_high_orders_allow_for_the_shifts():
    X = (np.random.default_rng(0).random((20_000, 2, 40)) < 0.3) @ 0.5 ** np.arange(1, 41)
    truth = 2 * np.log2(0.3**4 + 0.7**4) / -3
    spectra = [dp.renyi_spectrum(X, q=[4], random_state=seed) for seed in range(20)]
    assert sum(s.low[0] <= truth <= s.high[0] for s in spectra) >= 18


def test_negative_q_on_a_sample_is_not_called_reliable():
    with pytest.warns(dp.UnreliableWarning, match="negative q"):
        dp.renyi_dimension(datasets.sierpinski_triangle(), q=-3)


def test_results_print_pickle_and_convert():
    result = dp.morisita_dimension(datasets.swiss_roll())
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert (float(result), result.n_components) == (result.dimension, 2)
    assert repr(result).startswith("Dimension(")
    assert len(repr(result)) < 100
