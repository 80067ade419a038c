import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from datapith._input.table import as_table
from datapith.io import read_table
from numpy.testing import assert_array_equal

VALUES = np.random.default_rng(0).normal(size=(20, 3))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_parquet_and_npy_are_known_by_content(tmp_path):
    pd.DataFrame(VALUES, columns=list("abc")).to_parquet(tmp_path / "a")
    np.save(tmp_path / "b.npy", VALUES.astype(">f8"))
    packed = io.BytesIO(gzip.compress((tmp_path / "b.npy").read_bytes()))
    for source in (tmp_path / "a", tmp_path / "b.npy", packed):
        assert_array_equal(read_table(source), VALUES)


def test_a_header_that_looks_like_parquet_is_text():
    assert list(read_table(io.StringIO("PAR1,PAR2\n1,2\n"))) == ["PAR1", "PAR2"]


def test_the_block_is_found_in_a_workbook(tmp_path):
    rows = [["Trial 7"], [], [None, "name", "x", "y"], [None, "a", 1.5, "2,5"], []]
    rows += [[None, "b", "#N/A", 3], [None, "c", 4, 5], [None, "Total", 5.5, 10.5]]
    path = workbook(tmp_path / "a.xlsx", cover=[["Version", 2]], data=rows)
    frame = read_table(path)
    assert_array_equal(as_table(frame).values, [[1.5, 2.5], [np.nan, 3], [4, 5]])
    assert (list(frame), list(frame.index)) == (["name", "x", "y"], [4, 6, 7])
    assert 'sheet "data" of 3' in frame.attrs["source"]
    assert read_table(path, sheet="cover").shape == (1, 2)
    with pytest.raises(ValueError, match=r'no sheet "other", only .*"data"'):
        read_table(path, sheet="other")


def test_binary_files_that_hold_no_table(tmp_path):
    np.save(tmp_path / "cube.npy", np.ones((2, 2, 2)))
    np.save(tmp_path / "pickle.npy", np.array([{}]))
    np.savez(tmp_path / "many.npz", a=VALUES)
    with zipfile.ZipFile(tmp_path / "cut.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<")
    (tmp_path / "cut.parquet").write_bytes(b"PAR1\x15\x04\x15")
    causes = {"cube.npy": "shape", "pickle.npy": "objects", "many.npz": "zip archive"}
    for name, cause in (causes | {"cut.xlsx": "damaged", "cut.parquet": "Parquet"}).items():
        with pytest.raises(ValueError, match=f"cannot read .*{name}: .*{cause}"):
            read_table(tmp_path / name)
