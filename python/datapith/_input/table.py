"""The one way in: a user's table becomes `Sources`, those `Column`s, and those a `Table`."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._notes import Note
from .._prose import named_columns
from .._types import Array, TableLike
from .arrays import as_array, is_lazy
from .columns import Column, Place, read_numbers
from .plain import WIDE_COLUMNS, column_keys, plain_numbers, stored_index_columns
from .source import Source
from .tensors import is_tensor
from .threads import in_threads

#: Rows are put together in tiles of about this many cells, which stay in the cache.
_TILE_CELLS, _FEWEST_TILE_ROWS = 1 << 17, 256
_COORDINATE = re.compile(r"\[\d+\]$")

#: For each kind of column that a table of numbers leaves out: the note's code, and the remedy.
_LEFT_OUT = {
    "text": ("text_columns", "only numbers are used"),
    "date": ("date_columns", "convert dates and times to numbers to use them"),
    "nested": ("nested_columns", "only equally long lists of numbers are used"),
    "category": ("text_columns", "only numbers are used"),
    "identifier": ("identifier_columns", "an identifier or row counter measures nothing"),
    "sparse": ("sparse_columns", "too many values are missing"),
    "index": ("identifier_columns", "pandas stored its row labels there"),
}


class Table(NamedTuple):
    """Numbers with what is needed to speak of the user's own rows and columns."""

    values: Array
    #: One name per column of `values`. Those of a vector end in "[0]", "[1]" and so on.
    names: list[str] | None = None
    #: The position in the user's table of each column of `values`, unless that is its own.
    #: All columns of a vector have one position.
    columns: Array | None = None
    #: The user's row labels.
    index: Any = None
    notes: tuple[Note, ...] = ()
    #: The kind of each column of `values`. None if all are numbers.
    kinds: list[str] | None = None
    #: For each column of `values` that is a category, the label of each code.
    levels: Mapping[int, list[Any]] = {}
    #: For columns of `values` that had any, the values that were taken for gaps.
    codes: Mapping[int, tuple[Any, ...]] = {}
    #: Whether missing-value codes have been sought.
    is_screened: bool = False

    @property
    def width(self) -> int:
        width: int = self.values.shape[1]
        return width

    def header(self) -> "Table":
        """The table without its rows, which is all that `as_rows_like` needs."""
        return self._replace(values=np.empty((0, self.width), self.values.dtype), index=None)

    def select(self, columns: Sequence[int]) -> "Table":
        """Some columns of `values`, which keep their positions in the user's table."""
        if list(columns) == list(range(self.width)):
            return self
        kinds = self.kinds and [self.kinds[j] for j in columns]
        positions = np.array(columns, np.intp)
        is_by_rows = abs(self.values.strides[0]) >= abs(self.values.strides[1])
        return self._replace(
            values=self.values.take(columns, 1) if is_by_rows else self.values[:, columns],
            names=self.names and [self.names[j] for j in columns],
            columns=positions if self.columns is None else self.columns[positions],
            kinds=_unless_all_numbers(kinds or []),
            levels={new: self.levels[j] for new, j in enumerate(columns) if j in self.levels},
            codes={new: self.codes[j] for new, j in enumerate(columns) if j in self.codes},
        )

    def kind(self, column: int) -> str:
        return "number" if self.kinds is None else self.kinds[column]

    def position(self, column: int) -> int:
        """Where a column of `values` is in the user's table."""
        return column if self.columns is None else int(self.columns[column])

    def fields(self) -> dict[int, range]:
        """For each of the user's columns, by position, its columns of `values`."""
        found: dict[int, range] = {}
        for j in range(self.values.shape[1]):
            position = self.position(j)
            found[position] = range(found[position].start if position in found else j, j + 1)
        return found

    def field_name(self, columns: range) -> str | None:
        """The user's name for one of the `fields`."""
        name = None if self.names is None else self.names[columns.start]
        return _COORDINATE.sub("", name) if name and len(columns) > 1 else name

    def field_names(self) -> dict[int, str] | None:
        """The name of each of the user's columns, by position. None if they have no names."""
        if self.names is None:
            return None
        positions = range(self.width) if self.columns is None else self.columns.tolist()
        if len(names := dict(zip(positions, self.names, strict=True))) == self.width:
            return names
        return {position: str(self.field_name(own)) for position, own in self.fields().items()}

    def label(self, column: int, value: float) -> Any:
        """A cell as the user spells it. None for a gap."""
        if np.isnan(value):
            return None
        if column in self.levels:
            return self.levels[column][int(value)] if value < len(self.levels[column]) else None
        return np.datetime64(round(value), "s") if self.kind(column) == "date" else float(value)


def _unless_all_numbers(kinds: list[str]) -> list[str] | None:
    return None if kinds.count("number") == len(kinds) else kinds


class Sources(NamedTuple):
    """The columns of a user's table, not yet read."""

    #: The names as the user spells them, or the positions if there are none.
    keys: Sequence[Any]
    column: Callable[[int], Source]
    n_rows: int
    is_named: bool = False
    index: Any = None
    #: The positions of the columns in which pandas stored its index.
    stored_index: frozenset[int] = frozenset()
    #: The whole as numbers, if it is an array of them.
    block: Table | None = None

    def place(self, position: int) -> Place:
        return Place(str(self.keys[position]) if self.is_named else position, self.index)


def as_table(X: TableLike, name: str = "X") -> Table:
    """The numbers in a table. A 1-D input is one column. Values are checked in Rust."""
    if type(X) is not np.ndarray:
        if isinstance(X, Table):
            return X
        if (table := plain_table(X, name)) is not None:
            return table
        if (frame := frame_or_none(X, name)) is not None:
            return numbers_of(frame_sources(frame), name)
    return Table(as_matrix_shape(as_array(X, name), name))


def as_matrix_shape(values: Array, name: str) -> Array:
    if values.ndim not in (1, 2):
        raise ValueError(
            f"{name} has shape {values.shape}, but a table has rows and columns; pass "
            f"{name}.reshape(-1, {name}.shape[-1]) for one row per token, or "
            f"{name}.reshape(len({name}), -1) for one row per sample"
        )
    return values[:, None] if values.ndim == 1 else values


def as_doubles(matrix: TableLike, name: str) -> Array:
    """A small matrix that is an option, such as starting centres."""
    return as_table(matrix, name).values.astype(np.float64, copy=False)


def as_new_rows(X: TableLike, names: Sequence[str] | None, name: str = "X") -> Table:
    """Rows for a fitted model. A data frame's columns are picked by the `names` of the fit."""
    if names is None or (frame := frame_or_none(X, name)) is None:
        return as_table(X, name)
    sources = frame_sources(frame)
    table = numbers_of(sources, name, find_fitted(sources, names, X, name))
    if lost := sorted(set(names) - set(table.names or ()), key=names.index):
        raise ValueError(f"{name} must hold numbers in {named_columns(lost)}, as the fit did")
    return table


def find_fitted(sources: Sources, names: Sequence[str], X: TableLike, name: str) -> list[int]:
    """The positions of the columns that a fit had, with a vector's only once."""
    positions = {str(key): position for position, key in enumerate(sources.keys)}
    wanted = dict.fromkeys(x if x in positions else _COORDINATE.sub("", x) for x in names)
    if absent := [column for column in wanted if column not in positions]:
        remedy = "pass the columns of the fit"
        if getattr(X, "ndim", 2) == 1:
            remedy = "pass one row as a table, as frame.iloc[[0]] gives"
        raise ValueError(f"{name} lacks {named_columns(absent)}; {remedy}")
    return [positions[column] for column in wanted]


def frame_or_none(X: TableLike, name: str = "X") -> Any:
    """`X` as a narwhals data frame, if it is a data frame or a series. Arrays import nothing."""
    if isinstance(X, np.ndarray | list | tuple) or is_lazy(X) or is_tensor(X):
        return None
    from .frames import as_frame

    return as_frame(X, name)


def frame_sources(frame: Any) -> Sources:
    from . import frames

    keys, described = frame.columns, frames.stored_index(frame)
    stored = stored_index_columns(list(map(str, keys)))
    stored += [keys.index(key) for key in described if key in keys]

    def column(position: int) -> Source:
        return frames.SeriesSource(frame.get_column(keys[position]))

    return Sources(keys, column, len(frame), True, frames.row_index(frame), frozenset(stored))


def plain_table(X: TableLike, name: str, kinds: str = "biuf") -> Table | None:
    """A frame that holds only numbers, of those NumPy `kinds`, by its own conversion."""
    frame, values = X, plain_numbers(X, kinds)
    if values is None and _is_wide(X) and (frame := frame_or_none(X, name)) is not None:
        from .frames import short_block

        values = short_block(frame)
    if values is None or stored_index_columns(names := list(map(str, column_keys(frame)))):
        return None
    return Table(as_array(values, name), names, None, getattr(X, "index", None))


def _is_wide(X: TableLike) -> bool:
    shape: Any = () if is_lazy(X) else getattr(X, "shape", ())
    return len(shape) == 2 and bool(shape[1] >= WIDE_COLUMNS)


def numbers_of(sources: Sources, name: str, chosen: Sequence[int] | None = None) -> Table:
    """The columns of numbers, among all or the `chosen` ones, with a note on the others."""
    kept: dict[int, Column] = {}
    left_out: dict[str, list[str]] = {}
    for j in range(len(sources.keys)) if chosen is None else chosen:
        is_index = chosen is None and j in sources.stored_index
        found = "index" if is_index else read_numbers(sources.column(j), sources.place(j))
        if isinstance(found, str):
            left_out.setdefault(found, []).append(str(sources.keys[j]))
        else:
            kept[j] = Column(found)
    notes = left_out_notes(left_out)
    if left_out and not kept and sources.n_rows:
        raise ValueError(f"{name} has no column of numbers. {' '.join(map(str, notes))}")
    return assemble(sources, kept)._replace(notes=notes)


def left_out_notes(names: Mapping[str, list[str]]) -> tuple[Note, ...]:
    """Why a table of numbers lacks the columns that are named, for each kind of column."""
    return tuple(
        Note(_LEFT_OUT[kind][0], f"Left out {kind} {named_columns(own)}: {_LEFT_OUT[kind][1]}.")
        for kind, own in names.items()
    )


def assemble(sources: Sources, columns: Mapping[int, Column], n_jobs: int | None = 1) -> Table:
    """The columns side by side, in one copy. The keys are their positions in the user's table."""
    names: list[str] = []
    positions, kinds, levels = [], [], {}
    for position, (values, kind, labels, _) in columns.items():
        key, width = str(sources.keys[position]), 1 if values.ndim == 1 else values.shape[1]
        if labels is not None:
            levels[len(names)] = labels
        names += [key] if width == 1 else [f"{key}[{j}]" for j in range(width)]
        positions += [position] * width
        kinds += [kind] * width
    return Table(
        _side_by_side(list(columns.values()), (sources.n_rows, len(names)), n_jobs),
        names if sources.is_named else None,
        None if positions == list(range(len(sources.keys))) else np.array(positions, np.intp),
        sources.index,
        tuple(column.note for column in columns.values() if column.note),
        kinds=_unless_all_numbers(kinds),
        levels=levels,
    )


def _side_by_side(columns: list[Column], shape: tuple[int, int], n_jobs: int | None) -> Array:
    """Wide rows are kept in one piece, since reading one from across the columns is slow."""
    is_single = all(column.values.dtype == np.float32 for column in columns)
    order: Any = "C" if shape[1] >= WIDE_COLUMNS else "F"
    values = np.empty(shape, np.float32 if is_single else np.float64, order)
    if not values.size:
        return values
    blocks = [column.values.reshape(shape[0], -1) for column in columns]
    step = max(_FEWEST_TILE_ROWS, _TILE_CELLS // shape[1])

    def fill(first: int) -> None:
        rows = slice(first, first + step)
        np.concatenate([block[rows] for block in blocks], 1, values[rows], casting="unsafe")

    in_threads(fill, range(0, shape[0], step), shape[0], n_jobs)
    return values
