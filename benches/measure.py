"""Times one job in this process and prints the figures as JSON."""

import ctypes
import json
import re
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .job import Job, Unavailable, jobs_of, threads
from .serial import serial_share

_SECONDS_PER_SIDE = 0.6
_TOO_SLOW_TO_REPEAT = 1.5
_PEER_THREADS_SETTLE = 0.15
#: A job that is quicker than this on one thread has little to gain from more.
_WORTH_THREADS = 0.2


def _status_bytes(key: str) -> int:
    return 1024 * int(re.findall(rf"{key}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def _with_peak_memory(call: Callable[[], Any]) -> tuple[Any, int | None]:
    """The answer, and how far resident memory rose while it was computed (Linux only)."""
    if sys.platform != "linux":
        return call(), None
    # Freed pages that the allocator still holds would hide new ones.
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _status_bytes("VmRSS")
    return call(), _status_bytes("VmHWM") - before


def timed(function: Callable[[Any], Any], data: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(data), time.perf_counter() - start


def _run(function: Callable[[Any], Any], data: Any) -> tuple[Any, dict[str, Any]]:
    """The best time. Unless a call is slow, it is repeated, at least once."""
    time.sleep(_PEER_THREADS_SETTLE * (threads() > 1))
    (answer, best), memory = _with_peak_memory(lambda: timed(function, data))
    spent = _SECONDS_PER_SIDE if best > _TOO_SLOW_TO_REPEAT else 0.0
    while spent < _SECONDS_PER_SIDE:
        seconds = timed(function, data)[1]
        best, spent = min(best, seconds), spent + seconds
    return answer, {"seconds": best, "memory": memory}


def measure(job: Job, with_peers: bool) -> dict[str, Any]:
    data = job.data()
    answer, ours = _run(job.ours, data)
    if threads() == 1 and ours["seconds"] > _WORTH_THREADS:
        ours["serial"] = serial_share(lambda: job.ours(data))
    peers = {}
    for name, peer in job.peers.items() if with_peers else ():
        theirs, peers[name] = _run(peer, data)
        peers[name]["agrees"] = bool(job.agree and job.agree(answer, theirs))
    return {"ours": ours, "peers": peers, "input": getattr(data, "nbytes", None)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    module, name, sides = sys.argv[1:]
    (chosen,) = (job for job in jobs_of(module) if job.name == name)
    try:
        print(json.dumps(measure(chosen, with_peers=sides == "peers")))
    except Unavailable as reason:
        print(json.dumps({"skipped": str(reason)}))
