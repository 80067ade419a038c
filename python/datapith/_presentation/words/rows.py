"""A choice of rows in words."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._prose import called, counted, number, percent, printable, row_labels, spelt
from .columns import target_name
from .finding import MOST_TABLE_ROWS, Finding, verdict_of

if TYPE_CHECKING:
    from ..._results.representatives import Representatives, RowSplit
    from ..._results.traits import Group, TargetSummary, Trait

#: From this share, a level is said to be the group's.
_NEARLY_ALL = 0.95
#: So many values of the target stand for a group, however many of its rows lack one.
_ENOUGH = 20


class TargetScale(NamedTuple):
    """How a target is shown as one figure: its mean, or the share of one class."""

    name: str
    #: The target in the whole table.
    whole: TargetSummary
    #: About how far the means of a quantity lie apart.
    spread: float = 0.0

    @property
    def focus(self) -> Any:
        """Of two classes the rarer, since that is usually the event. Else None."""
        return [*self.whole][1] if isinstance(self.whole, dict) and len(self.whole) == 2 else None

    @property
    def has_many_classes(self) -> bool:
        """If so there is no one scale, and each group shows its own commonest class."""
        return isinstance(self.whole, dict) and self.focus is None

    @property
    def title(self) -> str:
        if self.has_many_classes:
            return f"commonest {self.name.removeprefix('the ')}"
        if self.focus is None:
            return f"mean {self.name.removeprefix('the ')}"
        return f"{self.name} = {spelt(self.focus)}"

    def read(self, own: TargetSummary) -> tuple[float, str]:
        """The figure for some rows, and its text."""
        if not isinstance(own, dict):
            return (np.nan, "unknown") if own is None else (own, self._mean(own))
        if self.focus is not None:
            share = own.get(self.focus, 0.0)
            return share, percent(share)
        label, share = next(iter(own.items()))
        return share, f"{printable(spelt(label), 24)} ({percent(share)})"

    def _mean(self, value: float) -> str:
        """All means get the same decimals, which show three digits of their spread."""
        if not 1e-4 < self.spread < 1e12 or abs(value) > 1e15:
            return number(value, 4)
        return f"{value:,.{max(2 - math.floor(math.log10(self.spread)), 0)}f}"


class Shown(NamedTuple):
    """A group as it is listed."""

    #: A cluster has its label. The groups of a subset are numbered as they are listed.
    name: str
    group: Group
    #: The position of the row that stands for it, and the user's label for that row.
    row: int
    label: str


def target_scale(result: Representatives) -> TargetScale | None:
    traits = result.traits
    if traits.target is None:
        return None
    means = [own.target for own in traits[:MOST_TABLE_ROWS] if isinstance(own.target, float)]
    spread = max(means, default=0.0) - min(means, default=0.0)
    return TargetScale(target_name(traits.target_name), traits.target, spread)


def _is_mostly_unknown(group: Group) -> bool:
    return 2 * group.n_known < group.n_rows


def target_figure(scale: TargetScale, group: Group) -> tuple[float, str]:
    """A group's target, with the number of values behind it if most rows have none."""
    value, text = scale.read(group.target)
    is_thin = group.n_known > 0 and _is_mostly_unknown(group)
    return value, f"{text} ({group.n_known:,.0f} known)" if is_thin else text


def listed_groups(result: Representatives, most: int = MOST_TABLE_ROWS) -> tuple[str, list[Shown]]:
    """What a row is called, and the largest groups: by their target if it has one scale."""
    if result.weights is None:
        clusters = np.asarray(result.labels[result.indices])
        places, slots = (own[:most] for own in np.unique(clusters, return_index=True))
    else:
        places = slots = np.argsort(-result.weights, kind="stable")[:most]
    unit, labels = row_labels(result.index, slots)
    rows = result.indices[slots].tolist()
    each = zip(places.tolist(), rows, rows if result.index is None else labels, strict=True)
    shown = [
        Shown(str(at), result.traits[at], row, printable(label, 24)) for at, row, label in each
    ]
    if (scale := target_scale(result)) and not scale.has_many_classes:
        shown.sort(key=lambda own: -np.nan_to_num(scale.read(own.group.target)[0], nan=-np.inf))
    if result.weights is not None:
        shown = [own._replace(name=str(place + 1)) for place, own in enumerate(shown)]
    return unit, shown


def in_brief(trait: Trait) -> str:
    """Such as "high fare" and "sex mostly male"."""
    column = called(trait.column)
    if trait.kind == "mean":
        ways = ("early", "late") if isinstance(trait.group, np.datetime64) else ("low", "high")
        return f"{ways[bool(trait.group > trait.table)]} {column}"
    level = spelt(trait.level)
    often = "" if trait.group >= _NEARLY_ALL else "mostly " if trait.group > 0.5 else "often "
    if level.startswith(f"{column}_"):
        return often + level
    return f"{column} {often or '= ' * (trait.kind == 'level')}{level}"


def choice(result: Representatives) -> Finding:
    (unit, shown), scale = listed_groups(result), target_scale(result)
    table = [["#", "rows", unit, *([scale.title] if scale else []), "what sets it apart"]]
    for own in shown:
        target = [target_figure(scale, own.group)[1]] if scale else []
        traits = "; ".join(map(in_brief, own.group.traits)) or "like the whole table"
        table.append([own.name, f"{own.group.n_rows:,.0f}", own.label, *target, traits])
    clusters = counted(result.n_clusters, "cluster") + " (a guess)" * result.count_is_guess
    n_chosen = len(result.indices)
    if result.weights is None:
        table[0][0], n_rows = "cluster", int((result.labels >= 0).sum())
        headline = f"{n_chosen:,} of {n_rows:,} are at the cores of {clusters}{verdict_of(result)}."
        detail = "They show what the clusters are. For rows to label or train on, give a size."
        return Finding("Rows", headline, detail, table)
    n_rows = round(float(result.weights.sum()))
    headline = f"{n_chosen:,} real rows stand for all {n_rows:,}, each for a group of similar rows."
    headline = headline if n_chosen > 1 else f"One real row stands for all {n_rows:,}."
    trust = "Their number was set, not found, so they need not be natural kinds."
    trust = trust if result.count_is_guess else f"They come from {clusters}."
    return Finding("Rows", headline, _extremes(scale, shown), table, trust)


def _extremes(scale: TargetScale | None, shown: list[Shown]) -> str:
    if scale is None or scale.has_many_classes or len(shown) < 2:
        return ""
    groups = [own.group for own in shown if own.group.target is not None]
    known = [own.target for own in groups if own.n_known >= _ENOUGH or not _is_mostly_unknown(own)]
    if len(known) < 2:
        return ""
    high, low, whole = (scale.read(own)[1] for own in (known[0], known[-1], scale.whole))
    what = f"The {scale.title}" if scale.focus is None else f"The share with {scale.title}"
    return f"{what} is {whole}, and from {low} to {high} in the groups."


def split_in_words(result: RowSplit) -> str:
    sizes = f"{counted(len(result.train), 'row')} to train on and {len(result.test):,} to test on"
    return f"{sizes}, by {result.objective}"
