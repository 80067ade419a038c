"""Puts the parts of a table one below the other."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from .._prose import named_columns
from ._cells import Cells
from ._sheet import Account, Sheet


def check_same_columns(first: list[str], first_file: str, names: list[str], file: str) -> None:
    if odd := sorted(set(first) ^ set(names)):
        raise ValueError(
            f"only one of {first_file} and {file} has {named_columns(odd)}; "
            "give all files the same columns"
        )


def stacked(parts: Sequence[tuple[str, Cells]]) -> Cells:
    """The cells of text files, each given with its name. Columns are matched by theirs."""
    account = Account.total([cells.account.of_file(file) for file, cells in parts])
    parts = [(file, cells) for file, cells in parts if len(cells.lines)] or parts[:1]
    (first_file, first), tables = parts[0], []
    for file, cells in parts:
        check_same_columns(first.labels(), first_file, cells.labels(), file)
        tables.append(pa.table(cells.columns, cells.labels()).select(first.labels()))
    lines = np.concatenate([cells.lines for _, cells in parts])
    return first._replace(columns=pa.concat_tables(tables).columns, lines=lines, account=account)


def renumbered(sheet: Sheet, n_above: int) -> Sheet:
    """Counts the rows through all parts: from 1, or from 0 where a single file would."""
    if sheet.has_labels:
        return sheet
    name = sheet.frame.index.name and "row"
    first = n_above + bool(name)
    index = pd.RangeIndex(first, first + len(sheet.frame), name=name)
    frame, original = sheet.frame.copy(deep=False), sheet.original
    frame.index = index
    return sheet._replace(frame=frame, original=lambda: original().set_axis(index))


def joined(parts: Sequence[tuple[str, Sheet]]) -> Sheet:
    """The sheets of files, each given with its name."""
    account = Account.total([sheet.account for _, sheet in parts])
    doubts = list(dict.fromkeys(doubt for _, sheet in parts for doubt in sheet.doubts))
    parts = [(file, sheet) for file, sheet in parts if len(sheet.frame)] or parts[:1]
    first_file, first = parts[0]
    for file, sheet in parts:
        check_same_columns(list(first.frame), first_file, list(sheet.frame), file)
    originals = [sheet.original for _, sheet in parts]
    return first._replace(
        frame=pd.concat(sheet.frame for _, sheet in parts),
        original=lambda: pd.concat(original() for original in originals),
        account=account,
        doubts=doubts,
        has_labels=all(sheet.has_labels for _, sheet in parts),
    )
