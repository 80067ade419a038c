"""Tables with categories, dates, gaps and codes, and the traits of their groups."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from datapith import select_representatives
from support import codes, cube


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    group = rng.integers(0, 3, 1800)
    columns = {
        "town": np.array(["north", "south", "east"])[group],
        "income": rng.normal(30 + 20 * group, 4),
        "noise": rng.normal(size=1800),
        "since": pd.Timestamp("2001-01-01") + pd.to_timedelta(rng.integers(0, 900, 1800), "D"),
        "car": np.where(group == 2, np.nan, rng.random(1800)),
    }
    return pd.DataFrame(columns)


@pytest.mark.parametrize("objective", ["typical", "distribution", "cover"])
def test_every_row_counts_however_its_levels_are_spelt(people, objective):
    found = select_representatives(people, size=6, objective=objective)
    assert found.weights.sum() == 1800
    assert set(people.town[found.indices]) == {"north", "south", "east"}
    coded = people.assign(town=people.town.map({"north": 7, "south": 3, "east": 5}))
    for table, kinds in (people.astype({"town": "category"}), None), (coded, {"town": "category"}):
        again = select_representatives(table, size=6, objective=objective, kinds=kinds)
        assert np.array_equal(again.indices, found.indices)


def test_new_rows_are_read_as_the_fitted_ones_were(people):
    found = pickle.loads(pickle.dumps(select_representatives(people, 3, size=6, max_iter=20)))
    new = people.iloc[::-7, ::-1]
    assert np.array_equal(found.stand_ins_of(new), found.stand_ins[::-7])
    assert np.array_equal(found.predict(new), found.labels[::-7])
    assert found.stand_ins_of(new.assign(town="west", income=np.nan)).min() >= 0


def test_traits_are_the_groups_own_means_and_shares(people):
    rich, weights = np.where(people.income > 55, "yes", "no"), 1 + people.index % 3
    found = select_representatives(people, size=3, target=rich, sample_weight=weights)
    assert found.traits.target["yes"] == pytest.approx(np.average(rich == "yes", weights=weights))
    for row, group in zip(found.indices, found.traits, strict=True):
        own = weights * (found.stand_ins == row)
        assert group.target.get("yes", 0) == pytest.approx(np.average(rich == "yes", weights=own))
        assert people.town[row] in [trait.level for trait in group.traits]
        assert not {"noise", "since"} & {trait.column for trait in group.traits[:1]}
        for trait in group.traits:
            cells = people[trait.column]
            cells = {"level": cells == trait.level, "missing": cells.isna(), "mean": cells}[
                trait.kind
            ]
            if cells.dtype.kind != "M":
                means = [
                    np.average(cells.fillna(0), weights=w * cells.notna()) for w in (own, weights)
                ]
                assert [trait.group, trait.table] == pytest.approx(means)
    assert "car is missing in 100% (table 3" in repr(found.traits)
    assert len(json.loads(json.dumps(found.to_dict()))["traits"]) == 3


def test_clusters_have_traits_and_far_offsets_keep_their_digits():
    X = np.c_[1e9 + np.repeat([0.0, 8.0], 100) + np.tile([-1, 1], 100), np.linspace(0, 0.1, 200)]
    traits = select_representatives(X, size=2, target=X[:, 0] - 1e9, standardize=False).traits
    assert str(traits[0].traits[0]) == "column 0 1,000,000,000 (table 1,000,000,004)"
    assert [group.target for group in traits] == pytest.approx([0, 8])
    X = np.random.default_rng(0).normal(size=(300, 4)) + np.outer(np.arange(300) % 2, [0, 0, 9, 0])
    assert [group.traits[0].column for group in select_representatives(X, 2).traits] == [2, 2]


def test_a_code_for_missing_values_makes_no_representatives():
    X = cube(2000, 8, 3) * 10 + 20
    X[np.random.default_rng(0).random(X.shape) < 0.02] = -999
    found = select_representatives(X, size=10)
    assert "missing_codes" in codes(found)
    assert not (X[found.indices] == -999).any()
    assert np.array_equal(found.stand_ins_of(X), found.stand_ins)
    assert (X[select_representatives(X, size=10, missing_values=False).indices] == -999).any()


def test_one_gap_does_not_rescale_columns_that_share_a_unit():
    X = np.random.default_rng(0).normal(size=(1000, 4)) * [4, 1, 1, 1]
    with_gap = X.copy()
    with_gap[0, 1] = np.nan
    subsets = [select_representatives(table, size=20) for table in (X, with_gap)]
    whole, gapped = (np.linalg.norm(X - X[own.stand_ins], axis=1).mean() for own in subsets)
    assert gapped < 1.03 * whole


def test_rows_with_many_gaps_are_not_near_to_everything():
    X = np.random.default_rng(0).normal(size=(1000, 12))
    X[:100, 1:] = np.nan
    found = select_representatives(X, size=20)
    assert found.weights[found.indices < 100].sum() < 300


def test_kept_rows_are_found_by_their_labels_after_the_table_is_sorted():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc"))
    first = select_representatives(table.sort_values("a"), size=10)
    for later in table, table.sort_values("b"), table.sort_values("a"):
        for keep in first, first.index:
            assert set(first.index) < set(select_representatives(later, size=20, keep=keep).index)
    with pytest.raises(ValueError, match=f"X has no row {first.index[0]}"):
        select_representatives(table.drop(first.index[0]), size=20, keep=first)
    with pytest.raises(ValueError, match="they repeat in X"):
        select_representatives(pd.concat([table, table + 1]), size=20, keep=first)


def test_a_mean_of_few_known_targets_says_so_and_sets_no_extreme():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2)) + 50 * np.repeat([[0, 0], [1, 0], [0, 1]], 100, axis=0)
    target = np.r_[np.full(100, 1.0), np.full(100, 2.0), 9.0, 9.0, np.full(98, np.nan)]
    found = select_representatives(X, size=3, target=target)
    assert [group.n_known for group in found.traits] == [100, 100, 2]
    shown = found._repr_html_()
    assert shown.count("known)") == shown.count("(2 known)") == 1
    assert re.search(r"from 1\.?0* to 2\.?0* in", shown)
