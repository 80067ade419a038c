"""Whole tables: every column with its kind, for the functions that know kinds and gaps."""

import numbers
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._notes import Note
from .._prose import listed, named_columns, quoted
from .._types import Fields, Kinds, MissingValues, TableLike
from .arrays import converted
from .columns import Column, Place, factorized, read_column
from .source import Source
from .sparse import as_sparse_numbers, is_sparse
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
    X: TableLike,
    name: str = "X",
    *,
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    is_raw: bool = False,
    n_jobs: int | None = 1,
) -> Table:
    """Every column of a table, with its kind, and with NaN at its gaps.

    In a table that `is_raw`, nobody has picked the columns: row counters are sought in all of
    them, and missing-value codes become gaps unless `missing_values` says otherwise.
    """
    if isinstance(X, Table):
        return X
    if is_sparse(X):
        return as_sparse_numbers(X, name, kinds, missing_values)
    is_auto = isinstance(missing_values, str) and missing_values == "auto"
    table, declared, missing = read_declared(X, name, kinds, None if is_auto else missing_values)
    is_bare = table.names is None and table.kinds is None and missing_values is None
    if table.values.size == 0 or (is_bare and not is_raw):
        return table
    is_by_column = isinstance(missing_values, Mapping)
    refused = [at for at, codes in missing.items() if is_by_column or not codes]
    found = _native.screen(
        table,
        fixed_kinds=_columns_of(table, declared),
        fixed_codes=_columns_of(table, refused),
        takes_codes=is_auto or (is_raw and (is_by_column or missing_values is None)),
        is_raw=is_raw,
        n_jobs=n_jobs,
    )
    return _as_screened(table, found)


def read_declared(
    X: TableLike, name: str, kinds: Kinds, missing_values: MissingValues
) -> tuple[Table, dict[int, str], dict[int, tuple[Any, ...]]]:
    """The table as its types and the options have it, and those options by position."""
    is_plain = kinds is None and missing_values is None
    sources = (is_plain and plain_table(X, name, "iuf")) or as_sources(X, name)
    if isinstance(sources, Table):
        if is_plain:
            return sources, {}, {}
        sources = _array_sources(sources.values)
    declared = _declared_kinds(kinds, sources)
    missing = _declared_codes(missing_values, sources)
    columns = {
        j: read_column(sources.column(j), sources.place(j), declared.get(j), missing.get(j, ()))
        for j in range(len(sources.keys))
    }
    table = assemble(sources, columns)
    fields = table.fields() if missing else {}
    codes = {j: missing[at] for at, own in fields.items() if missing.get(at) for j in own}
    return table._replace(codes=codes), declared, missing


def _columns_of(table: Table, positions: Collection[int]) -> list[int]:
    fields = table.fields() if positions else {}
    return [j for position in positions for j in fields[position]]


def _as_screened(table: Table, found: Fields) -> Table:
    """The table with gaps for the codes that `screen` found, and codes for the labels."""
    kinds, levels, codes, values = (
        found["kinds"],
        dict(table.levels),
        dict(table.codes),
        table.values,
    )
    labels = [j for j, kind in enumerate(kinds or ()) if kind == "category" and j not in levels]
    if labels or found["codes"]:
        values = values.astype(np.float32 if values.dtype == np.float32 else np.float64)
    for j, code in found["codes"]:
        values[values[:, j] == code, j] = np.nan
        codes[j] = (*codes.get(j, ()), code)
    for j in labels:
        column = read_column(Source(values[:, j]), Place(j), "category")
        values[:, j], levels[j] = column.values, [int(level) for level in column.levels or ()]
    notes = table.notes + tuple(Note(*note) for note in found["notes"])
    return table._replace(
        values=values, notes=notes, kinds=kinds, levels=levels, codes=codes, is_screened=True
    )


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
        if values is False:
            return ()
        given = tuple(values) if np.iterable(values) and not isinstance(values, str) else (values,)
        if not all(isinstance(x, str | numbers.Real) and not isinstance(x, bool) for x in given):
            raise TypeError(f"missing_values must hold numbers or text, not {values!r:.60}")
        return given

    if isinstance(missing_values, Mapping):
        given = missing_values.items()
        return {find_column(key, sources.keys, "in missing_values,"): each(x) for key, x in given}
    if missing_values is None:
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
    missing = {code for j in own for code in header.codes.get(j, ())}
    if (levels := header.levels.get(own.start)) is not None:
        codes, labels = factorized(source, place, missing)
        known = {label: code for code, label in enumerate(levels)}
        recoded = [*(known.get(label, len(levels)) for label in labels), np.nan]
        return Column(np.array(recoded, np.float32 if len(levels) < 1 << 24 else None)[codes])
    values = read_column(source, place, header.kind(own.start), missing).values
    if values.size != len(own) * sources.n_rows:
        raise ValueError(f"{place} of {name} must hold {len(own)} numbers a row, as the fit did")
    return Column(values)
