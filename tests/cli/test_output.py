import json
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from datapith.io import read_table


def chosen_rows(run, *arguments):
    status, out, err = run("representatives", *arguments, "--size", "9", "--json")
    assert status == 0, err
    return sorted(json.loads(out)["indices"])


def test_rows_are_written_as_they_were_spelled(run, frame):
    frame["id"] = [f"{i:05}" for i in frame.id]
    frame.loc[:99, "a"] = np.nan
    lines = frame.to_csv(sep=";", decimal=",", float_format="%.7f", index=False).splitlines()
    Path("t.csv").write_text("\n".join(["Title", "", *lines]))
    rows = chosen_rows(run, "t.csv", "-o", "out.csv")
    assert Path("out.csv").read_text().splitlines() == [lines[0], *(lines[i + 1] for i in rows)]
    assert min(rows) >= 100


@pytest.mark.parametrize("source", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("format", ["csv", "tsv", "csv.gz", "xlsx", "parquet"])
def test_every_format_reads_back(run, frame, source, format):
    frame = frame[:120]
    getattr(frame, "to_excel" if source == "xlsx" else f"to_{source}")(f"t.{source}", index=False)
    rows = chosen_rows(run, f"t.{source}", "-o", f"out.{format}")
    written = read_table(f"out.{format}")
    assert written.to_dict("list") == frame.iloc[rows].to_dict("list")


def test_selected_columns_come_with_identifiers_and_the_target(run, table, frame):
    assert run("features", table, "-t", "y", "-o", "out.csv").status == 0
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), frame[["id", "b", "y"]])
    assert run("features", table, "-t", "y", "-o", "out.npy").status == 0
    np.testing.assert_array_equal(np.load("out.npy"), frame[["id", "b", "y"]])


def test_row_labels_of_a_parquet_file_are_kept(run, frame):
    frame.set_index("name").to_parquet("t.parquet")
    rows = chosen_rows(run, "t.parquet", "-o", "out.csv")
    assert list(pd.read_csv("out.csv").name) == list(frame.name[rows])


def test_a_formula_stays_text(run, frame):
    frame.assign(name="=1+1", a=-frame.a).rename(columns={"b": "=B1"}).to_csv("t.csv", index=False)
    chosen_rows(run, "t.csv", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    cells = [(sheet[at].value, sheet[at].data_type) for at in ("B2", "D1")]
    assert cells == [("=1+1", "s"), ("=B1", "s")]
    chosen_rows(run, "t.csv", "-o", "out.csv")
    written = pd.read_csv("out.csv")
    assert (written.name[0], written.columns[3]) == ("'=1+1", "'=B1")
    assert (written.a <= 0).all()


@pytest.mark.parametrize("name", ["table.csv", "./table.csv", "soft.csv", "hard.csv", "soft.html"])
def test_the_input_is_never_overwritten(run, table, name):
    before = Path(table).read_bytes()
    os.symlink(table, "soft.csv")
    os.symlink(table, "soft.html")
    os.link(table, "hard.csv")
    status, _, err = run("summarize", table, "--report" if "html" in name else "--output", name)
    assert (status, Path(table).read_bytes()) == (2, before)
    assert "is the input" in err


def test_a_failed_write_leaves_the_old_file_and_no_other(run, table, monkeypatch):
    def fill_the_disk(*arguments):
        arguments[-1].write(b"half")
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    monkeypatch.setattr("datapith.cli._job.write_table", fill_the_disk)
    status, _, err = run("features", table, "-o", "out.csv")
    assert (status, Path("out.csv").read_text()) == (2, "old")
    assert "out.csv: No space left" in err
    assert sorted(os.listdir()) == ["out.csv", table]


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_numbered_rows_lead_back_to_their_lines(run, frame, format):
    frame.assign(line="own").to_csv("t.csv", index=False)
    rows = chosen_rows(run, "t.csv", "-o", f"out.{format}", "--numbered")
    written = read_table(f"out.{format}")
    assert written["line_"].tolist() == [row + 2 for row in rows]
    assert written["stands for"].sum() == len(frame)
    assert set(written["line"]) == {"own"}
