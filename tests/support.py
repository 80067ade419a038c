"""Data and small helpers that test modules share."""

import csv
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

REFERENCE = Path(__file__).parent / "reference"
SHARED = Path(__file__).parents[2] / "shared"

allow_unreliable = pytest.mark.filterwarnings("ignore::datapith.UnreliableWarning")


def shared_path(relative):
    """A file of outside data, which is not part of the project. Skips the test without it."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"{relative} is not beside the checkout")
    return path


def read_columns(path, columns=None, without=()):
    """Columns of a clean CSV file by name, as floats."""
    with open(path, newline="") as file:
        header = next(csv.reader(file))
    chosen = [header.index(name) for name in columns or header if name not in without]
    return np.genfromtxt(path, delimiter=",", skip_header=1, usecols=chosen)


def reference(name):
    return json.loads((REFERENCE / name).read_text())


def cube(n_rows=2000, n_columns=20, dimension=3, seed=0):
    """Uniform points of [-1, 1]^dimension, rotated into more columns."""
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(n_columns, dimension)))[0]
    return rng.uniform(-1, 1, (n_rows, dimension)) @ axes.T


def codes(result):
    return {note.code for note in result.notes}


def run_python(source, env=None):
    """The output of a script in a fresh interpreter."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(source)],
        capture_output=True,
        text=True,
        timeout=120,
        env=env,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
