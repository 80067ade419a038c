"""Plots as files, drawn without a display."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import matplotlib
from matplotlib.figure import Figure

from .._types import TableLike
from ._draw import draw_panels
from ._style import PANEL_INCHES


def save(panels: Sequence[Any], X: TableLike, file: BinaryIO, format: str) -> None:
    """The panels of a result, side by side."""
    draw_panels(panels, figure := Figure(PANEL_INCHES, layout="constrained"), X)
    # SVG keeps text as text, so that the viewer's fonts can show any script.
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format=format.lstrip("."), dpi=150)
