"""Hands files to Dask piece by piece. The first piece decides which columns are used."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from .._extras import needs_extra
from .._input.tidy import Tidy
from .._prose import named_columns, printable
from .._results.base import ROW_NOTES
from ..io._parts import Piece
from ..io._sheet import Options

with needs_extra("dask"):
    import dask.dataframe as dd
    from dask import delayed

    from ..dask._blocks import Blocks, as_block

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


def streamed(head: Tidy, pieces: list[Piece], options: Options, first: pd.DataFrame) -> Tidy:
    """The table of all pieces, with the columns and the target that were chosen for the `first`."""
    notes = tuple(note for note in head.table.notes if note.code not in ROW_NOTES)
    header = head.table._replace(values=head.table.values[:0], index=None, notes=notes)
    tables = [delayed(_numbers)(piece, options, header) for piece in pieces]
    blocks, target = Blocks(tables, list(map(str, pieces)), header), None
    if head.target is not None:
        columns = [delayed(_column)(piece, options, head.target.name) for piece in pieces]
        target = dd.from_delayed(columns, meta=first[head.target.name].iloc[:0], verify_meta=False)
    return head._replace(table=blocks, target=target)  # type: ignore[arg-type]


def _read(piece: Piece, options: Options, names: list[str]) -> pd.DataFrame:
    frame = piece.read(options)
    if absent := [name for name in names if name not in frame.columns]:
        raise ValueError(f"it has no values in {named_columns(absent)}")
    return frame[names]


def _numbers(piece: Piece, options: Options, header: Any) -> Any:
    table = as_block(_read(piece, options, header.names), header)._replace(index=None)
    # As in memory, the command takes infinite values for missing ones.
    if (infinite := np.isinf(table.values)).any():
        return table._replace(values=np.where(infinite, np.nan, table.values))
    return table


def _column(piece: Piece, options: Options, name: str) -> pd.Series:
    return _read(piece, options, [name])[name].replace([np.inf, -np.inf], np.nan)
