"""The complete rows of numbers in a table, for the methods that know neither kinds nor gaps."""

from collections.abc import Sequence

import numpy as np

from .. import _native
from .._input.table import Table, left_out_notes
from .._notes import Note
from .._prose import named_columns, some_rows
from .._types import Array

#: A column whose gaps alone cost this share of the rows is pointed out.
_COSTLY_SHARE = 0.05


def only_numbers(table: Table, *, keeps_sparse: bool, is_sample: bool) -> Table:
    """The columns of numbers, with notes on the others and on the rows that have gaps.

    If the table only `is_sample` of a larger one, its rows are not listed.
    """
    left_out: dict[str, list[str]] = {}
    for own in table.fields().values():
        if (kind := table.kind(own.start)) != "number":
            left_out.setdefault("category" if kind == "ordered" else kind, []).append(
                str(table.field_name(own))
            )
    table = table.select([j for j in range(table.width) if table.kind(j) == "number"])
    if table.width and not keeps_sparse and (costly := set(_native.costly_columns(table))):
        left_out["sparse"] = [(table.names or [])[j] for j in sorted(costly)]
        table = table.select([j for j in range(table.width) if j not in costly])
    notes = table.notes + left_out_notes(left_out)
    if not table.width:
        raise ValueError(f"the table has no column of numbers. {' '.join(map(str, notes))}")
    gaps, names = np.isnan(table.values), table.names or []
    if gaps.any(axis=1).all():
        raise ValueError(
            f"every row has a missing value; leave out some of {_with_gaps(gaps, names)}"
        )
    if gaps.any() and not is_sample:
        notes += (_incomplete_note(gaps, names, table.index),)
    return table._replace(notes=notes)


def _with_gaps(gaps: Array, names: Sequence[str]) -> str:
    return named_columns(names[j] for j in np.flatnonzero(gaps.any(axis=0)).tolist())


def _incomplete_note(gaps: Array, names: Sequence[str], index: object) -> Note:
    """Where the gaps are. The method's own note says what it did about them."""
    n_gaps = gaps.sum(axis=1)
    rows = some_rows(index, np.flatnonzero(n_gaps))
    message = f"Found missing or infinite values in {_with_gaps(gaps, names)}: {rows}."
    regained = gaps[n_gaps == 1].sum(axis=0)
    if regained.max() >= _COSTLY_SHARE * len(gaps):
        costly = named_columns([names[regained.argmax()]])
        message += f" Leaving out {costly} would complete {regained.max():,} of those rows."
    return Note("incomplete_rows", message)
