"""Settles what the pieces of a streamed table, each read by itself, have found differently."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from .._prose import listed, quoted
from ._sheet import Hints, Sheet

_TEXT, _EMPTY = "text", "nothing"
_TYPES = {"b": "truth values", "M": "dates"}


def agreed_spelling(sheets: Sequence[Sheet], name: str) -> Hints:
    """The decimal mark and the order of dates, as far as any piece shows them."""

    def agreed(option: str, flags: str) -> Any:
        shown = {getattr(sheet.found, option) for sheet in sheets} - {None}
        if len(shown) > 1:
            raise ValueError(f"the parts of {name} seem to be spelled differently; pass {flags}")
        return next(iter(shown), None)

    return Hints(agreed("decimal", "--decimal"), agreed("dayfirst", "--dayfirst or --monthfirst"))


class Dispute(NamedTuple):
    """The columns whose type differs between pieces. Only text can hold all their cells."""

    text_columns: frozenset[str]
    #: The positions of the pieces that read any of them as something else.
    misread: list[int]
    doubts: list[str]


def disputed_types(sheets: Sequence[Sheet]) -> Dispute:
    """Only pieces of text files are compared, since other formats store their types."""
    pieces: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for i, sheet in enumerate(sheets):
        if sheet.found.separator and len(sheet.frame):
            for name, column in sheet.frame.items():
                pieces[name][_type(column)].append(i)
    columns, misread, doubts = set[str](), set[int](), []
    for name, by_type in pieces.items():
        types = sorted(by_type.keys() - {_EMPTY})
        # A piece with nothing but "none" or "unknown" takes them for gaps, yet in text they count.
        if len(types) > 1 or by_type.keys() == {_TEXT, _EMPTY}:
            columns.add(name)
            misread.update(i for kind, own in by_type.items() if kind != _TEXT for i in own)
        if len(types) > 1:
            doubts.append(f"Column {quoted(name)} is read as text: its parts hold {listed(types)}.")
    return Dispute(frozenset(columns), sorted(misread), doubts)


def _type(column: pd.Series) -> str:
    """Numbers with a few stray words among them are objects, but count as numbers."""
    if not column.count():
        return _EMPTY
    if column.dtype.kind == "O" and pd.api.types.infer_dtype(column) == "string":
        return _TEXT
    return _TYPES.get(column.dtype.kind, "numbers")
