"""The share of a job that more cores would not speed up, from the CPU time of each thread."""

import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

THREADS = 4


def _cpu_seconds() -> dict[int, float]:
    tasks = Path("/proc/self/task").iterdir()
    return {int(t.name): int((t / "schedstat").read_text().split()[0]) / 1e9 for t in tasks}


def share_of(caller: float, workers: list[float]) -> float:
    """The caller's time is serial, and so is the busiest worker's excess over the others' mean."""
    busiest, *others = sorted([*workers, *[0.0] * THREADS], reverse=True)[:THREADS]
    return (caller + busiest - sum(others) / len(others)) / (caller + sum(workers))


def serial_share(call: Callable[[], object]) -> float | None:
    """None where the work is done by another process, or threads' times cannot be read."""
    if sys.platform != "linux":
        return None
    counts = dict.fromkeys(("RAYON_NUM_THREADS", "OMP_NUM_THREADS"), str(THREADS))
    before, start = _cpu_seconds(), time.perf_counter()
    with mock.patch.dict(os.environ, counts):
        call()
    spent = {thread: after - before.get(thread, 0.0) for thread, after in _cpu_seconds().items()}
    if sum(spent.values()) < (time.perf_counter() - start) / 2:
        return None
    return share_of(spent.pop(threading.get_native_id()), list(spent.values()))
