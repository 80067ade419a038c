"""A mixed table in blocks has the kinds, gaps and codes that it has in memory."""

import dask.array as da
import dask.dataframe as dd
import datapith as dp
import datapith.dask as dpd
import numpy as np
import pandas as pd
import pytest
from datapith.dask import _mixed

N = 3000


@pytest.fixture(scope="module")
def frame():
    """Sorted by its category, with a code that only the last partition holds."""
    rng = np.random.default_rng(0)
    a, b = rng.uniform(size=(2, N))
    level = np.repeat([0, 1, 2], [1500, 1000, 500])
    b[[2511, 2733, 2999]], a[::50] = -999, np.nan
    columns = {"id": range(N), "a": a, "b": b, "site": np.array(["x", "y", "z"])[level]}
    return pd.DataFrame(columns | {"y": np.nan_to_num(a) + (level == 1) + rng.normal(0, 0.1, N)})


def account(found):
    return [(own.name, own.kind, own.n_missing, own.role) for own in found.fields]


@pytest.mark.parametrize("sample_cells", [_mixed.SAMPLE_CELLS, 1000])
@pytest.mark.parametrize("by_name", [True, False])
def test_a_summary_is_that_of_the_table_in_memory(frame, monkeypatch, sample_cells, by_name):
    monkeypatch.setattr(_mixed, "SAMPLE_CELLS", sample_cells)
    blocks = dd.from_pandas(frame, npartitions=4)
    found, expected = dpd.summarize(blocks, "y" if by_name else blocks.y), dp.summarize(frame, "y")
    assert account(found) == account(expected)
    assert found.dimension.n_components == expected.dimension.n_components == 2
    assert found.representatives.indices.tolist() == expected.representatives.indices.tolist()
    assert found.reduce(blocks).compute().to_dict("list")["site"] == list(
        expected.reduce(frame).site
    )


def test_an_array_has_its_target_and_codes_found(frame):
    X = frame[["b", "y", "a"]].to_numpy()
    found = dpd.summarize(da.from_array(X, chunks=(700, 3)), 1)
    assert account(found) == account(dp.summarize(X, 1))


def test_the_three_functions_take_kinds_and_missing_values(frame):
    X = frame.assign(site=frame.site.map({"x": 5, "y": 1, "z": 9})).drop(columns="y")
    blocks = dd.from_pandas(X, npartitions=4)
    options = {"kinds": {"site": "category"}, "missing_values": -999, "nan_policy": "use"}
    for ask in [
        lambda module, X: module.select_features(X, frame.y.to_numpy(), **options).names,
        lambda module, X: module.select_representatives(X, size=6, **options).indices.tolist(),
        lambda module, X: module.intrinsic_dimension(X, **options).dimension,
    ]:
        assert ask(dpd, blocks) == ask(dp, X)


@pytest.mark.parametrize("kinds", [None, {"site": "text"}])
def test_rows_under_the_cosine_metric_are_read_as_in_memory(frame, kinds):
    table, options = (
        frame.drop(columns="b").dropna(),
        {"size": 5, "metric": "cosine", "kinds": kinds},
    )
    expected = dp.select_representatives(table, **options)
    found = dpd.select_representatives(dd.from_pandas(table, npartitions=3), **options)
    assert found.names == expected.names
    assert found.indices.tolist() == expected.indices.tolist()
