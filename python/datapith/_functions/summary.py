"""The three answers about a raw table, in one call."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from .._input.table import Table
from .._input.tidy import Tidy, tidy
from .._notes import Note
from .._presentation.progress import has_viewer
from .._results.summary import Summary
from .._types import Array, Progress, TableLike
from .features import select_features
from .intrinsic import intrinsic_dimension
from .representatives import select_representatives

__all__ = ["Summary", "summarize"]

_READABLE_ROWS = 10
_IN_MEMORY = {f.__name__: f for f in (intrinsic_dimension, select_features, select_representatives)}
_PICTURE_SIDES = range(32, 8193)
_PICTURE = (
    "The cells look like the pixels of one black-and-white picture, but each row was taken for a "
    "sample; for the dimension of the shape, use image_dimension."
)
_OPTIONS = ("size ", "y_kind ", "standardize ", "random_state ", "n_jobs ")
#: Notes that several parts give, each in its own words.
_SAID_ONCE = ("missing", "duplicates", "standardized", "constant_columns")


def summarize(
    table: TableLike,
    target: Any = None,
    *,
    size: int | float | None = None,
    y_kind: Literal["auto", "numeric", "classes"] = "auto",
    standardize: bool | Literal["auto"] = "auto",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """A table's dimension, the columns that carry it, and a few rows that represent it.

    Text, dates, identifiers, labels, mostly empty columns and incomplete rows are left out, and
    listed in the notes.

    Parameters
    ----------
    table : data frame or array of shape (n_rows, n_columns)
    target : str, int or array of shape (n_rows,), optional
        A column's name or position, or its values. The columns are then chosen to explain it. It
        plays no part in the dimension or the choice of rows.
    size : int or float, optional
        How many rows to choose, or what fraction. By default 10.
    y_kind : {"auto", "numeric", "classes"}
        What the target holds, as in `select_features`.
    standardize, random_state, n_jobs
        As in `intrinsic_dimension`.
    progress : bool or callable, optional
        By default long work shows a bar in a terminal or a notebook, if tqdm is installed.

    Returns
    -------
    Summary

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
    return summarize_tidy(
        tidy(table, target),
        size,
        y_kind,
        standardize,
        nan_policy="omit",
        random_state=random_state,
        n_jobs=n_jobs,
        progress=has_viewer() if progress is None else progress,
    )


def summarize_tidy(
    data: Tidy,
    size: Any,
    y_kind: Any,
    standardize: Any,
    function: Callable[[str], Any] = _IN_MEMORY.get,
    **options: Any,
) -> Summary:
    """`function` finds the three methods by name. With those on Dask, the table is in blocks."""
    table = data.table
    header = table if isinstance(table, Table) else table.header
    rows = min(_READABLE_ROWS, data.n_rows) if size is None else size
    results: dict[str, Any] = {}

    parts: dict[str, Callable[[], Any]] = {
        "dimension": lambda: function("intrinsic_dimension")(
            table, standardize=standardize, **options
        ),
        "features": lambda: function("select_features")(
            table, data.target, y_kind=y_kind, **options
        ),
        "representatives": lambda: function("select_representatives")(
            table, size=rows, standardize=standardize, **options
        ),
    }
    notes, errors = list(header.notes), []
    for name, compute in parts.items():
        try:
            results[name] = compute()
            said = {note.code for note in notes if note.code in _SAID_ONCE}
            notes += [note for note in results[name].notes if note.code not in said]
        except ValueError as error:
            # An option that the caller got wrong is not the data's failure.
            if str(error).startswith(_OPTIONS):
                raise
            results[name] = None
            errors.append(error)
            notes.append(Note(f"no_{name}", f"Found no {name}: {error}."))
    if _is_picture(header.values):
        notes.append(Note("picture", _PICTURE))
    if len(errors) == len(parts):
        raise errors[0]
    distinct = tuple(dict.fromkeys(notes))
    columns = np.arange(header.values.shape[1]) if header.columns is None else header.columns
    n_samples = (
        data.n_rows if header is table else (results["features"] or results["dimension"]).n_samples
    )
    return Summary(**results, notes=distinct, columns=columns, n_samples=n_samples)


def _is_picture(values: Array) -> bool:
    """Whether there are just two values, in patches both across and down."""
    if any(side not in _PICTURE_SIDES for side in values.shape):
        return False
    if len(np.unique(values[len(values) // 2])) > 2:
        return False
    ink = values != values[0, 0]
    by_chance = 2 * ink.mean() * (1 - ink.mean())
    changes = max(np.diff(ink, axis=0).mean(), np.diff(ink, axis=1).mean())
    return bool(changes < by_chance / 4)
