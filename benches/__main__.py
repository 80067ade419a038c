"""Time datapith beside its peers, at one thread and at all, and check that the answers agree."""

import argparse
import json
import os
import subprocess
import sys
from typing import Any

from .job import Job, all_jobs

_THREAD_VARIABLES = ("OMP", "RAYON", "OPENBLAS", "MKL", "NUMBA")
_HEADER = "Job,Threads,datapith,Fastest peer,Ratio,Target,Extra memory,Peer's,Input,Agree"


def _measure(job: Job, threads: int, with_peers: bool) -> Any:
    """Run in a fresh process, since thread counts are read when libraries load."""
    env = os.environ | {f"{name}_NUM_THREADS": str(threads) for name in _THREAD_VARIABLES}
    env["POLARS_MAX_THREADS"] = str(threads)
    # These would hold the peers' BLAS to a slower kernel than the processor has.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        env.pop(name, None)
    command = [sys.executable, "-m", "benches.measure", job.name, "peers" if with_peers else "ours"]
    return json.loads(subprocess.check_output(command, env=env, text=True).splitlines()[-1])


def _time(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{seconds / size:.3g} {unit}"


def _megabytes(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:.1f} MB"


def _cells(job: Job, figures: Any) -> list[str]:
    ours, peers = figures["ours"], figures["peers"]
    memory, size = _megabytes(ours["memory"]), _megabytes(figures["input"])
    if not peers:
        return [_time(ours["seconds"]), "", "", "", memory, "", size, ""]
    name, best = min(peers.items(), key=lambda peer: peer[1]["seconds"])
    ratio = best["seconds"] / ours["seconds"]
    target = "" if job.target is None else f"{job.target:g}×{', short' * (ratio < job.target)}"
    differing = ", ".join(name for name, peer in peers.items() if not peer["agrees"])
    return [
        *(_time(ours["seconds"]), f"{name} {_time(best['seconds'])}", f"{ratio:.1f}×", target),
        *(memory, _megabytes(best["memory"]), size, f"NO: {differing}" if differing else "yes"),
    ]


def _print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument("jobs", nargs="*", help="starts of job names (default: every job)")
    parser.add_argument("--list", action="store_true", help="print the names and stop")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--no-peers", action="store_true", help="time datapith alone")
    arguments = parser.parse_args()
    jobs = [job for job in all_jobs() if job.name.startswith(tuple(arguments.jobs or [""]))]
    if not jobs:
        parser.error("no job has such a name; --list prints them")
    if arguments.list:
        print(*(job.name for job in jobs), sep="\n")
        return 0
    _print_row(_HEADER.split(","))
    _print_row(["---"] * len(_HEADER.split(",")))
    all_agree = True
    for job in jobs:
        for threads in arguments.threads:
            figures = _measure(job, threads, not arguments.no_peers)
            if "skipped" in figures:
                _print_row([job.name, "", f"skipped: {figures['skipped']}"])
                break
            _print_row([job.name, str(threads), *_cells(job, figures)])
            all_agree &= all(peer["agrees"] for peer in figures["peers"].values())
    return 0 if all_agree else 1


sys.exit(main())
