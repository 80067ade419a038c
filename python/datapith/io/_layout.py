"""Finds out what separates the fields of a text file, and where its table starts."""

import itertools
import re
from typing import NamedTuple

from ._block import JUDGED_COLUMNS, Block, Rows, filled, find_block
from ._records import Dialect, Record, count_breaks, records
from ._sheet import NoRowsError, Options
from ._spelling import is_number

#: In order of preference. A blank stands for any run of blanks and tabs.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "blanks"}
MAX_FIELDS = 500_000
#: The layout is judged on this many records, or on fewer if they are long.
_HEAD_RECORDS, FEWEST_HEAD_RECORDS, _HEAD_CHARACTERS = 400, 30, 20_000
_ROWS_INSPECTED = 30


class Layout(NamedTuple):
    dialect: Dialect
    block: Block
    #: The records above the first row.
    above: list[Record]
    #: The line on which the rows start.
    start: int


def separator_name(separator: str) -> str:
    return SEPARATORS.get(separator, repr(separator))


def find_layout(head: str, options: Options) -> Layout:
    """The layout that turns the most digits into numbers. `head` follows the skipped lines."""
    if not head.strip():
        raise NoRowsError("it is empty")
    present = [mark for mark in SEPARATORS if mark in head or mark == " "]
    found: list[tuple[tuple[float, bool], Layout]] = []
    for separator in [options.separator] if options.separator else present:
        # The blanks in a table of words are within its cells.
        if separator == " " and any(score == (0, True) for score, _ in found):
            break
        dialect = Dialect(separator, options.quotes)
        top = _first_records(head, dialect, options.skip_rows + 1)
        rows = [_without_comment_sign(record.fields, separator) for record in top]
        block = find_block(rows, options.header)
        if block is None or (len(block.names) == 1 and separator not in (" ", options.separator)):
            continue
        body = [row for row in rows[block.start :] if row]
        is_even = 10 * sum(len(row) == len(block.names) for row in body) >= 9 * len(body)
        whole_header = block.header is not None and len(rows[block.header]) >= len(block.names)
        # Words are separated by blanks too, so only numbers or quotes make that a table.
        is_plausible = block.numeric or (is_even and (separator != " " or '" "' in head))
        if not (is_plausible or options.separator):
            continue
        above = top[: block.start]
        start = above[-1].line + count_breaks(above[-1].text) + 1 if above else top[0].line
        layout = Layout(dialect, block, above, start)
        if separator != " " and _cuts_no_number(body, separator, whole_header, block):
            return layout
        last = rows[-(len(rows) // 2 + 1) :]
        cells = [row[j] for row in last for j in block.numeric if j < len(row)]
        digits = sum(map(str.isdigit, "".join(filter(is_number, cells))))
        # Of wide rows only the first columns were read, and those stand for the rest.
        found.append(((digits * max(1, len(block.names) / JUDGED_COLUMNS), whole_header), layout))
    best = max(found, key=lambda candidate: candidate[0])[1] if found else None
    if best and (len(best.block.names) > 1 or options.separator or "\t" in head):
        return best
    if options.separator:
        raise NoRowsError("it is empty")
    # A single column, in which a blank is part of a name or a cell.
    return find_layout(head, options._replace(separator="\t"))


def _first_records(head: str, dialect: Dialect, line: int) -> list[Record]:
    top, size = [], 0
    for record in itertools.islice(records(head, dialect, line), _HEAD_RECORDS):
        if len(record.fields) > MAX_FIELDS:
            raise ValueError(
                f"line {record.line} has {len(record.fields):,} fields, and the limit for text is "
                f"{MAX_FIELDS:,}; write a row a line, or save the table as npy"
            )
        top.append(record)
        # Preambles can be long, so only lines that are mostly digits count.
        start = record.text[:300]
        size += len(record.text) * (3 * sum(map(str.isdigit, start)) > len(start))
        if len(top) >= FEWEST_HEAD_RECORDS and size > _HEAD_CHARACTERS:
            break
    return top


def _without_comment_sign(fields: list[str], separator: str) -> list[str]:
    """A comment sign before a blank-separated header is not a name."""
    return fields[1:] if separator == " " and fields[:1] == ["#"] else fields


def _cuts_no_number(rows: Rows, separator: str, whole_header: bool, block: Block) -> bool:
    """Whether no other separator can do better: no cell is left holding several numbers."""
    cells = (cell for row in rows[:_ROWS_INSPECTED] for cell in filled(row[:JUDGED_COLUMNS]))
    pieces = (re.split(r"[\s;,|]+", cell) for cell in cells if not is_number(cell))
    if any(len(parts) > 1 and all(map(is_number, parts)) for parts in pieces):
        return False
    # What this separator takes for a title may be the header under another.
    if not block.numeric:
        return block.start <= whole_header
    # Commas between digits may be decimal marks, unless the header has as many.
    return whole_header or (separator != "," and block.start == 0)
