"""The clusters, and the rows that belong to one alone."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from datapith import UnreliableWarning, select_representatives
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from support import codes, shared_path

from benches.methods import representatives as numpy_representatives

LINE = [0, 1, 2.1, 3.3, 4.6, 6, 7.5, 9.1, 10.8, 12.6, 14.5, 16.5]
CORNERS = [[0, 0], [8, 0], [0, 8], [8, 8]]


def blobs(n_rows=900, seed=0):
    return datasets.make_blobs(n_rows, 10, centers=6, cluster_std=4.5, random_state=seed)


def labelled(name):
    if name != "faces":
        return getattr(datasets, f"load_{name}")(return_X_y=True)
    frame = pd.read_csv(shared_path("data/orl_faces_28x23.csv"))
    return frame.drop(columns=["subject", "shot"]).to_numpy(), pd.factorize(frame.subject)[0]


def purity(labels, y):
    return sum(np.bincount(y[labels == label]).max() for label in set(labels)) / len(y)


def test_the_worked_example():
    found = select_representatives(LINE, 2, standardize=False)
    shares = [1, 1, 1, 1, 0.9017, 0.6706, 0.4037, 0.1595, 0, 0, 0, 0]
    assert found.posteriors[:, 0] == pytest.approx(shares, abs=1e-3)
    assert found.labels.tolist() == [0] * 6 + [1] * 6
    assert [sorted(rows) for rows in found.by_cluster] == [[0, 1, 2, 3], [8, 9, 10]]
    assert np.flatnonzero(found.is_outlier).tolist() == [11]
    subset = select_representatives(LINE, 2, size=4, standardize=False)
    assert (subset.indices.tolist(), subset.weights.tolist()) == ([1, 4, 7, 9], [3] * 4)


def test_it_matches_the_numpy_reference():
    X, _ = blobs()
    expected, found = numpy_representatives.fit(X, 6), select_representatives(X, 6)
    assert np.allclose(found.posteriors, expected.posterior, atol=1e-3)
    assert np.array_equal(found.is_outlier, expected.is_outlier)
    assert len(set(found.indices) ^ set(expected.representatives)) <= 2


@pytest.mark.parametrize(
    ("name", "least"),
    [("iris", 0.97), ("wine", 0.97), ("breast_cancer", 0.97), ("digits", 0.93), ("faces", 0.9)],
)
def test_cores_are_purer_than_their_clusters(name, least):
    X, y = labelled(name)
    found = select_representatives(X, len(set(y)))
    rows = found.indices
    assert len(rows) >= len(X) / 4
    assert purity(found.labels[rows], y[rows]) >= max(least, purity(found.labels, y) + 0.01)


@pytest.mark.parametrize("apart", [0, 1e9])
def test_wide_tables_give_the_clusters_of_their_narrow_form(apart):
    X, y = blobs(200)
    X[y == 0] += apart
    wide = X @ np.linalg.qr(np.random.default_rng(0).normal(size=(5000, 10)))[0].T
    found, narrow = (select_representatives(table, 6, standardize=False) for table in (wide, X))
    assert np.allclose(np.sort(found.posteriors), np.sort(narrow.posteriors), atol=1e-3)
    assert np.array_equal(found.assign(wide).posteriors, found.posteriors)


def test_the_most_typical_rows_come_first():
    X, _ = blobs()
    found = select_representatives(X, 6)
    radii = np.sort(cdist(X, X))[:, 9]
    assert np.array_equal(np.concatenate(found.by_cluster), found.indices)
    assert all(np.all(np.diff(radii[rows]) > -1e-5) for rows in found.by_cluster)


@pytest.mark.parametrize("size", [None, 40])
@pytest.mark.parametrize("max_landmarks", [4096, 300])
def test_row_order_and_threads_do_not_matter(size, max_landmarks):
    X, order = labelled("digits")[0], np.random.default_rng(0).permutation(1797)
    options = {"size": size, "max_landmarks": max_landmarks, "max_iter": 50}
    found = select_representatives(X, 10, n_jobs=1, **options)
    shuffled = select_representatives(X[order].astype(np.uint8, order="F"), 10, n_jobs=2, **options)
    assert np.array_equal(shuffled.posteriors, found.posteriors[order])
    rows = order[shuffled.indices]
    assert np.array_equal(np.sort(rows) if size else rows, found.indices)


@pytest.mark.parametrize("change", [lambda X: X * 1e300, lambda X: X * 1e-300, lambda X: X - 1e6])
def test_scale_and_offset_do_not_matter(change):
    X, _ = blobs()
    found, changed = select_representatives(X, 6), select_representatives(change(X), 6)
    assert np.array_equal(changed.indices, found.indices)


def test_a_column_in_other_units_does_not_decide():
    X, y = blobs()
    found = select_representatives(X * ([1000] + [1] * 9), 6)
    assert purity(found.labels[found.indices], y[found.indices]) > 0.97
    assert "standardized" in codes(found)


def test_copies_change_nothing():
    X, _ = blobs()
    found = select_representatives(np.vstack([X, np.repeat(X[:3], 500, axis=0)]), 6)
    assert np.array_equal(found.indices, select_representatives(X, 6).indices)
    assert np.array_equal(found.posteriors[-1], found.posteriors[2])
    assert codes(found) == {"duplicates"}


@pytest.mark.parametrize("copies", [3, 15, 40])
def test_near_copies_do_not_break_the_graph(copies):
    X, _ = blobs(200)
    many = np.repeat(X, copies, axis=0)
    many += np.random.default_rng(0).normal(0, 1e-3, many.shape)
    found, plain = select_representatives(many, 6), select_representatives(X, 6)
    assert adjusted_rand_score(found.labels[::copies], plain.labels) > 0.95
    assert np.mean(found.is_representative[::copies] == plain.is_representative) > 0.95
    assert "near_duplicates" in codes(found)


@pytest.mark.parametrize("farthest", [1e6, 1e200])
def test_gross_outliers_are_flagged_and_never_chosen(farthest):
    X, _ = blobs()
    strays = np.random.default_rng(0).normal(0, 10 * X.std(), (18, 10))
    strays[0] *= farthest
    found = select_representatives(np.vstack([X, strays]), 6, size=60, missing_values=False)
    assert found.is_outlier[900:].all()
    assert not found.is_representative[900:].any()
    assert found.indices.max() < 900
    assert adjusted_rand_score(found.labels[:900], select_representatives(X, 6).labels) > 0.98
    alone = select_representatives(np.vstack([X, strays]), size=60, missing_values=False)
    assert alone.is_outlier[900:].all()
    assert alone.indices.max() < 900


@pytest.mark.parametrize("sizes", [[700, 150, 40, 10], [2000, 200, 50, 20], [2000, 200, 20, 5]])
def test_clusters_of_unequal_size_are_recovered(sizes):
    for seed in range(5):
        X, y = datasets.make_blobs(sizes, centers=CORNERS, random_state=seed)
        found = select_representatives(X, 4)
        assert adjusted_rand_score(found.labels, y) > 0.99
        assert [np.bincount(y[rows]).argmax() for rows in found.by_cluster] == [0, 1, 2, 3]


@pytest.mark.parametrize(("n_rows", "n_columns", "n_clusters"), [(10**6, 2, 4), (10**5, 16, None)])
def test_a_far_cluster_that_the_sample_misses_is_found(n_rows, n_columns, n_clusters):
    rng, few = np.random.default_rng(0), max(n_rows // 5000, 40)
    X = rng.normal(size=(n_rows, n_columns)) + 6 * np.eye(3, n_columns)[np.arange(n_rows) % 3]
    X[:few] = rng.normal(-20, 1, (few, n_columns))
    found = select_representatives(X, n_clusters)
    assert found.n_clusters == 4
    assert np.flatnonzero(found.labels == 3).tolist() == list(range(few))
    assert found.is_representative[:few].mean() > 0.9
    for count in {n_clusters, None}:
        subset = select_representatives(X, count, size=10)
        assert subset.weights[subset.indices < few].sum() == few


def test_a_clump_of_stray_values_does_not_take_a_cluster():
    X, y = datasets.make_blobs(600, centers=[[0, 0], [4, 0]], random_state=0)
    found = select_representatives(np.vstack([X, X[:5] / 100 - 999]), 2)
    assert purity(found.labels[:600], y) > 0.95
    assert found.is_outlier[600:].all()


def test_a_long_tail_is_no_far_cluster():
    rng = np.random.default_rng(0)
    X = rng.standard_t(3, (100_000, 2)) + 12 * (np.arange(100_000) % 2)[:, None]
    assert np.bincount(select_representatives(X, 2).labels).min() > 49_000


def test_the_count_says_when_it_is_a_guess():
    found = select_representatives(blobs()[0])
    assert (found.n_clusters, found.count_is_guess) == (6, False)
    found = select_representatives(
        datasets.make_blobs(2000, centers=CORNERS, cluster_std=0.7, random_state=0)[0]
    )
    assert (found.n_clusters, found.count_is_guess) == (4, False)
    for shape in [(5, 2), (100, 1), (100, 2), (1000, 3), (1000, 10)]:
        found = select_representatives(np.random.default_rng(0).random(shape))
        assert found.count_is_guess
        assert "cluster_count_guess" in codes(found)
        assert "a guess" in repr(found)


def test_a_guessed_count_does_not_hang_on_a_few_rows():
    X, rng = pd.read_csv(shared_path("data/concrete.csv")).to_numpy(), np.random.default_rng(0)
    counts = [select_representatives(X[rng.random(len(X)) < 0.95]).n_clusters for _ in range(8)]
    assert max(counts) <= 2 * min(counts)


def test_a_cluster_that_wins_no_row_is_dropped_with_a_warning():
    with pytest.warns(UnreliableWarning, match="rather than 12"):
        found = select_representatives(LINE, 12, n_neighbors=12)
    assert found.posteriors.shape == (12, found.n_clusters)
    assert found.n_clusters < 12
    assert all(len(rows) for rows in found.by_cluster)


def test_cosine_ignores_the_lengths_of_rows():
    X, _ = blobs()
    lengths = np.random.default_rng(0).lognormal(0, 3, (900, 1))
    found = select_representatives(X * lengths, 6, metric="cosine")
    on_sphere = select_representatives(X / np.linalg.norm(X, axis=1)[:, None], 6)
    assert set(found.indices) == set(on_sphere.indices)


@pytest.mark.parametrize("metric", ["precomputed", "similarity"])
def test_a_matrix_gives_the_clusters_of_its_points(metric):
    X, y = blobs()
    matrix = cdist(X, X) if metric == "precomputed" else np.exp(-cdist(X, X, "sqeuclidean") / 10)
    found = select_representatives(matrix, 6, metric=metric)
    shares = np.sort(select_representatives(X, 6).posteriors)
    assert np.allclose(np.sort(found.posteriors), shares, atol=1e-3)
    order, options = np.random.default_rng(0).permutation(900), {"max_landmarks": 400}
    sampled = select_representatives(matrix, 6, metric=metric, **options)
    shuffled = select_representatives(matrix[order][:, order], 6, metric=metric, **options)
    assert np.array_equal(order[shuffled.indices], sampled.indices)
    assert np.array_equal(sampled.predict(matrix[:50]), sampled.labels[:50])
    assert purity(sampled.labels[sampled.indices], y[sampled.indices]) > 0.97


def test_the_zeros_of_a_similarity_tie_nothing_together():
    groups = np.repeat(np.arange(3), [40, 30, 3])
    values = np.random.default_rng(0).uniform(0.2, 0.4, (73, 73))
    similarity = (values + values.T) * (groups[:, None] == groups) + np.eye(73)
    found = select_representatives(similarity, 3, metric="similarity")
    assert np.array_equal(found.labels, groups)
    assert found.posteriors.max(1).min() == 1


@pytest.mark.parametrize("max_landmarks", [4096, 300])
def test_a_pickled_result_scores_rows_as_the_fit_did(max_landmarks):
    X = np.c_[blobs()[0] * ([1000] + [1] * 9), np.ones(900)]
    found = pickle.loads(pickle.dumps(select_representatives(X, 6, max_landmarks=max_landmarks)))
    again = found.assign(X[100:333])
    for field in ("labels", "posteriors", "ambiguity", "is_outlier", "is_representative"):
        assert np.array_equal(getattr(again, field), getattr(found, field)[100:333])
    assert found.assign(X[:1] * 1e300).is_outlier.all()


def test_frames_keep_their_labels_and_match_columns_by_name():
    frame = pd.DataFrame(blobs()[0], index=[f"r{i}" for i in range(900)]).add_prefix("x")
    found = select_representatives(frame.assign(id=frame.index), 6)
    assert found.index.tolist() == [f"r{i}" for i in found.indices]
    assert np.array_equal(found.predict(frame.iloc[:, ::-1]), found.labels)
    assert json.loads(json.dumps(found.to_dict()))["indices"] == found.indices.tolist()
    with pytest.raises(ValueError, match='lacks column "x3"'):
        found.predict(frame.drop(columns="x3"))


@pytest.mark.parametrize("spread", [1, 2.5])
def test_many_clusters_are_recovered(spread):
    X, y = datasets.make_blobs(2400, 16, centers=80, cluster_std=spread, random_state=0)
    found, other = (select_representatives(X, 80, max_iter=60, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert adjusted_rand_score(found.labels[found.indices], y[found.indices]) > 0.95
    assert np.array_equal(found.posteriors, other.posteriors)
