"""Numbers as people spell them: with either decimal mark, groups of thousands, or a currency."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from .._input.cells import GAPS, Reader, read_cell
from .._prose import quoted

_CURRENCY = "$€£¥₹"


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    mark, group = re.escape(decimal), rf"[{grouping}' \u2019]"
    # In India, the groups above the first thousand have two digits.
    whole = rf"(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+{group}\d{{3}}|\d+)"
    digits = rf"(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+|[dD][-+]\d+)?"
    before, after = rf"(?:[{_CURRENCY}] ?)?", rf"(?: ?[%{_CURRENCY}])?"
    number = rf"(?P<digits>{digits}|(?i:inf(?:inity)?))"
    # Accountants put a negative amount in brackets.
    sign = r"(?:(?P<minus>-)|(?P<bracket>\()|\+)?"
    return re.compile(rf"{before}{sign}{before}{number}{after}(?(bracket)\){after})")


def _reader(decimal: str, grouping: str) -> Reader:
    pattern = _pattern(decimal, grouping)
    plain = str.maketrans(dict.fromkeys(",.' \u2019") | {decimal: ".", "d": "e", "D": "e"})

    def read(cell: Any) -> float | None:
        if not isinstance(cell, str):
            return read_cell(cell)
        text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
        if match := pattern.fullmatch(text):
            size = float(match["digits"].translate(plain))
            return -size if match["minus"] or match["bracket"] else size
        return math.nan if text.lower() in GAPS else None

    return read


#: A cell reader for each decimal mark.
READERS = {".": _reader(".", ","), ",": _reader(",", ".")}


def parse_number(cell: Any, decimal: str = ".") -> float | None:
    """The cell's number, under the other mark if need be: NaN for a gap, and None for a word."""
    number = READERS[decimal](cell)
    return READERS["," if decimal == "." else "."](cell) if number is None else number


def is_number(cell: Any) -> bool:
    return (number := parse_number(cell)) is not None and not math.isnan(number)


class Marks(NamedTuple):
    """What some cells show of their decimal mark."""

    #: How many are numbers only with a decimal point, and only with a decimal comma.
    points: int = 0
    commas: int = 0
    #: A cell such as 1,234, which is another number under each mark.
    doubtful: str | None = None

    @staticmethod
    def of(cells: Iterable[Any]) -> "Marks":
        points, commas, doubtful = 0, 0, None
        for cell in cells:
            if isinstance(cell, str) and ("." in cell or "," in cell):
                point, comma = READERS["."](cell), READERS[","](cell)
                points += point is not None and comma is None
                commas += point is None and comma is not None
                if point is not None and comma is not None and not math.isnan(point):
                    doubtful = doubtful if doubtful and "," in doubtful else cell.strip()
        return Marks(points, commas, doubtful)

    def shown(self) -> str | None:
        return "," if self.commas > self.points else "." if self.points else None

    def error(self) -> ValueError:
        return ValueError(
            f"{quoted(self.doubtful)} may have decimals or thousands; "
            "say which mark starts the decimals with --decimal . or --decimal ,"
        )
