"""Any table is read with all its lines, alike in every way of reading, and written back equal."""

import csv
import io
import tempfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from datapith.io import _parts, read_table
from datapith.io._sheet import Options
from datapith.io._write import write_table
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)

AWKWARD = ['"', '""', ",", ";", "\t", "\n", "\r\n", "\r", " ", "é", "長", "\uffff", "_x0041_", "1"]
TEXTS = st.lists(st.sampled_from(AWKWARD), max_size=4).map(lambda marks: f"w{''.join(marks)}z")
CELLS = {
    "float64": st.floats(allow_infinity=False) | st.just(np.nan),
    "int64": st.integers(-99, 99) | st.integers(-(2**63), 2**63 - 1),
    "str": TEXTS,
    "bool": st.booleans(),
    "datetime64[s]": st.integers(0, 2**31),
}


@st.composite
def tables(draw):
    """The first column tells the rows apart."""
    rng = np.random.default_rng(draw(st.integers(0, 9)))
    columns = {"x": np.arange(n_rows := draw(st.integers(6, 40))) + 0.25}
    for j, kind in enumerate(draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=4))):
        pool = draw(st.lists(CELLS[kind], min_size=1, max_size=4))
        cells = [pool[i] for i in rng.integers(len(pool), size=n_rows)]
        if kind == "float64":
            cells[0] = 0.5
        columns[f"c{j}"] = cells if kind == "str" else np.array(cells, kind)
    return pd.DataFrame(columns)


def contents(frame):
    return {name: [None if pd.isna(x) else x for x in cells] for name, cells in frame.items()}


@quick
@given(
    tables(),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_text_is_the_same_whole_in_pieces_and_in_files(in_pieces, table, marks, encoding, quoting):
    how = {"sep": marks[0], "decimal": marks[1], "encoding": encoding, "quoting": quoting}
    how |= {"index": False, "lineterminator": "\r\n"}
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "whole.txt"), **how)
        table[:3].to_csv(Path(folder, "part.2.csv"), **how)
        table[3:].to_csv(Path(folder, "part.10.csv"), **how)
        whole, pieces = read_table(path), pd.concat(in_pieces(path, 1000))
        assert pieces.index.tolist() == whole.index.tolist()
        for found in whole, pieces, read_table(folder), pd.concat(in_pieces(folder)):
            assert contents(found) == contents(table)


@quick
@given(tables(), st.sampled_from([None, "x", ["x", "c0"]]))
def test_parquet_is_the_same_whole_in_pieces_and_in_files(in_pieces, table, index):
    table = table.assign(y=1.5).set_index(index) if index else table
    with tempfile.TemporaryDirectory() as folder:
        table.to_parquet(path := Path(folder, "whole.bin"), row_group_size=5)
        table.iloc[:3].to_parquet(Path(folder, "part.2.parquet"))
        table.iloc[3:].to_parquet(Path(folder, "part.10.parquet"))
        for source in path, folder:
            for found in read_table(source), pd.concat(in_pieces(source, 500)):
                assert contents(found.reset_index()) == contents(table.reset_index())


@pytest.mark.parametrize("format", [".csv", ".tsv.gz", ".xlsx", ".parquet"])
@quick
@given(tables(), st.sampled_from(["text", "parquet", "indexed"]))
def test_what_is_written_is_what_was_read(format, table, source):
    stored, written = io.BytesIO(), io.BytesIO()
    if source == "text":
        table.to_csv(stored, index=False, lineterminator="\r\n")
    else:
        (table.set_index("x") if source == "indexed" else table).to_parquet(stored)
    sheet = _parts.Parts(io.BytesIO(stored.getvalue()), Options()).read()
    write_table(sheet, None, range(sheet.frame.shape[1]), {}, format, written)
    found = read_table(io.BytesIO(written.getvalue()))
    assert contents(found.reset_index(drop=found.index.name != "x")) == contents(table)


LINES = ["{},a,2", '{},"b,2', '{},c",2', '{},"d\ne",2', "{},f", "", "# note", "x,t,y", "{},g,2,3"]


@settings(quick, max_examples=150)
@given(st.lists(st.sampled_from(LINES), max_size=12), st.sampled_from(["\n", "\r\n", "\r"]))
def test_each_line_is_a_row_or_skipped_or_an_error(odd, end):
    lines = ["x,t,y", *["{},a,1"] * 30, *odd, "{},a,1"]
    text = "".join(line.format(i + 0.5) + "\n" for i, line in enumerate(lines))
    refusal = "line "
    try:
        sheet = _parts.Parts(io.StringIO(text.replace("\n", end)), Options()).read()
    except ValueError as error:
        refusal = str(error)
    else:
        account, frame = sheet.account, sheet.frame
        inside = sum(cell.count(end) for cell in frame.t)
        assert 1 + len(frame) + inside + len(account.skipped) + account.n_empty == text.count("\n")
        starts = [text.split("\n")[line - 1].split(",")[0] for line in frame.index]
        assert starts == list(map(str, frame.x))
    assert "line " in refusal


PLAIN = ["1", "-20", "007", "+3", "2.5", "1.234", ".5", "5.", "1e3", "-1E-400", "inf", "nan", "NA"]
ODD = ["", "?", "9007199254740993", "Total", "a b", '"q""q"', '"1.5"', "1,234", " 4", "1e", "x"]


@settings(quick, max_examples=100)
@given(
    st.lists(
        st.lists(st.sampled_from(2 * PLAIN + ODD), min_size=1, max_size=2), min_size=2, max_size=5
    ),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), (" ", ".")]),
    st.sampled_from(["", "\n", "\r\n\r\n"]),
)
def test_the_quick_way_gives_what_the_cells_give(pools, marks, ending):
    rows = [[f"c{j}" for j in range(len(pools))]]
    rows += [[pool[i % 7 // 6 % len(pool)] for pool in pools] for i in range(42)]
    text = "\n".join(marks[0].join(row) for row in rows).replace(".", marks[1]) + ending

    def outcome():
        try:
            return read_table(io.StringIO(text))
        except ValueError as error:
            return pd.DataFrame([str(error)])

    quickly = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_parts, "read_plain", lambda *_: None)
        slowly = outcome()
    assert_frame_equal(quickly, slowly, check_exact=True, check_dtype=False)
    assert quickly.attrs == slowly.attrs


@pytest.mark.parametrize("jobs", [1, 3])
def test_plain_lines_are_never_cut_into_cells(jobs, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"n": range(70_000), "name": "a, b", "x": rng.normal(size=70_000)})
    table.to_csv(tmp_path / "a.csv", index=False)
    monkeypatch.delattr(_parts.Text, "cells")
    found = _parts.Parts(tmp_path / "a.csv", Options(jobs=jobs)).read().frame
    assert_frame_equal(found.reset_index(drop=True), table, check_exact=True)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_every_decimal_is_rounded_as_python_rounds_it(separator, mark):
    rng = np.random.default_rng(0)

    def digits(most):
        return "".join(map(str, rng.integers(10, size=rng.integers(1, most))))

    cells = [f"{rng.choice(['', '-'])}{digits(11)}.{digits(23)}" for _ in range(9000)]
    cells += [f"0.{digits(23)}" for _ in range(3000)] + ["-0.0", "0.000000000000", "7."]
    # These lie as near to the middle between two floats as their digits allow.
    for value in rng.uniform(0.1, 10, 3000):
        middle = (Decimal(value) + Decimal(np.nextafter(value, 11))) / 2
        cells += [f"{middle:.{count}f}" for count in (16, 17, 18)]
    lines = [separator.join(row) for row in np.reshape(cells, (-1, 3))]
    text = "\n".join([separator.join("abc"), *lines]).replace(".", mark)
    found = read_table(io.BytesIO(text.encode())).to_numpy().ravel()
    assert found.tobytes() == np.array([float(cell) for cell in cells]).tobytes()
