"""Bars and histograms. Their text is HTML, so that it wraps and scales with the page."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._types import Array
from ..html import Html, joined, tag
from ..words.rows import TargetScale


class Bar(NamedTuple):
    """One line of a chart."""

    label: Any
    value: float
    figure: str
    aside: str = ""
    #: The part of the value that is pale, since it is not this line's own.
    base: float = 0.0


def bar(
    value: float, span: tuple[float, float], base: float = 0.0, line: float | None = None
) -> Html:
    """A bar from zero, on a scale that has this `span`. `line` marks a value to compare with."""

    def at(x: float) -> float:
        low, high = span
        return 100 * min(max((x / 2 - low / 2) / (high / 2 - low / 2), 0), 1) if high > low else 0

    def stretch(name: str, *ends: float) -> Html:
        left, right = sorted(map(at, ends))
        return tag(name, style=f"left:{left:.3g}%;width:{right - left:.3g}%")

    if math.isnan(value):
        return tag("span.bar")
    base = min(base, value) if base > 0 else 0.0
    mark = None if line is None else tag("s", style=f"left:{at(line):.3g}%")
    return tag("span.bar", stretch("u", 0, base) if base else None, stretch("i", base, value), mark)


def span_of(values: Sequence[float]) -> tuple[float, float]:
    """The shortest scale that holds zero and the values."""
    known = [0.0, *(value for value in values if math.isfinite(value))]
    return min(known), max(known)


def target_span(scale: TargetScale, values: Sequence[float]) -> tuple[float, float]:
    """Shares are drawn out of 100%, unless all are so small that they would vanish."""
    span = span_of(values)
    return (0, 1) if isinstance(scale.whole, dict) and span[1] > 0.1 else span


def bars(
    lines: Sequence[Bar],
    span: tuple[float, float],
    line: float | None = None,
    spec: str = "div.bars",
) -> Html:
    def cells(own: Bar) -> Html:
        drawn = bar(own.value, span, own.base, line)
        return joined(
            tag("span", own.label), drawn, tag("span.figure", own.figure), tag("small", own.aside)
        )

    return tag(spec, map(cells, lines))


def histogram(counts: Array) -> Html:
    """A bin that holds any row is visible."""
    heights = (20 * counts / counts.max()).round().clip(counts > 0).astype(int).tolist()
    path = "".join(f"M{10 * i} 20h9v-{top}h-9z" for i, top in enumerate(heights) if top)
    box = {"viewBox": f"0 0 {10 * len(heights) - 1} 20", "preserveAspectRatio": "none"}
    return tag("svg.histogram", tag("path", d=path), **box, role="img", aria_label="histogram")


def sparkline(counts: Array) -> str:
    """A histogram as text, which takes a tenth of the bytes."""
    return "".join("▁▂▃▄▅▆▇█"[top] for top in (7 * counts // counts.max()).tolist())


def headed(title: str, lead: str, *content: Any) -> Html:
    """A picture with its title, and a sentence on how to read it."""
    return joined(tag("h3", title), tag("p.lead", lead) if lead else None, content)
