"""Every column: its kind, gaps and values, and its fate with the reason."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._input.columns import UNREAD
from ..._input.table import Table
from ..._prose import counted, listed, percent, printable, spelt
from ..._types import Array
from ..html import Html, joined, tag
from ..words.columns import reported, why_unused
from .columns import gains
from .marks import Bar, bars, headed, histogram, sparkline
from .subject import Subject

if TYPE_CHECKING:
    from ..._results.summary import Field

#: Each fate's title, and what it means with a target and without one.
_FATES = {
    "target": ("The target", "", ""),
    "leak": (
        "Gives the target away",
        "It may be recorded after the fact. If it is known beforehand, you need no other column.",
        "",
    ),
    "kept": ("Kept", "", ""),
    "redundant": (
        "Can go: covered by the kept columns",
        "Each may say much of the target by itself, but adds little to what the kept columns say.",
        "The kept columns rebuild each of these.",
    ),
    "irrelevant": (
        "Can go: no link to the target",
        "They may still matter for other purposes.",
        "",
    ),
    "cut": ("Left out, at a loss", *["Each has something that the kept columns lack."] * 2),
    "constant": ("Can go: always the same", "", ""),
    "unused": ("Not analysed", "", ""),
}
_BINS, _SPARK_BINS, _MOST_LEVELS = 20, 10, 3
#: The share of the values at each end that may count as far.
_TAIL = 0.01
#: So many columns are shown in full. The others get a line each, as far as the page has room.
_MOST_IN_FULL, _BYTES_OF_LINES = 150, 1_500_000


def section(subject: Subject) -> Html:
    fates = _by_fate(subject)
    reasons = _reasons(subject)
    has_target = subject.columns is not None and subject.columns.method == "relevance"
    in_full = _MOST_IN_FULL if len(subject.fields) <= _MOST_IN_FULL else _MOST_IN_FULL // 6
    parts, room = [], _BYTES_OF_LINES
    for fate, fields in fates.items():
        title, *leads = _FATES[fate]
        titles = (tag("th", own) for own in ("Column", "Gaps", "Values", "Why"))
        rows = (_in_full(subject, own, reasons[own.position]) for own in fields[:in_full])
        listing = tag("table.list.fields", tag("thead", tag("tr", titles)), tag("tbody", rows))
        rest = _in_lines(subject, fields[in_full:], reasons, room)
        room -= len(rest.encode(errors="replace"))
        title += f" ({len(fields):,})" * (fate != "target")
        parts.append(headed(title, leads[not has_target], listing, rest))
    return joined(parts)


def _by_fate(subject: Subject) -> dict[str, list[Field]]:
    """The kept columns come in the order of their choice, and the others in the table's."""
    roles = {own.position: own.role for own in subject.fields}
    ranks: dict[int, int] = {}
    if (whole := subject.columns) is not None:
        result = reported(whole)
        roles |= {at: result.roles[at] for at in result.ranking.tolist() if result.roles}
        roles |= dict.fromkeys(whole.leaks.tolist(), "leak")
        ranks = {at: rank for rank, at in enumerate(result.selected.tolist())}
    fates: dict[str, list[Field]] = {fate: [] for fate in _FATES}
    for own in sorted(subject.fields, key=lambda own: ranks.get(own.position, 0)):
        fates[roles[own.position]].append(own)
    return {fate: fields for fate, fields in fates.items() if fields}


def _reasons(subject: Subject) -> dict[int, str]:
    reasons = dict.fromkeys((own.position for own in subject.fields), "no choice could be made")
    if (whole := subject.columns) is not None:
        result = reported(whole)
        reasons |= zip(result.ranking.tolist(), result.reasons().values(), strict=True)
        what = "the target" if result.method == "relevance" else "the table"
        for rank, (at, gain) in enumerate(gains(result).items()):
            if gain > 0.005:
                verb = "explains" if result.method == "relevance" else "rebuilds"
                reasons[at] = f"{verb} {'a further ' * bool(rank)}{gain:.0%} of {what}"
            elif result.method == "relevance":
                reasons[at] = "adds under 1% to the kept columns above it"
            elif result.reliable:
                reasons[at] = "the others do not rebuild it"
        reasons |= dict.fromkeys(whole.leaks.tolist(), "predicts the target almost without fail")
    for own in subject.fields:
        if own.role in ("unused", "target"):
            reasons[own.position] = (
                why_unused(own) if own.role == "unused" else "the column to be predicted"
            )
    return reasons


def _kind(field: Field) -> str:
    if field.width > 1:
        return f"vector of {field.width:,} numbers"
    return "ordered category" if field.is_ordered else field.kind


def _in_full(subject: Subject, field: Field, reason: str) -> Html:
    gaps: Any = tag("span.quiet", "no gaps")
    if field.n_missing:
        gaps = [counted(field.n_missing, "gap")]
        if subject.data is not None:
            gaps.append(f" ({percent(field.n_missing / len(subject.table.values))})")
        if field.missing_values:
            gaps.append(tag("small", f"written as {listed([*map(spelt, field.missing_values)])}"))
    kind = _kind(field)
    if field.kind == "number" and (found := _cells(subject, field)):
        middle = np.quantile(found[2], 0.5, method="lower")
        kind += f", median {spelt(float(middle), 4)}"
    name = tag("b", printable(field.name, 80)), tag("small", kind)
    cells = name, gaps, _picture(subject, field), printable(reason, 300)
    return tag("tr", (tag("td", cell) for cell in cells))


def _in_lines(subject: Subject, fields: list[Field], reasons: dict[int, str], room: int) -> Html:
    if not fields:
        return Html()
    lines = [tag("tr", (tag("th", own) for own in ("Column", "Kind", "Gaps", "Values", "Why")))]
    for own in fields:
        texts = own.name, _kind(own), own.n_missing, _sketch(subject, own), reasons[own.position]
        line = tag("tr", (tag("td", printable(text, 80)) for text in texts))
        if (room := room - len(line.encode(errors="replace"))) < 0:
            break
        lines.append(line)
    n_cut = len(fields) + 1 - len(lines)
    cut = f"The page has no room for the last {n_cut:,}. The result's fields hold them all."
    listing = tag("div", tag("table", lines), style="overflow-x:auto")
    more = tag("summary", f"{len(fields):,} more, in brief")
    return tag("details", more, listing, tag("p.quiet", cut) if n_cut else None)


def _cells(subject: Subject, field: Field) -> tuple[Table, int, Array] | None:
    """The table and the column that hold a field, and its values without the gaps."""
    if subject.data is None or field.kind in UNREAD:
        return None
    held, own = subject.data.target_column, range(1)
    if field.role != "target":
        held, own = subject.table, subject.places[field.position]
    assert held is not None
    # Of a long vector, some rows tell enough.
    values = held.values[:: len(own), own.start : own.stop].ravel()
    values = values[np.isfinite(values)]
    return (held, own.start, values) if len(values) else None


def _picture(subject: Subject, field: Field) -> Html | None:
    if (found := _cells(subject, field)) is None:
        return None
    held, column, values = found
    if field.kind == "category":
        counts = np.bincount(values.astype(np.intp))
        shown = list(_commonest(held, column, counts))
        n_more = int(np.count_nonzero(counts)) - len(shown)
        more = tag("small", f"and {counted(n_more, 'other value')}") if n_more else None
        return joined(bars(shown, (0, 1), spec="div.bars.levels"), more)
    counts, ends = _tally(held, column, values, _BINS)
    if len(ends) == 1:
        return joined(f"always {ends[0]}")
    return joined(histogram(counts), tag("small.ends", (tag("span", end) for end in ends)))


def _sketch(subject: Subject, field: Field) -> str:
    if (found := _cells(subject, field)) is None:
        return ""
    held, column, values = found
    if field.kind == "category":
        commonest = _commonest(held, column, np.bincount(values.astype(np.intp)))
        return ", ".join(f"{own.label} {own.figure}" for own in commonest)
    counts, ends = _tally(held, column, values, _SPARK_BINS)
    return f" {sparkline(counts)} ".join(ends)


def _commonest(held: Table, column: int, counts: Array) -> Iterator[Bar]:
    """Their shares are of all rows, as that of the gaps is."""
    n_levels, n_rows = np.count_nonzero(counts), len(held.values)
    n_shown = n_levels if n_levels <= _MOST_LEVELS + 1 else _MOST_LEVELS
    for code in np.argsort(-counts, kind="stable")[:n_shown].tolist():
        share = counts[code] / n_rows
        yield Bar(spelt(held.label(column, code)), share, percent(share))


def _tally(held: Table, column: int, values: Array, n_bins: int) -> tuple[Array, list[str]]:
    """The counts in equal bins, and the labels of the two ends. One, if all values are equal."""
    least, most = float(values.min()), float(values.max())
    low, high = _ends(values, least, most)
    labels = [held.label(column, end) for end in (low, high, least, most)]
    if held.kind(column) == "date" and high - low > 7 * 86_400:
        labels = [label.astype("M8[D]") for label in labels]
    if low == high:
        return np.ones(1, np.intp), [spelt(labels[0])]
    shares = (values.astype(np.float64).clip(low, high) / 2 - low / 2) / (high / 2 - low / 2 or 1.0)
    if high - low < 2 * n_bins and (values % 1 == 0).all():
        # Whole numbers get a bin each, since bins that hold one or two of them would look ragged.
        n_bins = int(high - low) + 1
    bins = np.minimum((shares * n_bins).astype(np.intp), n_bins - 1)
    digits = next((n for n in (3, 5, 8) if spelt(labels[0], n) != spelt(labels[1], n)), 15)
    first, last, lowest, highest = (spelt(label, digits) for label in labels)
    first += f" (down to {lowest})" * (least < low)
    last += f" (up to {highest})" * (most > high)
    return np.bincount(bins, minlength=n_bins), [first, last]


def _ends(values: Array, least: float, most: float) -> tuple[float, float]:
    """A few far values go into the end bins, since they would squeeze all others into one."""
    if len(values) < 1 / _TAIL:
        return least, most
    ranks = [int(_TAIL * len(values)), len(values) - 1 - int(_TAIL * len(values))]
    low, high = np.partition(values, ranks)[ranks].tolist()
    reach = high - low or np.inf
    return low if low - least > reach else least, high if most - high > reach else most
