"""Categories, dates, gaps and codes count in all three answers, and each column is reported."""

import datapith as dp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from datapith.io import read_table
from numpy.testing import assert_array_equal
from support import allow_unreliable, codes, cube, shared_path

R = np.random.default_rng
N = 1200


@pytest.fixture(scope="module")
def shop():
    """Two quantities and a category that drive the sales, among columns that do not."""
    rng = R(0)
    a, b = rng.uniform(size=(2, N))
    level = rng.choice(3, N, p=[0.5, 0.3, 0.2])
    return pd.DataFrame(
        {
            "order_id": rng.permutation(N) * 7,
            "a": a,
            "b": np.where(np.arange(N) % 20 == 0, -999, b),
            "twice": 2 * a,
            "region": np.array(["north", "south", "east"])[level],
            "flat": 1.0,
            "remark": [f"the remark of row {i}" if i % 2 else None for i in range(N)],
            "rare": np.where(np.arange(N) < 5, a, np.nan),
            "sales": a + np.array([0, 2, 1])[level] + rng.normal(0, 0.05, N),
        }
    )


def answers(found):
    parts = found.dimension.estimate, found.features.selected, found.representatives.indices
    return [np.asarray(part).tolist() for part in parts]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_every_column_is_accounted_for(shop, make):
    found = dp.summarize(make(shop), "sales")
    fields = {field.name: field for field in found.fields}
    assert list(fields) == list(shop)
    assert {name: (own.kind, own.n_missing) for name, own in fields.items()} == {
        **dict.fromkeys(["a", "twice", "flat", "sales"], ("number", 0)),
        "order_id": ("identifier", 0),
        "b": ("number", N // 20),
        "region": ("category", 0),
        "remark": ("text", N // 2),
        "rare": ("number", N - 5),
    }
    kept, copy = ("a", "twice") if fields["a"].role == "kept" else ("twice", "a")
    assert {name: own.role for name, own in fields.items()} == {
        **dict.fromkeys([kept, "region"], "kept"),
        **dict.fromkeys(["order_id", "remark", "rare"], "unused"),
        copy: "redundant",
        "b": "irrelevant",
        "flat": "constant",
        "sales": "target",
    }
    assert fields[copy].explained_by == (kept,)
    assert fields[copy].explained > 0.95
    assert fields["b"].missing_values == (-999,)
    assert (found.dimension.n_components, found.n_categories, found.n_samples) == (2, 1, N)
    assert found.representatives.weights.sum() == N


@pytest.mark.parametrize("make", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_reduce_gives_the_kept_columns_of_the_chosen_rows(shop, make):
    table = make(shop.drop(columns="twice"))
    found = dp.summarize(table, "sales", size=4)
    small, labelled = found.reduce(table), found.reduce(table, with_labels=True)
    assert type(small) is type(table)
    assert_array_equal(small["a"], shop.a[found.representatives.indices])
    names = [list(getattr(x, "column_names", x.columns)) for x in (small, labelled)]
    assert names == [["a", "region"], ["order_id", "a", "region", "sales"]]
    with pytest.raises(ValueError, match="has 5 rows"):
        found.reduce(table[:5])


def test_a_count_of_columns_is_heeded_and_an_array_is_reduced():
    X = R(0).uniform(size=(300, 5))
    found = dp.summarize(X, n_features=2)
    assert sorted(field.role for field in found.fields) == ["cut"] * 3 + ["kept"] * 2
    rows, columns = found.representatives.indices, sorted(found.features.selected)
    assert_array_equal(found.reduce(X), X[np.ix_(rows, columns)])


def test_the_spelling_of_a_category_changes_nothing(shop):
    renamed = shop.region.map({"north": "z", "south": "a", "east": "m"})
    numbered = shop.region.map({"north": 7, "south": 30, "east": 2})
    typed = pd.Categorical(shop.region, ["south", "west", "east", "north"])
    expected = answers(dp.summarize(shop, "sales"))
    for region, kinds in [(renamed, None), (numbered, {"region": "category"}), (typed, None)]:
        assert answers(dp.summarize(shop.assign(region=region), "sales", kinds=kinds)) == expected
    named = shop.assign(region=numbered).rename(columns={"region": "region_code"})
    assert answers(dp.summarize(named, "sales")) == expected


@pytest.mark.parametrize(
    "spelling", [None, "%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%b %d, %Y %I:%M %p"]
)
@pytest.mark.parametrize("part", ["day_of_week", "hour", "month"])
def test_a_date_explains_by_its_cycles(spelling, part):
    times = pd.Timestamp("2015") + pd.to_timedelta(R(0).integers(0, 60_000, N), "h")
    y = np.isin(getattr(times, part), [5, 6]) + R(1).normal(0, 0.05, N)
    when = times if spelling is None else times.strftime(spelling)
    found = dp.summarize(pd.DataFrame({"when": when, "other": R(2).normal(size=N)}), y)
    assert (found.fields[0].kind, found.features.names) == ("date", ("when",))
    assert found.features.score > 0.75


def test_ambiguous_day_and_month_are_said():
    frame = pd.DataFrame({"when": ["01/02/2024", "03/04/2024"] * 100, "x": R(0).normal(size=200)})
    found = dp.summarize(frame)
    assert found.fields[0].kind == "category"
    assert "unread_dates" in codes(found)


def test_that_a_value_is_missing_can_explain_the_target():
    X, y = R(0).normal(size=(N, 3)), np.arange(N) % 3 == 0
    X[y, 1] = np.nan
    assert dp.summarize(X, y).features.selected.tolist() == [1]


def test_a_code_is_a_gap_and_no_representative_holds_it():
    X = cube(2000, 8, 3) * 10 + 20
    holes = R(0).random(X.shape) < 0.02
    found = dp.summarize(np.where(holes, -999, X))
    assert answers(found) == answers(dp.summarize(np.where(holes, np.nan, X)))
    assert holes[found.representatives.indices].any(axis=1).sum() <= 2
    assert [field.n_missing for field in found.fields] == holes.sum(axis=0).tolist()
    assert (found.dimension.n_components, "missing_codes" in codes(found)) == (3, True)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_column_of_vectors_is_one_field(make):
    table = make({"id": np.arange(N), "vector": list(cube(N, 12, 4))})
    found = dp.summarize(table)
    assert found.dimension.n_components == dp.intrinsic_dimension(table).n_components == 4
    assert [(own.name, own.width, own.role) for own in found.fields] == [
        ("id", 1, "unused"),
        ("vector", 12, "kept"),
    ]


def test_a_table_with_no_numbers_gets_its_columns_and_rows():
    a, b = R(0).choice(list("pqrs"), (2, 500))
    found = dp.summarize(pd.DataFrame({"a": a, "b": b, "both": np.char.add(a, b)}))
    assert (found.dimension.dimension, found.n_categories) == (0, 3)
    assert len(found.features.selected) <= 2
    assert found.representatives.weights.sum() == 500
    assert "3 categories" in repr(found)


@allow_unreliable
def test_the_choice_without_a_leak_is_shown(shop):
    found = dp.summarize(shop.assign(tax=0.2 * shop.sales), "sales")
    assert found.features.names == ("tax",)
    assert "region" in found.features.without_leaks.names
    assert 'column "tax" gives the target away' in repr(found)


def test_other_policies_drop_or_refuse_incomplete_rows(shop):
    table = shop[["a", "b", "region"]]
    found = dp.summarize(table, nan_policy="omit")
    assert found.n_samples == found.representatives.weights.sum() == N - N // 20
    with pytest.raises(ValueError, match='row 0, column "b"'):
        dp.summarize(table, nan_policy="raise")


def test_columns_in_several_levels_are_named_by_tuples():
    frame = pd.DataFrame(R(0).uniform(size=(300, 2)), columns=[["x", "x"], ["a", "b"]])
    frame["y", "c"] = frame["x", "b"] + R(1).normal(0, 0.1, 300)
    found = dp.summarize(frame, ("y", "c"))
    assert found.reduce(frame).columns.tolist() == [("x", "b")]


@allow_unreliable
@pytest.mark.parametrize(
    ("name", "target", "needed", "identifiers"),
    [
        ("insurance", "charges", {"smoker", "bmi", "age"}, []),
        ("mushrooms", None, set(), []),
        ("planets", "method", {"orbital_period"}, []),
        ("nyc_weather", None, set(), ["rownames"]),
        ("bfi", None, set(), ["rownames"]),
        ("horse-colic", None, set(), ["3"]),
    ],
)
def test_public_tables_use_every_row(name, target, needed, identifiers):
    table = read_table(shared_path(f"data/mixed/{name}.csv"))
    found = dp.summarize(table, target)
    assert found.representatives.weights.sum() == found.features.n_samples == len(table)
    assert needed <= set(found.features.names)
    assert [own.name for own in found.fields if own.kind == "identifier"] == identifiers


@allow_unreliable
def test_a_sparse_matrix_gives_the_answers_of_its_dense_form():
    from scipy.sparse import csr_array

    X = np.maximum(cube(400, 12, 3), 0)
    sparse, dense = dp.summarize(csr_array(X), 0), dp.summarize(X, 0)
    assert answers(sparse)[1:] == answers(dense)[1:]
    assert_array_equal(sparse.reduce(csr_array(X)).toarray(), dense.reduce(X))


def test_scikit_learn_gets_kinds_gaps_and_masks(shop):
    from datapith.sklearn import IntrinsicDimension

    table = shop[["order_id", "a", "b", "region"]]
    assert IntrinsicDimension(missing_values=-999, nan_policy="use").fit(table).dimension_ == 2
    masked = np.ma.masked_equal(table[["a", "b"]].to_numpy(), -999)
    assert IntrinsicDimension(nan_policy="omit").fit(masked).result_.n_samples == N - N // 20


@allow_unreliable
def test_the_reduced_table_leaves_a_leak_out(shop):
    table = shop.assign(tax=0.2 * shop.sales)
    found = dp.summarize(table, "sales")
    assert set(found.reduce(table)) == set(found.features.without_leaks.names)
    assert "tax" not in found.reduce(table, with_labels=True)
