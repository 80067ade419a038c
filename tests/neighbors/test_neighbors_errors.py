import datapith as dp
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from support import cube

X = cube(30, 4)
DISTANCES = cdist(X, X)


def changed(table, place, value):
    table = table.copy()
    table[place] = value
    return table


@pytest.mark.parametrize(
    ("radii", "message"),
    [
        ([], "is empty"),
        ([1, -2], "item 1 is -2"),
        ([np.nan], "item 0 is NaN"),
        ([np.inf], "finite"),
        (np.arange(70_000), "limit is 65000"),
    ],
)
def test_bad_radii(radii, message):
    with pytest.raises(ValueError, match=message):
        dp.pair_counts(X, radii)


@pytest.mark.parametrize(
    ("k", "options", "message"),
    [
        (0, {}, "at least 1"),
        (30, {}, "at most 29"),
        (2**62, {}, "at most 29"),
        (31, {"queries": X}, "at most 30"),
        (20, {"theiler": 5}, "theiler is 5; ask for at most 19"),
        (1, {"theiler": 2**63}, "theiler"),
        (1, {"theiler": 1, "queries": X}, "cannot be used with queries"),
        (1, {"queries": X[:, :3]}, "4 columns but the queries have 3"),
        (1, {"queries": changed(X, (2, 1), np.nan)}, "in the queries, row 2, column 1"),
        (1, {"queries": changed(X, 3, 0), "metric": "cosine"}, "in the queries, row 3"),
        (1, {"metric": "hamming"}, "must be one of"),
    ],
)
def test_bad_neighbour_options(k, options, message):
    with pytest.raises(ValueError, match=message):
        dp.nearest_neighbors(X, k, **options)


def test_the_columns_of_queries_are_matched_by_name():
    frame = pd.DataFrame(X, columns=list("abcd"))
    expected = dp.nearest_neighbors(X, 2, queries=X).indices
    found = dp.nearest_neighbors(frame, 2, queries=frame[list("bacd")].assign(e=0.0)).indices
    np.testing.assert_array_equal(found, expected)
    with pytest.raises(ValueError, match=r"queries lacks column .b."):
        dp.nearest_neighbors(frame, 1, queries=frame[list("acd")])


@pytest.mark.parametrize(
    "call",
    [
        lambda table, metric: dp.pair_counts(table, 1, metric=metric),
        lambda table, metric: dp.nearest_neighbors(table, 1, metric=metric),
        lambda table, metric: dp.correlation_dimension(table, metric=metric),
    ],
)
@pytest.mark.parametrize(
    ("table", "metric", "message"),
    [
        (changed(X, 7, 0), "cosine", "row 7 is all zeros"),
        (X, "precomputed", "square"),
        (changed(DISTANCES, (4, 9), -1), "precomputed", "row 4, column 9 .* negative"),
        (changed(DISTANCES, (4, 9), 50), "precomputed", "not symmetric: row 4, column 9"),
        (changed(DISTANCES, (4, 9), np.nan), "precomputed", "row 4, column 9 .* finite"),
        (np.exp(-DISTANCES), "precomputed", "diagonal must be 0"),
    ],
)
def test_tables_that_do_not_suit_the_metric(call, table, metric, message):
    with pytest.raises(ValueError, match=message):
        call(table, metric)
