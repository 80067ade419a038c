"""Reading large and wide CSV files, and the whole command on a small one."""

import atexit
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ..job import Job, threads
from .front import manifold, python


def _saved(values: Any) -> Path:
    import pandas as pd
    import polars as pl

    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    pl.from_pandas(pd.DataFrame(values).add_prefix("c")).write_csv(folder / "table.csv")
    return folder / "table.csv"


def _ours(path: Path) -> Any:
    from datapith.io import read_table

    return read_table(path)


def _pandas(path: Path) -> Any:
    import pandas as pd

    return pd.read_csv(path)


def _arrow(path: Path) -> Any:
    import pyarrow as pa
    import pyarrow.csv

    pa.set_cpu_count(threads())
    return pyarrow.csv.read_csv(path)


def _polars(path: Path) -> Any:
    import polars as pl

    return pl.read_csv(path)


def _agree(ours: Any, theirs: Any) -> bool:
    return bool(np.allclose(ours, np.asarray(theirs), rtol=1e-12))


_READERS = {"pandas": _pandas, "pyarrow": _arrow, "Polars": _polars}
_READ_CSV = "import sys, pandas; print(len(pandas.read_csv(sys.argv[1])))"

JOBS = [
    Job("files-read-200MB", lambda: _saved(manifold(510_000)), _ours, _READERS, _agree, target=2),
    Job(
        "files-read-100x20000",
        lambda: _saved(np.random.default_rng(0).normal(size=(100, 20_000)).round(6)),
        _ours,
        _READERS,
        _agree,
        target=2,
    ),
    Job(
        "files-command-200MB",
        lambda: _saved(manifold(510_000)),
        lambda path: json.loads(python("-m", "datapith", "dimension", path, "--json")),
        {"pandas.read_csv": lambda path: int(python("-c", _READ_CSV, path))},
        lambda ours, n_rows: (ours["n_samples"], ours["n_components"]) == (n_rows, 3),
        target=0.667,
    ),
    Job(
        "files-command-report-500x20",
        lambda: _saved(manifold(500)),
        lambda path: python(
            "-m", "datapith", "summarize", path, "--report", path.with_suffix(".html")
        ),
    ),
]
