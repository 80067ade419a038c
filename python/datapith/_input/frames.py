"""pandas, Polars and Arrow tables as columns, through narwhals. Arrays never import this."""

from typing import Any

import narwhals as nw
import numpy as np

from .._prose import named_columns
from .._types import Array
from .cells import PROBED_CELLS
from .source import Source, Storage

_SHORT_ROWS = 4096


def as_frame(X: Any, name: str) -> Any:
    """`X` as a narwhals data frame, or None if it is neither a data frame nor a series."""
    try:
        frame = nw.from_native(X, pass_through=True, allow_series=True)
    except nw.exceptions.DuplicateError:
        names = [str(column) for column in getattr(X, "column_names", X.columns)]
        repeated = dict.fromkeys(column for column in names if names.count(column) > 1)
        raise ValueError(f"{name} repeats {named_columns(repeated)}; rename or drop one") from None
    if isinstance(frame, nw.LazyFrame):
        raise TypeError(f"{name} is a lazy query; collect it into a data frame first")
    if isinstance(frame, nw.Series):
        return (frame.alias("0") if frame.name in (None, "") else frame).to_frame()
    # xarray offers its arrays to Arrow too, but as one long column.
    if frame is X and hasattr(X, "__arrow_c_stream__") and not hasattr(X, "dims"):
        return nw.from_arrow(X, backend="pyarrow")
    return frame if isinstance(frame, nw.DataFrame) else None


def row_index(frame: Any) -> Any:
    return nw.maybe_get_index(frame)


def stored_index(frame: Any) -> set[str]:
    """The columns in which an Arrow table's metadata says that pandas stored its index."""
    if not frame.implementation.is_pyarrow():
        return set()
    described = frame.to_native().schema.pandas_metadata or {}
    return {key for key in described.get("index_columns", ()) if isinstance(key, str)}


def short_block(frame: Any) -> Array | None:
    """A short frame of one type of number, whose columns would cost more one by one."""
    if len(frame) > _SHORT_ROWS or stored_index(frame):
        return None
    dtype, *others = set(frame.schema.values())
    if others or not (dtype.is_float() or dtype.is_integer()):
        return None
    values = frame.to_numpy()
    if values.dtype.kind not in "iuf":
        return None
    return np.array(values, np.float32 if dtype == nw.Float32 else np.float64, order="C")


class SeriesSource(Source):
    """A column of a data frame, converted by its own library."""

    def __init__(self, series: Any) -> None:
        self._series, self._dtype = series, series.dtype

    def __len__(self) -> int:
        return len(self._series)

    def storage(self) -> Storage:
        dtype = self._dtype
        if dtype.is_numeric():
            return "single" if dtype == nw.Float32 else "number"
        if dtype == nw.Boolean:
            return "truth"
        if dtype in (nw.Categorical, nw.Enum):
            # Polars uses an Enum for any fixed set of levels, so that claims no order.
            is_polars = self._series.implementation.is_polars()
            is_ordered = not is_polars and nw.is_ordered_categorical(self._series)
            return "ordered" if is_ordered else "category"
        if dtype.is_temporal():
            return "date" if dtype in (nw.Datetime, nw.Date) else "duration"
        return "cells"

    def numbers(self) -> Array:
        series, dtype = self._series, self._dtype
        if dtype.is_decimal():
            cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
            return np.array([np.nan if null else float(cell) for cell, null in cells])
        # Arrow refuses to cast an integer that a float would round.
        is_plain = dtype.is_float() or (
            dtype.is_integer() and not series.implementation.is_polars()
        )
        values: Array = (series if is_plain else series.cast(nw.Float64)).to_numpy()
        return values

    def cells(self) -> Array:
        series = self._series
        if self._dtype == nw.Datetime and self._dtype.time_zone is not None:
            series = series.dt.replace_time_zone(None)
        cells: Array = series.to_numpy()
        return cells

    def probe(self) -> Array:
        probe = self._series.gather_every(max(1, len(self) // PROBED_CELLS))
        if 2 * probe.null_count() > len(probe) and len(known := self._series.drop_nulls()):
            probe = known.gather_every(max(1, len(known) // PROBED_CELLS))
        return SeriesSource(probe).cells()

    def factorize(self) -> tuple[Array, list[Any]]:
        native, library = self._series.to_native(), self._series.implementation
        is_typed = self._dtype in (nw.Categorical, nw.Enum)
        if library.is_pandas_like():
            if is_typed:
                return native.array.codes, native.array.categories.tolist()
            codes, labels = native.factorize()
            return codes, labels.tolist()
        if library.is_pyarrow():
            coded = (native.unify_dictionaries() if is_typed else native).dictionary_encode()
            coded = coded.combine_chunks()
            return coded.indices.cast("int64").fill_null(
                -1
            ).to_numpy(), coded.dictionary.to_pylist()
        polars = nw.get_native_namespace(self._series)
        if self._dtype in (nw.String, nw.Categorical):
            native = native.cast(polars.String)
            native = native.cast(polars.Enum(native.drop_nulls().unique()))
        elif not is_typed:
            return super().factorize()
        codes = native.to_physical().cast(polars.Int64).fill_null(-1).to_numpy()
        return codes, native.dtype.categories.to_list()

    def items(self) -> list[Any]:
        items: list[Any] = self._series.to_list()
        return items
