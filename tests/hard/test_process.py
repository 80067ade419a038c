"""Every public function under fork, threads, Ctrl-C, a cap on memory and long use.

`REPEATS=2500 pytest tests/hard/test_process.py -k grow` makes over 100,000 calls.
"""

import gc
import os
import platform
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import datapith as dp
import numpy as np
import pytest
from hard.calls import ROUTES, bits, prepared, sheet
from hard.interrupts import longest_wait, wait_at
from support import allow_unreliable, run_python

if platform.libc_ver()[0] != "glibc":
    pytest.skip("needs Linux and its allocator's counters", allow_module_level=True)

from hard.memory import FINISHED, allocated_bytes, in_child

pytestmark = [allow_unreliable, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]
every_route = pytest.mark.parametrize("route", ROUTES)


@pytest.fixture(scope="module")
def tall():
    return sheet(1_000_000, 4)


@every_route
def test_one_answer_from_eight_python_threads_and_from_a_forked_child(route):
    X = sheet(600, 40 if "image" in route else 5)
    expected = bits(prepared(route, X, n_jobs=1)())
    run = prepared(route, X, n_jobs=2)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: bits(run()), range(8))) == {expected}
    assert in_child(lambda: int(bits(run()) != expected)) == FINISHED


@every_route
def test_ctrl_c_is_heard(route, tall):
    assert longest_wait(prepared(route, tall, n_jobs=1), 0.15)[0] < 0.2
    assert wait_at(prepared(route, tall, n_jobs=2), 0.03, lambda: time.process_time() / 2) < 0.2


def test_ctrl_c_is_heard_while_a_large_result_is_first_written(tall):
    assert longest_wait(partial(dp.nearest_neighbors, tall, 100, n_jobs=1), 0.6)[0] < 0.2


def test_an_interrupted_first_load_leaves_a_stream_empty_at_once(tall):
    stream, X = dp.MorisitaStream([(0, 1)] * 4, range(2, 200)), tall[:500]
    assert longest_wait(lambda: stream.add(tall), 0.4)[0] < 0.2
    assert stream.n_samples == 0
    stream.add(X)
    expected = dp.morisita_dimension(X, scales=range(2, 200), bounds=(0, 1)).dimension
    assert stream.dimension == pytest.approx(expected)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_cap_on_memory_gives_a_result_or_a_memory_error(n_jobs):
    """In a fresh interpreter, whose heap has no room to spare."""
    source = f"""
        import sys, warnings
        sys.path.append({str(Path(__file__).parents[1])!r})
        warnings.simplefilter("ignore")
        from hard.memory import ROUTES, prepared, sheet, under_cap
        X = sheet(20_000, 20)
        for route in ROUTES:
            run, small = prepared(route, X, n_jobs={n_jobs}), prepared("nmf", X[:9])
            print(route, *(under_cap(run, size << 20, small, 0.04) for size in (1, 6, 44)))
    """
    lines = run_python(source, os.environ | {"OPENBLAS_NUM_THREADS": "1"}).splitlines()
    outcomes = {route: set(codes) for route, *codes in (line.rsplit(" ", 3) for line in lines)}
    assert not {route: codes for route, codes in outcomes.items() if codes - {"0", "2"}}
    assert "2" in outcomes["intrinsic_dimension"]


@every_route
def test_memory_does_not_grow(route):
    run, repeats = prepared(route, sheet(110, 3)), int(os.environ.get("REPEATS", 20))

    def in_use_after(calls):
        for _ in range(calls):
            run()
        gc.collect(1)
        return allocated_bytes(), sys.getallocatedblocks()

    # Each thread's allocator keeps freed blocks for reuse, and counts them as taken. Those stores
    # fill up, whereas a leak grows in every round.
    in_use = [in_use_after(calls) for calls in (5, repeats, repeats)]
    grown_bytes, grown_blocks = np.diff(in_use, axis=0).min(axis=0)
    assert grown_bytes < 2**16
    assert grown_blocks < 500
