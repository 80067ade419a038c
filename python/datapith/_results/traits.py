"""What sets each group of rows apart from its table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np

from .._input.table import Table
from .._input.target import Target, class_shares
from .._prose import called, counted, number, percent, spelt
from .._types import Fields
from .base import Result

#: The mean of a quantity, or each class's share from the largest down. None without values.
TargetSummary = float | dict[Any, float] | None
#: What the extension puts in the place of a level's code.
_MISSING, _MEAN = -1, -2
_MOST_SHOWN = 10


@dataclass(frozen=True)
class Trait(Result):
    """One way in which a group differs from its table. `str` gives it as a phrase.

    Attributes
    ----------
    column : str or int
        The column's name, or its position if the table has no names.
    kind : {"mean", "level", "missing"}
        What is compared: the mean, the share of rows that have `level`, or the share of gaps.
    level : object or None
    group, table : float or numpy.datetime64
        That mean or share in the group, and in the whole table.
    strength : float
        Cohen's d for a mean, or h for a share: 0.2 is a small difference, and 0.8 a large one.
    """

    column: str | int
    kind: Literal["mean", "level", "missing"]
    level: Any
    group: Any
    table: Any
    strength: float

    def figures(self) -> tuple[str, str]:
        """`group` and `table` as text, with the digits that tell them apart."""
        if self.kind == "mean":
            return _told_apart(self.group, self.table)
        return percent(self.group), percent(self.table)

    def __str__(self) -> str:
        state = f"is {spelt(self.level)} in " * (self.kind != "mean")
        return "{} {}{} (table {})".format(called(self.column), state, *self.figures())


@dataclass(frozen=True)
class Group(Result):
    """The rows that one chosen row stands for, or one cluster.

    Attributes
    ----------
    n_rows : float
        Their number, or their total `sample_weight`.
    traits : tuple of Trait
        At most three, from different columns, the strongest first.
    target : float, dict or None
        The target's mean among them, or each class's share from the largest down.
    n_known : float
        How much of `n_rows` has a value of the target.
    """

    n_rows: float
    traits: tuple[Trait, ...]
    target: TargetSummary
    n_known: float

    def __str__(self) -> str:
        traits = ", ".join(map(str, self.traits)) or "like the table"
        return f"{self.n_rows:,.10g} row{'s' * (self.n_rows != 1)}: {traits}"


class Traits(Sequence[Group]):
    """A `Group` for each chosen row in the order of `indices`, or without `size` for each cluster.

    Attributes
    ----------
    target : float, dict or None
        The target's mean in the whole table, or each class's share.
    target_name : str or None
    n_rows : float
        The rows of all the groups, or their total `sample_weight`.
    """

    def __init__(self, fields: Fields, header: Table, target: Target | None = None) -> None:
        self._fields, self._header = fields, header
        self._ends = np.cumsum(fields["counts"])
        self._classes = None if target is None else target.classes
        self.target_name = None if target is None else target.name
        self.n_rows = float(fields["n_rows"].sum())
        self.target = self._summary(fields["target"])

    def __len__(self) -> int:
        return len(self._ends)

    @overload
    def __getitem__(self, place: int) -> Group: ...
    @overload
    def __getitem__(self, place: slice) -> list[Group]: ...
    def __getitem__(self, place: int | slice) -> Group | list[Group]:
        if isinstance(place, slice):
            return [self[own] for own in range(len(self))[place]]
        fields, end = self._fields, int(self._ends[place])
        traits = tuple(map(self._trait, range(end - fields["counts"][place], end)))
        target = self._summary(fields["targets"][place]) if fields["targets"] else None
        return Group(
            float(fields["n_rows"][place]), traits, target, float(fields["n_known"][place])
        )

    def tolist(self) -> list[Group]:
        """The groups as a list."""
        return self[:]

    def target_phrase(self, group: Group) -> str:
        """A group's target beside the table's. Of classes, the group's commonest is given."""
        name, own, whole = self.target_name or "target", group.target, self.target
        if isinstance(own, dict) and isinstance(whole, dict):
            label, share = next(iter(own.items()))
            return str(Trait(name, "level", label, share, whole[label], 0.0))
        return "" if own is None else str(Trait(name, "mean", None, own, whole, 0.0))

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for place, group in enumerate(self[:_MOST_SHOWN]):
            yield "; ".join(filter(None, [f"{place}. {group}", self.target_phrase(group)]))
        if len(self) > _MOST_SHOWN:
            yield f"and {counted(len(self) - _MOST_SHOWN, 'more group')}"

    def _trait(self, place: int) -> Trait:
        header, fields = self._header, self._fields
        j, code = int(fields["columns"][place]), int(fields["levels"][place])
        group, table, strength = fields["values"][3 * place : 3 * place + 3].tolist()
        column = header.position(j) if header.names is None else header.names[j]
        if code == _MEAN:
            return Trait(
                column, "mean", None, header.label(j, group), header.label(j, table), strength
            )
        if code == _MISSING:
            return Trait(column, "missing", None, group, table, strength)
        return Trait(column, "level", header.label(j, code), group, table, strength)

    def _summary(self, found: Any) -> TargetSummary:
        if not isinstance(found, list):
            return None if found is None else float(found)
        return class_shares(found, self._classes)


def _told_apart(group: Any, table: Any) -> tuple[str, str]:
    """Two means, with three digits or as many more as it takes to show their difference."""
    if isinstance(group, np.datetime64):
        unit: Any = "D" if abs(group - table) >= np.timedelta64(2, "D") else "s"
        return str(np.datetime_as_string(group, unit)), str(np.datetime_as_string(table, unit))
    largest, gap = max(abs(group), abs(table)), abs(group / 2 - table / 2)
    digits = int(np.clip(np.log10(largest / gap) + 1.7, 3, 15)) if gap > 0 else 3
    return number(group, digits), number(table, digits)
