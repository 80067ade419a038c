"""Kinds, levels and missing-value codes of a table in blocks, settled on rows from every block."""

from collections.abc import Sequence
from typing import Any

import dask
import numpy as np
from dask import delayed

from .._input.raw import Raw, target_of
from .._input.table import Table
from .._types import Array
from ._blocks import Blocks, as_block, row_parts, tables_of
from ._chunks import compute_or_blame

#: The sample has about this many cells, and at least this many rows of each block.
SAMPLE_CELLS, _FEWEST_ROWS = 1 << 21, 20
#: The first row of each of so many labels is in the sample. Later ones count as one rare level.
_MOST_LABELS = 1000


def sample_rows(part: Any, n_cells: int) -> Array:
    """The rows of a pandas frame or an array that show what its columns hold, in order.

    They are its first rows, in which a counter shows, some evenly spread ones, the first of each
    label, and those with each column's extremes, where a missing-value code lies.
    """
    size = max(_FEWEST_ROWS, n_cells // max(1, part.shape[1] if part.ndim == 2 else 1))
    if len(part) <= size:
        return np.arange(len(part))
    rows = [np.arange(_FEWEST_ROWS), np.arange(0, len(part), -(-len(part) // size))]
    if isinstance(part, np.ndarray):
        numbers = part.reshape(len(part), -1)
    else:
        numbers = part.select_dtypes("number", "timedelta").to_numpy(np.float64, na_value=np.nan)
        rows.append(part.notna().to_numpy().argmax(axis=0))
        rows += [_first_of_each(own) for _, own in part.select_dtypes(exclude="number").items()]
    if numbers.dtype.kind in "iuf":
        ends = (numbers == np.fmin.reduce(numbers), numbers == np.fmax.reduce(numbers))
        # The first and the last row at each extreme, since a code must occur twice to be found.
        extremes = [x for end in ends for x in (end.argmax(0), len(end) - 1 - end[::-1].argmax(0))]
        rows.append(np.unique(extremes)[: 4 * size])
    return np.unique(np.concatenate(rows))


def _first_of_each(column: Any) -> Array:
    try:
        firsts: Array = np.flatnonzero(~column.duplicated())[:_MOST_LABELS]
    except (TypeError, NotImplementedError):  # Lists are no labels.
        return np.arange(0)
    return firsts


def _sample_of_part(part: Any, n_cells: int) -> Any:
    rows = sample_rows(part, n_cells)
    return part[rows] if isinstance(part, np.ndarray) else part.iloc[rows]


def sample_of(X: Any, name: str) -> Any:
    """The `sample_rows` of a Dask array or data frame. A small one comes whole."""
    parts, labels, _ = row_parts(X, name)
    tasks = [delayed(_sample_of_part)(part, SAMPLE_CELLS // len(parts)) for part in parts]
    samples = compute_or_blame(tasks, parts, labels)
    samples = [sample for sample in samples if len(sample)] or samples[:1]
    if isinstance(samples[0], np.ndarray):
        return np.concatenate(samples)
    from dask.dataframe.dispatch import concat

    return concat(samples)


def in_blocks(
    sample: Raw, parts: list[Any], labels: list[str], lengths: Sequence[int] | None
) -> Raw:
    """The table of the delayed `parts`, with the columns and the target of its `sample`."""
    header, sides, n_missing = sample.table.header(), None, 0
    if sample.target_column is not None:
        column = delayed(sample.target_column.header(), traverse=False)
        sides = [delayed(_side)(part, column) for part in parts]
        n_missing = count_gaps(sides)
    target = sample.target and sample.target._replace(values=np.empty(0))
    blocks: Any = Blocks(tables_of(parts, header), labels, header, lengths, sides)
    return Raw(blocks, target, sample.target_column, n_missing)


def count_gaps(sides: list[Any] | None) -> int:
    return int(sum(dask.compute(*(delayed(np.isnan)(side).sum() for side in sides or ()))))


def _side(part: Any, column: Table) -> Array:
    values = target_of(as_block(part, column)).values if len(part) else np.empty(0)
    return np.ascontiguousarray(values)
