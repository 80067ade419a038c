"""Inputs that the sweep or a fuzzer once tripped over, each with its right outcome."""

import gzip
import io

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith.io import read_table
from hard.calls import sheet
from hard.strategies import LAYOUTS

X = sheet(300, 3)


def test_an_integer_past_the_range_of_floats_is_placed():
    with pytest.raises(ValueError, match="past 1e308 at row 1, column 0"):
        dp.intrinsic_dimension([[1, None], [10**400, 2]])


@pytest.mark.parametrize(("keep", "first"), [(np.int64(2), [2]), (None, [])])
def test_keep_may_be_one_numpy_integer_or_none(keep, first):
    assert dp.select_features(X, keep=keep).ranking[: len(first)].tolist() == first


def test_an_empty_slice_of_packed_records_is_no_rows():
    stream = dp.MorisitaStream([(0, 1)] * 3, [2, 3])
    stream.add(LAYOUTS["unaligned"](X)[:0])
    assert stream.n_samples == 0


@pytest.mark.parametrize("form", ["parquet", "xlsx", "npy", "gzip"])
def test_a_file_with_a_wrong_byte_is_read_or_refused(form):
    frame, file = pd.DataFrame(X[:4], columns=list("abc")), io.BytesIO()
    {
        "parquet": frame.to_parquet,
        "xlsx": frame.to_excel,
        "npy": lambda file: np.save(file, X[:4]),
        "gzip": lambda file: file.write(gzip.compress(frame.to_csv().encode())),
    }[form](file)
    whole, messages = file.getvalue(), []
    for place in range(8, len(whole), len(whole) // 30):
        try:
            read_table(io.BytesIO(whole[:place] + b"\xff" + whole[place + 1 :]))
        except ValueError as error:
            messages.append(str(error))
    assert any("it is damaged" in message for message in messages)


def test_a_threshold_without_an_envelope_says_why():
    rng = np.random.default_rng(0)
    points = np.r_[rng.random((60, 2)) / 100, rng.random((540, 2))]
    options = {"order": 40, "thresholds": [1], "scales": [2, 4]}
    found = dp.functional_morisita(points, 1.0 * (np.arange(600) < 60), **options)
    assert np.isnan(found.low[0])
    assert "no_envelope" in [note.code for note in found.notes]
