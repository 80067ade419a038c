"""How much memory the process may still take."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
#: By controller, for cgroups 2 and 1: the folder, the files of the cap and of the use, and the
#: counter of cached pages, which are given back on demand.
_CONTROLLERS = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_memory() -> int:
    """The least that the machine, ``ulimit`` and a container leave, in bytes."""
    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        room += [*_under_limits(), *_under_control_groups()]
    return max(0, int(min(room)))


def require_memory(needed: int, what: str, remedy: str) -> None:
    """Refuses work before it fills the memory, since the system may then end the process."""
    if needed > (free := free_memory()):
        raise MemoryError(
            f"{what} needs at least {needed >> 20:,} MB of memory, and {free >> 20:,} MB are "
            f"free; {remedy}"
        )


def _under_limits() -> Iterator[int]:
    process = psutil.Process()
    used = process.memory_info()
    for limit, taken in (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data):
        if (cap := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
            yield cap - taken


def _under_control_groups() -> Iterator[int]:
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller not in _CONTROLLERS:
            continue
        folder, cap, use, cached = _CONTROLLERS[controller]
        own = Path(path.lstrip("/"))
        for group in (_GROUPS / folder / level for level in (own, *own.parents)):
            # A group without a cap lacks the file, or has "max" in it.
            with suppress(OSError, ValueError):
                room = int((group / cap).read_text()) - int((group / use).read_text())
                counters = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                yield room + int(counters.get(cached, 0))
