"""The options of a subset, on chunks."""

import dask.array as da
import datapith as dp
import datapith.dask as dpd
import numpy as np
import pytest


@pytest.mark.parametrize("objective", ["typical", "distribution", "cover"])
def test_a_table_that_is_fetched_gets_the_rows_that_it_gets_in_memory(objective):
    x = np.random.default_rng(0).normal(size=(900, 3))

    def rows(module, table):
        per_row = {
            "stratify": table[:, 0] > 1,
            "sample_weight": table[:, 1] ** 2,
            "target": table[:, 2],
        }
        found = module.select_representatives(
            table, size=12, objective=objective, keep=[700], **per_row
        )
        return found.indices.tolist(), found.weights.tolist(), list(found.traits)

    assert rows(dpd, da.from_array(x, (250, 3))) == rows(dp, x)


def test_a_split_is_the_same():
    x = np.random.default_rng(0).normal(size=(900, 3))
    assert np.array_equal(dpd.split_rows(da.from_array(x, (250, 3))).test, dp.split_rows(x).test)


def test_the_sample_of_many_rows_holds_the_kept_ones_and_every_stratum():
    x = np.random.default_rng(0).random((2_200_000, 2), np.float32)
    is_rare, weights = np.arange(len(x)) == 1_234_567, (x[:, 0] < 0.5) * 2.0
    weights[1_234_567] = 2
    options = {"keep": [2_100_001], "stratify": is_rare, "sample_weight": weights}
    found = dpd.select_representatives(da.from_array(x, (600_000, 2)), size=20, **options)
    assert {2_100_001, 1_234_567} < set(found.indices)
    assert weights[np.setdiff1d(found.indices, [2_100_001])].all()
    assert found.weights.sum() == weights.sum()
