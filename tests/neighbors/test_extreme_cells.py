"""The codes that map files keep for missing values."""

import datapith as dp
import numpy as np
import pytest

X = np.random.default_rng(0).random((5000, 3))


def with_cell(value, dtype):
    table = X.astype(dtype)
    table[17, 1] = value
    return table


@pytest.mark.parametrize(("value", "dtype"), [(-3.4e38, "f4"), (-3.4e38, "f8"), (1e200, "f8")])
def test_the_other_rows_keep_their_neighbours(value, dtype):
    table = with_cell(value, dtype)
    expected = dp.nearest_neighbors(np.delete(table, 17, axis=0), n_neighbors=5)
    found = dp.nearest_neighbors(table, n_neighbors=5)
    np.testing.assert_array_equal(np.delete(found.distances, 17, axis=0), expected.distances)


@pytest.mark.parametrize(
    "call",
    [
        lambda table: dp.nearest_neighbors(table, 5),
        lambda table: dp.nearest_neighbors(X, 5, queries=table),
        lambda table: dp.pair_counts(table, radii=[0.1]),
        lambda table: dp.correlation_dimension(table, radii=[0.05, 0.1]),
    ],
)
def test_a_cell_beside_which_distances_vanish_is_named(call):
    with pytest.raises(ValueError, match=r"row 17, column 1 is -1.797e308"):
        call(with_cell(-1.797e308, "f8"))
