"""Input past each limit of docs/limits.md is refused at once, by an error that gives the limit."""

import io
import re
import sys
from pathlib import Path

import datapith as dp
import numpy as np
import pytest
from datapith.io import read_table
from hard.calls import CALLS, sheet
from hard.verdicts import cpu_limit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PAGE = (Path(__file__).parents[2] / "docs/limits.md").read_text()
X = sheet(500, 2)
TRIANGLE = [(-1, -1), (4, -1), (-1, 4)]


def virtual(*shape):
    """A table that takes no memory."""
    return np.broadcast_to(0.5, shape)


def wide(n_rows, n_columns):
    """A table of distinct rows that takes little memory."""
    values = np.random.default_rng(0).random(n_rows + n_columns - 1)
    return np.lib.stride_tricks.sliding_window_view(values, n_columns)


#: The first cell of a row of the page, and a call that asks for n of that thing.
ASK_FOR = {
    "Rows": lambda n: dp.intrinsic_dimension(virtual(n, 2)),
    "Columns": lambda n: dp.intrinsic_dimension(virtual(2, n)),
    "Threads (`n_jobs`)": lambda n: dp.morisita_dimension(X, n_jobs=n),
    "Items of any list option": lambda n: dp.morisita_dimension(X, scales=range(n)),
    "Scales": lambda n: dp.morisita_dimension(X, scales=range(1, n + 1)),
    "Cells per axis at a scale": lambda n: dp.morisita_dimension(X, scales=[2, n]),
    "Morisita `order`": lambda n: dp.morisita_dimension(X, order=n),
    "Orders `q` of a spectrum": lambda n: dp.renyi_spectrum(X, q=range(n)),
    "`radii`": lambda n: dp.pair_counts(X, range(1, n + 1)),
    "`n_neighbors` of local PCA": lambda n: dp.pca_dimension(wide(1100, 1025), n_neighbors=n),
    "Channels of a series": lambda n: dp.series_dimension(wide(200, n)),
    "Pixels along a side": lambda n: dp.image_dimension(virtual(n, 8)),
    "`embedding_dimensions`": lambda n: dp.series_dimension(X[:, 0], embedding_dimensions=n),
    "`n_subsamples`": lambda n: dp.select_features(X, n_subsamples=n),
    "`n_clusters` of representatives": lambda n: dp.select_representatives(X, n),
    "`n_neighbors` of representatives": lambda n: dp.select_representatives(X, n_neighbors=n),
    "`max_landmarks`": lambda n: dp.select_representatives(X, max_landmarks=n),
    "`n_clusters` of c-means": lambda n: dp.fuzzy_cmeans(wide(70_000, 2), n),
    "`fuzziness`": lambda n: dp.fuzzy_cmeans(X, 2, fuzziness=n),
    "`n_init`": lambda n: dp.fuzzy_cmeans(X, 2, n_init=n),
    "`n_components`": lambda n: dp.nmf(wide(1100, 1100), n),
    "`max_components`": lambda n: dp.nmf(X, max_components=n),
    "`n_runs`": lambda n: dp.consensus_nmf(X, 1, n),
    "`max_iter`": lambda n: dp.nmf(X, 1, max_iter=n),
    "`thresholds`": lambda n: dp.functional_morisita(X, X[:, 0], thresholds=range(n)),
    "`n_simulations`": lambda n: dp.morisita_index(X, n_simulations=n),
    "Vertices of a window": lambda n: dp.morisita_index(X, window=virtual(n, 2)),
    "Cells over a polygon or mask": lambda n: dp.morisita_index(
        X, window=TRIANGLE, scales=[int(n**0.5) + 1]
    ),
    "`skip_rows`": lambda n: read_table(io.StringIO("1\n2\n"), skip_rows=n),
}
STATED = {
    what: int(limit.replace(",", ""))
    for what, limit in re.findall(r"^\| (.+?) \| ([\d,]+) \|", PAGE, re.MULTILINE)
}


def refusal(run):
    from hard.memory import spare_memory

    with spare_memory(2**27), cpu_limit(1), pytest.raises(ValueError) as caught:  # noqa: PT011
        run()
    return re.findall(r"\d+", str(caught.value).replace(",", ""))


def test_every_stated_limit_is_tried():
    assert STATED.keys() == ASK_FOR.keys()


@pytest.mark.parametrize("what", ASK_FOR)
def test_just_past_a_limit(what):
    assert str(STATED[what]) in refusal(lambda: ASK_FOR[what](STATED[what] + 1))


@pytest.mark.parametrize("what", ASK_FOR)
def test_far_past_a_limit(what):
    # These two are arrays that the caller has had to make.
    n = {"Channels of a series": 10**6, "Vertices of a window": 6 * 10**6}.get(what, 10**12)
    assert refusal(lambda: ASK_FOR[what](n))


@pytest.mark.parametrize("what", ["Rows", "Columns"])
@pytest.mark.parametrize("name", [name for name in CALLS if name.islower() and "." not in name])
def test_every_function_refuses_a_table_past_the_limits(name, what):
    call, limit = CALLS[name], STATED[what]
    table = virtual(limit + 1, 2) if what == "Rows" else virtual(2, limit + 1)
    others = [[0.1, 0.2]] if name == "functional_morisita" else call.arguments(X)[1:]
    assert str(limit + 1) in refusal(lambda: call.function(table, *others))
