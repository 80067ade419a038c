import os
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from datapith.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stopped:
            main([os.fspath(argument) for argument in arguments])
        return Ran(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def frame():
    """Two dimensions in three columns, beside an identifier, a name and a target."""
    a, b = np.random.default_rng(0).uniform(size=(2, 1500)).round(5)
    columns = {"id": range(1500), "name": [f"n{i % 7}" for i in range(1500)], "a": a, "b": b}
    return pd.DataFrame(columns | {"twice": 2 * a, "y": np.sin(3 * b).round(5)})


@pytest.fixture
def table(frame, tmp_path):
    frame.to_csv(tmp_path / "table.csv", index=False)
    return "table.csv"
