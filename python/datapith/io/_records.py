"""Cuts text into records and fields, and knows the line of each.

A quote opens a cell only at the start of a field, and only if its partner ends a field. Any other
quote is a character like the rest, so a stray one cannot swallow the lines below it.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import pyarrow as pa
import pyarrow.compute as pc

#: A quote that has not closed after this many characters is taken for a stray one.
MAX_CELL = 1 << 24
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_INSIDE_QUOTES = r'[^"]*(?:""[^"]*)*'


class Dialect(NamedTuple):
    #: A blank stands for any run of blanks and tabs.
    separator: str
    #: Whether quotes enclose cells. None is yes, unless they would enclose whole rows.
    quotes: bool | None = None


class Record(NamedTuple):
    line: int
    fields: list[str]
    #: As it stands in the file. It spans lines if a quoted cell does.
    text: str


class _Patterns(NamedTuple):
    field: re.Pattern[str]
    #: A quoted cell. Its group takes part if the text ends inside it.
    cell: re.Pattern[str]
    #: For RE2: text with one record a line, whose quotes and blanks need no thought.
    regular: str


@functools.cache
def _patterns(separator: str) -> _Patterns:
    is_blank = separator == " "
    marks, pad = (r" \t", "") if is_blank else (re.escape(separator), " *")
    close = rf'"{pad}(?=[{marks}\r\n]|\Z)'
    plain, quoted = rf'[^" {marks}\r\n][^{marks}\r\n]*', r'"(?:[^"\r\n]|"")*"'
    if is_blank:
        field = rf'[ \t]*(?:"({_INSIDE_QUOTES}){close}|([^ \t\r\n]*))[ \t]*(\r\n?|\n|\Z)?'
        regular = rf"\A(?:(?:{quoted}|{plain})(?: (?:{quoted}|{plain}))*(?:\r\n?|\n|\z))*\z"
    else:
        field = rf'(?: *"({_INSIDE_QUOTES}){close}|([^{marks}\r\n]*))(?:[{marks}]|(\r\n?|\n|\Z))'
        one = rf"(?:{quoted}| *(?:{plain})?)"
        regular = rf"\A{one}(?:[{marks}\r\n]{one})*\z"
    cell = rf'(?<![^{marks}\r\n]){pad}"{_INSIDE_QUOTES}(?:{close}|(\Z))'
    return _Patterns(re.compile(field), re.compile(cell), regular)


def count_breaks(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def records(text: str, dialect: Dialect, line: int = 1) -> Iterator[Record]:
    """The records of `text`, which starts on that `line`. An empty line is one too."""
    position, field = 0, _patterns(dialect.separator).field
    while position < len(text):
        whole = _LINE.match(text, position)
        assert whole is not None
        if dialect.quotes is False or '"' not in whole[1]:
            yield Record(line, _split(whole[1], dialect.separator), whole[1])
            position, line = whole.end(), line + 1
            continue
        fields = []
        for match in field.finditer(text, position):
            fields.append(match[2] if match[1] is None else match[1].replace('""', '"'))
            if match[3] is not None:
                break
        spelled = text[position : match.start(3)]
        yield Record(line, fields, spelled)
        position, line = match.end(), line + 1 + count_breaks(spelled)


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return list(filter(None, line.replace("\t", " ").split(" ")))
    return line.split(separator) if line else []


def is_regular(text: str, dialect: Dialect) -> bool:
    """Whether any CSV parser would find the same fields as `records`, with a record a line."""
    if not dialect.separator.isascii():
        return False
    if dialect.separator != " " and (dialect.quotes is False or '"' not in text):
        return True
    whole = pa.scalar(text.encode(), pa.large_binary())
    return bool(pc.match_substring_regex(whole, _patterns(dialect.separator).regular).as_py())


def read_records(file: TextIO, size: int, dialect: Dialect) -> str:
    """The next `size` characters or so, up to the end of a record."""
    text = file.read(size) + file.readline()
    if dialect.quotes is False or '"' not in text or is_regular(text, dialect):
        return text
    parts, room, cell = [text], MAX_CELL, _patterns(dialect.separator).cell
    while room > 0 and any(match[1] is not None for match in cell.finditer(text)):
        if not (line := file.readline()):
            break
        parts.append(line)
        # Inside a cell, it does not matter what came since the opening quote.
        text, room = '"\n' + line, room - len(line)
    return "".join(parts)
