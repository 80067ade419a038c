"""Turns the passes that the extension asks for into Dask graphs."""

import pickle
import pickletools
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeVar

import cloudpickle
import dask
import dask.array as da
import numpy as np
from dask import delayed

from .._input.table import Table
from .._prose import listed
from .._types import Array
from . import _tasks
from ._blocks import Blocks

T = TypeVar("T")

#: The parts that one task merges.
_FAN_IN = 8
_FILE = re.compile(r".*/.*\.(parquet|parq|pq|csv|tsv)(\.gz)?", re.IGNORECASE)


class Chunks:
    """A table's blocks, surveyed. It stands where the extension expects an array of values."""

    def __init__(self, blocks: Blocks, side: str | None, n_jobs: int | None) -> None:
        self.blocks, self.side, self.n_jobs = blocks, side, 1 if n_jobs is None else n_jobs
        self._sides = blocks.sides or [None] * len(blocks.tables)
        survey = delayed(_tasks.survey)
        tasks = [survey(*own, self.n_jobs) for own in zip(blocks.tables, self._sides, strict=True)]
        lengths, surveys = zip(*compute_or_blame(tasks, blocks.tables, blocks.labels), strict=True)
        self.surveys = list(zip(blocks.labels, surveys, strict=True))
        starts = accumulate(lengths[:-1], initial=0)
        self._extents = list(
            map(_tasks.Extent, range(len(lengths)), starts, lengths, blocks.labels)
        )
        self.shape = sum(lengths), blocks.header.values.shape[1]
        self.dtype = np.dtype("f4" if blocks.header.values.dtype == np.float32 else "f8")
        #: What the last pass that keeps a state left with each block, by its number.
        self._states: dict[int, Any] = {}
        self._raised: BaseException | None = None

    def call(self, function: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """An in-memory function's result for this table."""
        table = self.blocks.header._replace(values=self)  # type: ignore[arg-type]
        try:
            # On this thread, so that Dask sees Ctrl-C and the caller's settings.
            return function(table, *arguments, **options | {"n_jobs": 1})
        except KeyboardInterrupt:
            if self._raised is None:
                raise
        raise self._raised

    def run(
        self, request: bytes, chosen: list[int], merging: str, shards: int, keeps_state: bool
    ) -> list[bytes]:
        """One pass. The extension calls this, and gives up if it raises."""
        try:
            shared = delayed(request, traverse=False)
            visits = [self._visit(shared, number) for number in chosen]
            parts = [parts for parts, _ in visits]
            if merging == "shuffle":
                parts = _shuffled(shared, parts, shards)
            while merging != "collect" and len(parts) > 1:
                groups = (parts[i : i + _FAN_IN] for i in range(0, len(parts), _FAN_IN))
                parts = [delayed(_tasks.merge)(shared, *group) for group in groups]
            if keeps_state:
                parts, states = dask.persist(parts, [state for _, state in visits])
                self._states = dict(zip(chosen, states, strict=True))
            return [part for some in dask.compute(*parts) for part in some]
        except BaseException as error:
            self._raised = error
            raise

    def _visit(self, request: Any, number: int) -> Any:
        rows = self.blocks.tables[number], self._sides[number], self._extents[number]
        state = self._states.get(number, b"")
        return delayed(_tasks.visit, nout=2)(request, *rows, state, self.n_jobs)

    def _filled(self) -> list[_tasks.Extent]:
        return [place for place in self._extents if place.n_rows]

    def per_row(
        self, compute: Callable[[Table], dict[str, Array]], **blanks: Array
    ) -> dict[str, Any]:
        """Lazy arrays of what `compute` gives for each block. `blanks` are a left-out row's."""
        shared, pieces = delayed(pickle.dumps(compute, 4)), {name: list[Any]() for name in blanks}
        for place in self._filled():
            found = delayed(_tasks.per_row)(shared, self.blocks.tables[place.number], place, blanks)
            for name, blank in blanks.items():
                shape = (place.n_rows, *blank.shape)
                pieces[name].append(da.from_delayed(found[name], shape, blank.dtype))
        return {name: da.concatenate(some) for name, some in pieces.items()}

    def states(self, width: int) -> Any:
        """The blocks' states as a lazy array with `width` numbers per row. Zeros without any."""
        if not self._states:
            lengths = tuple(place.n_rows for place in self._filled())
            return da.zeros((self.shape[0], width), dtype=self.dtype, chunks=(lengths, width))
        pieces = []
        for place in self._filled():
            values = delayed(np.frombuffer)(self._states[place.number], self.dtype)
            shape = place.n_rows, width
            pieces.append(da.from_delayed(values.reshape(shape), shape, self.dtype))
        return da.concatenate(pieces)

    def take(self, rows: Array) -> tuple[Array, Any]:
        """The values of some rows, and their labels if they have any."""
        order, tasks = np.argsort(rows), []
        ascending = rows[order]
        for number, first, length, _ in self._extents:
            own = ascending[slice(*np.searchsorted(ascending, [first, first + length]))] - first
            if len(own):
                tasks.append(delayed(_tasks.take)(self.blocks.tables[number], own))
        values, labels = zip(*dask.compute(*tasks), strict=True)
        back = np.argsort(order)
        index = None if labels[0] is None else labels[0].append(list(labels[1:]))[back]
        return np.concatenate(values)[back], index


def _shuffled(request: Any, parts: list[Any], shards: int) -> list[Any]:
    import dask.dataframe as dd

    frames = [delayed(_tasks.as_shards)(some) for some in parts]
    frame = dd.from_delayed(frames, meta=_tasks.as_shards([]), verify_meta=False)
    by_shard = frame.set_index("shard", divisions=list(range(shards + 1)))
    return [delayed(_tasks.merge_shard)(request, shard) for shard in by_shard.to_delayed()]


def compute_or_blame(tasks: list[Any], blocks: list[Any], labels: list[str]) -> Any:
    """The tasks' results. Dask does not say which block failed, so halving finds it."""
    try:
        return dask.compute(*tasks)
    except Exception as error:
        suspects, cause = range(len(tasks)), error

    def failure(numbers: range) -> Exception | None:
        try:
            dask.compute(*(delayed(len)(blocks[number]) for number in numbers))
        except Exception as error:
            return error
        return None

    while len(suspects) > 1:
        half = len(suspects) // 2
        suspects = suspects[:half] if failure(suspects[:half]) else suspects[half:]
    if (own := failure(suspects)) is None or isinstance(own, MemoryError):
        raise cause
    label, files = labels[suspects[0]], _files_behind(blocks[suspects[0]])
    source = f" ({listed(files)})" if files and label not in files else ""
    raise ValueError(f"cannot read {label}{source}: {own}") from own


def _files_behind(block: Any) -> list[str]:
    """The data files that a block's tasks mention. Dask's readers do not name them in errors."""
    (culled,) = dask.optimize(block)
    words = (word for _, word, _ in pickletools.genops(cloudpickle.dumps(dict(culled.dask))))
    return sorted({word for word in words if isinstance(word, str) and _FILE.fullmatch(word)})
