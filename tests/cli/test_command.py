import json
import os
import subprocess
import sys

import datapith as dp
import numpy as np
import pytest
from datapith.cli._commands import METHODS, datapith
from support import run_python

COMMAND = [sys.executable, "-m", "datapith"]


def test_results_go_to_stdout_and_notes_to_stderr(run, table):
    status, out, err = run("dimension", table)
    assert status == 0
    assert float(out.split()[1]) == pytest.approx(2, abs=0.1)
    assert "1,500 rows and 6 columns: separated by commas" in err
    assert 'Left out column "id"' in err
    assert "Left out" not in out


@pytest.mark.parametrize("method", [name for name in METHODS if name != "image"])
@pytest.mark.filterwarnings("ignore::datapith.UnreliableWarning")
def test_json_is_the_functions_result(run, table, frame, method):
    out = run("dimension", table, "--method", method, "--columns", "a,b", "--json").out
    assert json.loads(out) == getattr(dp, METHODS[method])(frame[["a", "b"]]).to_dict()


@pytest.mark.parametrize(
    "flags",
    [
        ["-c", "a", "-c", "B"],
        ["-c", "3..4"],
        ["-c", "a..twice", "-x", "tw*"],
        ["--exclude", "twice", "--target", "y"],
    ],
)
def test_ways_to_pick_columns(run, table, frame, flags):
    out = run("dimension", table, "-m", "morisita", "--scales", "4,12..14", "--json", *flags).out
    expected = dp.morisita_dimension(frame[["a", "b"]], scales=[4, 12, 13, 14])
    assert json.loads(out)["curve"] == expected.curve.to_dict()


def test_a_table_of_pixels_is_one_picture(run):
    i, j = np.ogrid[:128, :128]
    np.savetxt("picture.txt", (i & j) == 0, fmt="%d")
    out = run("dimension", "picture.txt", "--method", "image", "--plot", "a.svg").out
    assert float(out.split()[1]) == pytest.approx(np.log2(3), abs=0.03)


def test_notes_name_flags_that_work(run, table):
    assert "pass --target-kind classes" in " ".join(
        run("summarize", table, "-t", "y", "-v").out.split()
    )
    assert (
        "Took the target" not in run("summarize", table, "-vt", "y", "--target-kind", "numeric").out
    )


def test_a_stray_word_stops_the_run_unless_its_column_is_excluded(run, frame):
    frame.astype({"y": object}).replace({frame.y[40]: "n/k"}).to_csv("t.csv", index=False)
    assert '"n/k" at line 42' in run("dimension", "t.csv").err
    assert run("dimension", "t.csv", "--exclude", "y").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dimension", "absent.csv"], "absent.csv: No such file"),
        (["dimension", "none*.csv"], "no Parquet or CSV file"),
        (["dimension"], "Missing argument"),
        (["dimensions", "table.csv"], "No such command"),
        (["dimension", "table.csv", "-c", "twise"], 'did you mean "twice"?'),
        (["dimension", "table.csv", "-c", "name", "-m", "pca"], "no column of numbers"),
        (["dimension", "table.csv", "-x", "*"], "leave no column"),
        (["dimension", "table.csv", "-t", "a,b"], "takes one column"),
        (["dimension", "table.csv", "--scales", "2..5"], "does not apply"),
        (["dimension", "table.csv", "-m", "renyi", "--scales", "1..99999999999"], "limit"),
        (["dimension", "table.csv", "--jobs", "0"], "--jobs"),
        (["dimension", "table.csv", "--encoding", "zip"], "not an encoding"),
        (["dimension", "table.csv", "--plot", "a.doc"], "must end in .png, .svg or .pdf"),
        (["dimension", "table.csv", "--report", "no/a.html"], "folder does not exist"),
    ],
)
def test_errors_are_one_line_with_status_2(run, table, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    (line,) = (line for line in err.splitlines() if not line.startswith("Read "))
    assert line.startswith("datapith: error: ")
    assert message in line


@pytest.mark.parametrize("command", [[], *([name] for name in datapith.commands)])
def test_help_has_examples(run, command):
    status, out, _ = run(*command, "--help")
    assert status == 0
    assert "Examples:\n    datapith " in out


def test_help_and_import_load_no_heavy_library():
    loaded = run_python("""
        import sys, datapith
        print({"narwhals", "click"} & set(sys.modules))
        from datapith.cli import _commands
        print({"pandas", "matplotlib", "sklearn", "narwhals", "tqdm"} & set(sys.modules))
    """)
    assert loaded.split() == ["set()", "set()"]


@pytest.mark.parametrize(
    ("package", "extra"), [("click", "cli"), ("pandas", "cli"), ("matplotlib", "plot")]
)
def test_a_missing_extra_names_the_install_command(run, table, package, extra):
    script = f"import sys; sys.modules['{package}'] = None; from datapith.cli import main; main()"
    command = [sys.executable, "-c", script, "dimension", table, "--plot", "a.png"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert f'pip install ".[{extra}]"' in done.stderr
    assert os.listdir() == [table]


def test_standard_input_and_a_terminal_that_lacks_a_letter(frame):
    text = frame.rename(columns={"b": "β\x1b[2J"}).to_csv(sep=";", decimal=",", index=False)
    done = subprocess.run(
        [*COMMAND, "features", "-", "--target", "y"],
        input=text.encode(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        check=True,
    )
    assert rb"\u03b2?[2J" in done.stdout


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(run, monkeypatch, terminal):
    np.save("large.npy", np.random.default_rng(0).random((200_000, 3)))
    monkeypatch.setattr("datapith._presentation.progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert ("%|" in run("dimension", "large.npy", "-m", "morisita").err) == terminal
