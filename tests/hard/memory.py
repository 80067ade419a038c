"""Calls under a cap on address space, as `ulimit -v` sets. For a large table, run in `tests`:

python -m hard.memory ROWS COLUMNS THREADS STEPS [ROUTE ...]
"""

import ctypes
import os
import resource
import signal
import sys
import traceback
import warnings
from contextlib import contextmanager, suppress

import numpy as np
from hard.calls import ROUTES, prepared, sheet
from hard.verdicts import cpu_limit

FINISHED, FAILED, REFUSED = 0, 1, 2


class _HeapCounters(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_int * 10),)


def allocated_bytes():
    """What glibc has handed out, from its heaps and as mappings of their own."""
    mallinfo = ctypes.CDLL(None).mallinfo
    mallinfo.restype = _HeapCounters
    counts = mallinfo().counts
    return counts[7] + counts[4]


@contextmanager
def spare_memory(n_bytes):
    with open("/proc/self/statm") as file:
        mapped = int(file.read().split()[0]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (mapped + n_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def in_child(work):
    """The exit code that `work` returns in a forked child. A signal gives a negative one."""
    if (child := os.fork()) == 0:
        code = FAILED
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(100)
            code = work()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def under_cap(run, n_bytes, afterwards, seconds=3):
    """The outcome of a call that is interrupted after `seconds`, in a child."""

    def work():
        try:
            with suppress(TimeoutError), cpu_limit(seconds), spare_memory(n_bytes):
                run()
        except MemoryError:
            afterwards()
            return REFUSED
        return FINISHED

    return in_child(work)


def climb(route, X, n_jobs, steps):
    """The outcome under each of a rising series of caps, up to the first that is enough."""
    run, small = prepared(route, X, n_jobs=n_jobs), prepared("nmf", X[:9, :3])
    outcomes = {}
    for n_bytes in np.geomspace(2**18, 2**31, steps).astype(int).tolist():
        outcomes[n_bytes] = under_cap(run, n_bytes, small)
        if outcomes[n_bytes] == FINISHED:
            break
    return outcomes


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rows, columns, n_jobs, steps = map(int, sys.argv[1:5])
    X = sheet(rows, columns)
    for route in sys.argv[5:] or ROUTES:
        outcomes = climb(route, X, n_jobs, steps)
        deaths = {cap: code for cap, code in outcomes.items() if code not in (FINISHED, REFUSED)}
        refusals = sum(code == REFUSED for code in outcomes.values())
        print(f"{route}: {refusals} refused, done in {max(outcomes) >> 20} MiB, died {deaths}")
        sys.stdout.flush()
