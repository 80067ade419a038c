"""Hands a table to Dask piece by piece. A first pass accounts for its lines and samples it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._extras import needs_extra
from .._input.tidy import Tidy
from .._prose import printable
from .._results.base import ROW_NOTES
from ..io._join import joined, renumbered
from ..io._parts import Parts, Piece
from ..io._sheet import Options, Sheet

with needs_extra("dask"):
    import dask.dataframe as dd
    from dask import compute, delayed
    from dask.system import CPU_COUNT

    from ..dask._blocks import Blocks, as_block

_CONNECT_SECONDS = 10
#: The sample has about this many cells, and at least this many rows of each piece.
_SAMPLE_CELLS, _FEWEST_ROWS = 1 << 21, 10


@contextmanager
def connected(address: str) -> Iterator[None]:
    with needs_extra("dask"):
        from distributed import Client
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except OSError:
        raise ValueError(
            f"--scheduler: no Dask scheduler answers at {printable(address)}"
        ) from None
    with client:
        yield


class _Reader(NamedTuple):
    """Reads one piece as the whole table has it."""

    piece: Piece
    hints: Options
    #: The rows above it, if rows are counted rather than known by their lines.
    n_above: int | None

    def __call__(self, names: list[str]) -> pd.DataFrame:
        sheet = self.piece.read(self.hints)
        if self.n_above is not None:
            sheet = renumbered(sheet, self.n_above)
        return sheet.frame[names]


class Stream(NamedTuple):
    """A table that is never in memory as a whole."""

    #: Rows from every piece, with the account of all lines.
    sample: Sheet
    readers: list[_Reader]
    lengths: list[int]

    @property
    def n_rows(self) -> int:
        return sum(self.lengths)

    def whole(self, chosen: Tidy) -> Tidy:
        """The table of all pieces, with the columns and target that were chosen for the sample."""
        notes = tuple(note for note in chosen.table.notes if note.code not in ROW_NOTES)
        header = chosen.table.header()._replace(notes=notes)
        frame, readers = self.sample.frame, [delayed(r, traverse=False) for r in self.readers]
        names = list(frame.columns[list(header.fields())])
        tables = [delayed(_numbers)(read, names, header) for read in readers]
        labels, target = [reader.piece.name for reader in self.readers], None
        if chosen.target is not None:
            columns = [delayed(_column)(read, chosen.target.name) for read in readers]
            meta = frame[chosen.target.name].iloc[:0]
            target = dd.from_delayed(columns, meta=meta, verify_meta=False)
        blocks = Blocks(tables, labels, header, self.lengths)
        return chosen._replace(table=blocks, target=target)  # type: ignore[arg-type]


def open_stream(parts: Parts, announce: Callable[[int], None]) -> Stream:
    """`announce` is told the number of pieces, before they are read."""
    pieces = parts.pieces(CPU_COUNT)
    announce(len(pieces))
    n_cells = _SAMPLE_CELLS // len(pieces)
    first = _surveyed(pieces[0], None, n_cells)
    hints = first[1].found
    tasks = (delayed(_surveyed)(delayed(p, traverse=False), hints, n_cells) for p in pieces[1:])
    lengths, sheets = zip(first, *compute(*tasks), strict=True)
    for option, flags in ("decimal", "--decimal"), ("dayfirst", "--dayfirst or --monthfirst"):
        if len(shown := {getattr(sheet.found, option) for sheet in sheets} - {None}) > 1:
            raise ValueError(
                f"the parts of {parts.name} seem to be spelled differently; pass {flags}"
            )
        hints = hints._replace(**dict.fromkeys([option] * len(shown), *shown))
    has_lines = len(parts.files) == 1 and sheets[0].frame.index.name in ("line", "row")
    readers = [
        _Reader(piece, hints, None if has_lines else n_above)
        for piece, n_above in zip(pieces, accumulate(lengths, initial=0), strict=False)
    ]
    sample = parts.finished(joined([(p.name, s) for p, s in zip(pieces, sheets, strict=True)]))
    full = [i for i, length in enumerate(lengths) if length]
    return Stream(sample, [readers[i] for i in full], [lengths[i] for i in full])


def _surveyed(piece: Piece, hints: Options | None, n_cells: int) -> tuple[int, Sheet]:
    """The length of a piece, and its first rows, with one for each column that they leave empty."""
    sheet = piece.read(hints)
    frame = sheet.frame
    n_rows = min(len(frame), max(_FEWEST_ROWS, n_cells // max(1, frame.shape[1])))
    firsts = frame.notna().to_numpy().argmax(axis=0) if len(frame) else np.arange(0)
    sample = frame.iloc[np.union1d(np.arange(n_rows), firsts)].copy()
    return len(frame), sheet._replace(frame=sample, original=sample.copy)


def _numbers(read: _Reader, names: list[str], header: Any) -> Any:
    table = as_block(read(names), header)
    # As in memory, the command takes infinite values for missing ones.
    if (infinite := np.isinf(table.values)).any():
        return table._replace(values=np.where(infinite, np.nan, table.values))
    return table


def _column(read: _Reader, name: str) -> pd.Series:
    return read([name])[name].replace([np.inf, -np.inf], np.nan)
