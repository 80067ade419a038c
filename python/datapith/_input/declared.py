"""Options that name a table's columns, such as `kinds` and `missing_values`, by position."""

import numbers
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .._prose import listed, named_columns, quoted
from .._types import Kinds, MissingValues
from .columns import KINDS
from .table import Sources


def find_column(key: Any, keys: Sequence[Any], option: str) -> int:
    return find_columns([key], keys, option)[0]


def find_columns(wanted: Collection[Any], keys: Sequence[Any], option: str) -> list[int]:
    """The positions of columns that are given by name, as it is or as text, or by position."""
    if not wanted:
        return []
    positions = range(len(keys))
    places = dict(zip(map(str, keys), positions, strict=True))
    places.update(zip(keys, positions, strict=True))

    def find(key: Any) -> int:
        if key in places:
            return places[key]
        if isinstance(key, numbers.Integral) and -len(keys) <= int(key) < len(keys):
            return int(key) % len(keys)
        raise ValueError(f"{option} {quoted(key)} is not among the {named_columns(keys)}")

    return [find(key) for key in wanted]


def declared_kinds(kinds: Kinds, sources: Sources) -> dict[int, str]:
    declared = dict.fromkeys(sources.stored_index, "identifier")
    if kinds is not None and not isinstance(kinds, Mapping):
        raise TypeError('kinds must map columns to kinds, as {"zip": "category"} does')
    kinds = kinds or {}
    for key, kind in kinds.items():
        if kind not in KINDS:
            names = listed([quoted(name) for name in KINDS], last="or")
            raise ValueError(f"kinds gives {kind!r:.60} for {quoted(key)}, but a kind is {names}")
    positions = find_columns(kinds, sources.keys, "in kinds,")
    return declared | dict(zip(positions, kinds.values(), strict=True))


def declared_codes(missing_values: MissingValues, sources: Sources) -> dict[int, tuple[Any, ...]]:
    def each(values: Any) -> tuple[Any, ...]:
        if values is False:
            return ()
        given = tuple(values) if np.iterable(values) and not isinstance(values, str) else (values,)
        if not all(isinstance(x, str | numbers.Real) and not isinstance(x, bool) for x in given):
            raise TypeError(f"missing_values must hold numbers or text, not {values!r:.60}")
        if any(isinstance(x, int) and abs(x) > sys.float_info.max for x in given):
            raise ValueError("missing_values holds a number too large for any cell; leave it out")
        return given

    if isinstance(missing_values, Mapping):
        positions = find_columns(missing_values, sources.keys, "in missing_values,")
        return dict(zip(positions, map(each, missing_values.values()), strict=True))
    if missing_values is None:
        return {}
    return dict.fromkeys(range(len(sources.keys)), each(missing_values))
