"""Queries, given neighbours, Gride's errors, the spanning tree and the participation ratio."""

from dataclasses import replace

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from support import allow_unreliable, codes, cube

X = np.sin(2 * cube(600, 10))


@pytest.mark.parametrize("method", ["levina_bickel", "pca"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_row_as_a_query_has_its_own_dimension(method, metric):
    table = np.column_stack([X * np.logspace(0, 3, 10), np.ones(600)])
    own = dp.local_dimension(table, method=method, metric=metric).dimensions
    asked = dp.local_dimension(table, queries=table[:50], method=method, metric=metric)
    assert_allclose(asked.dimensions, own[:50])


def test_new_queries_follow_the_formula():
    rows, queries = np.vstack([X[:500], X[:9]]), pd.DataFrame(X[500:], index=range(500, 600))
    nearest = np.sort(cdist(queries, X[:500]))[:, :10]
    expected = 8 / np.log(nearest[:, -1:] / nearest).sum(axis=1)
    found = dp.local_dimension(rows, queries=queries, n_neighbors=10, standardize=False)
    assert_allclose(found.dimensions, expected)
    assert found.index[0] == 500
    options = {"queries": cdist(queries, rows), "n_neighbors": 10, "metric": "precomputed"}
    assert_allclose(dp.local_dimension(cdist(rows, rows), **options).dimensions, expected)
    lists = dp.nearest_neighbors(X[:500], 10, queries=queries)
    assert_allclose(dp.local_dimension(lists, n_neighbors=10).dimensions, expected)


@allow_unreliable
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_neighbours_give_the_answers_of_their_table(metric):
    lists, options = dp.nearest_neighbors(X, 32, metric=metric), {"standardize": False}
    for function in (dp.two_nn_dimension, dp.levina_bickel_dimension):
        given, own = function(lists), function(X, metric=metric, **options)
        assert_allclose([given.dimension, *given.interval], [own.dimension, *own.interval])
        assert codes(given) == codes(own)
    for function in (dp.local_dimension, dp.dimension_profile):
        given = function(lists).dimensions
        assert_allclose(given, function(X, metric=metric, **options).dimensions[: len(given)])


def test_repeats_and_omitted_rows_are_left_out_of_given_neighbours():
    table = np.vstack([X, X[:200], np.full((1, 10), np.nan)])
    lists = dp.nearest_neighbors(table, 45, nan_policy="omit")
    found = dp.levina_bickel_dimension(lists)
    assert found.dimension == pytest.approx(
        dp.levina_bickel_dimension(X, standardize=False).dimension
    )
    assert (found.n_samples, codes(found)) == (600, {"missing", "duplicates"})
    local = dp.local_dimension(lists).dimensions
    assert_array_equal(local[600:], [*local[:200], np.nan])


def test_neighbours_that_cannot_serve_are_refused():
    lists = dp.nearest_neighbors(X, 5)
    for call, message in [
        (lambda: dp.levina_bickel_dimension(lists), "needs 20 neighbours.*hold 5"),
        (lambda: dp.two_nn_dimension(lists, theiler=3), "theiler has no effect"),
        (lambda: dp.two_nn_dimension(replace(lists, indices=lists.indices + 1)), "among the 600"),
        (lambda: dp.two_nn_dimension(replace(lists, distances=-lists.distances)), "row 0"),
        (lambda: dp.two_nn_dimension(dp.nearest_neighbors(X, 5, queries=X)), "of queries"),
        (lambda: dp.intrinsic_dimension(lists), "holds only neighbours"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            call()


def test_the_profile_is_the_peak_of_grides_likelihood():
    found, nearest = dp.dimension_profile(X, standardize=False), np.sort(cdist(X, X))
    for scale in range(7):
        k, dimension, error = 2**scale, found.dimensions[scale], found.standard_errors[scale]
        ratios = nearest[:, 2 * k] / nearest[:, k]
        median, high = np.quantile(ratios, [0.5, 0.95])
        ratios = ratios[ratios < median + 20 * (high - median)]  # As DADApy does.

        def loss(d, k=k, ratios=ratios):
            terms = (k - 1) * np.log(ratios**d - 1) - (2 * k - 1) * d * np.log(ratios)
            return -(len(ratios) - 1) * np.log(d) - terms.sum()

        assert dimension == pytest.approx(minimize_scalar(loss, bounds=(1, 9)).x, rel=5e-3)
        curvature = (loss(dimension + 1e-3) - 2 * loss(dimension) + loss(dimension - 1e-3)) / 1e-6
        assert error == pytest.approx(curvature**-0.5, rel=5e-3)


@allow_unreliable
def test_the_spanning_tree_is_scipys_and_finds_known_dimensions():
    curve = dp.spanning_tree_dimension(X, standardize=False).curve
    assert curve.values[-1] == pytest.approx(np.log(minimum_spanning_tree(cdist(X, X)).sum()))
    for dimension in (2, 3, 5):
        found = dp.spanning_tree_dimension(np.repeat(cube(800, 8, dimension), 2, axis=0))
        assert found.interval[0] < dimension < found.interval[1]
        assert found.dimension == pytest.approx(dimension, rel=0.12)


def test_the_spanning_tree_of_a_long_table_is_that_of_a_sample():
    found = dp.spanning_tree_dimension(cube(10_000, 3, 2))
    assert (found.n_components, found.curve.scales[-1], "sampled" in codes(found)) == (
        2,
        2048,
        True,
    )


@allow_unreliable
@pytest.mark.parametrize("function", [dp.spanning_tree_dimension, dp.participation_ratio])
def test_standard_errors_match_the_spread_between_samples(function):
    draws = np.random.default_rng(0).normal(size=(30, 200, 6)) * [3, 2, 2, 1, 1, 1]
    results = [function(draw, standardize=False) for draw in draws]
    spread = np.std([result.estimate for result in results])
    assert np.mean([result.standard_error for result in results]) == pytest.approx(spread, rel=0.4)


def ratio_of(table):
    variances = np.linalg.svd(table - table.mean(axis=0), compute_uv=False) ** 2
    return variances.sum() ** 2 / (variances**2).sum()


@allow_unreliable
@pytest.mark.parametrize("shape", [(500, 7), (300, 90), (40, 300)])
def test_the_participation_ratio_follows_the_formula(shape):
    table = np.random.default_rng(0).normal(size=shape) * np.linspace(1, 3, shape[1])
    expected = pytest.approx(ratio_of(table))
    assert dp.participation_ratio(table * 1e-30 + 1e-26, standardize=False).dimension == expected
    assert dp.participation_ratio(cdist(table, table), metric="precomputed").dimension == expected


def test_a_participation_ratio_from_few_rows_says_that_it_reads_low():
    with pytest.warns(dp.UnreliableWarning):
        found = dp.participation_ratio(np.random.default_rng(0).normal(size=(100, 200)))
    assert found.dimension < 70 < 190 < found.interval[1]
