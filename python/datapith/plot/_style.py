"""What the plots share."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from .._prose import printable

PANEL_INCHES = (6.4, 4.2)
_CHARACTERS_ACROSS = 55
MAIN, ACCENT, MUTED = "#1f5fa8", "#d95f02", "#9aa0a6"


def title(ax: Axes, text: str) -> None:
    ax.set_title(printable(text, 80), parse_math=False, usetex=False)


def name_ticks(axis: Axis, names: Sequence[object], places: Sequence[int] | None = None) -> None:
    """Names come from the user, so they are never read as mathematics."""
    labels = [printable(name, 22) for name in names]
    style: dict[str, Any] = {"parse_math": False, "usetex": False}
    if len(labels) * (1 + max(map(len, labels))) > _CHARACTERS_ACROSS:
        style |= {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": "small"}
    axis.set_ticks(places or range(len(labels)), labels, **style)


def plain_log_ticks(axis: Axis) -> None:
    """Labels such as 2, 5 and 10 on a logarithmic axis, however short it is."""
    low, high = sorted(axis.get_view_interval())
    steps = (1,) if high > 300 * low else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=steps) if high > 8 * low else MaxNLocator(6))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def whole_ticks(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def say(ax: Axes, text: str) -> None:
    """Stands in for a plot when there is nothing to draw."""
    ax.text(0.5, 0.5, text, ha="center", va="center", color=MUTED, transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
