"""Tables that come in several files, or that are read piece by piece."""

import glob
import io
import itertools
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil
import pyarrow.parquet as pq

from .._prose import counted, named_columns, printable
from ._read import read_sheet
from ._sheet import Options, Sheet

_PARQUET, _TEXT = (".parquet", ".parq", ".pq"), (".csv", ".tsv")
_ENDINGS = (*_PARQUET, *_TEXT, *(ending + ".gz" for ending in _TEXT))
#: About as many bytes of a file as are read at once.
PIECE_BYTES = 64 << 20
#: Reading and analysing a table takes a few times its size.
_ROOM = 4


def find_files(name: str) -> list[Path]:
    """The files of a folder or a pattern, in the order of their names. Otherwise the one name."""
    path = Path(name).expanduser()
    if path.is_dir():
        # Writers keep their own records in names that start so.
        found = [
            file
            for file in path.rglob("*")
            if file.name.lower().endswith(_ENDINGS)
            and not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
        ]
    elif not path.exists() and glob.escape(name) != name:
        found = [Path(file) for file in glob.glob(str(path), recursive=True)]
    else:
        return [path]
    if not (files := sorted(file for file in found if file.is_file())):
        raise ValueError(f"found no Parquet or CSV file in {printable(name, 200)}")
    return files


def fit_in_memory(files: list[Path]) -> bool:
    size = sum(_unpacked_size(file) for file in files if file.is_file())
    return bool(_ROOM * size < psutil.virtual_memory().available)


def _unpacked_size(file: Path) -> int:
    if file.suffix.lower() in _PARQUET:
        metadata = _metadata(file)
        return int(8 * metadata.num_rows * metadata.num_columns)
    return file.stat().st_size * {".gz": 4, ".npy": 0}.get(file.suffix.lower(), 1)


def _metadata(file: Path) -> pq.FileMetaData:
    try:
        return pq.read_metadata(file)
    except ValueError as error:
        raise ValueError(f"cannot read {printable(file, 200)}: {error}") from None


def read_joined(files: list[Path], options: Options) -> Sheet:
    """The files one below the other. Rows are counted from 1 through all of them."""
    sheets = [read_sheet(file, options) for file in files]
    first = sheets[0]
    for file, sheet in zip(files, sheets, strict=True):
        if odd := sorted(set(sheet.frame.columns) ^ set(first.frame.columns)):
            raise ValueError(
                f"only one of {printable(files[0], 200)} and {printable(file, 200)} has values in "
                f"{named_columns(odd)}; give all files the same columns"
            )
    index = pd.RangeIndex(1, 1 + sum(len(sheet.frame) for sheet in sheets), name="row")
    originals = [sheet.original for sheet in sheets]
    return first._replace(
        frame=pd.concat(sheet.frame for sheet in sheets).set_axis(index),
        form=[counted(len(files), "file"), *first.form],
        original=lambda: pd.concat(original() for original in originals).set_axis(index),
    )


class Piece(NamedTuple):
    """A whole file, some row groups of Parquet, or the lines of text that start in some bytes."""

    path: Path
    span: range | None = None

    def __str__(self) -> str:
        if self.span is None:
            return printable(self.path, 200)
        unit = "row group" if self.path.suffix.lower() in _PARQUET else "byte"
        return f"{printable(self.path, 200)} from {unit} {self.span.start}"

    def read(self, options: Options) -> pd.DataFrame:
        if self.span is None:
            return read_sheet(self.path, options).frame
        if self.path.suffix.lower() in _PARQUET:
            with pq.ParquetFile(self.path) as file:
                return file.read_row_groups(self.span).to_pandas().rename(columns=str)
        with self.path.open("rb") as file:
            head = b""
            if self.span.start:
                # The lines above the first row, so that the piece reads as the file does.
                top = read_sheet(io.BytesIO(file.read(1 << 20) + file.readline()), options)
                file.seek(0)
                head = b"".join(itertools.islice(file, top.frame.index[0] - 1))
                file.seek(self.span.start - 1)
                file.readline()
            lines = file.read(max(self.span.stop - file.tell(), 0))
            lines += b"" if lines.endswith(b"\n") else file.readline()
        return read_sheet(io.BytesIO(head + lines), options).frame


def as_pieces(file: Path) -> list[Piece]:
    file, ending = file.absolute(), file.suffix.lower()
    if ending not in _PARQUET + _TEXT or (count := _unpacked_size(file) // PIECE_BYTES) < 2:
        return [Piece(file)]
    length = _metadata(file).num_row_groups if ending in _PARQUET else file.stat().st_size
    cuts = sorted({length * i // count for i in range(count + 1)})
    return [Piece(file, range(*ends)) for ends in itertools.pairwise(cuts)]
