"""Point patterns in words."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._prose import counted, listed, number
from .finding import Finding, verdict_of

if TYPE_CHECKING:
    from ..._results.spatial import FunctionalMorisita, MorisitaIndex


def cell_size_title(result: MorisitaIndex) -> str:
    return "cell diagonal (km)" if result._map.lonlat else "cell diagonal"


def _evidence(titles: list[str], columns: list[Any], result: Any) -> list[list[str]]:
    rows = zip(np.column_stack(columns), result.low, result.high, result.verdicts, strict=True)
    return [[*titles, "by chance", "verdict"]] + [
        [*map(number, cells), f"{number(low)} to {number(high)}" if low <= high else "", verdict]
        for cells, low, high, verdict in rows
    ]


def _tally(verdicts: Sequence[str], noun: str) -> str:
    counts = [f"{verdict} at {count}" for verdict, count in Counter(verdicts).most_common()]
    return f"{listed(counts)} of {counted(len(verdicts), noun)}"


def index(result: MorisitaIndex) -> Finding:
    chance = "" if math.isnan(result.p_value) else f" (p = {result.p_value:.2g})"
    detail = f"{counted(result.n_samples, 'point')}: {_tally(result.verdicts, 'scale')}."
    for verdict in ("clustered", "regular"):
        sizes = result.cell_diagonal[np.array(result.verdicts) == verdict]
        if len(sizes) and result.pattern == verdict:
            span = " to ".join(dict.fromkeys(map(number, (sizes.min(), sizes.max()))))
            unit = " km across" if result._map.lonlat else " across, in the coordinates' unit"
            detail += f" They are {verdict} in cells that are {span}{unit}."
    columns = [result.scales, result.cell_diagonal, result.index]
    table = _evidence(["cells per axis", cell_size_title(result), "index"], columns, result)
    return Finding("Pattern", f"{result.pattern}{chance}{verdict_of(result)}", detail, table)


def functional(result: FunctionalMorisita) -> Finding:
    headline = f"high values are {_tally(result.verdicts, 'threshold')}{verdict_of(result)}"
    detail = f"Against the same values shuffled among the {counted(result.n_samples, 'point')}."
    columns = [result.thresholds, result.counts, result.slopes]
    table = _evidence(["threshold", "points", "slope"], columns, result)
    return Finding("Pattern", headline, detail, table)
