"""The groups of rows with their representatives, and the unusual rows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import _native
from ..._input.columns import UNREAD
from ..._prose import called, counted, number, percent, printable, row_labels, spelt
from ..html import Html, bullets, joined, tag
from ..words.columns import reported
from ..words.rows import Shown, in_brief, listed_groups, target_figure
from . import row_map
from .marks import bar, headed, span_of, target_span
from .subject import Subject

if TYPE_CHECKING:
    from ..._results.representatives import Representatives
    from ..._results.traits import Trait

_MOST_CELLS, _MOST_UNUSUAL = 8, 5
#: A row is worth checking if it is this many times as far from its neighbours as most rows are.
_FAR = 3


def section(subject: Subject) -> Html:
    if (result := subject.rows) is None:
        return Html()
    unit, shown = listed_groups(result)
    groups = _groups(subject, result, unit, shown)
    if subject.data is None:
        return groups
    unusual = _native.unusual_rows(
        subject.table, result._model, _MOST_UNUSUAL, n_jobs=subject.n_jobs
    )
    letters = dict(zip(ascii_uppercase, (row for row, *_ in unusual), strict=False))
    maps = row_map.figures(subject, result, shown, letters)
    return joined(groups, maps, _unusual(subject, unusual))


def _groups(subject: Subject, result: Representatives, unit: str, shown: list[Shown]) -> Html:
    scale = subject.scale if result.traits.target is not None else None
    n_rows = result.traits.n_rows
    sizes = span_of([own.group.n_rows for own in shown])
    figures = [target_figure(scale, own.group) for own in shown] if scale else []
    span = target_span(scale, [value for value, _ in figures]) if scale else (0, 1)
    line = scale.read(scale.whole)[0] if scale and not scale.has_many_classes else None
    captions = subject.captions([own.row for own in shown])
    rows = []
    for i, own in enumerate(shown):
        size = own.group.n_rows
        cells = [
            tag("td", tag("b", own.name), row_map.key(i) if subject.data else None),
            tag("td", f"{size:,.0f} ({percent(size / n_rows)})", bar(size, sizes), title="rows"),
        ]
        if scale is not None:
            value, text = figures[i]
            cells.append(tag("td", text, bar(value, span, line=line), title=scale.title))
        traits = bullets(map(_trait, own.group.traits)) or "like the whole table"
        example = [(title, texts[i]) for title, texts in captions] + list(_cells(subject, own))
        cells += [tag("td", traits), tag("td", _example(f"{unit} {own.label}", example))]
        rows.append(tag("tr", cells))
    noun = "cluster" if result.weights is None else "group"
    titles = [noun.title(), "Rows", *([scale.title] if scale else []), "What sets it apart"]
    head = tag(
        "thead", tag("tr", (tag("th", own) for own in [*titles, "A real row that stands for it"]))
    )
    lead = (
        f"Each row belongs to the {noun} that it is most like, judged by all the analysed columns."
    )
    if scale is not None:
        lead += " The target plays no part, so a column can shape groups and yet predict nothing."
    if scale is not None and line is not None:
        lead += f" The line marks the whole table's {scale.read(scale.whole)[1]}."
    if len(result.traits) > len(shown):
        lead += f" These are {len(shown)} of the {counted(len(result.traits), noun)}, the largest."
    return headed(f"The {noun}s", lead, tag("table.list.groups", head, tag("tbody", rows)))


def _trait(trait: Trait) -> Html:
    own, whole = trait.figures()
    figures = f"{'mean ' * (trait.kind == 'mean')}{own} (all: {whole})"
    return joined(tag("b", in_brief(trait)), " ", tag("small", figures))


def _cells(subject: Subject, shown: Shown) -> Iterator[tuple[str, str]]:
    """A row's target, and its cells in the columns that matter most and in its group's traits."""
    row, traits = shown.row, {called(own.column) for own in shown.group.traits}
    if subject.data is None:
        return
    if subject.target is not None and subject.scale is not None:
        yield subject.scale.name, subject.target_cell(row)
    kept = [] if subject.columns is None else reported(subject.columns).selected.tolist()
    places = (subject.places[at] for at in kept or subject.places)
    plain = (own.start for own in places if len(own) == 1)
    read = (j for j in plain if subject.table.kind(j) not in UNREAD)
    apart = (j for j in range(subject.table.width) if subject.name(j) in traits)
    for j in dict.fromkeys([*islice(read, _MOST_CELLS), *apart]):
        yield subject.name(j), subject.cell(row, j)


def _example(label: str, cells: list[tuple[str, str]]) -> Html:
    pairs = ([tag("span.cell", tag("small", name, ":"), " ", text), " "] for name, text in cells)
    return joined(tag("b.cell", label), " ", pairs)


def _unusual(subject: Subject, found: list[tuple[int, float, list[tuple[int, float]]]]) -> Html:
    if not found:
        return Html()
    table, positions = subject.table, [row for row, *_ in found]
    unit, labels = row_labels(table.index, np.array(positions))
    captions, rows = subject.captions(positions), []
    for i, (row, remoteness, oddities) in enumerate(found):
        odd: list[Any] = [
            (
                tag("b", f"{subject.name(j)} is {subject.cell(row, j)}"),
                tag("small", f" (similar rows: {spelt(table.label(j, usual))})"),
            )
            for j, usual in oddities
        ]
        example = [(title, texts[i]) for title, texts in captions]
        if subject.scale is not None and subject.target is not None:
            example.append((subject.scale.name, subject.target_cell(row)))
        far = tag("small", f"{number(remoteness, 2)} times as isolated as most rows")
        name = _example(f"{unit} {printable(labels[i], 24)}", example), far
        cells = tag("b", ascii_uppercase[i]), name, bullets(odd) or "many small differences"
        rows.append(tag("tr", (tag("td", cell) for cell in cells)))
    lead = "These are the least like any other row. A value may be common, and odd only beside the "
    lead += f"row's other values. From about {_FAR} times as isolated, a row is worth checking."
    head = tag("thead", tag("tr", (tag("th", own) for own in ("Mark", "Row", "What is odd"))))
    return headed("The most unusual rows", lead, tag("table.list.odd", head, tag("tbody", rows)))
