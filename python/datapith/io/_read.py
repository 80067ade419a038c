"""Opens a file, and hands it to the reader for its format."""

import gzip
import os
import sys
from pathlib import Path
from typing import BinaryIO, TextIO

import pandas as pd

from .._extras import needs_extra
from .._prose import counted, printable
from ._binary import read_npy, read_parquet, read_workbook, reporting_damage
from ._sheet import Options, Sheet
from ._text import read_text

Source = str | os.PathLike[str] | BinaryIO | TextIO

MAX_SKIPPED_ROWS = 100_000
_READERS = {b"PAR1": read_parquet, b"\x93NUMPY": read_npy, b"PK\x03\x04": read_workbook}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel file; save it as plain xlsx or CSV",
    b"BZh9": "compressed with bzip2; unpack it first",
    b"\xfd7zXZ": "compressed with xz; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"%PDF": "a PDF; save the table as CSV",
    b'[{"': "JSON; save the table as CSV",
    b'{"': "JSON; save the table as CSV",
}


def read_table(
    source: Source,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    encoding: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a table from text, Parquet, xlsx or npy, gzipped or not.

    The format comes from the file's content. Titles, units, footnotes and empty rows and columns
    are skipped. Each option overrides what would be found out; the command has them as flags.

    Parameters
    ----------
    source : path or file
        ``"-"`` is standard input.
    separator : str, optional
        One character. A blank stands for any run of blanks and tabs.
    decimal : {".", ","}, optional
    header : bool, optional
        Whether a row names the columns. Without one they are called "1", "2" and so on.
    skip_rows : int
        How many lines at the top to ignore.
    encoding : str, optional
    sheet : str, optional
        A workbook's sheet. The default is the one with the most numbers.

    Returns
    -------
    pandas.DataFrame
        Its index is the line of each row in a text file, or its row in a sheet, counted from 1.
        ``attrs["source"]`` says what was read.

    Examples
    --------
    >>> from io import StringIO
    >>> table = read_table(StringIO("Trial 7\\n\\nx;y\\n1,5;2\\n2,5;?\\n"))
    >>> table.to_numpy().tolist()
    [[1.5, 2.0], [2.5, nan]]
    >>> table.index.tolist()
    [4, 5]
    """
    found = read_sheet(source, Options(separator, decimal, header, skip_rows, encoding, sheet))
    found.frame.attrs["source"] = description(found)
    return found.frame


def description(sheet: Sheet) -> str:
    n_rows, n_columns = sheet.frame.shape
    return f"{counted(n_rows, 'row')} and {counted(n_columns, 'column')}: {', '.join(sheet.form)}"


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else printable(os.fspath(source), 200)
    return "the input"


def read_sheet(source: Source, options: Options) -> Sheet:
    _check(options)
    try:
        content = _content(source)
        if _start(content).startswith(b"\x1f\x8b"):
            packed = content.read_bytes() if isinstance(content, Path) else content
            with reporting_damage():
                content = gzip.decompress(packed)
        start = _start(content)
        for magic, kind in _OTHER_FORMATS.items():
            if start.startswith(magic):
                raise ValueError(f"it is {kind}")
        # A text header may begin with PAR1, but is followed by more text.
        binary = not start.isascii() or min(start.translate(None, b"\t\r\n"), default=32) < 32
        readers = (read for magic, read in _READERS.items() if binary and start.startswith(magic))
        with needs_extra("cli"):
            return next(readers, read_text)(content, options)
    except ValueError as error:
        raise ValueError(f"cannot read {source_name(source)}: {error}") from None


def _check(options: Options) -> None:
    if options.separator is not None and (
        len(options.separator) != 1 or options.separator in '"\r\n'
    ):
        raise ValueError(f"separator must be one character, not {options.separator!r}")
    if options.decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {options.decimal!r}')
    if not 0 <= options.skip_rows <= MAX_SKIPPED_ROWS:
        raise ValueError(f"skip_rows must be from 0 to {MAX_SKIPPED_ROWS:,}")
    try:
        "a".encode(options.encoding or "utf-8")
    except LookupError:
        raise ValueError(f"{options.encoding!r} is not an encoding; try utf-8 or cp1252") from None


def _content(source: Source) -> Path | bytes:
    """A file that can be read twice stays on disk. Pipes and streams are read into memory."""
    if source == "-":
        return sys.stdin.buffer.read()
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        return path.absolute() if path.is_file() else path.read_bytes()
    content = source.read()
    return content.encode() if isinstance(content, str) else content


def _start(content: Path | bytes) -> bytes:
    if isinstance(content, bytes):
        return content[:8]
    with content.open("rb") as file:
        return file.read(8)
