"""Whole tables: every column with its kind, for the functions that know kinds and gaps."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._prose import listed, named_columns, quoted
from .._types import Kinds, MissingValues, TableLike
from .arrays import converted
from .columns import Column, factorized, read_column
from .source import Source
from .table import (
    Sources,
    Table,
    as_matrix_shape,
    as_table,
    assemble,
    find_fitted,
    frame_or_none,
    frame_sources,
    plain_table,
)

KINDS = ("number", "category", "ordered", "date", "identifier", "text")


def as_mixed_table(
    X: TableLike, name: str = "X", *, kinds: Kinds = None, missing_values: MissingValues = None
) -> Table:
    """Every column of a table, with its kind, and with NaN at its gaps."""
    if isinstance(X, Table):
        return X
    if kinds is None and missing_values is None:
        if (table := plain_table(X, name, "iuf")) is not None:
            return table
        if isinstance(X, np.ndarray) and X.dtype.kind in "biufc":
            return as_table(X, name)
    sources = as_sources(X, name)
    if isinstance(sources, Table):
        if kinds is None and missing_values is None:
            return sources
        sources = _array_sources(sources.values)
    declared = _declared_kinds(kinds, sources)
    missing = _declared_codes(missing_values, sources)
    columns = {
        j: read_column(sources.column(j), sources.place(j), declared.get(j), missing.get(j, ()))
        for j in range(len(sources.keys))
    }
    return assemble(sources, columns)


def as_sources(X: TableLike, name: str) -> Sources | Table:
    """The columns of a frame or of an array that may hold text, or else a table of numbers."""
    if (frame := frame_or_none(X, name)) is not None:
        return frame_sources(frame)
    if not isinstance(X, np.ndarray | list | tuple):
        return as_table(X, name)
    values = converted(X, name)
    if (keys := values.dtype.names) is not None and values.ndim == 1:
        return Sources(keys, lambda j: Source(values[keys[j]]), len(values), True)
    if values.dtype.kind == "O" and any(isinstance(cell, str) for cell in values.flat):
        return _array_sources(as_matrix_shape(values, name))
    return as_table(values, name)


def _array_sources(values: Any) -> Sources:
    return Sources(range(values.shape[1]), lambda j: Source(values[:, j]), len(values))


def find_column(key: Any, keys: Sequence[Any], option: str) -> int:
    """The position of a column that is given by name or position."""
    if key in keys:
        return keys.index(key)
    if isinstance(key, numbers.Integral) and -len(keys) <= int(key) < len(keys):
        return int(key) % len(keys)
    raise ValueError(f"{option} {quoted(key)} is not among the {named_columns(keys)}")


def _declared_kinds(kinds: Kinds, sources: Sources) -> dict[int, str]:
    declared = dict.fromkeys(sources.stored_index, "identifier")
    if kinds is not None and not isinstance(kinds, Mapping):
        raise TypeError('kinds must map columns to kinds, as {"zip": "category"} does')
    for key, kind in (kinds or {}).items():
        if kind not in KINDS:
            names = listed([quoted(name) for name in KINDS]).replace(" and ", " or ")
            raise ValueError(f"kinds gives {kind!r:.60} for {quoted(key)}, but a kind is {names}")
        declared[find_column(key, sources.keys, "in kinds,")] = kind
    return declared


def _declared_codes(missing_values: MissingValues, sources: Sources) -> dict[int, tuple[Any, ...]]:
    def each(values: Any) -> tuple[Any, ...]:
        given = tuple(values) if np.iterable(values) and not isinstance(values, str) else (values,)
        if not all(isinstance(x, str | numbers.Real) and not isinstance(x, bool) for x in given):
            raise TypeError(f"missing_values must hold numbers or text, not {values!r:.60}")
        return given

    if isinstance(missing_values, Mapping):
        given = missing_values.items()
        return {find_column(key, sources.keys, "in missing_values,"): each(x) for key, x in given}
    if missing_values is None or missing_values is False:
        return {}
    return dict.fromkeys(range(len(sources.keys)), each(missing_values))


def as_rows_like(X: TableLike, header: Table, name: str = "X") -> Table:
    """New rows, coded as the table of that `header` was. A frame's columns are picked by name."""
    if isinstance(X, Table):
        return X
    fields = header.fields()
    sources = as_sources(X, name)
    if isinstance(sources, Table):
        if header.kinds is None and not header.codes:
            return sources
        sources = _array_sources(sources.values)
    used = {at: own for at, own in fields.items() if header.kind(own.start) in KINDS[:4]}
    if sources.is_named and header.names is not None:
        found = find_fitted(sources, [header.names[own.start] for own in used.values()], X, name)
    elif len(sources.keys) == len(fields):
        found = [place for place, at in enumerate(fields) if at in used]
    else:
        raise ValueError(
            f"{name} has {len(sources.keys)} columns and the fit had {len(fields)}; pass the same"
        )
    places, unread = dict(zip(used, found, strict=True)), np.zeros(sources.n_rows, np.float32)
    columns = [
        _column_like(sources, places[at], header, own, name) if at in used else Column(unread)
        for at, own in fields.items()
    ]
    alike = sources._replace(keys=range(len(columns)))
    values = assemble(alike, dict(enumerate(columns))).values
    return header._replace(values=values, index=sources.index, notes=())


def _column_like(sources: Sources, position: int, header: Table, own: range, name: str) -> Column:
    source, place = sources.column(position), sources.place(position)
    missing = header.codes.get(own.start, ())
    if (levels := header.levels.get(own.start)) is not None:
        codes, labels = factorized(source, place, missing)
        known = {label: code for code, label in enumerate(levels)}
        recoded = [*(known.get(label, len(levels)) for label in labels), np.nan]
        return Column(np.array(recoded, np.float32 if len(levels) < 1 << 24 else None)[codes])
    values = read_column(source, place, header.kind(own.start), missing).values
    if values.size != len(own) * sources.n_rows:
        raise ValueError(f"{place} of {name} must hold {len(own)} numbers a row, as the fit did")
    if gaps := [code for code in missing if not isinstance(code, str)]:
        values = np.where(np.isin(values, gaps), np.nan, values)
    return Column(values)
