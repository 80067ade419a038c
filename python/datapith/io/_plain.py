"""The quick way through a text file whose lines are all rows with plainly spelled numbers.

It gives what reading cell by cell gives, or else None.
"""

import enum
from collections.abc import Callable

import numpy as np
import pandas as pd

from .. import _native
from .._types import Array
from ._cells import TOTAL, Cells
from ._column_types import as_sheet
from ._fields import parse
from ._numbers import decimal_mark
from ._records import count_breaks
from ._sheet import Hints, Options, Sheet
from ._spelling import parse_number
from ._text import Span, Text, decoding

#: Empty lines are looked for in this many bytes at the end.
_TAIL_BYTES = 64


class _Spelling(enum.IntEnum):
    """What `read_lines` says of a column."""

    WHOLE, UNMARKED, MARKED, TEXT = range(4)


def read_plain(
    text: Text, span: Span | None, read: Callable[[], Cells], options: Options, hints: Hints
) -> Sheet | None:
    """`read` gives the cells as they are spelled."""
    dialect, block = text.layout.dialect, text.layout.block
    separator = dialect.separator
    decimal = options.decimal or hints.decimal or ("," if separator == ";" else ".")
    if separator not in "\t;,| " or separator == decimal or dialect.quotes is False:
        return None
    content = text.utf8(span)
    tail = content[-_TAIL_BYTES:].tobytes()
    ending = tail[len(tail.rstrip(b"\r\n")) :].decode()
    content, width = content[: len(content) - len(ending)], len(block.names)
    found = _native.read_lines(content, width, ord(separator), ord(decimal), n_jobs=options.jobs)
    if found is None:
        return None
    numbers, spellings = found[0], np.frombuffer(found[1], np.uint8)
    is_text = spellings == _Spelling.TEXT
    if separator == " " and is_text.any():
        return None
    line = span.line if span else text.layout.start
    cells = text.as_cells([], np.arange(line, line + numbers.shape[1]), [], span)
    labels = pd.Index(cells.labels())
    if not hints.text_columns.isdisjoint(labels[~is_text]):
        return None
    if is_text.any():
        layout = text.layout._replace(block=block._replace(names=list(labels[is_text])))
        with decoding(text.encoding):
            cells = cells._replace(columns=parse([found[2].decode()], layout, line)[0][:-1])
    if _has_remarks(cells, numbers, labels[~is_text]):
        return None
    if (spellings == _Spelling.MARKED).any():
        if not (options.decimal or hints.decimal or _agrees(cells, decimal)):
            return None
        hints = hints._replace(decimal=decimal)
    n_empty = cells.account.n_empty + max(0, count_breaks(ending) - 1)
    cells = cells._replace(
        names=list(labels[is_text]), account=cells.account._replace(n_empty=n_empty)
    )
    sheet = as_sheet(cells, read, options, hints)
    is_whole = spellings[~is_text] == _Spelling.WHOLE
    frames = [*_frames(numbers, is_whole, labels[~is_text], sheet.frame.index), sheet.frame]
    frames = [frame for frame in frames if frame.shape[1]]
    return sheet._replace(frame=pd.concat(frames, axis=1)[labels] if frames[1:] else frames[0])


def _has_remarks(cells: Cells, numbers: Array, names: pd.Index) -> bool:
    """Whether a line of numbers is no row: a total at the end, or a numeric header repeated."""
    if any(TOTAL.fullmatch(cell.strip()) for cell in cells.row(-1).values()):
        return True
    first, last = parse_number(names[0]), parse_number(names[-1])
    if not cells.found.header or first is None or last is None:
        return False
    return bool(((numbers[0] == first) & (numbers[-1] == last)).any())


def _agrees(cells: Cells, decimal: str) -> bool:
    """Whether the numbers that are not plain, such as $1,200, leave the decimal mark standing."""
    try:
        return decimal_mark(cells.columns, cells.found.separator) in (None, decimal)
    except ValueError:
        return False


def _frames(
    numbers: Array, is_whole: Array, names: pd.Index, index: pd.Index
) -> list[pd.DataFrame]:
    """The columns of integers and those of floats. A table of one kind is not copied."""
    wholes, frames = numbers.view(np.int64), []
    for j in np.flatnonzero(is_whole):
        wholes[j] = numbers[j].astype(np.int64)
    for values, chosen in (wholes, is_whole), (numbers, ~is_whole):
        values = values if chosen.all() else values[chosen]
        frames.append(pd.DataFrame(values.T, index, names[chosen], copy=False))
    return frames
