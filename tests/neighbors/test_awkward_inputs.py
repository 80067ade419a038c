"""Inputs that take their own way through a search must give the answer of brute force."""

import datapith as dp
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from support import allow_unreliable

RNG = np.random.default_rng(0)
KINDS = {
    "relu": lambda x: np.maximum(x, 0).astype("f4"),
    "unlike lengths": lambda x: x * RNG.lognormal(0, 2, (len(x), 1)),
    "scaled relu": lambda x: np.maximum(x, 0) * RNG.lognormal(0, 3, (len(x), 1)),
    "far apart in size": lambda x: x * RNG.choice([1e-30, 1e-6, 1, 1e20], (len(x), 1)),
    "half equal": lambda x: np.where(RNG.random((len(x), 1)) < 0.5, 0, x),
    "offset": lambda x: np.asfortranarray(x + 1e6),
    "binary": lambda x: x > 1,
    "clusters": lambda x: x[np.arange(len(x)) % 3] + 1e-5 * x,
}


def assert_nearest(found, distances):
    order = np.argsort(distances, axis=1, kind="stable")[:, : found.indices.shape[1]]
    np.testing.assert_allclose(found.distances, np.take_along_axis(distances, order, 1), rtol=1e-12)
    listed = np.take_along_axis(distances, found.indices, 1)
    np.testing.assert_allclose(found.distances, listed, rtol=1e-12)
    is_copy = found.distances == 0
    np.testing.assert_array_equal(found.indices[is_copy], order[is_copy])


@pytest.mark.parametrize("shape", [(1500, 40), (700, 150), (150, 3000)])
@pytest.mark.parametrize("kind", KINDS)
def test_neighbours_and_counts(kind, shape):
    X = KINDS[kind](RNG.normal(size=shape))
    distances, places = cdist(X, X), np.arange(len(X))
    for theiler in (0, 2):
        apart = np.where(abs(places[:, None] - places) > theiler, distances, np.inf)
        assert_nearest(dp.nearest_neighbors(X, 7, theiler=theiler), apart)
    assert_nearest(dp.nearest_neighbors(X[70:], 7, queries=X[:70]), distances[:70, 70:])
    radii = np.unique(distances[1, 2:12]) * (1 + 1e-9)
    expected = np.searchsorted(np.sort(distances[places[:, None] < places]), radii, side="right")
    np.testing.assert_array_equal(dp.pair_counts(X, radii).counts, expected)


@pytest.mark.parametrize("width", [3, 40, 3000])
def test_correlation_is_one_minus_r(width):
    X = RNG.normal(size=(200, width))
    moved = (X + RNG.normal(0, 5, (200, 1))) * 10.0 ** RNG.integers(-200, 200, (200, 1))
    distances = cdist(X, X, "correlation") + np.diag(np.full(200, np.inf))
    found = dp.nearest_neighbors(moved, 5, metric="correlation")
    np.testing.assert_array_equal(found.indices, np.argsort(distances, axis=1)[:, :5])
    np.testing.assert_allclose(found.distances, np.sort(distances, axis=1)[:, :5], atol=1e-12)
    pairs = dp.pair_counts(moved, [0.5, 1], metric="correlation").counts
    assert pairs.tolist() == [(pdist(X, "correlation") <= radius).sum() for radius in (0.5, 1)]


def test_under_correlation_level_and_size_are_no_dimensions():
    X = RNG.normal(size=(3000, 5))
    for estimate in (dp.intrinsic_dimension, dp.two_nn_dimension):
        assert estimate(X, metric="correlation").dimension == pytest.approx(3, abs=0.2)
    X[7] = 2
    with pytest.raises(ValueError, match="row 7 is constant"):
        dp.two_nn_dimension(X, metric="correlation")


@allow_unreliable
def test_a_short_wide_table_has_the_dimension_of_its_distances():
    X = np.maximum(RNG.normal(size=(300, 4)) @ RNG.normal(size=(4, 8192)), 0)
    for estimate in (dp.two_nn_dimension, dp.correlation_dimension):
        expected = estimate(cdist(X, X), metric="precomputed").estimate
        results = [estimate(X, standardize=False, n_jobs=n_jobs).estimate for n_jobs in (1, 3)]
        assert results[0] == results[1] == pytest.approx(expected, rel=2e-3)
