"""Picks the rows and columns of a raw table that are worth analysing."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._notes import Note
from .._prose import counted, listed, named_columns, quoted
from .._types import Array, TableLike
from .table import Table, as_table, frame_or_none, frame_sources, numbers_of
from .target import Target, as_target

_IDENTIFIER = re.compile(
    r"(.*[\W_])?(id|key|code|no|nr)\.?|(?-i:.*[a-z]I[Dd])|.*#|unnamed: \d+|"
    r"(index|idx|row|record|case|sample|subject|patient|participant|serial)([\W_]?(id|number))?",
    re.IGNORECASE,
)
_LABEL = re.compile(r"class(es)?|labels?|target|category|cluster", re.IGNORECASE)
#: Shorter runs of consecutive numbers can be chance.
_SHORTEST_COUNTER = 10
_SHORTEST_SERIES, _MOST_CLASSES = 16, 50
#: A column whose gaps alone cost this share of the rows is pointed out.
_COSTLY_SHARE = 0.05

_REASONS = {
    "identifier_columns": "an identifier or row counter measures nothing",
    "label_columns": "it looks like a class label; name it as the target to see what explains it",
    "sparse_columns": "too many values are missing",
}


class Tidy(NamedTuple):
    """A table ready for any function, under ``nan_policy="omit"``."""

    table: Table
    target: Target | None
    #: How many rows are complete.
    n_rows: int
    #: The positions of the identifier columns in the user's table.
    identifiers: list[int]


def tidy(
    X: TableLike, target: Any = None, chosen: Sequence[int] | None = None, trusted: bool = False
) -> Tidy:
    """Leaves out the target, identifiers, labels and mostly empty columns, and counts gaps.

    Only a frame's `chosen` columns are considered, and none is left out if they are `trusted`.
    """
    table, y = _split_target(X, target, chosen)
    values = table.values
    if values.size == 0:
        raise ValueError("the table has no rows, or no columns left to analyse")
    _native.check_shape(table)
    if y is not None and len(y.values) != len(values):
        raise ValueError(f"the target has {len(y.values)} values for {len(values)} rows")
    with np.errstate(all="ignore"):
        suspects = np.flatnonzero(~np.isfinite(values.sum(axis=0))).tolist()
    gaps = {j: ~np.isfinite(values[:, j]) for j in suspects}
    reasons = {} if trusted else _not_measurements(table) | _too_sparse(gaps, len(values))
    kept = [j for j in range(values.shape[1]) if j not in reasons]
    positions = np.arange(values.shape[1]) if table.columns is None else table.columns
    labels: Sequence[object] = table.names or positions.tolist()
    notes = list(table.notes)
    for code, why in _REASONS.items():
        if left_out := [labels[j] for j in sorted(reasons) if reasons[j] == code]:
            notes.append(Note(code, f"Left out {named_columns(left_out)}: {why}."))
    if not kept:
        raise ValueError(f"no column is left to analyse. {' '.join(map(str, notes))}")

    holes = [(labels[j], gaps[j]) for j in kept if j in gaps and gaps[j].any()]
    if y is not None and (unknown := ~np.isfinite(y.values)).any():
        notes.append(_unlabelled_note(unknown, table.index))
        y = y._replace(values=np.where(unknown, np.nan, y.values))
    if reasons:
        names = table.names and [table.names[j] for j in kept]
        table = table._replace(values=values[:, kept], names=names, columns=positions[kept])
    n_rows = len(values)
    if holes:
        incomplete = np.logical_or.reduce([gap for _, gap in holes])
        n_rows -= int(incomplete.sum())
        notes.append(_incomplete_note(incomplete, holes, table.index))
        table = table._replace(values=_with_nan_rows(table.values, incomplete))
    identifiers = [int(positions[j]) for j in reasons if reasons[j] == "identifier_columns"]
    return Tidy(table._replace(notes=tuple(notes)), y, n_rows, identifiers)


def _split_target(
    X: TableLike, target: Any, chosen: Sequence[int] | None
) -> tuple[Table, Target | None]:
    """The table without its target, which is a column's name or position, or the values."""
    in_table = isinstance(target, str | int | np.integer)
    y = None if target is None or in_table else as_target(target, "target", X)
    frame = None if target is None and chosen is None else frame_or_none(X, "the table")
    if frame is None:
        table = as_table(X, "the table")
        if not in_table:
            return table, y
        position = _position(target, range(table.values.shape[1]))
        others = np.delete(np.arange(table.values.shape[1]), position)
        return Table(table.values[:, others], None, others), as_target(table.values[:, position])
    keys = frame.columns
    if in_table:
        position = _position(target, keys)
        y = as_target(frame.get_column(keys[position]).to_native(), "target")
        y = y._replace(name=str(keys[position]))
    everything = range(len(keys))
    wanted = [j for j in chosen or everything if y is None or str(keys[j]) != y.name]
    if wanted == list(everything):
        return as_table(X, "the table"), y
    return numbers_of(frame_sources(frame), "the table", wanted), y


def _position(target: Any, keys: Sequence[Any]) -> int:
    if target in keys:
        return keys.index(target)
    if not isinstance(target, str) and -len(keys) <= target < len(keys):
        return int(target) % len(keys)
    raise ValueError(f"the target {quoted(target)} is not among the {named_columns(keys)}")


def _not_measurements(table: Table) -> dict[int, str]:
    values, reasons = table.values, {}
    apart = _beside_a_series(table.names or [])
    head = values[:_SHORTEST_COUNTER].astype(np.float64)
    with np.errstate(all="ignore"):
        counting = (np.diff(head, axis=0) == 1).all(axis=0) & (len(head) == _SHORTEST_COUNTER)
    for j in range(values.shape[1]):
        name, column = table.names[j] if table.names else "", values[:, j]
        # Counters skip a number where a row was deleted.
        counter = counting[j] and (column[1:] > column[:-1]).all() and _are_whole(column)
        if counter or (_IDENTIFIER.fullmatch(name) and _are_whole(column)):
            reasons[j] = "identifier_columns"
        elif (_LABEL.fullmatch(name) and _are_whole(column)) or (j in apart and _are_codes(column)):
            reasons[j] = "label_columns"
    return reasons


def _beside_a_series(names: list[str]) -> set[int]:
    """The few columns outside a long numbered series, such as "digit" after p0 to p63."""
    stems = [name.rstrip("0123456789") if name[-1:].isdigit() else None for name in names]
    stem, count = Counter(stems).most_common(1)[0] if names else (None, 0)
    others = {j for j in range(len(names)) if stems[j] != stem}
    return others if stem is not None and count >= _SHORTEST_SERIES and len(others) <= 2 else set()


def _are_whole(column: Array) -> bool:
    finite = column[np.isfinite(column)]
    return bool((finite == np.round(finite)).all())


def _are_codes(column: Array) -> bool:
    return _are_whole(column) and len(np.unique(column)) <= _MOST_CLASSES


def _too_sparse(gaps: dict[int, Array], n_rows: int) -> dict[int, str]:
    """The emptiest columns, as few as leave at least half of the rows complete."""
    incomplete, sparse = np.zeros(n_rows, bool), {}
    for j in sorted(gaps, key=lambda j: int(gaps[j].sum())):
        if 2 * (incomplete | gaps[j]).sum() > n_rows:
            sparse[j] = "sparse_columns"
        else:
            incomplete |= gaps[j]
    return sparse


def _incomplete_note(incomplete: Array, holes: list[tuple[object, Array]], index: Any) -> Note:
    columns = named_columns(name for name, _ in holes)
    if incomplete.all():
        raise ValueError(f"every row has a missing value; leave out some of {columns}")
    message = (
        f"Left out {counted(int(incomplete.sum()), 'row')} with missing or infinite values in "
        f"{columns}: {_some_rows(incomplete, index)}."
    )
    only_gap = sum(gap.astype(np.intp) for _, gap in holes) == 1
    regained, worst = max(((int((gap & only_gap).sum()), i) for i, (_, gap) in enumerate(holes)))
    if regained >= _COSTLY_SHARE * len(incomplete):
        costly = named_columns([holes[worst][0]])
        message += f" Leaving out {costly} would keep {regained:,} of them."
    return Note("incomplete_rows", message)


def _unlabelled_note(unknown: Array, index: Any) -> Note:
    if unknown.all():
        raise ValueError("the target has no value in any row; fill some in, or name no target")
    return Note(
        "unlabelled_rows",
        f"The target is missing in {counted(int(unknown.sum()), 'row')} "
        f"({_some_rows(unknown, index)}), so what is said of it rests on the others.",
    )


def _some_rows(marked: Array, index: Any) -> str:
    rows = np.flatnonzero(marked)
    unit, shown = row_labels(index, rows[:6])
    return f"{unit}{'s' * (len(rows) > 1)} {listed(shown, len(rows))}"


def _with_nan_rows(values: Array, rows: Array) -> Array:
    """Makes every function omit the same rows. Copies only for infinities."""
    part = values[rows]
    if np.isnan(part).any(axis=1).all() and not np.isinf(part).any():
        return values
    return np.where(rows[:, None], np.nan, values)


def row_labels(index: Any, rows: Array) -> tuple[str, list[Any]]:
    """What the user calls a row, and the label of each of `rows`."""
    if index is None:
        return "row", rows.tolist()
    return "line" if index.name == "line" else "row", index[rows].tolist()
