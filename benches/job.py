"""What a benchmark job is. Each module in ``benches/jobs`` lists its own in ``JOBS``."""

import importlib
import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SHARED = Path(__file__).parents[2] / "shared"


class Unavailable(Exception):
    """A job needs outside data that is not beside the checkout."""


@dataclass(frozen=True)
class Job:
    """One task, done by datapith and by its peers on the same data.

    Thread counts reach both sides through the environment. A peer that takes the count as an
    argument reads it from `threads()`.
    """

    name: str
    data: Callable[[], Any]
    ours: Callable[[Any], Any]
    peers: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    #: Whether our answer (first) agrees with a peer's (second).
    agree: Callable[[Any, Any], bool] | None = None
    #: The least ratio to the fastest peer that we aim for.
    target: float | None = None

    def __post_init__(self) -> None:
        if self.peers and self.agree is None:
            raise ValueError(f"{self.name} has peers, so it must say how answers are compared")


def threads() -> int:
    return int(os.environ["OMP_NUM_THREADS"])


def shared_path(relative: str) -> Path:
    if not (SHARED / relative).exists():
        raise Unavailable(f"needs {relative} in a folder named shared beside the checkout")
    return SHARED / relative


def jobs_of(module: str) -> list[Job]:
    return importlib.import_module(f"benches.jobs.{module}").JOBS


def all_jobs() -> list[tuple[str, Job]]:
    """Each with its module, so that the process that times it need not import every peer."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent / "jobs")])
    return [(module.name, job) for module in modules for job in jobs_of(module.name)]
