"""Converts a large table on several threads, since NumPy and Arrow let go of the GIL."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from .. import _native

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

#: With fewer rows than this, threads would spend their time waiting for the GIL.
_FEWEST_ROWS = 1 << 16


def in_threads(
    work: Callable[[_Item], _Result], items: Sequence[_Item], n_rows: int, n_jobs: int | None
) -> list[_Result]:
    """The result for each item. Of several errors, that of the first item is raised."""
    n_threads = 1 if n_rows < _FEWEST_ROWS else _native.thread_count(n_jobs=n_jobs)
    if min(n_threads, len(items)) <= 1:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, items))
