"""Whole tables: every column with its kind, for the functions that know kinds and gaps."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._notes import Note
from .._types import Fields, Kinds, MissingValues, TableLike
from .arrays import converted
from .columns import UNREAD, Column, exceeds_exact_floats, factorized, read_column
from .declared import declared_codes, declared_kinds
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
from .threads import in_threads


def as_mixed_table(
    X: TableLike,
    name: str = "X",
    *,
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    chosen: Sequence[int] | None = None,
    is_raw: bool = False,
    known_codes: Collection[float] = (),
    n_jobs: int | None = 1,
) -> Table:
    """All columns of a table or the `chosen` ones, with their kinds, and with NaN at their gaps.

    In a table that `is_raw`, nobody has picked the columns: row counters are sought in all of
    them, and missing-value codes become gaps unless `missing_values` says otherwise. The
    `known_codes` are those of other columns of the same rows.
    """
    if isinstance(X, Table):
        return X
    if is_sparse(X):
        some = X if chosen is None else X.tocsr()[:, chosen]
        table = as_sparse_numbers(some, name, kinds, missing_values)
        return table if chosen is None else table._replace(columns=np.array(chosen, np.intp))
    is_auto = isinstance(missing_values, str) and missing_values == "auto"
    table, declared, missing = _read_declared(
        X, name, kinds, None if is_auto else missing_values, chosen, n_jobs
    )
    is_bare = table.names is None and table.kinds is None and missing_values is None
    if table.values.size == 0 or (is_bare and not is_raw):
        return table
    is_by_column = isinstance(missing_values, Mapping)
    refused = [at for at, codes in missing.items() if is_by_column or not codes]
    found = _native.screen(
        table,
        fixed_kinds=_columns_of(table, declared),
        fixed_codes=_columns_of(table, refused),
        known_codes=known_codes,
        takes_codes=is_auto or (is_raw and (is_by_column or missing_values is None)),
        is_raw=is_raw,
        n_jobs=n_jobs,
    )
    return _as_screened(table, found)


def _read_declared(
    X: TableLike,
    name: str,
    kinds: Kinds,
    missing_values: MissingValues,
    chosen: Sequence[int] | None,
    n_jobs: int | None,
) -> tuple[Table, dict[int, str], dict[int, tuple[Any, ...]]]:
    """The table as its types and the options have it, and those options by position."""
    is_undeclared = kinds is None and missing_values is None
    if is_undeclared and type(X) is np.ndarray and X.dtype.kind in "biuf":
        table = as_table(X, name)
        return table if chosen is None else table.select(chosen), {}, {}
    # A single column, such as a target, is not worth converting the whole frame.
    is_many = chosen is None or len(chosen) > 1
    plain = plain_table(X, name, "iuf") if is_undeclared and is_many else None
    if plain and not exceeds_exact_floats(plain.values[:1]):
        return plain if chosen is None else plain.select(chosen), {}, {}
    sources = as_sources(X, name)
    declared = declared_kinds(kinds, sources)
    missing = declared_codes(missing_values, sources)
    if sources.block and not any(missing.values()) and set(declared.values()) <= {"number"}:
        return sources.block if chosen is None else sources.block.select(chosen), declared, missing

    def read(j: int) -> Column:
        return read_column(sources.column(j), sources.place(j), declared.get(j), missing.get(j, ()))

    positions = range(len(sources.keys)) if chosen is None else chosen
    columns = in_threads(read, positions, sources.n_rows, n_jobs)
    table = assemble(sources, dict(zip(positions, columns, strict=True)), n_jobs)
    fields = table.fields() if missing else {}
    codes = {j: missing[at] for at, own in fields.items() if missing.get(at) for j in own}
    return table._replace(codes=codes), declared, missing


def _columns_of(table: Table, positions: Collection[int]) -> list[int]:
    fields = table.fields() if positions else {}
    return [j for position in positions for j in fields.get(position, ())]


def _as_screened(table: Table, found: Fields) -> Table:
    """The table with what `screen` found."""
    codes = dict(table.codes)
    for j, code in found["codes"]:
        codes[j] = (*codes.get(j, ()), code)
    labels = {j: [int(label) for label in own] for j, own in found["labels"]}
    return table._replace(
        values=next(x for x in (found["singles"], found["doubles"], table.values) if x is not None),
        notes=table.notes + tuple(Note(*note) for note in found["notes"]),
        kinds=found["kinds"],
        levels={**table.levels, **labels},
        codes=codes,
        is_screened=True,
    )


def as_sources(X: TableLike, name: str) -> Sources:
    """The columns of a frame or an array."""
    if isinstance(X, Sources):
        return X
    if (frame := frame_or_none(X, name)) is not None:
        return frame_sources(frame)
    if isinstance(X, np.ndarray | list | tuple):
        X = converted(X, name)
        if (keys := X.dtype.names) is not None and X.ndim == 1:
            return Sources(keys, lambda j: Source(X[keys[j]]), len(X), True)
        if X.dtype.kind in "Mm" or (X.dtype.kind == "O" and any(map(_is_label, X.flat))):
            return _array_sources(as_matrix_shape(X, name))
    table = as_table(X, name)
    return _array_sources(table.values)._replace(block=table)


def _is_label(cell: Any) -> bool:
    return isinstance(cell, str) or hasattr(cell, "isoformat")


def _array_sources(values: Any) -> Sources:
    return Sources(range(values.shape[1]), lambda j: Source(values[:, j]), len(values))


def as_rows_like(X: TableLike, header: Table, name: str = "X", reads_all: bool = False) -> Table:
    """New rows, coded as the table of that `header` was. A frame's columns are picked by name.

    Identifiers and text need not be there, unless `reads_all` asks for their gaps.
    """
    if isinstance(X, Table):
        return X
    fields = header.fields()
    sources = as_sources(X, name)
    # An array may still hold columns that the fit left out, such as its target.
    is_whole = len(sources.keys) > max(len(fields), max(fields)) and header.columns is not None
    if sources.block and header.kinds is None and not header.codes:
        return sources.block.select(list(fields)) if is_whole else sources.block
    used = {
        at: own for at, own in fields.items() if reads_all or header.kind(own.start) not in UNREAD
    }
    if sources.is_named and header.names is not None:
        found = find_fitted(sources, [header.names[own.start] for own in used.values()], X, name)
    elif is_whole:
        found = list(used)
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
    if (levels := header.levels.get(own.start)) is not None and header.kind(
        own.start
    ) not in UNREAD:
        codes, labels = factorized(source, place, missing)
        known = {label: code for code, label in enumerate(levels)}
        recoded = [*(known.get(label, len(levels)) for label in labels), np.nan]
        return Column(np.array(recoded, np.float32 if len(levels) < 1 << 24 else None)[codes])
    values = read_column(source, place, header.kind(own.start), missing).values
    if values.size != len(own) * sources.n_rows:
        raise ValueError(f"{place} of {name} must hold {len(own)} numbers a row, as the fit did")
    return Column(values)
