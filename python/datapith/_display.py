"""Results in words, for terminals, notebooks and the report."""

import math
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ._prose import counted, printable

if TYPE_CHECKING:
    from ._dimension import Dimension

_WIDTH, _MARGIN = 100, 11


class Finding(NamedTuple):
    """One answer."""

    title: str
    headline: str
    detail: str = ""
    #: A row of column titles, and then rows of cells.
    table: Sequence[Sequence[str]] = ()


def findings(result: Any) -> list[tuple[Finding, Any]]:
    """The answers in a result, each with the part that gives it. Empty if it has no wording."""
    wordings = (_WORDINGS.get(kind.__name__) for kind in type(result).__mro__)
    return [(wording(result), result) for wording in wordings if wording][:1]


def as_text(found: Finding, with_table: bool = True) -> str:
    lines = [
        line
        for paragraph in (found.headline, found.detail)
        for line in textwrap.wrap(paragraph, _WIDTH - _MARGIN, break_on_hyphens=False)
    ]
    if with_table and found.table:
        widths = [max(map(len, column)) for column in zip(*found.table, strict=True)]
        lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in found.table)]
    return found.title.ljust(_MARGIN) + textwrap.indent("\n".join(lines), " " * _MARGIN).lstrip()


def dimension_in_words(result: "Dimension") -> str:
    if math.isnan(result.dimension):
        return "cannot be told from this data"
    low, high = (f"{end:.3g}" for end in result.interval)
    span = "" if low == high or "nan" in (low, high) else f" ({low} to {high})"
    span = f" (at least {low})" if high == "inf" else span
    return f"{result.dimension:.3g}{span}{'' if result.reliable else ', unreliable'}"


def _dimension(result: "Dimension") -> Finding:
    detail = f"Method: {printable(result.method)}, on {counted(result.n_samples, 'row')}."
    return Finding("Dimension", dimension_in_words(result), detail)


_WORDINGS: dict[str, Callable[[Any], Finding]] = {"Dimension": _dimension}
