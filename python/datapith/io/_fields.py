"""Parses the rows of a text file into columns of text, and checks them against the layout."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from .._types import Array
from ._layout import Layout
from ._records import Dialect, Record, count_breaks, is_regular, records
from ._spelling import is_number, parse_number


class _Chunk(NamedTuple):
    #: The table's columns, and a spare one with what stands beyond them. Empty cells are null.
    table: pa.Table
    lines: Array
    #: The lines with too few fields.
    short: list[int]
    next_line: int


def parse(texts: Iterable[str], layout: Layout, line: int) -> tuple[list[Any], Array, list[int]]:
    """The columns with the spare one, each row's line, and the lines that are short."""
    chunks = []
    for text in texts:
        chunks.append(_at_once(text, layout, line) or _one_by_one(text, layout, line))
        line = chunks[-1].next_line
    chunks = chunks or [_one_by_one("", layout, line)]
    return (
        pa.concat_tables(chunk.table for chunk in chunks).columns,
        np.concatenate([chunk.lines for chunk in chunks]),
        [line for chunk in chunks for line in chunk.short],
    )


def _at_once(text: str, layout: Layout, line: int) -> _Chunk | None:
    """Arrow's parser is quick, but takes only rows of one length, and does not count lines."""
    dialect, width = layout.dialect, len(layout.block.names)
    if not is_regular(text, dialect):
        return None
    n_fields = width + (len(next(records(text, dialect)).fields) > width)
    names, content = list(map(str, range(n_fields))), text.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(content) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quotes is not False and '"',
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if n_fields == width:
        table = table.append_column(str(width), pa.nulls(len(table), pa.string()))
    return _Chunk(table, np.arange(line, line + len(table)), [], line + len(table))


def _one_by_one(text: str, layout: Layout, line: int) -> _Chunk:
    width, lines, short = len(layout.block.names), [], []
    cells: list[str | None] = []
    for record in records(text, layout.dialect, line):
        fields = record.fields
        if '"' in record.text:
            check_quotes(record, layout)
        if len(fields) < width:
            short.append(record.line)
        lines.append(record.line)
        cells += fields[:width]
        cells += [None] * (width - len(fields))
        cells.append(next(filter(str.strip, fields[width:]), None))
    flat = pa.array([cell or None for cell in cells], pa.string())
    rows = np.arange(0, len(flat), width + 1)
    table = pa.table({str(j): flat.take(rows + j) for j in range(width + 1)})
    return _Chunk(table, np.array(lines, np.int64), short, line + count_breaks(text))


def check_quotes(record: Record, layout: Layout) -> None:
    """Refuses a quoted cell whose lines look like rows, as when two stray quotes pair up."""
    dialect, block = layout.dialect, layout.block
    if dialect.quotes or not (n_breaks := count_breaks(record.text)):
        return
    n_rows = sum(
        len(line.fields) == len(block.names)
        and all(parse_number(line.fields[j].strip('"')) is not None for j in block.numeric)
        and (not block.numeric or any(is_number(line.fields[j].strip('"')) for j in block.numeric))
        for line in records(record.text, Dialect(dialect.separator, quotes=False))
    )
    # Without numbers to go by, a few lines of prose can pass for rows.
    if n_rows >= (2 if block.numeric else 8) and 2 * n_rows > n_breaks + 1:
        raise ValueError(
            f"a quote opens on line {record.line} and closes on line {record.line + n_breaks}, "
            "but those lines look like rows; pass --no-quotes if they are, or --quotes if they "
            "are one cell"
        )
