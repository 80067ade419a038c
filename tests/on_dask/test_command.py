"""The command on several files, in memory and streamed."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from datapith.cli import main
from datapith.io import _parts


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command beside one table, as a file and as two folders."""
    monkeypatch.chdir(tmp_path)
    a, b = np.random.default_rng(0).uniform(size=(2, 3000)).round(5)
    frame = pd.DataFrame({"id": range(3000), "x": a, "y": b, "twice": 2 * a})
    frame["kind"] = np.where(b > 0.5, "high", "low")
    frame.loc[2500, "x"] = np.nan
    frame.to_csv("whole.csv", index=False)
    for folder in ("text", "binary"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "_SUCCESS").touch()
    for i in range(3):
        frame[1000 * i :][:1000].to_csv(f"text/{i}.csv", index=False, sep=";", decimal=",")
        frame[1000 * i :][:1000].to_parquet(f"binary/{i}.parquet", row_group_size=300)

    def run(*arguments):
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stopped:
            main(arguments)
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(_parts.Parts, "fit_in_memory", lambda parts: len(parts.files) == 1)
    monkeypatch.setattr(_parts, "PIECE_BYTES", 30_000)


MORISITA = ("--method", "morisita", "--scales", "5..12", "--json")


def curve(run, *arguments):
    status, out, err = run("dimension", *arguments, *MORISITA)
    assert status == 0, err
    return json.loads(out)["curve"], err


@pytest.mark.parametrize("source", ["text", "binary/*.parquet"])
def test_files_are_one_table(run, source):
    found, err = curve(run, source)
    assert found == curve(run, "whole.csv")[0]
    assert "3 files" in err


@pytest.mark.parametrize("source", ["text", "binary"])
def test_what_does_not_fit_is_streamed(run, little_memory, source):
    found, err = curve(run, source)
    assert found == curve(run, "whole.csv")[0]
    assert "Streaming" in err
    assert "Left out 1 row" in err


@pytest.mark.parametrize(
    "arguments",
    [
        ("summarize", "-t", "kind"),
        ("representatives", "-k", "2"),
        ("split", "--stratify", "kind"),
        ("spatial",),
    ],
)
def test_every_subcommand_streams(run, little_memory, arguments):
    status, out, err = run(*arguments, "binary")
    assert status == 0, err
    assert out.splitlines()[0] == run(*arguments, "whole.csv")[1].splitlines()[0]


def test_a_streamed_table_is_stratified_by_its_whole_column(run, little_memory):
    flags = "-n", "4", "--stratify", "kind", "--json"
    streamed, whole = (run("representatives", file, *flags)[1] for file in ("binary", "whole.csv"))
    assert json.loads(streamed)["indices"] == json.loads(whole)["indices"]


def test_a_scheduler_does_the_work(run, cluster):
    before = cluster.scheduler.n_tasks
    found, _ = curve(run, "binary", "--scheduler", cluster.scheduler_address)
    assert found == curve(run, "whole.csv")[0]
    assert cluster.scheduler.n_tasks > before


def test_errors_name_the_file(run, little_memory, tmp_path):
    (tmp_path / "text/2.csv").write_text("x;z\n1;2\n3;4\n")
    assert "2.csv has columns" in run("dimension", "text")[2]
    (tmp_path / "binary/1.parquet").write_bytes(b"PAR1\0")
    assert "1.parquet" in run("dimension", "binary")[2]
    assert "no Parquet or CSV file" in run("dimension", "none*.csv")[2]
    assert "is the input" in run("features", "text", "--output", "text/1.csv")[2]
    assert "needs the table in memory" in run("features", "text", "--output", "kept.csv")[2]


def test_a_later_piece_shows_the_order_of_dates(run, little_memory, tmp_path):
    for i, day in enumerate(["01", "02", "25"]):
        frame = pd.read_csv(path := tmp_path / f"text/{i}.csv", sep=";", dtype=str)
        frame.assign(day=[f"{day}/02/2024", f"{day}/03/2024"] * 500).to_csv(
            path, sep=";", index=False
        )
    status, out, err = run("summarize", "text", "--json")
    assert (status, json.loads(out)["fields"][-1]["kind"]) == (0, "date")
    assert "read as text" not in err
