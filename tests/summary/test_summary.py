import json
import pickle
import sys

import datapith as dp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from datapith.io import read_table
from support import allow_unreliable, codes, cube, shared_path


@pytest.fixture(scope="module")
def raw():
    """Two dimensions, among columns and rows that should play no part."""
    a, b = np.random.default_rng(0).uniform(size=(2, 2000))
    columns = {"id": range(2000), "site": "north", "day": pd.Timestamp(0), "flat": 1.0, "a": a}
    columns |= {"rare": np.where(a > 0.99, a, np.nan), "b": b, "twice": 2 * a}
    frame = pd.DataFrame(columns | {"kind": np.where(b > 0.5, "high", "low")})
    frame.loc[:299, "a"] = np.nan
    return frame.set_axis([f"r{i}" for i in range(2000)])


@pytest.mark.parametrize("make", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_answers_speak_of_the_users_own_rows_and_columns(raw, make):
    found = dp.summarize(make(raw))
    assert found.dimension.dimension == pytest.approx(2, abs=0.1)
    assert sorted(found.features.names) in (["a", "b"], ["b", "twice"])
    assert list(raw.columns[found.features.selected]) == list(found.features.names)
    rows = found.representatives
    assert (len(rows.indices), rows.weights.sum(), found.n_samples) == (10, 2000, 2000)
    assert {f"{kind}_columns" for kind in ("constant", "identifier", "sparse")} <= codes(found)


def test_a_target_steers_only_the_columns(raw):
    found = dp.summarize(raw, "kind", size=4)
    assert found.features.names == ("b",)
    assert list(found.representatives.index) == list(raw.index[found.representatives.indices])
    assert found.dimension.dimension == dp.summarize(raw).dimension.dimension


def test_the_columns_are_those_that_the_dimension_calls_for():
    X = cube(1500, 30, 9)
    found = dp.summarize(X)
    assert (found.dimension.n_components, found.features.score_name) == (9, "explained")
    assert found.features.to_dict() == dp.select_features(X).to_dict()


def test_it_reads_pickles_and_serialises(raw):
    found = pickle.loads(pickle.dumps(dp.summarize(raw.rename(columns={"b": "<b>"}))))
    assert [line.split()[0] for line in repr(found).splitlines() if line[0] != " "] == [
        "Dimension",
        "Columns",
        "Rows",
        "Notes",
    ]
    assert '- Left out column "id"' in str(found)
    assert "&lt;b&gt;" in found._repr_html_()
    plain = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert plain["representatives"]["index"] == list(found.representatives.index)


def test_a_part_that_cannot_answer_does_not_sink_the_others():
    found = dp.summarize(cube(), target=np.ones(2000))
    assert (found.features, found.dimension.n_components) == (None, 3)
    assert "no_features" in codes(found)
    assert "Columns    Cannot be told" in repr(found)


@allow_unreliable
@pytest.mark.parametrize(
    "X", [[[1.0, 2.0]], np.ones((50, 3)), np.eye(3), cube(200) * 1e300, cube(200)[:, 0]]
)
def test_degenerate_tables_get_an_answer_or_a_reason(X):
    found = dp.summarize(X)
    assert found.dimension.reliable or found.dimension.notes
    assert str(found).startswith("Dimension")


@pytest.mark.parametrize("option", [{"size": -1}, {"size": 10**6}, {"n_jobs": 0}])
def test_a_wrong_option_is_an_error(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        dp.summarize(cube(300), **option)


@allow_unreliable
def test_a_picture_is_pointed_out():
    disc = np.hypot(*np.mgrid[-30:30, -30:30]) < 25
    assert "picture" in codes(dp.summarize(disc))
    assert "picture" not in codes(dp.summarize(np.random.default_rng(0).random((60, 60)) < 0.05))


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_where_someone_watches(capsys, monkeypatch, terminal):
    monkeypatch.setattr("datapith._presentation.progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    dp.summarize(cube())
    assert ("%|" in capsys.readouterr().err) == terminal


@allow_unreliable
@pytest.mark.parametrize(
    ("name", "n_columns", "n_rows"),
    [
        ("breast_cancer_original.csv", 10, 699),
        ("digits.csv", 65, 1797),
        ("page_blocks.csv", 11, 5473),
        ("sic2004_gamma.csv", 4, 1008),
        ("as-found/no2.csv", 13, 74),
        ("as-found/auto_imports.csv", 26, 201),
    ],
)
def test_real_tables(name, n_columns, n_rows):
    found = dp.summarize(read_table(shared_path(f"data/{name}")))
    assert (len(found.columns), found.n_samples) == (n_columns, n_rows)
    # The nine graded items of the breast cancer table share one cause.
    assert 1 <= found.dimension.dimension <= n_columns
    assert len(found.features.selected) > 1
