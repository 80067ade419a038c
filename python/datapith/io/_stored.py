"""Finds the files that a name stands for, and tells their formats from their first bytes."""

import enum
import glob
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from .._prose import printable

Source = str | os.PathLike[str] | BinaryIO | TextIO

_ENDINGS = (".parquet", ".parq", ".pq", ".csv", ".tsv", ".csv.gz", ".tsv.gz")
_MAGIC_BYTES = 16


class Format(enum.Enum):
    """Each with the pattern of its first bytes. A header may begin with PAR1, but more follows."""

    PARQUET = rb"PAR1.{0,3}[^\t\r\n -~]"
    NPY = rb"\x93NUMPY"
    WORKBOOK = rb"PK\x03\x04"
    PICTURE = rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]"
    TEXT = rb""


_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel file; save it as plain xlsx or CSV",
    rb"BZh\d1AY": "compressed with bzip2; unpack it first",
    rb"\xfd7zXZ": "compressed with xz; unpack it first",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    rb"%PDF": "a PDF; save the table as CSV",
    rb'\[?\s*\{\s*"': "JSON; save the table as CSV",
    rb"(?i)<(\?xml|!doctype|html|table)": "HTML or XML; save the table as CSV",
    rb"MATLAB \d\.\d MAT": "a MATLAB file; save the matrix as CSV, with writematrix",
    rb"\x89HDF|CDF[\x01\x02\x05]": "an HDF5 or netCDF file; save the table as Parquet or npy",
    rb"ARROW1\0": "an Arrow or Feather file; save the table as Parquet",
    rb"SQLite format 3": "an SQLite database; save the table as CSV",
    rb"RDX\d\n|X\n\0\0": "an R data file; save the table with write.csv",
    rb"\x80[\x02-\x05]": "a Python pickle; save the table as Parquet or npy",
    rb"GIF8[79]a|RIFF....WEBP|BM....\0{4}": "a picture in a rare format; save it as PNG",
}


class Stored(NamedTuple):
    """One file. If it can be read twice it stays on disk, and else it is held in memory."""

    content: Path | bytes
    #: What messages call it.
    name: str
    format: Format = Format.TEXT
    is_packed: bool = False

    def open(self) -> Any:
        """The unpacked bytes, as a binary file."""
        raw = self.content if isinstance(self.content, Path) else io.BytesIO(self.content)
        if self.is_packed:
            return gzip.open(raw)
        return raw.open("rb") if isinstance(raw, Path) else raw

    def unpacked(self) -> "Stored":
        """For the libraries that jump about in a file."""
        if not self.is_packed:
            return self
        with self.open() as file:
            return self._replace(content=file.read(), is_packed=False)

    def size(self, enough: int) -> int:
        """The unpacked size. Unpacking stops at `enough` bytes."""
        with self.open() as file:
            return int(file.seek(enough) if self.is_packed else file.seek(0, io.SEEK_END))


def find_stored(source: Source) -> list[Stored]:
    """The files of a folder or a pattern, in the order of their names. Otherwise the one source."""
    if source == "-":
        return [_identified(Stored(sys.stdin.buffer.read(), source_name(source)))]
    if not isinstance(source, str | os.PathLike):
        content = source.read()
        content = content.encode() if isinstance(content, str) else content
        return [_identified(Stored(content, source_name(source)))]
    return [
        _identified(Stored(path.absolute() if path.is_file() else path.read_bytes(), name))
        for path in _paths(os.fspath(source))
        for name in [printable(path, 200)]
    ]


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else printable(os.fspath(source), 200)
    return "the input"


def _paths(name: str) -> list[Path]:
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
    if not (files := sorted((file for file in found if file.is_file()), key=_natural_order)):
        raise ValueError(f"found no Parquet or CSV file in {printable(name, 200)}")
    return files


def _natural_order(path: Path) -> tuple[list[int | str], Path]:
    """part.2 comes before part.10."""
    parts = re.split(r"(\d+)", path.as_posix())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], path


def _identified(stored: Stored) -> Stored:
    with naming(stored.name):
        with stored.open() as file:
            stored = stored._replace(is_packed=file.read(2) == b"\x1f\x8b")
        with stored.open() as file:
            start = file.read(_MAGIC_BYTES)
        for magic, kind in _OTHER_FORMATS.items():
            if re.match(magic, start, re.DOTALL):
                raise ValueError(f"it is {kind}")
    return stored._replace(format=next(f for f in Format if re.match(f.value, start, re.DOTALL)))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Says which file an error in the block is about."""
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"cannot read {name}: {_damage(error)}") from None
    except ValueError as error:
        raise ValueError(f"cannot read {name}: {error}") from None


@contextmanager
def reporting_damage() -> Iterator[None]:
    """The libraries meet a broken file with whatever error their parsers run into."""
    try:
        yield
    except (ImportError, MemoryError, PermissionError):
        raise
    except Exception as error:
        raise ValueError(_damage(error)) from None


def _damage(error: Exception) -> str:
    return f"it is damaged ({printable(str(error), 200)})"
