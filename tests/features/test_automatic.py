"""Without scales, columns are chosen on held-out rows."""

import pickle

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith import datasets
from support import codes, cube

#: Columns that are monotone in each other carry the same thing.
SOURCE = {"J3": "X1", "I7": "I6", "I8": "I6"}


def sources(X, names, y, seed, **options):
    order = np.random.default_rng(seed).permutation(X.shape[1])
    selected = dp.select_features(X[:, order], y, **options).selected
    return sorted(SOURCE.get(names[i], names[i]) for i in order[selected])


@pytest.mark.parametrize(
    ("method", "expected"), [("redundancy", ["I6", "X1", "X2"]), ("relevance", ["X1", "X2"])]
)
def test_twenty_butterflies(method, expected):
    right = 0
    for seed in range(20):
        table = datasets.butterfly(10_000 if seed < 4 else 2000, random_state=seed)
        y = table.target if method == "relevance" else None
        right += sources(table.data, table.names, y, seed) == expected
    assert right >= 19


def test_noisy_butterflies_among_idle_columns():
    right = 0
    for seed in range(10):
        table, rng = datasets.butterfly(random_state=seed), np.random.default_rng([seed, 1])
        X = np.c_[table.data, rng.normal(size=(10_000, 20))]
        y = table.target + 0.1 * table.target.std() * rng.normal(size=10_000)
        right += sources(X, table.names + ("noise",) * 20, y, seed) == ["X1", "X2"]
    assert right >= 9


@pytest.mark.parametrize("seed", range(5))
def test_elimination_on_the_butterfly(seed):
    table = datasets.butterfly(3000, random_state=seed)
    kept = sources(table.data, table.names, None, seed, method="elimination")
    assert kept == ["I6", "X1", "X2"]


def normal(n_rows=2000, n_columns=10, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, n_columns))


def selected(*arguments, **options):
    return sorted(dp.select_features(*arguments, **options).selected)


def test_a_pair_that_matters_only_together():
    X = normal()
    assert selected(X, (X[:, 3] > 0) ^ (X[:, 8] > 0)) == [3, 8]
    assert selected(X, X[:, 0] + 2 * np.sign(X[:, 3] * X[:, 8])) == [0, 3, 8]
    assert selected(X > 0, (X[:, 3] > 0) ^ (X[:, 8] > 0)) == [3, 8]


@pytest.mark.parametrize("draw", [lambda z: z, lambda z: z > 0, lambda z: z > 2.5, np.round])
def test_an_independent_target_keeps_nothing(draw):
    results = [
        dp.select_features(normal(seed=i), draw(normal(seed=99 + i)[:, 0])) for i in range(20)
    ]
    assert sum("nothing_selected" in codes(result) for result in results) >= 19


def test_repeated_rows_do_not_pass_for_relevance():
    X, y = normal(700), normal(700, seed=1)[:, 0]
    result = dp.select_features(np.tile(X, (3, 1)), np.tile(y, 3))
    assert codes(result) >= {"duplicates", "nothing_selected"}


def test_a_partial_search_for_pairs_is_noted():
    assert "partial_pair_search" in codes(dp.select_features(normal(100, 1100), normal(100, 1, 1)))


def test_skew_units_and_outliers_do_not_decide():
    table = datasets.butterfly(3000)
    distorted = np.exp(table.data / table.data.std(0) * 3) * np.geomspace(1e-9, 1e9, 8)
    for y in None, table.target:
        expected = dp.select_features(table.data, y).selected
        assert selected(distorted, None if y is None else np.exp(9 * y)) == sorted(expected)
        far = np.vstack([table.data, np.full(8, 1e12)])
        assert selected(far, None if y is None else np.append(y, -1e12)) == sorted(expected)


def test_two_valued_and_integer_columns():
    rng = np.random.default_rng(0)
    flag, level, idle = rng.integers([2, 6, 12], size=(3000, 3)).T
    amount = rng.random(3000)
    X = np.c_[flag, 1 - flag, level, 2 * level, idle, amount, amount**2, amount > 0.5]
    assert selected(X) == [0, 2, 4, 5]
    assert selected(X, flag * 2 + level + 0.3 * rng.normal(size=3000)) == [0, 2]
    assert selected(X[:, :4]) == [0, 2]


@pytest.mark.parametrize(("n_columns", "dimension"), [(20, 3), (20, 7), (12, 12)])
def test_as_many_columns_as_dimensions(n_columns, dimension):
    assert len(selected(cube(3000, n_columns, dimension))) == dimension


def test_a_wide_table_gets_a_column_from_each_of_its_sources():
    rng = np.random.default_rng(0)
    source = rng.permutation(np.arange(1500) % 8)
    X = normal(600, 8)[:, source] + 0.01 * rng.normal(size=(600, 1500))
    assert sorted(source[dp.select_features(X, n_features=8).selected]) == list(range(8))


def test_values_that_differ_in_their_last_bits_are_ranked():
    X = np.random.default_rng(0).integers(1000, size=(2000, 3))[:, [0, 1, 0, 2]]
    assert selected(X + 2.0**52, X[:, 1] - X[:, 3]) == [1, 3]


def test_many_weak_columns_are_found():
    X = normal(3000, 12)
    result = dp.select_features(X, X[:, :7].sum(1))
    assert sorted(result.selected) == list(range(7))


@pytest.mark.parametrize("scales", [None, range(4, 16)])
@pytest.mark.parametrize("method", ["redundancy", "elimination", "relevance"])
def test_counts_kept_columns_and_threads(method, scales):
    table = datasets.butterfly(3000)
    X = np.c_[table.data, np.ones(3000)]

    def select(**options):
        y = table.target if method == "relevance" else None
        return dp.select_features(X, y, method=method, scales=scales, **options)

    for count in 1, 5, 9:
        result = select(n_features=count)
        assert result.selected.tolist() == result.ranking[:count].tolist()
        assert sorted(result.ranking) == list(range(9))
        assert np.isfinite(result.scores).sum() == 9
    assert select(keep=[8, 4]).selected[:2].tolist() == [8, 4]
    assert select(n_jobs=1).to_dict() == select(n_jobs=7).to_dict()


def test_row_order_changes_nothing():
    table = datasets.butterfly(3000)
    forwards = dp.select_features(table.data, table.target)
    assert forwards.to_dict() == dp.select_features(table.data[::-1], table.target[::-1]).to_dict()


def test_frames_names_and_frequencies():
    X = normal(1500, 4)
    frame = pd.DataFrame(X, columns=list("abcd")).assign(e=X[:, 0])
    frame.insert(0, "text", "x")
    result = dp.select_features(
        frame, np.where(X[:, 2] > 0, "up", "down"), keep="b", n_subsamples=10
    )
    assert (result.names, result.selected.tolist()) == (("b", "c"), [2, 3])
    assert result.frequencies.tolist() == [0, 0, 1, 1, 0, 0]
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert "['b', 'c']" in repr(result)


def test_too_few_rows_drop_nothing():
    with pytest.warns(dp.UnreliableWarning, match="too few"):
        assert selected(normal(10, 3)) == [0, 1, 2]


def test_missing_values():
    X = normal()
    y = X[:, 1].copy()
    y[5] = X[9, 0] = np.nan
    with pytest.raises(ValueError, match="row 9, column 0 is NaN"):
        dp.select_features(X, y, nan_policy="raise")
    with pytest.raises(ValueError, match=r"y is missing at row 5.*nan_policy"):
        dp.select_features(X[:, 1:], y, nan_policy="raise")
    result = dp.select_features(X, y, nan_policy="omit")
    assert (result.selected.tolist(), result.n_samples) == ([1], 1998)
    assert dp.select_features(X, y).n_samples == 1999


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": np.ones(2000)}, "y is constant"),
        ({"y": np.arange(7)}, "y has 7 values and X has 2000 rows"),
        ({"method": "relevance"}, "needs a target"),
        ({"y": np.arange(2000), "method": "redundancy"}, "does not use a target"),
        ({"n_features": 11}, "n_features must be from 1 to the 10 columns"),
        ({"n_features": 1, "keep": [0, 1]}, "n_features must be from 2"),
        ({"min_explained": 80}, "min_explained must be a share"),
        ({"keep": [10]}, "keep lists column 10"),
        ({"keep": ["age"]}, "keep lists 'age'"),
    ],
)
def test_impossible_requests(options, message):
    with pytest.raises(ValueError, match=message):
        dp.select_features(normal(), **options)


def test_grades_are_a_quantity_and_labels_are_not():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3))

    def kind(y):
        notes = dp.select_features(X, y).notes
        return next("classes" in n.message.split(";")[0] for n in notes if n.code == "y_kind")

    by_size = 0.7 ** np.arange(12)
    assert not kind(np.clip(np.round(10 + 3 * X[:, 0]), 1, 19))
    assert kind(rng.integers(10, size=600))
    assert kind(rng.choice(12, 600, p=by_size / by_size.sum()))


def test_a_steady_trend_is_found_in_few_rows_and_noise_is_not():
    found, alarms = 0, 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X, noise = rng.normal(size=(75, 3)), rng.normal(size=75)
        found += 1 in dp.select_features(X, 0.6 * X[:, 1] + noise).selected
        alarms += len(dp.select_features(X, noise).selected) > 0
    assert found >= 75
    assert alarms <= 4


@pytest.mark.parametrize("seed", range(4))
def test_three_columns_that_matter_only_together_are_found_in_a_narrow_table(seed):
    rng = np.random.default_rng(seed)
    for X in rng.integers(2, size=(2000, 10)), rng.normal(size=(2000, 8)):
        found = dp.select_features(X, (X[:, :3] > 0).sum(axis=1) % 2)
        assert sorted(found.selected) == [0, 1, 2]
