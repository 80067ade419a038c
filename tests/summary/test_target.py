"""A target is a name, a position or values, and is screened like any other column."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith._input.raw import as_raw_table
from numpy.testing import assert_array_equal

VALUES = np.random.default_rng(0).uniform(size=(100, 3))


def test_a_target_is_a_name_a_position_or_values():
    frame = pd.DataFrame(VALUES, columns=list("abc"))
    for table, target in [(frame, "b"), (frame, 1), (frame, frame.b), (VALUES, 1), (VALUES, -2)]:
        data = as_raw_table(table, target)
        assert data.table.columns.tolist() == [0, 2]
        assert_array_equal(data.target.values, VALUES[:, 1])
    with pytest.raises(ValueError, match='"d" is not among the columns "a", "b" and "c"'):
        dp.summarize(frame, "d")
    with pytest.raises(ValueError, match="2 values for 100 rows"):
        dp.summarize(frame, [1, 2])


def test_a_clean_array_is_not_copied():
    assert as_raw_table(VALUES).table.values is VALUES


@pytest.mark.parametrize("by_name", [True, False])
def test_a_code_of_the_table_is_one_in_the_target(by_name):
    frame = pd.DataFrame(VALUES * [1, 1, 2000], columns=list("aby"))
    frame.iloc[:5, 0] = frame.iloc[7, 2] = -200
    data = as_raw_table(frame, "y") if by_name else as_raw_table(frame[["a"]], frame.y.to_numpy())
    assert np.flatnonzero(np.isnan(data.target.values)).tolist() == [7]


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


def test_gaps_in_the_target_do_not_hide_that_rows_were_left_out():
    X = np.random.default_rng(0).uniform(size=(900, 2))
    y = np.where(np.arange(900) < 20, np.nan, X[:, 1])
    X[100:150, 0] = np.nan
    notes = {note.code: note.message for note in dp.summarize(X, y, nan_policy="omit").notes}
    assert "20 rows" in notes["unlabelled_rows"]
    assert "50 rows" in notes["missing"]
