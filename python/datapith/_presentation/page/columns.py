"""What the kept columns carry, how the target moves with them, and which follow from which."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import _native
from ..._input.target import class_shares
from ..._prose import called, counted, spelt
from ..._types import Fields
from ..html import Html, joined, tag
from ..words.columns import names_of, reported
from ..words.rows import TargetScale
from .marks import Bar, bars, headed, target_span
from .subject import Subject

if TYPE_CHECKING:
    from ..._results.features import FeatureSelection

#: The steps of the curve that are named, and the further ones that are not.
_NAMED_STEPS, _LATER_STEPS = 15, 4
_MOST_TRENDS = 12
#: The boxes on one side of a link, and the lines of boxes in all links.
_MOST_BOXES, _MOST_LINES = 6, 30
#: From this share, a column is drawn as following from others.
_LINKED = 0.5


def title(subject: Subject) -> str:
    has_target = subject.columns is not None and subject.columns.method == "relevance"
    if has_target and subject.scale is not None:
        return f"What predicts {subject.scale.name}"
    return "Which columns matter"


def section(subject: Subject) -> Html:
    if subject.columns is None:
        return Html()
    result = reported(subject.columns)
    return joined(_curve(result), _trends(result, subject), _links(result))


def gains(result: FeatureSelection) -> dict[int, float]:
    """What each kept column adds to the share that those before it explain, by position."""
    if result.score_name != "explained":
        return {}
    # Rounded first, so that they add up to the curve as it is shown.
    steps = np.diff(result.scores[: len(result.selected)].clip(0).round(2), prepend=0.0)
    return dict(zip(result.selected.tolist(), steps.tolist(), strict=True))


def _curve(result: FeatureSelection) -> Html:
    n_kept, scores = len(result.selected), result.scores
    if result.score_name != "explained" or not n_kept or not np.isfinite(scores[:n_kept]).all():
        return Html()
    names, lines, done = list(names_of(result).values()), [], 0
    later = np.geomspace(min(_NAMED_STEPS, n_kept), n_kept, _LATER_STEPS).round().astype(int)
    for count in sorted({*range(1, min(n_kept, _NAMED_STEPS) + 1), *later.tolist()}):
        added = called(names[done]) if count == done + 1 else f"{count - done:,} more"
        score, before = scores[count - 1], scores[done - 1] if done else 0.0
        label = "+ " * bool(done) + added
        lines.append(Bar(label, score, f"{max(score, 0):.0%}", counted(count, "column"), before))
        done = count
    roles = result.roles or ()
    n_columns = len(roles) - roles.count("unused")
    if result.score_all is not None and n_kept < n_columns:
        whole, columns = result.score_all, counted(n_columns, "column")
        lines.append(
            Bar(tag("i", "+ all the others"), whole, f"{whole:.0%}", columns, scores[done - 1])
        )
    lead = "Each bar is the share of the table's variation that the columns so far rebuild."
    if result.method == "relevance":
        lead = (
            "Each bar is how much the columns so far cut the error in predicting the target: 0% is "
            "no better than guessing the average, and 100% is never wrong."
        )
    lead += " The dark part is what a column adds to those above it. That is no ranking: the first "
    lead += "gets the credit for all that it shares with later ones, and some help only together."
    return headed("What each kept column adds", lead, bars(lines, (0, 1)))


def _trends(result: FeatureSelection, subject: Subject) -> Html:
    target, scale = subject.target, subject.scale
    if target is None or scale is None or result.method != "relevance":
        return Html()
    plain = [own.start for at in result.selected.tolist() if len(own := subject.places[at]) == 1]
    shown, has_classes = plain[:_MOST_TRENDS], isinstance(scale.whole, dict)
    if not shown:
        return Html()
    found = _native.target_trends(
        subject.table, shown, target.values, has_classes, n_jobs=subject.n_jobs
    )
    charts = [list(_bins(subject, scale, j, bins)) for j, bins in zip(shown, found, strict=True)]
    span = target_span(scale, [own.value for chart in charts for own in chart])
    whole, figure = scale.read(scale.whole)
    if scale.has_many_classes:
        line = None
        lead = f"Each bar is the share of the {scale.title} among the rows with those values."
    else:
        what = f"share of rows with {scale.title}" if has_classes else scale.title
        line = whole
        lead = f"Each bar is the {what}, and the line marks the whole table's, {figure}."
    lead += " The other columns are not held fixed, so this shows what goes together, not causes."
    if len(plain) > len(shown):
        lead += f" These are the first {len(shown)} of the kept columns."
    spec = "div.panels.classes" if scale.has_many_classes else "div.panels"
    panels = (
        tag("div", tag("h4", subject.name(j)), bars(chart, span, line))
        for j, chart in zip(shown, charts, strict=True)
    )
    return headed(f"How {scale.name} moves with each", lead, tag(spec, panels))


def _bins(subject: Subject, scale: TargetScale, column: int, bins: list[Fields]) -> Iterator[Bar]:
    table, classes, lines = (
        subject.table,
        None if subject.target is None else subject.target.classes,
        [],
    )
    for own in bins:
        target: Any = own["target"]
        if isinstance(target, list):
            target = class_shares(target, classes)
        label: Any = tag("i", f"{own['n_levels']:,} others" if own["n_levels"] else "missing")
        if own["range"] is not None:
            ends = [table.label(column, end) for end in own["range"]]
            if table.kind(column) == "date" and ends[1] - ends[0] > np.timedelta64(7, "D"):
                ends = [end.astype("M8[D]") for end in ends]
            label = " to ".join(dict.fromkeys(spelt(end, 4) for end in ends))
        lines.append(Bar(label, *scale.read(target), counted(own["n_rows"], "row")))
    n_levels = sum(own["range"] is not None for own in bins) * (table.kind(column) == "category")
    # Levels have no order of their own.
    if not scale.has_many_classes:
        yield from sorted(lines[:n_levels], key=lambda own: -own.value)
        lines = lines[n_levels:]
    yield from lines


def _links(result: FeatureSelection) -> Html:
    if result.roles is None or result.explained is None or result.explained_by is None:
        return Html()
    names, shares = names_of(result), result.explained
    dropped = [at for at in names if result.roles[at] != "kept" and shares[at] >= _LINKED]
    links: dict[tuple[int, ...], list[int]] = {}
    for at in sorted(dropped, key=lambda at: -shares[at]):
        if sources := result.explained_by[at]:
            links.setdefault(tuple(sorted(sources)), []).append(at)
    if not links:
        return Html()

    def boxes(name: str, texts: list[str]) -> Html:
        rest = tag("small", f"and {len(texts) - _MOST_BOXES:,} more")
        return tag(
            "div",
            (tag(name, own) for own in texts[:_MOST_BOXES]),
            [rest] * (len(texts) > _MOST_BOXES),
        )

    heights = [min(max(len(link[0]), len(link[1])), _MOST_BOXES) for link in links.items()]
    n_shown = int((np.cumsum(heights) <= _MOST_LINES).sum())
    drawn = [
        tag(
            "div.link",
            boxes("b", [called(names[at]) for at in sources]),
            tag("span", "→"),
            boxes("em", [f"{called(names[at])}, {shares[at]:.0%}" for at in followers]),
        )
        for sources, followers in list(links.items())[:n_shown]
    ]
    lead = "The kept columns in filled boxes rebuild the columns in dashed boxes. The percentage "
    lead += "says how well: 100% is exactly, and 0% is no better than guessing."
    if n_hidden := sum(map(len, list(links.values())[n_shown:])):
        lead += f" These are the closest ties; the list of columns has {n_hidden:,} more."
    return headed("Which columns follow from which", lead, tag("div.panels.links", drawn))
