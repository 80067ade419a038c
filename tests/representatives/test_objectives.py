"""The objectives of a subset, and the options that speak of rows."""

import numpy as np
import pandas as pd
import pytest
from datapith import select_representatives, split_rows
from scipy.spatial.distance import cdist
from sklearn import datasets
from support import codes, cube, shared_path

from benches.quality.judges import cover_cost, energy_cost, over_random, typical_cost

OBJECTIVES = ["typical", "distribution", "cover"]
SKEWED = np.random.default_rng(0).lognormal(0, 0.8, (1500, 4))


def chosen(X, size, objective, **options):
    options.setdefault("standardize", False)
    return select_representatives(X, size=size, objective=objective, **options).indices


def farthest_points(X, start, size):
    rows, gaps = list(start), cdist(X, X[start]).min(1)
    while len(rows) < size:
        rows.append(gaps.argmax())
        gaps = np.minimum(gaps, cdist(X, X[rows[-1:]])[:, 0])
    return rows


def test_each_objective_is_best_by_its_own_cost():
    distances, subsets = cdist(SKEWED, SKEWED), [chosen(SKEWED, 60, own) for own in OBJECTIVES]
    for place, cost in enumerate((typical_cost, energy_cost, cover_cost)):
        assert np.argmin([cost(distances)(rows) for rows in subsets]) == place
    assert over_random(energy_cost(distances), 1500, subsets[1]) < 0.3


@pytest.mark.parametrize(
    ("shape", "size"), [((9000, 3), 700), ((3000, 1), 90), ((700, 50), 690), ((2500, 9), 20)]
)
@pytest.mark.parametrize("keep", [[5], [70, 3, 41], list(range(0, 170, 10))])
def test_a_cover_is_the_farthest_point_order(shape, size, keep):
    X = np.random.default_rng(1).standard_t(3, shape)
    found = select_representatives(X, size=size, objective="cover", keep=keep, standardize=False)
    assert found.indices.tolist() == farthest_points(X, keep, size)
    assert np.array_equal(found.stand_ins, found.indices[cdist(X, X[found.indices]).argmin(1)])


def test_a_cover_is_nested_and_ties_go_to_the_first_row():
    grid = np.indices((60, 50)).reshape(2, -1).T
    rows = chosen(grid, 400, "cover")
    assert rows.tolist() == farthest_points(grid, [0], 400)
    assert np.array_equal(chosen(grid, 30, "cover"), rows[:30])


def test_a_sample_repeats_a_frequent_row_as_often_as_the_table_does():
    X = cube(4000, 3)
    X[:1000] = 0
    assert 22 <= (chosen(X, 100, "distribution") < 1000).sum() <= 28


def test_a_long_table_is_sampled_in_blocks_that_leave_no_seam():
    X = np.random.default_rng(0).exponential(size=(60_000, 3))
    rows, deciles = chosen(X, 3000, "distribution"), np.quantile(X, np.arange(1, 10) / 10, axis=0)
    shares = (X[rows, None] < deciles).mean(0)
    assert np.abs(shares - np.arange(1, 10)[:, None] / 10).max() < 0.005


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("n_rows", [600, 5000])
def test_new_rows_go_where_the_kept_ones_are_not(objective, n_rows):
    X = np.random.default_rng(0).random((n_rows, 2))
    keep = chosen(X[: n_rows // 2] * [0.5, 1], 20, objective)
    X[: n_rows // 2, 0] /= 2
    X[n_rows // 2 :, 0] = 0.5 + X[n_rows // 2 :, 0] / 2
    rows = chosen(X, 40, objective, keep=keep)
    assert set(keep) < set(rows)
    assert len(set(rows)) == 40
    assert (rows >= n_rows // 2).sum() >= 17


@pytest.mark.parametrize("size", [52, 300, 2999])
@pytest.mark.parametrize("n_clusters", [None, 3])
def test_kept_rows_in_a_clump_leave_the_rest_to_the_new_ones(size, n_clusters):
    X = np.random.default_rng(0).random((3000, 2))
    X[:50] = X[0] + 1e-9 * (np.arange(50)[:, None] // 2)
    options = {"n_clusters": n_clusters, "max_iter": 10}
    rows = chosen(X, size, "typical", keep=range(50), **options)
    assert rows[:50].tolist() == list(range(50))
    assert len(set(rows)) == size
    gaps = [
        cdist(X, X[own]).min(1).mean() for own in (rows, chosen(X, size - 49, "typical", **options))
    ]
    assert gaps[0] <= 1.15 * gaps[1] + 1e-3


def test_two_rounds_label_almost_as_well_as_one():
    X = np.load(shared_path("data/embeddings/minilm_clinc150.npy")).astype(np.float32)
    y = np.load(shared_path("data/embeddings/minilm_clinc150_labels.npy"))
    first = select_representatives(X, size=100)
    both, once = (select_representatives(X, size=200, keep=keep) for keep in (first, None))
    assert np.mean(y[both.stand_ins] == y) > np.mean(y[once.stand_ins] == y) - 0.03


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_strata_get_their_shares_and_stand_for_their_own(objective):
    labels = np.repeat(["a", "b", "rare"], [1000, 498, 2])
    found = select_representatives(SKEWED, size=31, objective=objective, stratify=labels)
    assert np.unique(labels[found.indices], return_counts=True)[1].tolist() == [20, 10, 1]
    assert np.array_equal(labels[found.stand_ins], labels)
    rows = chosen(SKEWED, {"b": 7, "rare": 2}, objective, stratify=labels, keep=[1200])
    assert sorted(labels[rows]) == ["b"] * 7 + ["rare"] * 2
    assert 1200 in rows


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_weights_count_as_rows(objective):
    X = np.random.default_rng(0).random((3000, 2))
    weights = np.select([X[:, 0] < 1 / 3, X[:, 0] < 2 / 3], [0.0, 1e-3], 9e-3)
    found = select_representatives(X, size=50, objective=objective, sample_weight=weights)
    assert found.weights == pytest.approx(np.bincount(found.stand_ins, weights)[found.indices])
    assert weights[found.indices].min() > 0
    # Medoids in a plane are as dense as the weights to the power 2/3, and a cover ignores them.
    heavy = {"typical": 0.81, "distribution": 0.9, "cover": 0.5}[objective]
    assert np.mean(X[found.indices, 0] > 2 / 3) == pytest.approx(heavy, abs=0.07)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("n_rows", [700, 40_000])
def test_row_order_layout_and_threads_do_not_matter(objective, n_rows):
    X, order = cube(n_rows, 5), np.random.default_rng(0).permutation(n_rows)
    shuffled = chosen(np.asfortranarray(X[order]), 150, objective, n_jobs=3)
    assert set(order[shuffled]) == set(chosen(X, 150, objective, n_jobs=1))


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_tiny_tables_with_every_option_give_that_many_different_rows(objective):
    rng = np.random.default_rng(0)
    for _ in range(150):
        n = int(rng.integers(1, 30))
        X = np.where(rng.random((n, 3)) < rng.choice([0, 0.2]), np.nan, rng.integers(0, 3, (n, 3)))
        X[0], size = 1, int(rng.integers(n)) + 1
        keep = rng.permutation(n)[: rng.integers(size + 1)]
        options = {"stratify": rng.integers(0, 3, n), "sample_weight": rng.lognormal(0, 9, n)}
        options = {name: values for name, values in options.items() if rng.random() < 0.5}
        found = select_representatives(X, size=size, objective=objective, keep=keep, **options)
        assert set(keep) <= set(found.indices) == set(found.stand_ins)
        assert len(found.indices) == len(set(found.indices)) == size


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": None, "objective": "cover"}, "objective is for a subset"),
        ({"objective": "diverse"}, "objective must be one of"),
        ({"objective": "cover", "n_clusters": 2}, "n_clusters guides only"),
        ({"keep": range(6)}, "size counts the kept rows too"),
        ({"keep": [90]}, "keep has row 90, but the table has 90 rows"),
        ({"keep": [-1]}, "keep has row -1"),
        ({"keep": ["a"]}, "get_indexer"),
        ({"keep": [True, False]}, "a mask of 2 values"),
        ({"stratify": [0, 1]}, "stratify has 2 values"),
        ({"stratify": np.arange(90) / 7}, "put a quantity into bins"),
        ({"size": {0: 3}}, "needs stratify"),
        ({"size": {2: 3}, "stratify": np.arange(90) % 2}, "size names 2"),
        ({"size": {0: 46}, "stratify": np.arange(90) % 2}, "a stratum that has 45 rows"),
        ({"sample_weight": -np.ones(90)}, "sample_weight is -1 at row 0"),
        ({"sample_weight": np.arange(90) < 3}, "has 3 weighted rows"),
        ({"target": np.ones(9)}, "target has 9 values"),
    ],
)
def test_impossible_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        select_representatives(cube(90), **{"size": 5} | options)


@pytest.mark.parametrize(("test_size", "count"), [(0.2, 300), (7, 7), (0.9, 1350), (1e-9, 1)])
def test_both_sets_of_a_split_have_the_distribution(test_size, count):
    train, test = split_rows(SKEWED, test_size, standardize=False)
    assert (len(test), sorted([*train, *test])) == (count, list(range(1500)))
    cost = energy_cost(cdist(SKEWED, SKEWED))
    assert max(over_random(cost, 1500, rows) for rows in (train, test)) < 0.6


def test_a_split_by_cover_trains_on_the_extremes():
    found = split_rows(SKEWED, objective="cover", standardize=False)
    assert set(found.train) == set(chosen(SKEWED, 1200, "cover"))
    assert set(SKEWED.argmax(0)) <= set(found.train)


@pytest.mark.parametrize("objective", ["distribution", "cover"])
def test_a_stratified_split_leaves_a_lone_row_in_training(objective):
    X, y = datasets.load_iris(return_X_y=True)
    y[149] = 3
    found = split_rows(pd.DataFrame(X), 30, objective=objective, stratify=y)
    assert np.bincount(y[found.test]).tolist() == [10, 10, 10]


def test_a_split_names_copies_on_both_sides_and_refuses_an_empty_set():
    assert "duplicates" in codes(split_rows(np.tile(cube(50), (4, 1))))
    for test_size in 0, 1.0, 200:
        with pytest.raises(ValueError, match="each set needs one of the 200 rows"):
            split_rows(cube(200), test_size)
    with pytest.raises(ValueError, match="typical rows make a biased set"):
        split_rows(cube(200), objective="typical")
