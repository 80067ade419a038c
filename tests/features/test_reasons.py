"""What is said of each column, and columns that are not plain numbers."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from support import codes, shared_path


def mixed(name, *unwanted):
    return pd.read_csv(shared_path(f"data/mixed/{name}.csv")).drop(columns=list(unwanted))


def frame_of_noise(n_rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=list("abcd")), rng


def test_each_dropped_column_names_its_sources():
    frame, _ = frame_of_noise()
    frame = frame.assign(cube=frame.b**3, size=frame.c.abs(), one=1)
    frame["both"] = np.where((frame.a > 0) ^ (frame.d > 0), "odd", "even")
    found = dp.select_features(frame)
    assert sorted(found.names) == list("abcd")
    assert [sorted(by) for by in found.explained_by[4:]] == [[1], [2], [], [0, 3]]
    assert found.roles[4:] == ("redundant", "redundant", "constant", "redundant")
    assert found.reasons()["cube"] == "follows from b, 100%"
    assert found.score == pytest.approx(found.explained[[0, 1, 2, 3, 4, 5, 7]].mean())
    assert found.scores[-1] == found.score_all == 1
    assert (np.diff(found.scores) >= 0).all()


def test_min_explained_draws_the_line():
    frame, rng = frame_of_noise(4000)
    frame["near"] = frame.a + 0.6 * rng.normal(size=4000)
    assert len(dp.select_features(frame).selected) == 5
    found = dp.select_features(frame, min_explained=0.6)
    assert len(found.selected) == 4
    assert found.explained.min() == pytest.approx(0.72, abs=0.04)


def test_with_a_target_a_column_is_redundant_or_tells_nothing():
    frame, rng = frame_of_noise()
    found = dp.select_features(frame.assign(copy=2 * frame.a), frame.a + rng.normal(size=1500))
    assert found.roles == ("kept", "irrelevant", "irrelevant", "irrelevant", "redundant")
    assert found.score == pytest.approx(0.5, abs=0.05)
    assert 0 <= found.score_all - found.score < 0.015


def test_a_leak_is_kept_and_named_and_the_choice_is_made_without_it_too():
    frame, rng = frame_of_noise()
    y = frame.a + frame.b + rng.normal(size=1500) > 0
    found = dp.select_features(frame.assign(alive=np.where(y, "yes", "no")), y)
    assert (found.names, found.leaks.tolist()) == (("alive",), [4])
    assert "leak" in codes(found)
    assert sorted(found.without_leaks.names) == ["a", "b"]


def test_that_a_value_is_missing_can_explain_a_target():
    frame, rng = frame_of_noise()
    is_gap = rng.random(1500) < 0.3
    y = is_gap + 0.5 * rng.normal(size=1500)
    assert dp.select_features(frame.assign(c=frame.c.mask(is_gap)), y).names == ("c",)


@pytest.mark.parametrize("part", ["year", "month", "day_of_week", "hour"])
def test_a_date_is_chosen_as_one_column(part):
    frame, rng = frame_of_noise()
    frame["when"] = pd.Timestamp("2015") + pd.to_timedelta(rng.random(1500) * 3000, "D")
    effect = np.sin(getattr(frame.when.dt, part))
    found = dp.select_features(frame, effect + 0.5 * rng.normal(size=1500))
    assert found.names == ("when",)
    assert found.score > 0.5


def test_many_levels_do_not_memorise_a_target_but_can_explain_one():
    frame, rng = frame_of_noise(3000)
    shop = rng.integers(400, size=3000)
    frame["shop"] = [f"s{level}" for level in shop]
    assert dp.select_features(frame, frame.a + rng.normal(size=3000)).names == ("a",)
    found = dp.select_features(frame, rng.normal(size=400)[shop] + 0.5 * rng.normal(size=3000))
    assert found.names == ("shop",)
    assert found.score > 0.5


def test_the_spelling_of_a_category_changes_nothing():
    frame, rng = frame_of_noise(400)
    level = rng.integers(5, size=400)
    y = np.array([0, 2, -1, 1, 0])[level] + frame.a + rng.normal(size=400)
    text = np.array(list("edcba"))[level]
    results = [
        dp.select_features(frame.assign(g=text), y),
        dp.select_features(frame.assign(g=pd.Categorical(text, list("badce"))), y),
        dp.select_features(frame.assign(g=level * 7), y, kinds={"g": "category"}),
    ]
    assert sorted(results[0].names) == ["a", "g"]
    assert len({(found.names, found.score) for found in results}) == 1


@pytest.mark.parametrize("shape", [(40, 2000), (60, 2000), (300, 30), (20_000, 10)])
def test_a_random_target_keeps_nothing(shape):
    tables = (np.random.default_rng(seed).normal(size=shape) for seed in range(10))
    kept = [len(dp.select_features(X, np.arange(len(X)) % 2).selected) for X in tables]
    assert kept[0] == 0
    assert np.count_nonzero(kept) <= 1


def test_a_sum_of_four_among_two_thousand():
    X = np.random.default_rng(0).normal(size=(200, 2000))
    assert sorted(dp.select_features(X, X[:, 5:9].sum(1)).selected) == [5, 6, 7, 8]


def test_many_shifted_columns_in_few_rows():
    X, y = np.random.default_rng(0).normal(size=(60, 5000)), np.arange(60) % 2
    X[:, :25] += 1.2 * y[:, None]
    Z = (X - X.mean(0)) / X.std(0)
    by_t_test = np.argsort(-np.abs((y - 0.5) @ Z))[:25]
    assert (dp.select_features(X, y, n_features=25).selected < 25).sum() >= (
        by_t_test < 25
    ).sum() - 1


def test_unrelated_columns_are_all_kept():
    rng = np.random.default_rng(0)
    assert len(dp.select_features(np.r_[rng.random((40, 8)), np.zeros((5000, 8))]).selected) == 8
    assert len(dp.select_features(rng.random((5000, 30))).selected) == 30


def test_a_wide_table_with_no_small_cover_keeps_its_knee_and_says_what_is_lost():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 5))[:, np.arange(200) % 5] + rng.normal(size=(800, 200))
    found = dp.select_features(X)
    assert "knee" in codes(found)
    assert 5 <= len(found.selected) <= 60
    assert found.score == pytest.approx(found.explained.mean())
    assert 0.3 < found.score < 0.65


def test_real_tables():
    frame = mixed("insurance")
    assert {"smoker", "bmi", "age"} <= set(dp.select_features(frame, frame.pop("charges")).names)
    frame = mixed("titanic")
    assert dp.select_features(frame, frame.pop("survived")).names == ("alive",)
    reasons = dp.select_features(mixed("churn", "rownames")).reasons()
    for time in "day", "eve", "night", "intl":
        assert reasons[f"total_{time}_charge"] == f"follows from total_{time}_minutes, 100%"
    assert reasons["number_vmail_messages"] == "kept"


def test_a_wide_table_of_curves_needs_a_column_for_each_source():
    rng = np.random.default_rng(0)
    source = np.arange(150) % 3
    X = np.sin(
        rng.uniform(-1, 1, (1500, 3))[:, source] * rng.uniform(0.5, 3, 150) + rng.random(150)
    )
    found = dp.select_features(X + 0.01 * rng.normal(size=X.shape))
    assert set(source[found.selected]) == {0, 1, 2}
    assert len(found.selected) <= 6
    assert found.explained.min() >= 0.8
