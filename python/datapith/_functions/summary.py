"""The three answers about a raw table, in one call."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from .. import _native
from .._input.layout import by_rows
from .._input.raw import as_raw_table
from .._input.table import Table
from .._input.target import settled_kind
from .._presentation.progress import has_viewer
from .._results.base import from_fields, with_notes
from .._results.dimension import as_dimension
from .._results.features import as_selection
from .._results.representatives import as_representatives
from .._results.summary import Field, Summary
from .._types import Kinds, MissingValues, NanPolicy, Progress, Standardize, TableLike

__all__ = ["Field", "Summary", "summarize"]


def summarize(
    table: TableLike,
    target: Any = None,
    *,
    n_features: int | None = None,
    size: int | float | None = None,
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    y_kind: Literal["auto", "numeric", "classes"] = "auto",
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "use",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """A table's dimension, the columns that carry it, and a few rows that represent it.

    Numbers, categories, dates and vectors all count, and no row is dropped for a gap. Identifiers,
    free text and nearly empty columns are left out. `Summary.fields` accounts for every column.

    Parameters
    ----------
    table : data frame or array of shape (n_rows, n_columns)
    target : str, int or array of shape (n_rows,), optional
        A column's name or position, or its values. The columns are then chosen to explain it. It
        plays no part in the dimension or the choice of rows. Nor does a leak in the latter, if
        other columns predict the target too.
    n_features : int, optional
        How many columns to keep. By default, as many as are needed.
    size : int or float, optional
        How many rows to choose, or what fraction. By default 10.
    kinds : mapping, optional
        What some columns hold, by name or position: "number", "category", "ordered", "date",
        "identifier" or "text". By default it is told from their type, values and name.
    missing_values : number, str, sequence, mapping or False, optional
        The values that stand for gaps, in all columns or, as a mapping, in some. By default a
        value such as -999 that lies far outside the rest is taken for one. False takes none.
    y_kind : {"auto", "numeric", "classes"}
        What the target holds, as in `select_features`.
    standardize : "auto" or bool
        As in `intrinsic_dimension`.
    nan_policy : {"use", "omit", "raise"}
        Whether to work with the cells that are there, leave out incomplete rows, or fail.
    random_state, n_jobs
        As in `intrinsic_dimension`.
    progress : bool or callable, optional
        By default long work shows a bar in a terminal or a notebook, if tqdm is installed.

    Returns
    -------
    Summary

    Notes
    -----
    Whole numbers are a category under a name such as "zip", "class", "area_code" or "store_id", or
    beside a long numbered series, as "digit" is after "p0" to "p63". They are an identifier under a
    name such as "id" or "subject#", and so is an index that pandas stored. The names and the order
    of a category's levels change no answer. Dates that do not show whether the day comes first stay
    a category, with the note `unread_dates`. A column is nearly empty if under one cell in 40 has a
    value.

    A missing-value code, such as -200, 9.97e36 or the least float, gets the note `missing_codes`.
    What is plainly a code in one column is one in every column, the target included, where it lies
    outside the other values. Zeros are never codes, nor is a limit that the other values run up to.
    Rows without a target are left out of the choice of columns only.

    A part that the data cannot answer gets the note `no_dimension`, `no_features` or
    `no_representatives`. The note `picture` says that the table looks like a two-valued image.

    Examples
    --------
    >>> import datapith as dp
    >>> from datapith.datasets import butterfly
    >>> found = dp.summarize(butterfly().data)
    >>> found.dimension.n_components, len(found.features.selected)
    (3, 3)
    >>> len(found.representatives.indices)
    10
    """
    raw = as_raw_table(table, target, kinds=kinds, missing_values=missing_values, n_jobs=n_jobs)
    cells = by_rows(raw.table)
    kind, kind_notes = settled_kind(raw.target, y_kind)
    found = _native.summarize(
        cells,
        None if raw.target is None else raw.target.values,
        n_features=n_features,
        size=size,
        y_kind=kind,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=has_viewer() if progress is None else progress,
    )
    notes = cells.notes + kind_notes
    dimension, features, rows = found["dimension"], found["features"], found["representatives"]
    fields = [*_fields(cells, found["fields"])]
    if (column := raw.target_column) is not None:
        account = column.position(0), 0, column.width, raw.n_missing_targets, "target", None, ()
        fields += _fields(column, [account])
    fields.sort(key=attrgetter("position"))
    analysed = [field.position for field in fields if field.role not in ("unused", "target")]
    return Summary(
        dimension=dimension and as_dimension(dimension, cells.notes, columns=cells.columns),
        features=features and as_selection(features, cells, notes),
        representatives=rows and as_representatives(rows, cells, raw.target),
        fields=tuple(fields),
        n_categories=found["n_categories"],
        notes=with_notes(found, notes)["notes"],
        columns=np.array(analysed, np.intp),
        n_samples=found["n_samples"],
        _shape=(cells.values.shape[0], fields[-1].position + 1),
        _data=raw,
    )


def _fields(table: Table, accounts: list[tuple[Any, ...]]) -> Iterator[Field]:
    """The extension's account of each column, with the name, kind and codes from the table."""
    names, kinds, codes = table.field_names(), table.kinds, table.codes
    for position, start, end, n_missing, role, explained, sources in accounts:
        kind = "number" if kinds is None else kinds[start]
        missing = {x: None for j in range(start, end) for x in codes.get(j, ())} if codes else ()
        fields = {
            "name": position if names is None else names[position],
            "kind": "category" if kind == "ordered" else kind,
            "n_missing": n_missing,
            "role": role,
            "explained": explained,
            "explained_by": tuple(sources if names is None else map(names.get, sources)),
            "position": position,
            "is_ordered": kind == "ordered",
            "width": end - start,
            "missing_values": tuple(missing),
        }
        yield from_fields(Field, fields)
