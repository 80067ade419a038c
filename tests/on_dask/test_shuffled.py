"""After a shuffle, rows stay with their targets, their weights and their own outputs."""

import dask.dataframe as dd
import datapith as dp
import datapith.dask as dpd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

COLUMNS = ["a", "b", "c"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(size=(3000, 3)), columns=COLUMNS)
    return frame.assign(y=np.sin(4 * frame.b), g=rng.integers(0, 5, 3000), w=1.0 * (frame.a > 0.8))


@pytest.mark.parametrize("method", [None, "disk"])
def test_a_target_and_weights_stay_with_their_rows(frame, method):
    shuffled = dd.from_pandas(frame, 12).set_index("g", shuffle_method=method)
    assert dpd.select_features(shuffled[COLUMNS], shuffled.y).selected.tolist() == [1]
    how = {"init": frame[COLUMNS][:2].to_numpy(), "max_iter": 3}
    fits = [
        module.fuzzy_cmeans(table[COLUMNS], 2, sample_weight=table.w, **how)
        for module, table in ((dpd, shuffled), (dp, frame))
    ]
    assert_allclose(fits[0].centers, fits[1].centers)


def test_a_target_cut_otherwise_is_matched_by_position(frame):
    shuffled = dd.from_pandas(frame, 12).set_index("g")
    y = shuffled.y.repartition(npartitions=2)
    assert dpd.select_features(shuffled[COLUMNS], y).selected.tolist() == [1]


def test_every_pass_sees_the_rows_in_one_order(frame):
    labels = dpd.fuzzy_cmeans(dd.from_pandas(frame, 12).set_index("g")[["a"]], 2, tol=0.1).labels
    assert_array_equal(labels.compute(), labels.compute())
