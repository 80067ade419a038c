"""The coordinates and the study area of the spatial subcommand."""

import json
import re
from pathlib import Path
from typing import Any

from .._prose import named_columns, printable
from ._job import Job, remark


def _named(*words: str) -> re.Pattern[str]:
    return re.compile(rf"(.*[\W_])?({'|'.join(words)})([\W_][a-z].*)?", re.IGNORECASE)


_AXIS_NAMES = [
    (_named("x", "xloc", "xcoord"), _named("y", "yloc", "ycoord")),
    (_named("east", "easting"), _named("north", "northing")),
    (_named("lon", "long", "lng", "longitude"), _named("lat", "latitude")),
]


def coordinates(job: Job, target: int | None) -> list[int]:
    """The positions of the coordinates, x first."""
    candidates = job.chosen(target)
    if job.flags["columns"]:
        return candidates
    numeric = [j for j in candidates if job.sheet.frame.dtypes.iloc[j].kind in "iuf"]
    named = (
        [[j for j in candidates if pattern.fullmatch(job.names[j])] for pattern in pair]
        for pair in _AXIS_NAMES
    )
    found = next((x + y for x, y in named if len(x) == len(y) == 1 and x != y), None)
    if found is None and len(numeric) != 2:
        among = named_columns(job.names[j] for j in numeric or candidates)
        raise ValueError(f"pick the coordinates among the {among} with --columns")
    found = found or numeric
    found += [j for j in numeric if job.names[j].lower() == "z" and j not in found][:1]
    remark(f"Took {named_columns(job.names[j] for j in found)} for the coordinates.")
    return found


def read_window(text: str) -> Any:
    """A rectangle or box from its limits, or the GeoJSON in a file."""
    try:
        limits = [float(limit) for limit in text.split(",")]
    except ValueError:
        try:
            return json.loads(Path(text).expanduser().read_bytes())
        except ValueError as error:
            raise ValueError(f"--window {printable(text)} is not GeoJSON: {error}") from None
    if len(limits) not in (4, 6):
        raise ValueError("--window takes x_low,x_high,y_low,y_high, and two more limits for z")
    return list(zip(limits[::2], limits[1::2], strict=True))
