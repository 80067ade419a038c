"""A memory-mapped array is read in place."""

import sys

import datapith as dp
import numpy as np
import pytest
from support import allow_unreliable, run_python

CALLS = [
    "summarize(X, size=5)",
    "morisita_dimension(X)",
    "box_counting_dimension(X, scales=[2, 4, 8])",
    "renyi_spectrum(X)",
    "intrinsic_dimension(X)",
    "levina_bickel_dimension(X)",
    "two_nn_dimension(X)",
    "correlation_dimension(X)",
    "pca_dimension(X)",
    "dimension_profile(X)",
    "local_dimension(X)",
    "nearest_neighbors(X, 2)",
    "pair_counts(X, [0.01])",
    "select_features(X)",
    "select_representatives(X, 2)",
    "fuzzy_cmeans(X, 2)",
    "nmf(X, 2, max_iter=3)",
    "morisita_index(X[:, :2], n_simulations=0)",
]


def mapped(path, n_rows, width):
    """A plane in many columns, on disk and read-only."""
    rng = np.random.default_rng(0)
    np.save(path, rng.uniform(size=(n_rows, 2)) @ rng.uniform(size=(2, width)))
    return np.load(path, mmap_mode="r")


@allow_unreliable
@pytest.mark.parametrize("call", CALLS)
def test_the_answer_is_that_of_an_array(call, tmp_path):
    x = mapped(tmp_path / "x.npy", 600, 4)
    on_disk, in_memory = (eval(call, {**vars(dp), "X": X}) for X in (x, np.array(x)))
    assert on_disk.to_dict() == in_memory.to_dict()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    "call",
    [
        "morisita_dimension(X)",
        "box_counting_dimension(X, scales=[2, 4])",
        "intrinsic_dimension(X)",
        "select_features(X[:, :8])",
        "select_representatives(X, 2, max_landmarks=256)",
        "fuzzy_cmeans(X, 2, n_init=1, max_iter=3)",
        "nmf(X, 2, max_iter=3)",
    ],
)
def test_no_whole_copy_is_made(call, large):
    """The limit on private memory leaves a file's pages alone, and has no room for a copy."""
    run_python(f"""
        import re, resource, warnings
        import numpy as np
        import datapith as dp

        warnings.simplefilter("ignore")
        X = np.load({str(large)!r}, mmap_mode="r")
        # A thread's first matrix product reserves room that does not depend on the table.
        dp.pca_dimension(X[:500], n_jobs=1)
        used = 1024 * int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1])
        resource.setrlimit(resource.RLIMIT_DATA, (used + int(0.7 * X.nbytes),) * 2)
        try:
            np.array(X)
        except MemoryError:
            dp.{call[:-1]}, n_jobs=1)
        else:
            raise AssertionError("the limit does not hold")
    """)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("mapped") / "x.npy"
    mapped(path, 600_000, 40)
    yield path
    path.unlink()
