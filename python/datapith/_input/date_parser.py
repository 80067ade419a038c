"""Reads a column of text as dates, with pandas' parser. It never guesses at day and month."""

import re
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from .._prose import quoted
from .dates import YEAR_LAST, is_date_shaped, look_like_dates

_SHORT_YEAR = re.compile(r"^(\d\d?[-/. ]?(?:\d\d?|[a-zA-Z]+)[-/. ])(\d\d)(?=\s|$)")
#: The spellings that one column may mix, such as with and without a time.
_MOST_FORMATS = 6


class Dates(NamedTuple):
    #: None if the column stays text.
    values: Any = None
    #: The order that the cells show, if they have day and month in digits before the year.
    dayfirst: bool | None = None
    #: Why a column that looks like dates stays text.
    doubt: str | None = None


def read_dates(
    cells: pd.Series, dayfirst: bool | None, remedy: str = "pass --dayfirst or --monthfirst"
) -> Dates:
    """`cells` are trimmed text or missing, and not all missing. The `remedy` settles an order."""
    probe = cells.dropna().iloc[:: 1 + cells.count() // 16].tolist()
    if not look_like_dates(probe):
        return Dates()
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(np.asarray(distinct, object))
    has_order = any(map(YEAR_LAST.match, probe))
    orders = [False, True] if has_order and dayfirst is None else [bool(dayfirst)]
    readings = {order: _parsed(texts, order) for order in orders}
    whole = [order for order, dates in readings.items() if dates.notna().all()]
    if not whole:
        best = max(readings.values(), key=lambda dates: dates.count())
        if 2 * best.count() < len(best):
            return Dates()
        return Dates(doubt=f"{quoted(texts[best.isna()].iloc[0])} is no date like the others")
    if len(whole) == 2 and (differ := readings[False] != readings[True]).any():
        return Dates(
            doubt=f"{quoted(texts[differ].iloc[0])} may have the day or the month first; {remedy}"
        )
    values = readings[whole[0]].array.take(codes, allow_fill=True)
    return Dates(values, whole[0] if has_order and len(whole) == 1 else None)


def _parsed(texts: pd.Series, dayfirst: bool) -> pd.Series:
    """NaT where a text is no date. Each round takes its format from the first text left."""
    parts, left = [], texts
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(_MOST_FORMATS):
            if len(left) and (format := _format(left.iloc[0], dayfirst)):
                parts.append(_in_format(left, format).dropna())
                left = left.drop(parts[-1].index)
            # A text that its own format does not read is no date.
            left = left.iloc[1:] if len(left) and not (format and len(parts[-1])) else left
    parts = [part for part in parts if len(part)]
    if len({part.dt.tz is None for part in parts}) != 1:
        return pd.Series(pd.NaT, texts.index)
    dates = pd.concat(parts)
    return (pd.to_datetime(dates, utc=True) if dates.dtype == object else dates).reindex(
        texts.index
    )


def _in_format(texts: pd.Series, format: str) -> pd.Series:
    """Times with several offsets, as around a change of the clocks, are given in UTC."""
    try:
        dates = pd.to_datetime(texts, format=format, errors="coerce")
    except ValueError:
        dates = texts
    if dates.dtype.kind == "M":
        return dates
    return pd.to_datetime(texts, format=format, errors="coerce", utc=True)


def _format(text: str, dayfirst: bool) -> str | None:
    if re.match(r"\d{4}-\d\d(-\d\d([T ][\d:.]+(Z|[-+][\d:]+)?)?)?$", text):
        return "ISO8601"
    has_order = bool(YEAR_LAST.match(text))
    if len(text) > 64 or not is_date_shaped(text):
        return None
    # pandas finds no format for a year of two digits, and can miss one with AM or PM.
    example, is_short = _SHORT_YEAR.subn(r"\g<1>2000", text)
    example = re.sub(r"(?i)\d\d?(:[\d:.]+ ?)[ap]m\b", r"11\1AM", example)
    format: str | None = guess_datetime_format(example, dayfirst and has_order)
    if format is None or (has_order and format.startswith("%d") != dayfirst):
        return None
    return format.replace("%Y", "%y") if is_short else format
