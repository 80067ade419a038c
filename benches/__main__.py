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


def _measure(module: str, job: Job, threads: int, with_peers: bool) -> Any:
    env = fair_environment(threads)
    sides = "peers" if with_peers else "ours"
    command = [sys.executable, "-m", "benches.measure", module, job.name, sides]
    return json.loads(subprocess.check_output(command, env=env, text=True).splitlines()[-1])


def _megabytes(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:.1f} MB"


def _against_fastest(figures: Any) -> tuple[str, float | None]:
    """The fastest peer with its time, and our ratio to it."""
    if not figures["peers"]:
        return "", None
    seconds, name = min((peer["seconds"], name) for name, peer in figures["peers"].items())
    return f"{name} {duration(seconds)}", seconds / figures["ours"]["seconds"]


def _cells(job: Job, first: Any, *others: Any) -> list[str]:
    peer, ratio = _against_fastest(first)
    cells = [job.name, duration(first["ours"]["seconds"]), peer, f"{ratio:.1f}×" if ratio else ""]
    cells.append(
        f"{job.target:g}×{', short' * (ratio < job.target)}" if ratio and job.target else ""
    )
    for figures in others:
        ratio = _against_fastest(figures)[1]
        cells.append(duration(figures["ours"]["seconds"]) + (f", {ratio:.1f}×" if ratio else ""))
    serial = first["ours"].get("serial")
    cells.append("" if serial is None else f"{serial:.0%}")
    return [*cells, _megabytes(first["ours"]["memory"]), _megabytes(first["input"])]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument("jobs", nargs="*", help="starts of job names (default: every job)")
    parser.add_argument("--list", action="store_true", help="print the names and stop")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--no-peers", action="store_true", help="time datapith alone")
    arguments = parser.parse_args()
    starts = tuple(arguments.jobs or [""])
    jobs = [(module, job) for module, job in all_jobs() if job.name.startswith(starts)]
    if not jobs:
        parser.error("no job has such a name; --list prints them")
    if arguments.list:
        print(*(job.name for _, job in jobs), sep="\n")
        return 0
    more = "".join(f"{count} threads," for count in arguments.threads[1:])
    print_header(f"Job,datapith,Fastest peer,Ratio,Target,{more}Serial share,Extra memory,Input")
    differences = set()
    for module, job in jobs:
        runs = [
            _measure(module, job, threads, not arguments.no_peers) for threads in arguments.threads
        ]
        if "skipped" in runs[0]:
            print_row([job.name, f"skipped: {runs[0]['skipped']}"])
            continue
        print_row(_cells(job, *runs))
        peers = (peer for figures in runs for peer in figures["peers"].items())
        differences |= {f"{job.name} ({name})" for name, peer in peers if not peer["agrees"]}
    if differences:
        print(f"\nThe answers differ in {', '.join(sorted(differences))}.")
    return int(bool(differences))


sys.exit(main())
