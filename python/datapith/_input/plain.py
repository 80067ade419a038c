"""The quick way for a pandas or Polars frame of numbers alone: its own library converts it."""

import re
import sys

import numpy as np

from .._types import Array, TableLike

#: From this width, reading a row from across the columns costs more than the work on it.
WIDE_COLUMNS = 24
#: The name under which pandas stores a nameless index, and how it starts.
_INDEX_PREFIX = "__index_level_"
_STORED_INDEX = re.compile(rf"{_INDEX_PREFIX}\d+__")


def is_plain_frame(X: TableLike) -> bool:
    """Whether `X` is a pandas or a Polars data frame, and no subclass of one."""
    return _is_frame_of("pandas", X) or _is_frame_of("polars", X)


def _is_frame_of(library: str, X: TableLike) -> bool:
    return type(X) is getattr(sys.modules.get(library), "DataFrame", None)


def plain_numbers(X: TableLike, kinds: str = "biuf") -> Array | None:
    """The values of a frame whose columns are all of these NumPy `kinds`, and else None."""
    if _is_frame_of("pandas", X):
        dtypes = _pandas_types(X)
        if dtypes and all(isinstance(x, np.dtype) and x.kind in kinds for x in dtypes):
            return np.asarray(X.to_numpy(None if len(dtypes) == 1 else np.float64))
    elif _is_frame_of("polars", X):
        # With a null, these become float64. Narrower integers would become float32.
        types = {dtype.__name__ for dtype in set(map(type, X.dtypes))}
        if types == {"Float32"} or (types and types <= {"Float64", "Int64", "Int32"}):
            return np.asarray(X.to_numpy(order="c" if X.width >= WIDE_COLUMNS else "fortran"))
    return None


def _pandas_types(frame: TableLike) -> set[object]:
    """The blocks are private, but `dtypes` builds a series with an entry for every column."""
    try:
        return {block.dtype for block in frame._mgr.blocks}
    except AttributeError:
        return set(frame.dtypes)


def column_keys(frame: TableLike) -> list[object]:
    """The names of a frame's columns, as the user spells them."""
    keys = frame.columns
    return keys if isinstance(keys, list) else list(keys.tolist())


def stored_index_columns(names: list[str]) -> list[int]:
    """The positions of the names under which pandas stores a nameless index."""
    if _INDEX_PREFIX not in "".join(names):
        return []
    return [j for j, name in enumerate(names) if _STORED_INDEX.fullmatch(name)]
