"""Time datapith beside its peers, at one thread and at all, and check that the answers agree."""

import argparse
import json
import os
import subprocess
import sys
from typing import Any

from .environment import fair_environment
from .job import Job, all_jobs
from .report import duration, print_header, print_row

_HEADER = "Job,Threads,datapith,Fastest peer,Ratio,Target,Extra memory,Peer's,Input,Agree"


def _measure(job: Job, threads: int, with_peers: bool) -> Any:
    env = fair_environment(threads)
    command = [sys.executable, "-m", "benches.measure", job.name, "peers" if with_peers else "ours"]
    return json.loads(subprocess.check_output(command, env=env, text=True).splitlines()[-1])


def _megabytes(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:.1f} MB"


def _cells(job: Job, figures: Any) -> list[str]:
    ours, peers = figures["ours"], figures["peers"]
    memory, size = _megabytes(ours["memory"]), _megabytes(figures["input"])
    if not peers:
        return [duration(ours["seconds"]), "", "", "", memory, "", size, ""]
    name, best = min(peers.items(), key=lambda peer: peer[1]["seconds"])
    ratio = best["seconds"] / ours["seconds"]
    target = "" if job.target is None else f"{job.target:g}×{', short' * (ratio < job.target)}"
    differing = ", ".join(name for name, peer in peers.items() if not peer["agrees"])
    return [
        *(
            duration(ours["seconds"]),
            f"{name} {duration(best['seconds'])}",
            f"{ratio:.1f}×",
            target,
        ),
        *(memory, _megabytes(best["memory"]), size, f"NO: {differing}" if differing else "yes"),
    ]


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
    print_header(_HEADER)
    all_agree = True
    for job in jobs:
        for threads in arguments.threads:
            figures = _measure(job, threads, not arguments.no_peers)
            if "skipped" in figures:
                print_row([job.name, "", f"skipped: {figures['skipped']}"])
                break
            print_row([job.name, str(threads), *_cells(job, figures)])
            all_agree &= all(peer["agrees"] for peer in figures["peers"].values())
    return 0 if all_agree else 1


sys.exit(main())
