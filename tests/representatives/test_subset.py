"""Subsets of a given size, odd tables and bad options."""

import numpy as np
import pytest
from datapith import select_representatives
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.model_selection import train_test_split
from support import allow_unreliable, codes, cube


def check_subset(found, size, n_rows):
    assert len(found.indices) == size
    assert np.all(np.diff(found.indices) > 0)
    assert np.array_equal(found.stand_ins[found.indices], found.indices)
    assert np.array_equal(np.bincount(found.stand_ins)[found.indices], found.weights)
    assert found.weights.sum() == n_rows


@pytest.mark.parametrize(
    ("size", "count"),
    [(1, 1), (np.int32(37), 37), (0.1, 150), (1e-9, 1), (1499, 1499), (1.0, 1500)],
)
@pytest.mark.parametrize("n_clusters", [None, 4])
def test_each_row_is_stood_for_by_the_nearest_chosen_one(size, count, n_clusters):
    X = cube(1500, 5)
    found = select_representatives(X, n_clusters, size=size, standardize=False, max_iter=30)
    check_subset(found, count, 1500)
    assert np.array_equal(found.stand_ins, found.indices[cdist(X, X[found.indices]).argmin(1)])
    assert "train on" in repr(found)


def test_more_rows_than_are_distinct():
    X = cube(20)[np.arange(1000) % 20]
    found = select_representatives(X, size=800)
    check_subset(found, 800, 1000)
    assert np.array_equal(X[found.stand_ins], X)
    assert "duplicates" in codes(found)


@pytest.mark.parametrize(("n_clusters", "size"), [(3, 50), (None, 50), (None, 300)])
def test_a_large_table_is_covered_and_its_frequent_row_is_chosen(n_clusters, size):
    X = cube(100_000, 3)
    X[:30_000] = X[0]
    found = select_representatives(X, n_clusters, size=size, standardize=False, max_iter=30)
    check_subset(found, size, 100_000)
    assert np.linalg.norm(X[found.stand_ins[0]] - X[0]) < 0.15
    assert np.linalg.norm(X - X[found.stand_ins], axis=1).max() < 0.8


@pytest.mark.parametrize("shape", [(300, 30), (3000, 4), (20_000, 2)])
def test_a_skewed_table_is_covered_as_well_as_by_k_means(shape):
    X = np.random.default_rng(0).lognormal(0, 1.2, shape)
    centers = KMeans(30, n_init=1, random_state=0).fit(X).cluster_centers_
    ours = select_representatives(X, size=30, standardize=False).indices
    gaps = [cdist(X, X[rows]).min(1).mean() for rows in (ours, cdist(centers, X).argmin(1))]
    assert gaps[0] < 1.02 * gaps[1]


@pytest.mark.parametrize("shape", [(400, 3), (900, 40), (3000, 12), (9000, 5)])
def test_a_subset_depends_on_the_rows_alone(shape):
    X = np.random.default_rng(0).normal(size=shape)
    order = np.random.default_rng(1).permutation(len(X))
    found = select_representatives(X, size=25, n_jobs=1).indices
    shuffled = select_representatives(np.asfortranarray(X[order]), size=25, n_jobs=2).indices
    assert np.array_equal(np.sort(order[shuffled]), found)
    if len(X) <= 4096:
        for changed in X * 1e300, X * 1e-300, X - 1e6:
            assert np.array_equal(select_representatives(changed, size=25).indices, found)


def test_clusters_far_apart_are_each_covered():
    X = cube(600, 20)
    X[:300] += 1e9
    found = select_representatives(X, size=20, standardize=False)
    assert 8 <= (found.indices < 300).sum() <= 12


def test_a_subset_alone_counts_the_table_as_one_cluster():
    X = cube(500)
    found = select_representatives(X, size=20)
    assert (found.n_clusters, found.count_is_guess, found.labels.max()) == (1, True, 0)
    assert found.assign(np.vstack([X[:1], X[:1] + 100])).is_outlier.tolist() == [False, True]


def test_a_subset_trains_far_better_than_random_rows():
    digits = datasets.load_digits(return_X_y=True)
    X, held_out, y, answers = train_test_split(*digits, test_size=0.4, random_state=0)

    def accuracy(rows):
        return np.mean(y[rows][cdist(held_out, X[rows]).argmin(1)] == answers)

    assert accuracy(select_representatives(X, size=50).indices) > accuracy(np.arange(50)) + 0.07


def test_incomplete_rows_can_be_left_out():
    X = cube(200)
    X[[0, 70], 3] = np.nan
    with pytest.raises(ValueError, match="row 0, column 3"):
        select_representatives(X, nan_policy="raise")
    kept = np.delete(np.arange(200), [0, 70])
    for size in (None, 9):
        found = select_representatives(X, 3, size=size, nan_policy="omit")
        plain = select_representatives(X[kept], 3, size=size)
        assert np.array_equal(found.indices, kept[plain.indices])
        assert np.array_equal(found.posteriors[kept], plain.posteriors)
        assert found.labels[70] == -1
        assert np.isnan(found.posteriors[70]).all()
    assert np.array_equal(found.stand_ins[kept], kept[plain.stand_ins])
    assert found.stand_ins[0] == -1
    alone = select_representatives(X, size=9, nan_policy="omit")
    assert np.array_equal(
        alone.stand_ins[kept], kept[select_representatives(X[kept], size=9).stand_ins]
    )
    assert np.array_equal(found.predict(X, nan_policy="omit"), found.labels)


@allow_unreliable
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed", "similarity"])
def test_tiny_and_degenerate_tables_keep_the_invariants(metric):
    rng = np.random.default_rng(0)
    for trial in range(200):
        n, width = int(rng.integers(1, 40)), int(rng.integers(1, 4))
        kinds = [
            np.ones((n, width)),
            rng.integers(1, 4, (n, width)),
            np.eye(n),
            rng.random((n, width)),
        ]
        X = kinds[trial % 4] * 1.0
        matrices = {"precomputed": cdist(X, X), "similarity": np.exp(-cdist(X, X))}
        X = matrices.get(metric, X + 1) * [1, 1e300, 1e-310][trial % 3]
        count = int(rng.integers(len(np.unique(X, axis=0)) + 1)) or None
        options = {"metric": metric, "max_landmarks": int(rng.integers(count or 1, 60))}
        found = select_representatives(X, count, **options)
        assert np.allclose(found.posteriors.sum(1), 1)
        assert found.posteriors.min() >= 0
        assert np.array_equal(found.posteriors.argmax(1), found.labels)
        assert np.array_equal(found.predict(X), found.labels)
        assert all(len(rows) for rows in found.by_cluster)
        assert found.is_representative[found.indices].all()
        assert not found.is_outlier[found.indices].any()
        if metric not in matrices:
            size = int(rng.integers(n)) + 1
            for n_clusters in {count, None}:
                check_subset(select_representatives(X, n_clusters, size=size, **options), size, n)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "size is 0, but the table has 30 rows"),
        ({"size": 31}, "ask for 1 to 30"),
        ({"size": -1}, "size must be a whole number that is not negative"),
        ({"size": 10.0}, "pass an integer"),
        ({"size": np.nan}, "a fraction is above 0"),
        ({"size": True}, "size must be a whole number"),
        ({"size": "half"}, "a number of rows or a fraction"),
        ({"size": 3, "metric": "similarity"}, "size needs the rows themselves"),
        ({"n_clusters": 0}, "n_clusters must be from 1 to 500"),
        ({"n_clusters": 10**12}, "n_clusters must be from 1 to 500"),
        ({"n_clusters": 11}, "the table has 10 distinct rows"),
        ({"n_clusters": 5, "max_landmarks": 4}, "max_landmarks must be from 5"),
        ({"n_neighbors": 1}, "n_neighbors must be from 2"),
        ({"metric": "manhattan"}, "metric must be one of"),
        ({"metric": "similarity"}, "a similarity is square"),
        ({"metric": "cosine", "standardize": True}, "standardize cannot be True"),
        ({"max_iter": 0}, "max_iter must be"),
    ],
)
def test_impossible_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        select_representatives(np.tile(cube(10), (3, 1)), **options)


def test_distances_and_similarities_are_not_mistaken_for_each_other():
    distances = cdist(cube(30), cube(30))
    with pytest.raises(ValueError, match='metric="precomputed"'):
        select_representatives(distances, metric="similarity")
    with pytest.raises(ValueError, match='metric="similarity"'):
        select_representatives(np.exp(-distances), metric="precomputed")


def test_new_rows_need_the_columns_of_the_fit():
    with pytest.raises(ValueError, match="the new rows have 19 columns, but the fit had 20"):
        select_representatives(cube(50), 2).predict(cube(5, 19))


@pytest.mark.parametrize("options", [{}, {"n_clusters": 3}, {"metric": "cosine"}])
def test_new_rows_get_the_stand_ins_that_fitted_rows_have(options):
    X = np.random.default_rng(0).normal(size=(500, 4)) * [1, 1000, 1, 0.001]
    X[7, 0] = np.nan
    subset = select_representatives(X, size=20, nan_policy="omit", **options)
    assert np.array_equal(subset.stand_ins_of(X[::-1], nan_policy="omit"), subset.stand_ins[::-1])


def test_clusters_and_stand_ins_are_not_taken_for_each_other():
    X = np.random.default_rng(0).normal(size=(100, 2))
    with pytest.raises(ValueError, match="call stand_ins_of"):
        select_representatives(X, size=5).predict(X)
    with pytest.raises(ValueError, match="pass size"):
        select_representatives(X, 2).stand_ins_of(X)
