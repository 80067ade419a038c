"""What counts as a dimension: skew, noise, categories, unrelated columns, gaps and time."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from scipy import signal
from support import allow_unreliable, codes, cube, read_columns, shared_path

from benches.quality.realistic import FAMILIES

pytestmark = allow_unreliable


def rng(seed=0):
    return np.random.default_rng(seed)


def factors(n_columns, noise, n_rows=1500, n_factors=3):
    loadings = np.eye(n_factors)[:, np.arange(n_columns) % n_factors]
    return rng().normal(size=(n_rows, n_factors)) @ loadings + noise * rng(1).normal(
        size=(n_rows, n_columns)
    )


@pytest.mark.parametrize(("sigma", "shape"), [(2, (20_000, 3)), (1.5, (50_000, 5))])
def test_skew_is_not_geometry(sigma, shape):
    result = dp.intrinsic_dimension(rng().lognormal(0, sigma, shape))
    assert (result.dimension, result.reliable) == (shape[1], True)


@pytest.mark.parametrize(
    ("rows", "truth"),
    [
        (lambda: factors(9, 0.15), 3),
        (lambda: factors(9, 0.8), 9),
        (lambda: factors(45, 0.8), 3),
        (lambda: np.round(factors(15, 0.8)).clip(-2, 2), 3),
        (lambda: factors(30, 0.8) > 0, 3),
        (lambda: rng().poisson(np.exp(1.5 + 0.7 * factors(30, 0))), 3),
    ],
)
def test_what_a_column_has_to_itself_is_noise_if_it_is_small_or_columns_are_coarse_or_many(
    rows, truth
):
    assert dp.intrinsic_dimension(rows()).dimension == pytest.approx(truth, rel=0.05)


def test_a_total_score_adds_nothing_to_a_survey_and_an_age_adds_one():
    items = np.round(factors(24, 0.8)).clip(-2, 2)
    assert dp.intrinsic_dimension(np.c_[items, items.sum(1)]).dimension == 3
    assert dp.intrinsic_dimension(np.c_[items, rng(5).integers(18, 80, 1500)]).dimension == 4


@pytest.mark.parametrize("n_columns", [14, 15, 16, 17])
def test_a_narrow_unrelated_column_counts_and_the_interval_holds_both_readings(n_columns):
    mixed = cube(2000, n_columns, 2)
    result = dp.intrinsic_dimension(np.c_[mixed, mixed.std() / 10 * rng(3).normal(size=2000)])
    assert result.dimension == 3
    assert result.interval[0] <= 2
    assert "unclear_units" in codes(result)


def test_categories_are_set_aside_however_they_are_spelt():
    frame, kind = pd.DataFrame(np.tanh(cube(800, 6))), rng(4).integers(4, size=800)
    plain = dp.intrinsic_dimension(frame)
    for spelt in (kind, np.array(list("abcd"))[kind], pd.Categorical(kind)):
        result = dp.intrinsic_dimension(frame.assign(kind=spelt))
        assert result.estimate == pytest.approx(plain.estimate, rel=1e-12)
        assert list(result.categories) == [6]
    one_hot = dp.intrinsic_dimension(np.c_[frame, np.eye(4)[kind]])
    assert (one_hot.dimension, list(one_hot.categories)) == (3, [6, 7, 8, 9])
    zips = dp.intrinsic_dimension(
        frame.assign(zip=rng(5).integers(50, size=800)), kinds={"zip": "category"}
    )
    assert zips.dimension == 3


def test_categories_alone_have_no_dimension_but_the_settings_of_an_experiment_do():
    settings = np.indices((3, 4, 5)).reshape(3, -1).T
    result = dp.intrinsic_dimension(settings)
    assert (result.dimension, result.reliable) == (3, True)
    assert "discrete_columns" in codes(result)
    result = dp.intrinsic_dimension(pd.DataFrame(np.array(list("abcde"))[settings]))
    assert (result.dimension, result.reliable, len(result.categories)) == (0, True, 3)


def test_a_column_of_vectors_is_a_block_that_shares_a_unit():
    vectors = cube(600, 12, 4) * np.geomspace(1, 0.01, 12)
    frame = pd.DataFrame({"id": np.arange(600), "vector": list(vectors)})
    result = dp.intrinsic_dimension(frame)
    assert result.dimension == 4
    assert "standardized" not in codes(result)


def test_gaps_are_filled_and_every_row_counts():
    rows = np.where(rng(1).random((1000, 30)) < 0.1, -999, np.tanh(cube(1000, 30, 4)))
    result = dp.intrinsic_dimension(rows, missing_values=-999, nan_policy="use")
    assert (result.dimension, result.n_samples) == (4, 1000)
    assert "missing" in codes(result)


def test_steps_in_time_get_a_window():
    drivers = signal.lfilter([1], [1, -0.98], rng().normal(size=(3000, 6)), axis=0)
    result = dp.intrinsic_dimension(np.tanh(drivers @ rng(1).normal(size=(6, 30)) / 25))
    assert result.dimension == 6
    assert "theiler_window" in codes(result)


def test_the_dimension_grows_with_the_level_of_detail():
    turn = np.linalg.qr(rng(1).normal(size=(12, 3)))[0].T
    result = dp.intrinsic_dimension(
        (rng().normal(size=(2000, 3)) * np.sqrt([83, 13, 4])) @ turn, standardize=False
    )
    found = [(detail.ignored, detail.dimension) for detail in result.details]
    assert found == [(0.2, 1), (0.1, 2), (0.05, 2), (0.02, 3), (0.01, 3)]


@pytest.mark.parametrize("name", ["sprites", "category_columns", "poisson_counts", "engineering"])
def test_row_order_does_not_matter(name):
    rows = FAMILIES[name](1200, rng(7))[0]
    one, other = (dp.intrinsic_dimension(x).estimate for x in (rows, rng().permutation(rows)))
    assert other == pytest.approx(one, rel=1e-6)


def test_nearly_unrelated_columns_of_real_tables():
    insurance = read_columns(shared_path("data/mixed/insurance.csv"), ["age", "bmi"])
    assert dp.intrinsic_dimension(insurance).dimension == 2
    adult = pd.read_csv(shared_path("data/mixed/adult.csv"), header=None).select_dtypes("number")
    assert dp.intrinsic_dimension(rng().permuted(adult.to_numpy(), axis=0)).dimension == 6


def test_a_real_survey_has_its_five_traits():
    items = pd.read_csv(shared_path("data/mixed/bfi.csv")).iloc[:, 1:26]
    for policy in ("omit", "use"):
        assert dp.intrinsic_dimension(items, nan_policy=policy).dimension in (5, 6)


def test_pictures_and_activations_keep_their_units():
    faces = np.load(shared_path("data/known/isomap_faces_32x32.npz"))["X"]
    found = dp.intrinsic_dimension(faces)
    assert found.interval[0] <= 3 <= found.dimension < 3.6
    assert "standardized" not in codes(found)
    pooled = np.load(shared_path("data/embeddings/resnet50_cifar_cats_pool.npy"))
    assert dp.two_nn_dimension(pooled).dimension == pytest.approx(29, abs=0.5)
    digits = read_columns(shared_path("data/digits.csv"))[:, :-1]
    for rows in (digits, digits + rng().uniform(-0.5, 0.5, digits.shape)):
        assert dp.intrinsic_dimension(rows).dimension == pytest.approx(7, abs=1)
