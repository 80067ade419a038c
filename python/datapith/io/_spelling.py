"""Numbers as people spell them: with either decimal mark, groups of thousands, or a currency."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from .._input.cells import GAPS, Reader, read_cell
from .._prose import quoted


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    mark = re.escape(decimal)
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{grouping}' \u2019]\d{{3}})+|\d+)"
    digits = rf"(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"([-+]?)(?:[$€£¥] ?)?({digits}|(?i:inf(?:inity)?))(?: ?[%$€£¥])?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def _reader(decimal: str) -> Reader:
    pattern = _PATTERNS[decimal]
    plain = str.maketrans(dict.fromkeys(",.' \u2019") | {decimal: "."})

    def read(cell: Any) -> float | None:
        if not isinstance(cell, str):
            return read_cell(cell)
        text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
        if match := pattern.fullmatch(text):
            return float(match[1] + match[2].translate(plain))
        return math.nan if text.lower() in GAPS else None

    return read


#: A cell reader for each decimal mark.
READERS = {decimal: _reader(decimal) for decimal in _PATTERNS}


def either(cell: Any) -> float | None:
    """The cell's number under either decimal mark: NaN for a gap, and None for a word."""
    number = READERS["."](cell)
    return READERS[","](cell) if number is None else number


def is_number(cell: Any) -> bool:
    return (number := either(cell)) is not None and not math.isnan(number)


def decimal_mark(columns: Sequence[Sequence[Any]], separator: str | None) -> str:
    """The mark that the cells show. Fails if it could as well group thousands."""
    votes = {".": 0, ",": 0}
    doubtful = None
    for column in columns:
        texts = [cell.strip() for cell in column if isinstance(cell, str)]
        for cell in (cell for cell in texts if "." in cell or "," in cell):
            point, comma = READERS["."](cell), READERS[","](cell)
            if (point is None) != (comma is None):
                votes["," if point is None else "."] += 1
            elif point is None or math.isnan(point):
                continue
            elif "," in cell or (separator == ";" and any(map(str.isdigit, texts))):
                doubtful = cell
    if any(votes.values()) or doubtful is None or separator == ",":
        return "," if votes[","] > votes["."] else "."
    if separator == ";" and "," in doubtful:
        return ","
    raise ValueError(
        f"{quoted(doubtful)} may have decimals or thousands; "
        "say which mark starts the decimals with --decimal . or --decimal ,"
    )
