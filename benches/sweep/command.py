"""The command on a CSV file, against a script that reads it with pandas, as whole processes."""

import atexit
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..jobs.front import python
from .reductions import SIZE
from .task import Shapes, Task

_READ = "import sys, pandas; X = pandas.read_csv(sys.argv[1]).to_numpy(float); "
_SCRIPTS = {
    "TwoNN": "import skdim; print(skdim.id.TwoNN().fit(X).dimension_)",
    "KMeans": f"import sklearn.cluster as c; print(c.KMeans({SIZE}).fit_transform(X).argmin(0))",
    "mutual information": "from sklearn.feature_selection import mutual_info_regression as score; "
    "print(score(X[:, 1:], X[:, 0]))",
    "NumPy": "from benches.jobs.spatial import numpy_envelope; "
    "print(numpy_envelope(X, range(2, 16)))",
}


def _as_csv(X: Any) -> Path:
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    pl.from_numpy(np.asarray(X), orient="row").write_csv(folder / "table.csv")
    return folder / "table.csv"


def _small(n: int, d: int) -> bool:
    return d > 1 and n <= 10_000 and n * d <= 1e6


def _command(peer: str, *arguments: object, suits: Shapes = _small) -> Task:
    return Task(
        f"command.{arguments[0]}",
        lambda path: python("-m", "datapith", *arguments, path),
        {f"pandas and {peer}": lambda path: python("-c", _READ + _SCRIPTS[peer], path)},
        suits,
        1,
        prepare=_as_csv,
    )


TASKS = [
    _command("TwoNN", "dimension"),
    _command("TwoNN", "summarize"),
    _command("KMeans", "representatives", "--size", SIZE),
    _command("mutual information", "features", "--target", "column_0"),
    _command("NumPy", "spatial", "--scales", "2..15", suits=lambda n, d: d == 2 and n <= 30_000),
]
