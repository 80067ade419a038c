"""Dying workers, bad partitions, and what is refused."""

import os
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import datapith as dp
import datapith.dask as dpd
import numpy as np
import pandas as pd
import pytest
from support import allow_unreliable, cube


def fatal(x, folder, reads):
    """Six chunks. The worker that reads the fourth for the given time ends on the spot."""

    def read(block, block_id=None):
        if block_id[0] == 3:
            with (folder / "reads").open("ab") as log:
                log.write(b".")
            if (folder / "reads").stat().st_size == reads:
                os._exit(1)
        return block

    return da.from_array(x, chunks=(len(x) // 6, -1)).map_blocks(read, meta=x[:0])


@allow_unreliable
def test_a_worker_dies_during_a_shuffle(client, tmp_path):
    x = cube(6000, 4)
    found = dpd.morisita_dimension(fatal(x, tmp_path, 2), scales=[30, 40])
    assert (tmp_path / "reads").stat().st_size > 2
    assert found.to_dict() == dp.morisita_dimension(x, scales=[30, 40]).to_dict()


def test_a_worker_dies_with_its_weights(client, tmp_path):
    x = np.abs(cube(600, 5))
    x = np.tile(x, 1 + 2**22 // x.size)
    found = dpd.nmf(fatal(x, tmp_path, 7), 2, max_iter=6)
    assert (tmp_path / "reads").stat().st_size > 7
    np.testing.assert_allclose(found.weights, dp.nmf(x, 2, max_iter=6).weights, atol=1e-9)


def write_parts(folder):
    for number in range(5):
        part = pd.DataFrame(cube(100, 3, seed=number), columns=list("xyz"))
        part.to_parquet(folder / f"part{number}.parquet")


def test_a_nan_is_named_with_its_partition(client):
    frame = pd.DataFrame(cube(400, 3), columns=list("xyz"))
    frame.loc[207, "y"] = np.nan
    with pytest.raises(ValueError, match=r'row 207, column "y" is NaN.*row 7 of partition 2'):
        dpd.intrinsic_dimension(dd.from_pandas(frame, 4))


def test_a_corrupt_file_is_named(client, tmp_path):
    write_parts(tmp_path)
    frame, broken = dd.read_parquet(tmp_path), Path(tmp_path / "part3.parquet")
    broken.write_bytes(broken.read_bytes()[:900])
    with pytest.raises(ValueError, match=r"cannot read partition 3.*part3\.parquet"):
        dpd.morisita_dimension(frame)


def test_an_error_in_a_later_pass_names_its_chunk():
    x = np.abs(cube(300, 3))
    x[250, 1] = -1
    with pytest.raises(ValueError, match=r"in chunk 2, row 50, column 1 is -1\.0"):
        dpd.nmf(da.from_array(x, chunks=(100, 2)), 2)


def test_data_that_changes_between_passes_is_refused():
    lengths = iter(range(100, 0, -1))
    x = da.from_array(cube(100, 3), chunks=-1).map_blocks(
        lambda block: block[: next(lengths)], chunks=((np.nan,), (3,)), meta=np.empty((0, 3))
    )
    with pytest.raises(ValueError, match="there were 100 rows and now are 99"):
        dpd.morisita_dimension(x)


def test_an_interruption_reaches_the_caller():
    calls = []

    def read(block):
        calls.append(1)
        if len(calls) > 1:
            raise KeyboardInterrupt("mine")
        return block

    with pytest.raises(KeyboardInterrupt, match="mine"):
        dpd.morisita_dimension(da.ones((9, 2)).cumsum(0).map_blocks(read, meta=np.empty((0, 2))))


@pytest.mark.parametrize("name", dpd.__all__)
def test_top_level_functions_refuse_dask_and_tables_without_rows_are_errors(name):
    arguments = [2] if name in ("nmf", "consensus_nmf", "fuzzy_cmeans") else []
    with pytest.raises(TypeError, match=r"datapith\.dask"):
        getattr(dp, name)(da.ones((9, 2)), *arguments)
    with pytest.raises(ValueError, match="empty"):
        getattr(dpd, name)(da.ones((0, 2)), *arguments)


def test_formulas_on_all_pairs_refuse_to_fetch_many_rows():
    with pytest.raises(ValueError, match="radii needs all rows in one process"):
        dpd.correlation_dimension(da.ones((3_000_000, 1)), radii=[1, 2])
