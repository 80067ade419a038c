"""The coordinates and the study area of the spatial subcommand."""

import json
import math
from pathlib import Path
from typing import Any

from .._input.places import AXIS_NAMES, LONLAT, find_axes
from .._prose import named_columns, printable
from ._job import Job, remark


def coordinates(job: Job, target: int | None) -> list[int]:
    """The positions of the coordinates, x first."""
    candidates = job.chosen(target)
    if job.flags["columns"]:
        return candidates
    numeric = [j for j in candidates if job.sheet.frame.dtypes.iloc[j].kind in "iuf"]
    named = (find_axes([job.names[j] for j in candidates], pair) for pair in AXIS_NAMES)
    found = next(([candidates[i] for i in axes] for axes in named if axes), None)
    if found is None and len(numeric) != 2:
        among = named_columns(job.names[j] for j in numeric or candidates)
        raise ValueError(f"pick the coordinates among the {among} with --columns")
    found = found or numeric
    if not is_lonlat(job, found):
        found += [j for j in numeric if job.names[j].lower() == "z" and j not in found][:1]
    remark(f"Took {named_columns(job.names[j] for j in found)} for the coordinates.")
    return found


def is_lonlat(job: Job, axes: list[int]) -> bool:
    """Whether the flags say so, or else the names do and the values can be degrees."""
    if job.flags["lonlat"] is not None:
        return bool(job.flags["lonlat"])
    found = find_axes([job.names[j] for j in axes], LONLAT)
    if found is None or len(axes) != 2:
        return False
    columns = [job.sheet.frame.iloc[:, axes[i]] for i in found]
    # Medians, so that a stray value is reported as such rather than flattening the map.
    sizes = [x.abs().median() if x.dtype.kind in "iuf" else math.inf for x in columns]
    return bool(sizes[0] <= 360 and sizes[1] <= 90)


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
