"""Finds out what separates the fields of a text file."""

import csv
import re

from ._block import Block, Rows, filled, find_block
from ._sheet import NO_NUMBERS, Options
from ._spelling import is_number

#: In order of preference. A blank stands for any run of blanks and tabs.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "blanks"}
_ROWS_INSPECTED = 30


def separator_name(separator: str) -> str:
    return _SEPARATORS.get(separator, repr(separator))


def split(lines: list[str], separator: str) -> Rows:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
    # A comment sign before a blank-separated header is not a name.
    return [row[1:] if separator == " " and row[:1] == ["#"] else row for row in rows]


def find_layout(lines: list[str], options: Options) -> tuple[str, Rows, Block]:
    """The separator that turns the most digits into numbers, with the rows and block it gives."""
    present = [mark for mark in _SEPARATORS if mark == " " or any(mark in line for line in lines)]
    found = []
    for separator in [options.separator] if options.separator else present:
        rows = [*[[]] * options.skip_rows, *split(lines, separator)]
        block = find_block(rows, options.header)
        if block is None or (len(block.names) == 1 and separator not in (" ", options.separator)):
            continue
        last = rows[-(len(lines) // 2 + 1) :]
        cells = [row[j] for row in last for j in block.numeric if j < len(row)]
        digits = sum(map(str.isdigit, "".join(filter(is_number, cells))))
        whole_header = block.header is not None and len(rows[block.header]) >= len(block.names)
        found.append(((digits, whole_header), (separator, rows, block)))
        if separator != " " and _cuts_no_number(rows[block.start :], separator, whole_header):
            return separator, rows, block
    if not found:
        raise ValueError(NO_NUMBERS + "; if it has one, name its separator with --separator")
    separator, rows, block = max(found, key=lambda candidate: candidate[0])[1]
    if len(block.names) == 1 and not options.separator and "\t" not in "".join(lines):
        # In a single column, a blank is part of a name or a cell.
        return find_layout(lines, options._replace(separator="\t"))
    return separator, rows, block


def _cuts_no_number(rows: Rows, separator: str, whole_header: bool) -> bool:
    """Whether no other separator can do better: no cell is left holding several numbers."""
    cells = (cell for row in rows[:_ROWS_INSPECTED] for cell in filled(row))
    pieces = (re.split(r"[\s;,|]+", cell) for cell in cells if not is_number(cell))
    if any(len(parts) > 1 and all(map(is_number, parts)) for parts in pieces):
        return False
    # Commas between digits may be decimal marks, unless the header has as many.
    return separator != "," or whole_header
