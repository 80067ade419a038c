"""The estimators against their published formulas and known dimensions."""

import pickle

import datapith as dp
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from support import REFERENCE, allow_unreliable, codes, cube, read_columns, reference

from benches.methods import known_dimension

ROLL = read_columns(REFERENCE / "swiss_roll.csv")
RANKED = np.sort(cdist(ROLL, ROLL), axis=1)[:, 1:]


def log_ratios(k):
    return np.log(RANKED[:, [k - 1]] / RANKED[:, : k - 1]).sum(axis=1)


def test_the_reference_values():
    expected = reference("neighbors.json")
    found = dp.levina_bickel_dimension(ROLL).dimension
    assert found == pytest.approx(expected["levina_bickel"]["dimension"], abs=1e-9)
    found = dp.two_nn_dimension(ROLL).dimension
    assert found == pytest.approx(expected["two_nn"]["dimension"], abs=0.05)


def test_levina_bickel_forms():
    inverse = dp.levina_bickel_dimension(ROLL, n_neighbors=7, averaging="inverse")
    assert inverse.dimension == pytest.approx(6 / log_ratios(7).mean(), rel=1e-9)
    np.testing.assert_allclose(dp.local_dimension(ROLL).dimensions, 18 / log_ratios(20), rtol=1e-9)


def test_two_nn_without_censoring():
    found = dp.two_nn_dimension(ROLL, discard_fraction=0).dimension
    assert found == pytest.approx(1 / log_ratios(2).mean(), rel=1e-9)


def test_given_radii_fit_the_rows_as_they_are():
    X = np.vstack([ROLL, ROLL[:50]]) * [1, 1, 30]
    radii = np.geomspace(0.3, 1, 6)
    sums = (pdist(X)[:, None] <= radii).mean(axis=0)
    result = dp.correlation_dimension(X, radii=radii[::-1])
    assert result.dimension == pytest.approx(np.polyfit(np.log(radii), np.log(sums), 1)[0])
    np.testing.assert_allclose(result.curve.values, sums)
    assert not result.notes


@allow_unreliable
def test_radii_that_hold_no_pair():
    partly = dp.correlation_dimension(ROLL, radii=[1e-9, 0.1, 0.2, 0.3])
    assert partly.curve.used.tolist() == [False, True, True, True]
    assert partly.n_components == 2
    assert "empty_scales" in codes(partly)
    wholly = dp.correlation_dimension(ROLL, radii=[1e-9, 1e-8])
    assert np.isnan(wholly.dimension)
    assert "too_few_points" in codes(wholly)


@pytest.mark.parametrize("shape", [(500, 6), (60, 200)])
@allow_unreliable
def test_pca_spectrum(shape):
    X = np.random.default_rng(0).normal(size=shape) + 7
    variances = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2
    found = dp.pca_dimension(X, standardize=False).curve.values
    np.testing.assert_allclose(found, variances / variances[0], atol=1e-9)


def test_local_pca_follows_a_curved_sheet():
    assert dp.pca_dimension(ROLL).dimension == 3
    assert dp.pca_dimension(ROLL, n_neighbors=20).dimension == 2
    assert np.median(dp.local_dimension(ROLL, method="pca").dimensions) == 2


def test_local_dimension_tells_parts_apart_and_keeps_the_callers_rows():
    X = np.vstack([cube(800, 5, 1) + 9, cube(800, 5, 3)])
    X = np.vstack([X, X[:3], np.nextafter(X[1000:1001], 99), np.full((1, 5), np.nan)])
    found = dp.local_dimension(X, nan_policy="omit").dimensions
    assert (found[:800].mean().round(), found[800:1600].mean().round()) == (1, 3)
    np.testing.assert_array_equal(found[1600:], [*found[[0, 1, 2, 1000]], np.nan])


def test_the_profile_shows_noise_below_a_plateau():
    X = cube(8000, 10, 2) + 0.01 * np.random.default_rng(1).normal(size=(8000, 10))
    profile = dp.dimension_profile(X, standardize=False)
    assert profile.n_neighbors.tolist() == [2**i for i in range(len(profile.distances))]
    assert np.all(np.diff(profile.distances) > 0)
    assert profile.dimensions[0] > 5
    np.testing.assert_allclose(profile.dimensions[6:9], 2, atol=0.2)


@pytest.mark.parametrize(("family", "count"), [("HELDOUT", 13), ("FRACTALS", 8)])
def test_correlation_dimension_is_within_two_percent(family, count):
    sets = getattr(known_dimension, family).values()
    errors = [
        abs(dp.correlation_dimension(draw(10_000, np.random.default_rng(0))).dimension / truth - 1)
        for draw, truth in sets
        if truth <= 5
    ]
    assert len(errors) == count
    assert np.mean(errors) <= 0.02


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_large_table_is_sampled_and_says_so(metric):
    result = dp.correlation_dimension(cube(60_000, 40), metric=metric)
    assert result.dimension == pytest.approx(3, abs=0.15)
    assert "sampled" in codes(result)


@pytest.mark.parametrize("function", [dp.local_dimension, dp.dimension_profile])
def test_results_pickle_and_print(function):
    result = function(ROLL)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert len(repr(result)) < 100


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (dp.correlation_dimension, {"radii": [0, 1]}, "positive"),
        (dp.correlation_dimension, {"radii": [1, 1]}, "two different"),
        (dp.correlation_dimension, {"standardize": "yes"}, "True or False"),
        (dp.two_nn_dimension, {"standardize": True, "metric": "cosine"}, "cannot be True"),
        (dp.two_nn_dimension, {"discard_fraction": 1}, "below 1"),
        (dp.levina_bickel_dimension, {"n_neighbors": (2, 9)}, "at least 3"),
        (dp.levina_bickel_dimension, {"n_neighbors": (9, 5)}, "low to high"),
        (dp.levina_bickel_dimension, {"n_neighbors": 2000}, "has 2000 rows"),
        (dp.local_dimension, {"n_neighbors": 2**62}, "has 2000 rows"),
        (dp.pca_dimension, {"threshold": np.nan}, "between 0 and 1"),
        (dp.pca_dimension, {"metric": "precomputed"}, "need coordinates"),
    ],
)
def test_bad_options(function, options, message):
    with pytest.raises(ValueError, match=message):
        function(ROLL, **options)
