"""Start-up and ``summarize``.

A target under 1 is an allowance: 0.667 means at most 1.5 times the peer's time.
"""

import subprocess
import sys
from typing import Any

import datapith as dp
import numpy as np

from ..job import Job


def python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def manifold(n_rows: int) -> Any:
    """Three dimensions, curved through 20 columns."""
    rng = np.random.default_rng(0)
    return np.sin(rng.uniform(-1, 1, (n_rows, 3)) @ rng.normal(size=(3, 20)))


def _two_nn(X: Any) -> float:
    from skdim.id import TwoNN

    return float(TwoNN().fit(X).dimension_)


_NUMPY = {"import numpy": lambda _: python("-c", "import numpy; print(numpy.__name__)")}

JOBS = [
    Job(
        "front-import",
        lambda: None,
        lambda _: python("-c", "import datapith; print(datapith.__name__)"),
        _NUMPY,
        lambda ours, theirs: (ours.strip(), theirs.strip()) == ("datapith", "numpy"),
        target=0.667,
    ),
    Job(
        "front-help",
        lambda: None,
        lambda _: python("-m", "datapith", "--help"),
        _NUMPY,
        lambda ours, _: ours.startswith("Usage: datapith"),
        target=0.333,
    ),
    Job(
        "front-summarize-100000x20",
        lambda: manifold(100_000),
        lambda X: dp.summarize(X),
        {"scikit-dimension TwoNN": _two_nn},
        lambda ours, theirs: abs(ours.dimension.dimension - theirs) < 0.2,
        target=5,
    ),
]
