import datapith as dp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from datapith._input.tidy import tidy

VALUES = np.random.default_rng(0).uniform(size=(100, 3))
WHOLE = np.random.default_rng(1).integers(0, 50, 100)


def messages(data):
    return {note.code: note.message for note in data.table.notes}


@pytest.mark.parametrize("name", ["Id", "user_id", "subject#", "PassengerId", "Unnamed: 0", "No."])
def test_identifiers_are_known_by_name(name):
    data = tidy(pd.DataFrame({"x": VALUES[:, 0], name: WHOLE}))
    assert (data.table.names, data.identifiers) == (["x"], [1])
    assert name in messages(data)["identifier_columns"]


@pytest.mark.parametrize("name", ["acid", "humid", "heat_index", "number of rooms", "age", "NO2"])
def test_measurements_with_similar_names_stay(name):
    assert tidy(pd.DataFrame({name: WHOLE, "NO": VALUES[:, 0]})).table.names == [name, "NO"]


def test_a_code_beside_a_numbered_series_is_a_label():
    pixels = pd.DataFrame({f"p{j}": WHOLE for j in range(20)})
    data = tidy(pixels.assign(digit=WHOLE % 10, weight=VALUES[:, 0]))
    assert data.table.names == [*pixels, "weight"]
    assert '"digit"' in messages(data)["label_columns"]


def test_a_counter_is_known_by_its_values():
    data = tidy(np.column_stack([np.delete(np.arange(101), 50), VALUES, np.sort(VALUES[:, 0])]))
    assert data.table.columns.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_gaps_cost_a_column_only_if_they_would_cost_most_rows(make):
    columns = {name: VALUES[:, 0].copy() for name in ("full", "few", "more", "most", "also")}
    columns["few"][[3, 4]] = np.nan, np.inf
    columns["more"][10:45], columns["also"][50:90], columns["most"][:70] = np.nan, np.nan, np.nan
    data = tidy(make(columns))
    assert (data.table.names, data.n_rows) == (["full", "few", "more"], 63)
    assert '"most" and "also"' in messages(data)["sparse_columns"]
    assert "rows 3, 4, 10, 11, 12, 13 and 31 more" in messages(data)["incomplete_rows"]
    assert 'column "more" would keep 35 of them' in messages(data)["incomplete_rows"]
    assert np.isnan(data.table.values).any(axis=1).sum() == 37
    assert np.isinf(columns["few"][4])


def test_a_target_is_a_name_a_position_or_values():
    frame = pd.DataFrame(VALUES, columns=list("abc"))
    for table, target in [(frame, "b"), (frame, 1), (frame, frame.b), (VALUES, 1), (VALUES, -2)]:
        data = tidy(table, target)
        assert data.table.columns.tolist() == [0, 2]
        np.testing.assert_array_equal(data.target.values, VALUES[:, 1])
    with pytest.raises(ValueError, match='"d" is not among the columns "a", "b" and "c"'):
        tidy(frame, "d")
    with pytest.raises(ValueError, match="2 values for 100 rows"):
        tidy(frame, [1, 2])


def test_a_clean_array_is_not_copied():
    assert tidy(VALUES).table.values is VALUES


def test_rows_without_a_target_count_for_all_but_the_columns():
    X = np.random.default_rng(0).uniform(size=(900, 2))
    found = dp.summarize(X, np.where(np.arange(900) < 300, X[:, 1], np.nan))
    assert (found.dimension.n_samples, found.features.n_samples) == (900, 300)
    assert found.representatives.weights.sum() == 900
    assert [note.code for note in found.notes if "missing" in note.message] == ["unlabelled_rows"]


@pytest.mark.parametrize(
    "call",
    [
        dp.summarize,
        dp.select_features,
        dp.functional_morisita,
        lambda X, y: dp.fuzzy_cmeans(X, 2, sample_weight=y),
    ],
)
def test_values_with_the_same_labels_in_another_order_are_refused(call):
    frame = pd.DataFrame(VALUES[:, :2])
    with pytest.raises(ValueError, match="row labels in another order"):
        call(frame[::-1], frame[0])
