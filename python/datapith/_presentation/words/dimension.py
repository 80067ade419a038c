"""A dimension in words."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ..._prose import counted, number
from .finding import NO_ANSWER, Finding, verdict_of

if TYPE_CHECKING:
    from ..._results.dimension import Dimension
    from ..._results.summary import Field

_QUANTITY = "independent quantity", "independent quantities"
_BY_GROWTH = "from how fast the number of similar rows grows with distance"
#: The ways of the default estimator, whose names are not in the literature.
_WAYS = {
    "tangent_space": "by counting the directions in which similar rows differ",
    "plateau": _BY_GROWTH,
    "unrelated_columns": "by counting the columns that the others do not predict",
}


def dimension_in_words(result: Dimension) -> str:
    if math.isnan(result.dimension):
        return NO_ANSWER
    span = _span(result.interval)
    return f"{number(result.dimension)}{f' ({span})' * bool(span)}{verdict_of(result)}"


def _span(interval: Iterable[float]) -> str:
    low, high = map(number, interval)
    if high == "inf":
        return f"at least {low}"
    return "" if low == high or "" in (low, high) else f"{low} to {high}"


def in_whole_numbers(result: Dimension) -> tuple[int, str]:
    """A count of quantities, and its range unless that holds no other whole number."""
    ends = (round(end) if math.isfinite(end) else end for end in result.interval)
    return result.n_components or 0, _span(ends)


def _way(result: Dimension) -> str:
    return _WAYS.get(result.method, f"by the {result.method.replace('_', ' ')} method")


def estimate(result: Any) -> Finding:
    detail = f"Measured on {counted(result.n_samples, 'point')}, {_way(result)}."
    if hasattr(result, "lag"):
        detail += f" The lag is {result.lag} and the Theiler window {result.theiler}."
    return Finding("Dimension", dimension_in_words(result), detail)


def split_columns(result: Dimension, fields: Sequence[Field]) -> tuple[list[Field], list[Field]]:
    """The columns whose quantities the dimension counts, and the categories beside them."""
    varying = [own for own in fields if own.role not in ("unused", "target", "constant")]
    aside = set(result.categories.tolist())
    return (
        [own for own in varying if own.position not in aside],
        [own for own in varying if own.position in aside],
    )


def of_table(result: Dimension, fields: Sequence[Field]) -> Finding:
    """The dimension as the first answer of a summary."""
    if math.isnan(result.dimension):
        return Finding("Dimension", f"{NO_ANSWER}.".capitalize())
    measured, categories = split_columns(result, fields)
    if not measured or result.dimension == 0:
        return _without_quantities(len(categories))
    n_numbers, (count, span) = sum(own.width for own in measured), in_whole_numbers(result)
    has_labels = any(own.kind == "category" and not own.is_ordered for own in measured)
    columns = counted(n_numbers, "numeric or yes/no column" if has_labels else "numeric column")
    hold = f"The {columns} hold{'s' * (n_numbers == 1)}"
    headline = f"{hold} {'about ' * bool(span or not result.reliable)}{counted(count, *_QUANTITY)}."
    if count < n_numbers:
        detail = (
            f"They overlap, so {counted(count, 'number')} per row would rebuild them up to noise."
        )
    else:
        detail = "None of them follows from the others." * (n_numbers > 1)
    trust = f"It could be {span} quantities." if span else "The data leaves little doubt."
    if not result.reliable:
        trust = "This is unreliable."
        if span:
            headline = f"{hold} {span} {_QUANTITY[1]}."
            detail = "That is how many numbers per row would rebuild them."
            trust = f"The best guess, {count:,}, is unreliable."
    more = counted(len(categories), "column of categories", "columns of categories")
    aside = f"Not counted: {more}." * bool(categories)
    method = f"The dimension was measured {_way(result)}."
    return Finding("Dimension", headline, detail, trust=trust, aside=aside, method=method)


def _without_quantities(n_categories: int) -> Finding:
    categories = counted(n_categories, "category", "categories")
    detail = f"Rows differ only in {categories}." if n_categories else "The rows do not differ."
    return Finding(
        "Dimension", "The table holds no continuous quantity: its dimension is 0.", detail
    )
