"""The command gives back what it read, reads pictures, and fails in one line."""

import json
import os
import subprocess
import sys

import click
import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image


def test_long_identifiers_reach_a_workbook_whole(run, frame):
    ids = 2**62 + np.arange(1500)
    frame.assign(id=ids)[["id", "a", "b"]].to_parquet("in.parquet")
    assert 'Wrote column "id" as text' in run("features", "in.parquet", "-o", "out.xlsx").err
    assert pd.read_excel("out.xlsx", dtype=str).id.tolist() == list(map(str, ids))


def test_text_that_a_workbook_cannot_hold(run, frame):
    flags = "representatives", "in.parquet", "-c", "a,b", "-n", "3", "-o", "out.xlsx"
    frame.assign(name="a\uffff").to_parquet("in.parquet")
    assert "_xHHHH_" in run(*flags).err
    assert openpyxl.load_workbook("out.xlsx").active["B2"].value == "a_xFFFF_"
    frame.assign(name=pd.Categorical(["a" * 32_768] * 1500)).to_parquet("in.parquet")
    status, _, err = run(*flags)
    assert (status, "has 32,768 characters" in err) == (2, True)


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("is_column", [False, True])
def test_an_index_is_written_once(run, frame, format, is_column):
    table = frame[["a", "b"]].set_axis(pd.RangeIndex(7, 1507, name="id"))
    (table.assign(id=table.index) if is_column else table).to_parquet("in.parquet")
    ran = run("representatives", "in.parquet", "-n", "4", "-o", f"out.{format}")
    assert ran.status == 0, ran.err
    found = getattr(pd, f"read_{format}".replace("xlsx", "excel"))(f"out.{format}")
    found = found.reset_index(drop="id" in found)
    assert sorted(found) == ["a", "b", "id"]
    assert found.a.tolist() == table.a[found.id].tolist()


def test_columns_of_two_levels_can_be_chosen(run, frame):
    names = pd.MultiIndex.from_tuples([("p", "a"), ("p", "b"), ("q", "y")])
    frame[["a", "b", "y"]].set_axis(names, axis=1).to_parquet("in.parquet")
    status, out, _ = run("features", "in.parquet", "-c", "p_*", "--json")
    assert (status, sorted(json.loads(out)["selected"])) == (0, [0, 1])


@pytest.mark.parametrize(
    ("name", "mode"), [("a.png", "1"), ("a.png", "P"), ("a.jpg", "RGB"), ("a.tif", "I;16")]
)
def test_a_picture_is_read(run, name, mode):
    i, j = np.ogrid[:256, :256]
    Image.fromarray(np.uint8(255) * (i & j != 0)).convert(mode).save(name)
    status, out, err = run("dimension", name, "--method", "image", "--json")
    assert status == 0, err
    assert json.loads(out)["dimension"] == pytest.approx(1.585, abs=0.02)
    assert "--method image" in run("dimension", name).err


def test_patterns_are_not_expanded_against_files_on_windows(run, monkeypatch):
    given = {}
    monkeypatch.setattr(click.Group, "main", lambda *_, **options: given.update(options))
    run("--help")
    assert given["windows_expand_args"] is False


posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes and limits of POSIX")
COMMAND = [sys.executable, "-m", "datapith"]


@posix
def test_a_failed_write_is_one_line_and_leaves_no_file(table, tmp_path):
    limited = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *COMMAND]
    flags = ["features", table, "-c", "a,b", "-o", "out.xlsx"]
    done = subprocess.run([*limited, *flags], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("out.xlsx: File too large\n")
    assert "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == [table]


@posix
def test_a_broken_pipe_ends_quietly(table, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    how = {"cwd": tmp_path, "stdout": writer, "stderr": subprocess.PIPE, "text": True}
    done = subprocess.run([*COMMAND, "dimension", table], **how)
    os.close(writer)
    assert (done.returncode, "pipe" in done.stderr.lower()) == (141, False)
