"""Knows coordinates by their names."""

import re
from collections.abc import Sequence

from .._types import TableLike
from .table import Table, as_table


def _named(*words: str) -> re.Pattern[str]:
    """One of the words, alone or as a part of a name such as "site_lon" or "decimalLatitude"."""
    start, end = r"(.*[\W_]|(?-i:.*[a-z](?=[A-Z])))?", r"(\s*[\W_][a-z].*)?"
    return re.compile(rf"{start}({'|'.join(words)}){end}", re.IGNORECASE)


LONLAT = (_named("lon", "long", "lng", "longitude"), _named("lat", "latitude"))
#: The names of an x and a y axis, the likeliest first.
AXIS_NAMES = [
    (_named("x", "xloc", "xcoord"), _named("y", "yloc", "ycoord")),
    (_named("east", "easting"), _named("north", "northing")),
    LONLAT,
]


def find_axes(names: Sequence[str], patterns: Sequence[re.Pattern[str]]) -> list[int] | None:
    """The positions of the x and the y axis, if just one name fits each."""
    x, y = ([j for j, name in enumerate(names) if pattern.fullmatch(name)] for pattern in patterns)
    return x + y if len(x) == len(y) == 1 and x != y else None


def as_points(points: TableLike, lonlat: bool) -> Table:
    """The coordinates. On the globe the longitude comes first, wherever a frame has it."""
    table = as_table(points, "points")
    names = table.names or []
    if lonlat and len(names) == 2 and find_axes(names, LONLAT) == [1, 0]:
        return table._replace(values=table.values[:, ::-1], names=names[::-1], columns=None)
    return table
