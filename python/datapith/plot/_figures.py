"""Plots as files, drawn without a display."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import matplotlib
from matplotlib.figure import Figure

from .._types import TableLike
from ._draw import draw
from ._style import PANEL_INCHES


def save(results: Sequence[Any], X: TableLike, file: BinaryIO, format: str) -> None:
    """One panel for each result, side by side."""
    width, height = PANEL_INCHES
    figure = Figure((width * len(results), height), layout="constrained")
    for result, ax in zip(results, figure.subplots(1, len(results), squeeze=False)[0], strict=True):
        draw(result, ax, X=X)
    # SVG keeps text as text, so that the viewer's fonts can show any script.
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format=format.lstrip("."), dpi=150)
