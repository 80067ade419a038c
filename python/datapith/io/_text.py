"""Delimited and blank-separated text, read whole or in pieces."""

import codecs
import io
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import chardet
import numpy as np

from .._types import Array
from ._block import filled
from ._cells import Cells, Column, data_rows
from ._fields import check_quotes, parse
from ._layout import FEWEST_HEAD_RECORDS, Layout, find_layout, separator_name
from ._records import MAX_CELL, count_breaks, read_records
from ._sheet import Account, Options
from ._stored import Stored

#: What spreadsheets save in.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "cp950"),
]
_SAMPLE_BYTES = 1 << 18
#: Characters parsed at once. Each column has a cost for each chunk, so wide tables get more.
_CHUNK, _CHUNK_PER_COLUMN = 1 << 22, 1 << 11


class Span(NamedTuple):
    """Whole records of a file."""

    #: As ``tell`` gives it.
    position: int
    length: int
    line: int
    is_first: bool
    is_last: bool


class Text(NamedTuple):
    """A text file whose encoding and layout are known."""

    stored: Stored
    encoding: str
    layout: Layout

    def cells(self, span: Span | None = None) -> Cells:
        """The rows of a span, or of the whole file."""
        layout, block = self.layout, self.layout.block
        with self._body(span) as file:
            size = max(_CHUNK, _CHUNK_PER_COLUMN * len(block.names))
            chunks = iter(lambda: read_records(file, size, layout.dialect), "")
            columns, lines, short = parse(chunks, layout, span.line if span else layout.start)
        header = [] if block.header is None else layout.above[block.header].fields
        cells = self.as_cells(columns, lines, short, span)
        return data_rows(cells, header, block.numeric, span is None or span.is_last)

    def as_cells(
        self, columns: list[Column], lines: Array, short: list[int], span: Span | None
    ) -> Cells:
        """Adds the names, and accounts for the lines above the rows."""
        layout, block = self.layout, self.layout.block
        above = layout.above if span is None or span.is_first else []
        others = [record for i, record in enumerate(above) if i != block.header]
        skipped = [record.line for record in others if filled(record.fields)]
        account = Account("line", skipped, short, len(others) - len(skipped))
        found = Options(layout.dialect.separator, header=block.header is not None)
        return Cells(block.names, columns, lines, self._form(), account, found)

    def utf8(self, span: Span | None) -> Array:
        """The bytes of a span, or of all rows. A file that has them is mapped, and not copied."""
        path, is_utf8 = self.stored.content, codecs.lookup(self.encoding).name.startswith("utf-8")
        if span is None and is_utf8 and isinstance(path, Path) and not self.stored.is_packed:
            content = np.memmap(path, mode="r")
            above = rb"(?:\xef\xbb\xbf)?(?:[^\r\n]*(?:\r\n?|\n|\Z)){%d}" % (self.layout.start - 1)
            match = re.match(above, content.data)
            assert match is not None
            return np.asarray(content[match.end() :])
        with self._body(span) as file:
            return np.frombuffer(file.read().encode(), np.uint8)

    def spans(self, size: int) -> list[Span]:
        """Cuts the rows into spans of about `size` characters."""
        spans: list[Span] = []
        with self._body() as file:
            position, line = file.tell(), self.layout.start
            while text := read_records(file, size, self.layout.dialect):
                spans.append(Span(position, len(text), line, not spans, False))
                position, line = file.tell(), line + count_breaks(text)
        # Footnotes are known by standing last, so the last span must not be a sliver.
        length = sum(span.length for span in spans[-2:])
        return [*spans[:-2], *(s._replace(length=length, is_last=True) for s in spans[-2:][:1])]

    @contextmanager
    def _body(self, span: Span | None = None) -> Iterator[TextIO]:
        with _opened(self.stored, self.encoding, self.layout.start - 1) as file:
            if span is None:
                yield file
            else:
                file.seek(span.position)
                yield io.StringIO(file.read(span.length), newline="")

    def _form(self) -> list[str]:
        dialect, block, above, _ = self.layout
        form = [f"separated by {separator_name(dialect.separator)}"] * (len(block.names) > 1)
        if not codecs.lookup(self.encoding).name.startswith("utf-8"):
            form.append(self.encoding)
        if block.header is None:
            return [*form, "no header"]
        return [*form, f"header on line {above[block.header].line}"]


def open_text(stored: Stored, options: Options, like: Text | None = None) -> Text:
    """Judges the file on its first lines, unless it starts as the file that it is `like`."""
    encoding = options.encoding or _encoding(stored)
    with _opened(stored, encoding, options.skip_rows) as file:
        lines = [file.read(_SAMPLE_BYTES) + file.readline(MAX_CELL)]
        for _ in range(FEWEST_HEAD_RECORDS):
            lines.append(file.readline(MAX_CELL) if sum(map(len, lines)) < MAX_CELL else "")
    head = "".join(lines)
    if like is not None:
        top = [line for record in like.layout.above for line in record.text.splitlines() or [""]]
        if like.layout.block.header is None:
            options = options._replace(header=False)
        elif head.splitlines()[: len(top)] == top:
            return Text(stored, encoding, like.layout)
    layout = find_layout(head, options)
    for record in layout.above:
        check_quotes(record, layout)
    return Text(stored, encoding, layout)


def bytes_per_byte(stored: Stored) -> float:
    """The memory that reading takes for each byte of the file, judged on its start."""
    with stored.open() as file:
        sample = file.read(_SAMPLE_BYTES)
    marks = max(sample.count(mark) for mark in b"\t;,|") + sample.count(b"\n")
    # A cell is held as text with an offset, and then as a number, twice while the frame is made.
    return 1 + 16 * (max(marks, len(sample.split())) + 1) / (len(sample) + 1)


@contextmanager
def _opened(stored: Stored, encoding: str, n_skipped: int) -> Iterator[TextIO]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    with decoding(encoding), io.TextIOWrapper(stored.open(), codec, newline="") as file:
        for _ in itertools.islice(iter(file.readline, ""), n_skipped):
            pass
        yield file


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise ValueError(f"it is not {encoding} text; name its encoding with --encoding") from None


def _encoding(stored: Stored) -> str:
    with stored.open() as file:
        sample = file.read(_SAMPLE_BYTES)
    # Among many lines of digits, chardet takes a few accents for Chinese. UTF-16 is kept whole.
    lines = [sample] if b"\0" in sample else (x for x in sample.splitlines(True) if not x.isascii())
    found = chardet.detect(b"".join(lines), include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise ValueError(
            "it is not text, Parquet, xlsx or npy; save the table as CSV, or name a rare encoding "
            "with --encoding"
        )
    return codecs.lookup(found).name
