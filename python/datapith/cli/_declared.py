"""Turns the flags for kinds and missing values into the library's options."""

from collections.abc import Sequence

from .._input.columns import KINDS
from .._prose import quoted
from .._types import MissingValues
from ._columns import match_columns


def kinds_option(flags: Sequence[str], names: list[str]) -> dict[str, str]:
    """From flags such as "zip,region=category"."""
    kinds: dict[str, str] = {}
    for flag in flags:
        columns, _, kind = flag.rpartition("=")
        if not columns or kind not in KINDS:
            raise ValueError(
                f"--kind takes columns and their kind, as in zip=category, not {quoted(flag)}; "
                f"the kinds are {', '.join(KINDS)}"
            )
        kinds |= {names[j]: kind for j in match_columns([columns], names, "--kind")}
    return kinds


def missing_values_option(
    flags: Sequence[str], keeps_codes: bool, names: list[str]
) -> MissingValues:
    """From flags such as "-999,unknown" for all columns, and "age=99" or "depth=" for some."""
    everywhere: list[float | str] = []
    by_column: dict[str, list[float | str]] = {}
    for flag in flags:
        columns, _, values = flag.rpartition("=")
        codes = [code for text in values.split(",") for code in _spellings(text.strip())]
        if not columns:
            everywhere += codes
            continue
        for j in match_columns([columns], names, "--missing"):
            by_column.setdefault(names[j], []).extend(codes)
    if not (everywhere or keeps_codes):
        return by_column or None
    if not by_column:
        return everywhere
    return {name: everywhere + by_column.get(name, []) for name in names}


def _spellings(text: str) -> list[float | str]:
    """A code such as -1 may be a number in one column, and a label in another."""
    try:
        return [float(text), text]
    except ValueError:
        return [text] if text else []
