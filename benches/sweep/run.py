"""Times the sweep's cases in this process and prints them, the worst first."""

import json
import re
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import datapith as dp

from ..job import Unavailable, threads
from ..measure import timed
from ..report import duration, print_header, print_row
from .cases import Case, cases
from .task import Call

_SECONDS_PER_SIDE = 0.05
#: A first call may import modules, which takes up to a second.
_TOO_SLOW_TO_REPEAT = 1.5
_PEER_THREADS_SETTLE = 0.1
_GOAL = 2


def _best(function: Call, data: Any) -> tuple[Any, float]:
    answer, best = timed(function, data)
    spent = _SECONDS_PER_SIDE if best > _TOO_SLOW_TO_REPEAT else 0.0
    while spent < _SECONDS_PER_SIDE:
        seconds = timed(function, data)[1]
        best, spent = min(best, seconds), spent + seconds
    return answer, best


def _fastest_peer(case: Case, data: Any, ours: Any) -> dict[str, Any]:
    task, found = case.task, []
    for name, peer in task.peers.items():
        is_tried = (task.tried_on or {}).get(name)
        if is_tried and not is_tried(case.table.n_rows, case.table.n_columns):
            continue
        try:
            theirs, seconds = _best(peer, data)
        except (ValueError, ArithmeticError) as error:
            print(f"{case.name}: {name} failed: {error!s:.70}", file=sys.stderr)
            continue
        agrees = "" if task.agree is None else "yes" if task.agree(ours, theirs) else "no"
        found.append({"name": name, "seconds": seconds, "agrees": agrees})
    time.sleep(_PEER_THREADS_SETTLE * (threads() > 1))
    return min(found, key=lambda peer: peer["seconds"], default={})


def sweep(pattern: str, seed: int, kept: Path | None, below: float) -> None:
    """`kept` holds the peers' figures from earlier runs, and gains those that it lacks."""
    peers = json.loads(kept.read_text()) if kept and kept.exists() else {}
    rows, unmatched = [], []
    for case in (case for case in cases(seed) if re.search(pattern, case.name)):
        data = case.task.prepare(case.table.make())
        try:
            if case.task.times_itself:
                answer, seconds = None, case.task.ours(data)
            else:
                answer, seconds = _best(case.task.ours, data)
        except ValueError as error:
            unmatched.append(f"{case.name} is refused: {error}")
            continue
        key = f"{case.name} {threads()} {dp.simd_level()}"
        if key not in peers:
            peers[key] = _fastest_peer(case, data, answer)
            if kept:
                kept.write_text(json.dumps(peers))
        if peer := peers[key]:
            times = duration(seconds), f"{peer['name']} {duration(peer['seconds'])}"
            rows.append((peer["seconds"] / seconds, case.name.split(":"), times, peer["agrees"]))
        else:
            unmatched.append(f"{case.name} takes {duration(seconds)}, and every peer fails on it.")
    print_header("Function,Input,datapith,Fastest peer,Ratio,Agree")
    for ratio, names, times, agrees in sorted(row for row in rows if row[0] < below):
        print_row([*names, *times, f"{ratio:.2f}×", agrees])
    ratios = sorted(row[0] for row in rows)
    if ratios:
        fast, slow = sum(ratio >= _GOAL for ratio in ratios), sum(ratio < 1 for ratio in ratios)
        print(
            f"\n{len(rows)} cases at {dp.simd_level()}, threads: {threads()}. {fast} "
            f"({fast / len(rows):.0%}) are at least {_GOAL}× as fast as the fastest peer, and "
            f"{slow} are slower than it. The median is {ratios[len(rows) // 2]:.1f}×."
        )
    if differing := [":".join(names) for _, names, _, agrees in rows if agrees == "no"]:
        print(f"The answer is unlike the peer's, or worse, in {', '.join(differing)}.")
    print(*unmatched, sep="\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pattern, seed, kept, below = sys.argv[1:]
    try:
        sweep(pattern, int(seed), Path(kept) if kept else None, float(below))
    except Unavailable as reason:
        sys.exit(f"The sweep {reason}.")
