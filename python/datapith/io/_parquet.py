"""Parquet files and folders, read as one Arrow dataset."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs

from ._join import check_same_columns
from ._numbers import exact_integers
from ._sheet import Sheet, distinct
from ._stored import Stored, naming, reporting_damage


class RowGroups(NamedTuple):
    """Some rows of one file."""

    fragment: Any
    name: str
    #: The row labels, if the file gives them as a range.
    labels: pd.RangeIndex | None
    #: The memory that reading them takes.
    cost: int


class Parquet(NamedTuple):
    """Files with one schema."""

    schema: Any
    #: The columns whose values stand in the names of folders.
    partitions: list[str]
    files: list[RowGroups]

    def read(self) -> Sheet:
        tables = []
        for file in self.files:
            with naming(file.name), reporting_damage():
                tables.append(file.fragment.to_table(schema=self.schema, use_threads=False))
        with naming(self.files[0].name), reporting_damage():
            frame = _as_frame(pa.concat_tables(tables), self.partitions)
        stored = (self.schema.pandas_metadata or {}).get("index_columns", [])
        has_labels = any(isinstance(index, str) for index in stored)
        ranges = [file.labels for file in self.files if file.labels is not None]
        if not has_labels:
            has_labels = len(ranges) == len(self.files)
            frame.index = ranges[0].append(ranges[1:]) if has_labels else pd.RangeIndex(len(frame))
        return Sheet(frame, ["Parquet"], lambda: frame, has_labels=has_labels)

    def pieces(self, budget: int) -> Iterator["Parquet"]:
        """Runs of row groups that cost up to `budget`, or else single ones."""
        for file in self.files:
            groups = file.fragment.row_groups
            starts = np.cumsum([0, *(group.num_rows for group in groups)])
            step = max(1, len(groups) * budget // max(1, file.cost))
            for first in range(0, len(groups), step):
                last = min(first + step, len(groups))
                run = RowGroups(
                    file.fragment.subset(row_group_ids=list(range(first, last))),
                    file.name + f" from row group {first}" * (step < len(groups)),
                    None if file.labels is None else file.labels[starts[first] : starts[last]],
                    file.cost * (last - first) // len(groups),
                )
                yield self._replace(files=[run])


def open_parquet(files: Sequence[Stored], root: Path | None) -> Parquet:
    """Folders below `root` that are named like ``year=2024`` give columns."""
    format, partitions = ds.ParquetFileFormat(), pa.schema([])
    paths = [file.content.as_posix() for file in files if isinstance(file.content, Path)]
    if root is None or len(paths) < len(files):
        sources = (file.content for file in files)
        fragments = [
            format.make_fragment(pa.py_buffer(source))
            if isinstance(source, bytes)
            else format.make_fragment(os.fspath(source), pa.fs.LocalFileSystem())
            for source in sources
        ]
    else:
        base = root.absolute().as_posix()
        hive = {"partitioning": "hive", "partition_base_dir": base}
        with naming(files[0].name), reporting_damage():
            dataset = ds.dataset(paths, format=format, **hive)
        fragments = list(dataset.get_fragments())
        if any("=" in os.path.dirname(path[len(base) :]) for path in paths):
            partitions = dataset.partitioning.schema
    schemas, parts = [], []
    for file, fragment in zip(files, fragments, strict=True):
        with naming(file.name), reporting_damage():
            schemas.append(fragment.physical_schema)
            parts.append(RowGroups(fragment, file.name, _range(fragment), _cost(fragment)))
    # A file without rows often has no true types, or no columns.
    full = [i for i, part in enumerate(parts) if part.fragment.metadata.num_rows] or [0]
    schema = _common_schema([schemas[i] for i in full], [parts[i] for i in full])
    added = [field for field in partitions if field.name not in schema.names]
    schema = pa.schema([*schema, *added], schema.metadata)
    parts = [parts[i] for i in full]
    if len(parts) > 1:
        # Unnamed ranges only count the rows of each file.
        parts = [
            p._replace(labels=None) if getattr(p.labels, "name", 0) is None else p for p in parts
        ]
    return Parquet(schema, [field.name for field in added], parts)


def _cost(fragment: Any) -> int:
    """The memory that reading takes. The columns are held twice, by Arrow and by pandas."""
    metadata = fragment.metadata
    stored = sum(group.total_byte_size for group in fragment.row_groups)
    return int(2 * max(stored, 8 * metadata.num_rows * metadata.num_columns))


def _range(fragment: Any) -> pd.RangeIndex | None:
    """The index that pandas stored as a range, unless it just counts from 0."""
    for index in (fragment.physical_schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict):
            labels = pd.RangeIndex(index["start"], index["stop"], index["step"], name=index["name"])
            is_plain = labels.name is None and (labels.start, labels.step) == (0, 1)
            if len(labels) == fragment.metadata.num_rows and not is_plain:
                return labels
    return None


def _common_schema(schemas: list[Any], files: list[RowGroups]) -> Any:
    for schema, file in zip(schemas, files, strict=True):
        check_same_columns(schemas[0].names, files[0].name, schema.names, file.name)
    if all(schema.equals(schemas[0]) for schema in schemas):
        return schemas[0]
    try:
        common = pa.unify_schemas(
            [_without_guesses(s, file.fragment) for s, file in zip(schemas, files, strict=True)],
            promote_options="permissive",
        )
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise ValueError(f"the files differ in their types ({error}); save them alike") from None
    # pandas' record of the types must come from a file that has them.
    return common.with_metadata(max(schemas, key=common.equals).metadata or {})


def _without_guesses(schema: Any, fragment: Any) -> Any:
    """The schema with the null type for empty columns, whose type their writer only guessed."""
    metadata = fragment.metadata
    n_null = dict.fromkeys(schema.names, 0)
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for column in map(group.column, range(group.num_columns)):
            if column.path_in_schema in n_null and column.is_stats_set:
                n_null[column.path_in_schema] += column.statistics.null_count or 0
    return pa.schema(
        field.with_type(pa.null()) if n_null[field.name] == metadata.num_rows else field
        for field in schema
    )


def _as_frame(table: Any, partitions: list[str]) -> pd.DataFrame:
    frame = table.to_pandas(use_threads=False)
    stored = (table.schema.pandas_metadata or {}).get("index_columns", [])
    fields = [j for j, name in enumerate(table.column_names) if name not in stored]
    for position, j in enumerate(fields):
        if table.field(j).name in partitions:
            frame.isetitem(position, frame.iloc[:, position].astype("category"))
        elif table.column(j).null_count and pa.types.is_integer(table.field(j).type):
            frame.isetitem(position, exact_integers(table.column(j)))
    levels = (name if isinstance(name, tuple) else [name] for name in frame.columns)
    frame.columns = distinct("_".join(filter(None, map(str, name))) for name in levels)
    if frame.index.name == "__null_dask_index__":
        frame.index.name = None
    return frame
