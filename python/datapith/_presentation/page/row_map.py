"""The map of the rows, by group and by target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import _native
from ..._input.target import Target
from ..._prose import number, spelt
from ..._types import Array
from ..html import Html, joined, tag
from ..words.rows import Shown, TargetScale
from .marks import headed
from .subject import Subject

if TYPE_CHECKING:
    from ..._results.representatives import Representatives

_SIZE, _MARGIN, _LABEL = np.array([440, 340]), 16, 9
_COLORS = ["#1f5fa8", "#d95f02", "#1b9e77", "#b5338a", "#7a5c00"]
_COLORS += ["#c62828", "#2b8cc4", "#6a51a3", "#5f8a10", "#39404a"]
_GREY = "#a9b0b8"
#: Paths around a point: a disc, a square, a triangle, a diamond, a plus and a cross. The first
#: ten marks all differ in their shape, or in being filled, as well as in their colour.
_DISC = "m-2.2 0a2.2 2.2 0 1 0 4.4 0a2.2 2.2 0 1 0-4.4 0"
_SHAPES = (_DISC, "m-2-2h4v4h-4z", "m0-2.6l2.6 4.6h-5.2z", "m0-2.8l2.8 2.8-2.8 2.8-2.8-2.8z")
_STROKES = ("m-3 0h6m-3-3v6", "m-2.2-2.2l4.4 4.4m0-4.4l-4.4 4.4")
_MARKS = [(shape, True) for shape in _SHAPES] + [(own, False) for own in _STROKES + _SHAPES]
_MOST_CLASSES = len(_MARKS)


def _dots(points: Array, mark: int | None) -> Html:
    """Points with the mark of this number, or as small grey discs."""
    if mark is None:
        shape, paint = "h0", {"stroke": _GREY, "stroke_width": 3, "stroke_linecap": "round"}
    else:
        shape, is_filled = _MARKS[mark % len(_MARKS)]
        color = _COLORS[(mark + mark // len(_MARKS)) % len(_COLORS)]
        paint = {"fill": color} if is_filled else {"fill": "none", "stroke": color}
    return tag("path", d="".join(f"M{x:.1f} {y:.1f}{shape}" for x, y in points.tolist()), **paint)


def key(mark: int | None) -> Html:
    return tag("svg.key", _dots(np.zeros((1, 2)), mark), viewBox="-4 -4 8 8", aria_hidden="true")


def figures(
    subject: Subject, result: Representatives, groups: list[Shown], unusual: dict[str, int]
) -> Html:
    marked = [own.row for own in groups] + list(unusual.values())
    found = _native.map_rows(subject.table, result._model, marked, n_jobs=subject.n_jobs)
    rows, points = found["rows"], _fitted(found["places"])
    if len(rows) <= len(marked):
        return Html()
    if result.stand_ins is None:
        owners, keys = result.labels[rows], [int(own.name) for own in groups]
    else:
        owners, keys = result.stand_ins[rows], [own.row for own in groups]
    dots = [_dots(points[~np.isin(owners, keys)], None)]
    dots += [_dots(points[owners == own], mark) for mark, own in enumerate(keys)]
    labels = _labels(points[: len(marked)], [*(own.name for own in groups), *unusual], len(groups))
    caption = "Numbers mark the rows that stand for the groups"
    caption += ", and letters the unusual rows." if unusual else "."
    drawn = [_figure("By group", [dots, labels], caption)]
    if subject.scale is not None and subject.target is not None:
        drawn.append(_by_target(points, rows, subject.scale, subject.target))
    n_rows = len(subject.table.values)
    lead = "Each mark is a row, placed near the rows that are most like it. The axes and the "
    lead += "distances between islands have no meaning."
    if len(rows) < n_rows:
        lead += f" {len(set(rows.tolist())):,} of the {n_rows:,} rows are drawn, and no row twice."
    return headed("A map of the rows", lead, tag("div.panels.maps", drawn))


def _fitted(places: Array) -> Array:
    """The layout, scaled to fill the picture."""
    low, extent = places.min(axis=0), np.ptp(places, axis=0)
    shares = np.where(extent > 0, (places - low) / np.where(extent > 0, extent, 1), 0.5)
    fitted: Array = _MARGIN + shares * (_SIZE - 2 * _MARGIN)
    return fitted


def _labels(points: Array, names: list[str], n_round: int) -> Iterator[Html]:
    """Each label lies on its point, or else at the nearest free place with a line to it."""
    turns = np.arange(200)
    spiral = (
        5 * np.sqrt(turns)[:, None] * np.column_stack([np.cos(2.4 * turns), np.sin(2.4 * turns)])
    )
    taken = np.empty((0, 2))
    for i, (point, name) in enumerate(zip(points, names, strict=True)):
        tries = (point + spiral).clip(_LABEL, _SIZE - _LABEL)
        gaps = np.linalg.norm(tries[:, None] - taken, axis=2).min(axis=1, initial=np.inf)
        place = tries[np.argmax(gaps > 2.1 * _LABEL)]
        taken, (x, y) = np.vstack([taken, place]), place.round(1).tolist()
        yield tag("path", d=f"M{point[0]:.1f} {point[1]:.1f}L{x} {y}", stroke="#000")
        if i < n_round:
            yield tag("circle", cx=x, cy=y, r=_LABEL, fill="#fff", stroke="#000")
        else:
            yield tag("path", d=f"M{x} {y}m-7-7h14v14h-14z")
        yield tag("text", name, x=x, y=y, fill="#000" if i < n_round else "#fff")


def _by_target(points: Array, rows: Array, scale: TargetScale, target: Target) -> Html:
    values = target.values[rows]
    kinds: list[tuple[str, Array, int | None]]
    if isinstance(scale.whole, dict):
        codes = {label: code for code, label in enumerate(target.classes or ())}
        labels = list(scale.whole)[:_MOST_CLASSES]
        marks = range(len(labels)) if scale.focus is None else (6, 1)
        each = zip(labels, marks, strict=True)
        kinds = [(spelt(own), values == codes.get(own, own), mark) for own, mark in each]
        if len(scale.whole) > len(labels):
            kinds.append(("others", ~np.any([own[1] for own in kinds], axis=0), None))
    else:
        low, high = np.nanquantile(target.values, [0.25, 0.75], method="nearest")
        kinds = [
            (f"under {number(low)}", values < low, 6),
            (
                " to ".join(dict.fromkeys(map(number, (low, high)))),
                (low <= values) & (values <= high),
                None,
            ),
            (f"over {number(high)}", values > high, 1),
        ]
    kinds = [own for own in kinds if own[1].any()]
    dots = [_dots(points[chosen], mark) for _, chosen, mark in kinds]
    legend = ([tag("span.cell", key(mark), " ", name), " "] for name, _, mark in kinds)
    return _figure(f"By {scale.name}", dots, joined(legend))


def _figure(title: str, marks: Any, caption: str) -> Html:
    box = "0 0 {} {}".format(*_SIZE)
    picture = tag("svg.map", marks, viewBox=box, role="img", aria_label=f"The rows. {title}")
    return tag("figure", tag("h4", title), picture, tag("figcaption.quiet", caption))
