"""Pair counts and neighbours against SciPy's brute force."""

import os

import datapith as dp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist
from support import REFERENCE, cube, read_columns, reference, run_python

SCIPY_NAMES = {"euclidean": "euclidean", "chebyshev": "chebyshev", "manhattan": "cityblock"}
KINDS = {
    "smooth": lambda x: x,
    "ties": lambda x: np.round(2 * x),
    "repeats": lambda x: x[np.arange(len(x)) % 7],
    "offset": lambda x: x + 1e9,
    "clusters": lambda x: (1e-2 * x + 1e4 * (np.arange(len(x)) % 3)[:, None]).astype("f4"),
    "heavy tails": lambda x: np.exp(4 * x),
    "bytes": lambda x: np.asfortranarray((128 + 30 * x.clip(-4, 4)).astype("u1")),
}


@st.composite
def tables(draw):
    shape = draw(st.sampled_from([12, 33, 150, 700])), draw(st.sampled_from([1, 3, 6, 17, 80]))
    values = np.random.default_rng(draw(st.integers(0, 999))).normal(size=shape)
    return KINDS[draw(st.sampled_from(sorted(KINDS)))](values)


def assert_nearest(found, distances):
    order = np.argsort(distances, axis=1, kind="stable")[:, : found.indices.shape[1]]
    np.testing.assert_array_equal(found.indices, order)
    np.testing.assert_allclose(found.distances, np.take_along_axis(distances, order, 1), atol=1e-14)


def outside_window(distances, theiler):
    places = np.arange(len(distances))
    return np.where(abs(places[:, None] - places) > theiler, distances, np.inf)


def test_the_reference_counts():
    expected = reference("neighbors.json")["pair_counts"]
    pairs = dp.pair_counts(read_columns(REFERENCE / "swiss_roll.csv"), expected["radii"])
    assert pairs.counts.tolist() == expected["unordered_pairs"]
    assert pairs.n_pairs == 2000 * 1999 // 2


@given(tables(), st.sampled_from(sorted(SCIPY_NAMES)), st.integers(0, 2), st.integers(1, 7))
def test_neighbours_of_the_rows(X, metric, theiler, k):
    distances = cdist(X, X, SCIPY_NAMES[metric])
    expected = outside_window(distances, theiler)
    assert_nearest(dp.nearest_neighbors(X, k, metric=metric, theiler=theiler), expected)
    found = dp.nearest_neighbors(distances, k, metric="precomputed", theiler=theiler)
    assert_nearest(found, expected)


@given(tables(), st.sampled_from(sorted(SCIPY_NAMES)), st.sampled_from([5, -5]))
def test_neighbours_of_queries(X, metric, split):
    rows, queries = X[:split], X[split:]
    distances = cdist(queries, rows, SCIPY_NAMES[metric])
    assert_nearest(dp.nearest_neighbors(rows, 5, queries=queries, metric=metric), distances)
    matrix = cdist(rows, rows, SCIPY_NAMES[metric])
    found = dp.nearest_neighbors(matrix, 5, queries=distances, metric="precomputed")
    assert_nearest(found, distances)


@given(tables(), st.sampled_from(sorted(SCIPY_NAMES)), st.integers(0, 40))
def test_pair_counts_at_radii_that_equal_distances(X, metric, theiler):
    distances = cdist(X, X, SCIPY_NAMES[metric])
    pairs = np.sort(distances[np.triu_indices(len(X), theiler + 1)])
    radii = distances[0, :12]
    expected = np.searchsorted(pairs, radii, side="right").tolist()
    for table, name in (X, metric), (distances, "precomputed"):
        found = dp.pair_counts(table, radii, metric=name, theiler=theiler)
        assert (found.counts.tolist(), found.n_pairs) == (expected, len(pairs))


@pytest.mark.parametrize("width", [3, 40])
def test_cosine_is_one_minus_cos_at_any_length(width):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, width))
    stretched = X * 10.0 ** rng.uniform(-300, 300, (500, 1))
    found = dp.nearest_neighbors(stretched, 5, metric="cosine")
    assert_nearest(found, outside_window(cdist(X, X, "cosine"), 0))
    radii = np.array([0.01, 0.7, 1.0, 2.0])
    expected = (pdist(X, "cosine")[:, None] <= radii).sum(axis=0)
    assert dp.pair_counts(stretched, radii, metric="cosine").counts.tolist() == expected.tolist()


@pytest.mark.parametrize("factor", [2.0**1000, 2.0**-1000])
@pytest.mark.parametrize("width", [3, 20])
def test_extreme_magnitudes(factor, width):
    X = cube(600, width)
    plain, scaled = dp.nearest_neighbors(X, 4), dp.nearest_neighbors(X * factor, 4)
    np.testing.assert_array_equal(scaled.indices, plain.indices)
    np.testing.assert_array_equal(scaled.distances, plain.distances * factor)
    assert dp.pair_counts(X * factor, 0.3 * factor).counts == dp.pair_counts(X, 0.3).counts


def test_omitted_rows_keep_their_places():
    X = np.array([0.0, 1.0, np.nan, 1.5, 4.0, 9.0])
    found = dp.nearest_neighbors(X, 1, theiler=1, nan_policy="omit")
    assert found.indices.ravel().tolist() == [3, 3, -1, 1, 1, 3]
    assert np.isnan(found.distances[2, 0])
    pairs = dp.pair_counts(X, 1.0, theiler=1, nan_policy="omit")
    assert (pairs.counts.tolist(), pairs.n_pairs) == ([1], 7)


def test_a_row_never_pairs_with_itself():
    assert dp.pair_counts(np.arange(5.0), 0.5).counts.tolist() == [0]
    assert dp.pair_counts([[1.0, 2.0]], 9).counts.tolist() == [0]


def test_many_equal_rows_are_not_quadratic():
    X = np.ones((200_000, 3))
    assert dp.nearest_neighbors(X, 2).indices[[0, -1]].tolist() == [[1, 2], [0, 1]]
    assert dp.pair_counts(X, 0).counts == 200_000 * 199_999 // 2


def test_every_instruction_set_and_thread_count_gives_the_same_bits():
    script = """
        import hashlib, numpy as np, datapith as dp
        digest = hashlib.sha256()
        for width in 3, 33:
            X = np.random.default_rng(0).normal(size=(2500, width))
            digest.update(dp.nearest_neighbors(X, 9).distances)
            digest.update(dp.nearest_neighbors(X, 9, queries=X[:300] + 1).indices)
            digest.update(dp.pair_counts(X, np.arange(12.0)).counts)
        print(digest.hexdigest())
    """
    settings = [("", "1"), ("", "2"), ("avx2", "2"), ("scalar", "1")]
    environments = (
        os.environ | {"DATAPITH_SIMD": level, "RAYON_NUM_THREADS": threads}
        for level, threads in settings
    )
    assert len({run_python(script, env) for env in environments}) == 1
