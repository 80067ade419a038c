"""Dates as seconds since 1970, on their own wall clock, from arrays, objects or text."""

import re
from datetime import time
from typing import Any

import numpy as np

from .._types import Array

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
_YEAR_FIRST = re.compile(r"\d{4}([-/.]\d\d?[-/.]\d\d?|-\d\d$|\d{4}T\d)")
YEAR_LAST = re.compile(r"\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d|\d\d?\.\d\d?\.\d{4}")
_NAMED_MONTH = re.compile(
    rf"([a-zA-Z]+,? )?(\d\d?\.?[- /]?{_MONTH}[- /,]*\d\d|{_MONTH}[- ](\d\d?,? )?\d{{4}})"
)
#: The group is the wall clock's reading, without the offset from UTC.
_ISO_DATE = re.compile(
    r"(\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)?)"
    r"(?: ?(?:Z|UTC|[+-]\d\d:\d\d|[+-]\d{4}))?"
)
#: How the digits of whole numbers in each range spell a date.
_DIGITS = {
    (1000, 2999): "{}{}{}{}-01",
    (100001, 299912): "{}{}{}{}-{}{}",
    (10000101, 29991231): "{}{}{}{}-{}{}-{}{}",
}
#: Past this, in the year 5138, a time is counted in milliseconds or a smaller unit.
_LAST_SECOND = 1e11


def is_date_shaped(text: str) -> bool:
    return any(shape.match(text) for shape in (_YEAR_FIRST, YEAR_LAST, _NAMED_MONTH))


def look_like_dates(probe: list[str]) -> bool:
    return 2 * sum(map(is_date_shaped, probe)) > len(probe)


def seconds(times: Array) -> Array:
    """Of dates or durations."""
    zero = np.zeros((), times.dtype)
    elapsed = times.astype(np.result_type(zero, np.zeros((), f"{times.dtype.kind}8[s]"))) - zero
    found: Array = elapsed / np.timedelta64(1, "s")
    return found


def iso_seconds(labels: list[Any]) -> Array | None:
    """If all labels are dates or times, or spell them as ISO 8601 does. It needs no pandas."""
    readings = []
    for label in labels:
        text = f"1970-01-01T{label}" if isinstance(label, time) else str(label).strip()
        if not (match := _ISO_DATE.fullmatch(text)):
            return None
        readings.append(match[1])
    try:
        return seconds(np.array(readings, "datetime64[us]"))
    except ValueError:
        return None


def numbers_as_seconds(values: Array) -> Array:
    """Numbers that are declared dates: years, days as in 20240131, or time since 1970."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    for (least, most), spelling in _DIGITS.items():
        if least <= low and high <= most and (known % 1 == 0).all():
            distinct, places = np.unique(known.astype(np.int64), return_inverse=True)
            texts = [spelling.format(*str(number)) for number in distinct.tolist()]
            if (found := iso_seconds(texts)) is not None:
                dates = np.full(len(values), np.nan)
                dates[np.isfinite(values)] = found[places]
                return dates
    unit = next((1000.0**k for k in range(4) if max(-low, high) < _LAST_SECOND * 1000.0**k), 1.0)
    return values / unit
