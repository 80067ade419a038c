"""Hands a table to Dask piece by piece. A first pass accounts for its lines and samples it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, NamedTuple

import pandas as pd

from .._extras import needs_extra
from .._input.raw import Raw
from .._prose import printable
from ..io._agreement import agreed_spelling, disputed_types
from ..io._join import joined, renumbered
from ..io._parts import Parts, Piece
from ..io._sheet import Hints, Sheet

with needs_extra("dask"):
    from dask import compute, delayed
    from dask.system import CPU_COUNT

    from ..dask._mixed import SAMPLE_CELLS, in_blocks, sample_rows

_CONNECT_SECONDS = 10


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
    hints: Hints
    #: The rows above it, if rows are counted rather than known by their lines.
    n_above: int | None

    def __call__(self) -> pd.DataFrame:
        sheet = self.piece.read(self.hints)
        if self.n_above is not None:
            sheet = renumbered(sheet, self.n_above)
        return sheet.frame

    def column(self, position: int) -> Any:
        return self().iloc[:, position].copy()


class Stream(NamedTuple):
    """A table that is never in memory as a whole."""

    #: Rows from every piece, with the account of all lines.
    sample: Sheet
    readers: list[_Reader]
    lengths: list[int]

    @property
    def n_rows(self) -> int:
        return sum(self.lengths)

    def whole(self, sample: Raw) -> Raw:
        """The table of all pieces, with the columns and target that were chosen for the sample."""
        parts = [delayed(_Reader.__call__)(delayed(r, traverse=False)) for r in self.readers]
        return in_blocks(sample, parts, [r.piece.name for r in self.readers], self.lengths)

    def column(self, position: int) -> Any:
        """One column of all pieces, in memory."""
        tasks = (
            delayed(_Reader.column)(delayed(r, traverse=False), position) for r in self.readers
        )
        return pd.concat(compute(*tasks))


def open_stream(parts: Parts, announce: Callable[[int], None]) -> Stream:
    """`announce` is told the number of pieces, before they are read."""
    pieces = parts.pieces(CPU_COUNT)
    announce(len(pieces))
    n_cells = SAMPLE_CELLS // len(pieces)
    first = _surveyed(pieces[0], Hints(), n_cells)
    hints = Hints(first[1].found.decimal, first[1].found.dayfirst)
    surveys = {0: first} | _survey(pieces, range(1, len(pieces)), hints, n_cells)
    hints = agreed_spelling([sheet for _, sheet in surveys.values()], parts.name)
    if hints.dayfirst is not None:
        # Dates whose order only another piece shows have stayed text, with a doubt.
        doubtful = [i for i, (_, sheet) in surveys.items() if sheet.doubts]
        surveys |= _survey(pieces, doubtful, hints, n_cells)
    dispute = disputed_types([sheet for _, sheet in surveys.values()])
    hints = hints._replace(text_columns=dispute.text_columns)
    surveys |= _survey(pieces, dispute.misread, hints, n_cells)
    lengths, sheets = zip(*surveys.values(), strict=True)
    has_lines = len(parts.files) == 1 and sheets[0].frame.index.name in ("line", "row")
    readers = [
        _Reader(piece, hints, None if has_lines else n_above)
        for piece, n_above in zip(pieces, accumulate(lengths, initial=0), strict=False)
    ]
    sample = joined([(p.name, s) for p, s in zip(pieces, sheets, strict=True)])
    sample = parts.finished(sample._replace(doubts=[*sample.doubts, *dispute.doubts]))
    full = [i for i, length in enumerate(lengths) if length]
    return Stream(sample, [readers[i] for i in full], [lengths[i] for i in full])


def _survey(
    pieces: list[Piece], chosen: Sequence[int], hints: Hints, n_cells: int
) -> dict[int, tuple[int, Sheet]]:
    shared = delayed(hints, traverse=False)
    tasks = (
        delayed(_surveyed)(delayed(pieces[i], traverse=False), shared, n_cells) for i in chosen
    )
    return dict(zip(chosen, compute(*tasks), strict=True))


def _surveyed(piece: Piece, hints: Hints, n_cells: int) -> tuple[int, Sheet]:
    """The length of a piece, and the rows that show what its columns hold."""
    sheet = piece.read(hints)
    sample = sheet.frame.iloc[sample_rows(sheet.frame, n_cells)].copy()
    return len(sheet.frame), sheet._replace(frame=sample, original=sample.copy)
