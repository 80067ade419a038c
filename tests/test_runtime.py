"""Threads, fork, signals, progress and memory, most of them in a fresh interpreter."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import datapith as dp
import numpy as np
import pytest
from datapith import _native
from datapith._input.table import as_table
from support import allow_unreliable, cube, run_python

pytestmark = [allow_unreliable, pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")]

PRELUDE = """
import os, signal, sys, time, warnings
import numpy as np
import datapith as dp
warnings.simplefilter("ignore")
X = np.random.default_rng(0).random((200_000, 3))
def call(X=X, **options):
    return dp.morisita_dimension(X, scales=range(5, 26), **options).dimension
def threads():
    return len(os.listdir("/proc/self/task"))
"""


def run(source, **variables):
    env = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    return run_python(PRELUDE + source, env | {"OPENBLAS_NUM_THREADS": "1"} | variables)


def test_import_loads_numpy_and_the_extension_only():
    heavy = {"narwhals", "pandas", "scipy", "sklearn", "matplotlib", "dask", "click"}
    loaded = run("print(threads(), *sys.modules)").split()
    assert loaded[0] == "1"
    assert not (heavy | {"datapith.datasets", "datapith.io", "datapith.plot"}) & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "variables", "started"),
    [
        ("n_jobs=3", {"RAYON_NUM_THREADS": "5"}, 3),
        ("", {"RAYON_NUM_THREADS": "5", "OMP_NUM_THREADS": "4"}, 5),
        ("", {"OMP_NUM_THREADS": "4,2"}, 4),
        ("", {"OMP_NUM_THREADS": "1"}, 0),
        ("n_jobs=1", {}, 0),
        ("n_jobs=-1000", {}, 0),
        ("X[:1000], n_jobs=4", {}, 0),
    ],
)
def test_thread_counts(arguments, variables, started):
    source = f"call({arguments}); call({arguments}); print(threads() - 1)"
    assert run(source, **variables) == str(started)


def test_a_forked_child_gets_its_own_pool():
    source = """
expected = call(n_jobs=2)
if (child := os.fork()) == 0:
    signal.alarm(60)
    os._exit(0 if call(n_jobs=2) == expected else 1)
print(os.waitpid(child, 0)[1], call(n_jobs=2) == expected)
"""
    assert run(source) == "0 True"


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_long_call(n_jobs):
    source = f"""
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.1)
start = time.process_time()
try:
    dp.morisita_dimension(X, scales=range(100, 10_000), n_jobs={n_jobs})
except KeyboardInterrupt:
    print((time.process_time() - start) / {n_jobs} - 0.1, call(n_jobs={n_jobs}))
"""
    overrun, afterwards = map(float, run(source).split())
    assert overrun < 0.2
    assert afterwards == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_reaches_the_end_on_the_calling_thread(n_jobs):
    calls = []

    def record(stage, done, total):
        calls.append((threading.get_ident(), stage, done / total))

    dp.morisita_dimension(cube(200_000, 6), scales=range(5, 26), n_jobs=n_jobs, progress=record)
    assert {call[:2] for call in calls} == {(threading.get_ident(), "counting cells")}
    assert [call[2] for call in calls] == sorted(call[2] for call in calls)
    assert calls[-1][2] == 1


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_exception_in_the_progress_callback_ends_the_call(n_jobs):
    with pytest.raises(ZeroDivisionError):
        dp.morisita_dimension(cube(100_000, 3), n_jobs=n_jobs, progress=lambda *_: 1 / 0)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_failed_allocation_is_a_memory_error(n_jobs):
    source = f"""
import resource
call(n_jobs={n_jobs})
huge = np.lib.stride_tricks.sliding_window_view(np.arange(20_000_020, dtype="f4"), 20)
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**25, -1))
try:
    call(huge, n_jobs={n_jobs})
except MemoryError as error:
    print(round(call(n_jobs={n_jobs})), error)
"""
    assert run(source).startswith("3 could not allocate")


def test_eight_python_threads_at_once():
    X = cube(100_000, 4)
    expected = dp.morisita_dimension(X, scales=range(5, 26)).dimension
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda _: dp.morisita_dimension(X, scales=range(5, 26)), range(32))
    assert np.all([result.dimension == expected for result in results])


def test_the_extension_refuses_a_misspelt_option():
    with pytest.raises(TypeError, match="no option named theiller"):
        _native.two_nn_dimension(as_table(np.eye(3)), theiller=1)


def test_joblib_sets_the_threads():
    pytest.importorskip("joblib")
    source = """
import joblib
before = threads()
with joblib.parallel_config(n_jobs=3):
    call()
print(threads() - before)
"""
    assert run(source, OMP_NUM_THREADS="1") == "3"


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_daemon_thread_with_a_callback_lets_the_process_exit(n_jobs):
    source = f"""
import threading
called = threading.Event()
def progress(*_):
    called.set()
    time.sleep(0.01)
def work():
    while True:
        call(n_jobs={n_jobs}, progress=progress)
threading.Thread(target=work, daemon=True).start()
print(called.wait(60))
"""
    assert run(source) == "True"
