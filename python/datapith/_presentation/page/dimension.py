"""The dimension against the level of detail."""

import math

from ..html import Html, joined, tag
from ..words.columns import named
from ..words.dimension import in_whole_numbers, split_columns
from .marks import Bar, bars, headed, span_of
from .subject import Subject

_MEANING = (
    "Columns often repeat one another: a box's width, height, area and perimeter are four columns, "
    "but only two independent quantities. The dimension is the number of such quantities. It says "
    "how varied the rows are, whatever is to be predicted, so it need not equal the number of "
    "columns that are kept. If it is low, a few numbers can stand for a row, as in a chart or a "
    "model. If it is high, no such picture will be faithful."
)
_LEAD = "The more faithfully a row is to be rebuilt, the more numbers it takes."
_MOST_NAMES = 40


def section(subject: Subject) -> Html:
    result = subject.dimension
    if result is None or math.isnan(result.dimension) or not (subject.fields or result.details):
        return Html()
    measured, categories = split_columns(result, subject.fields)
    lines = [
        Bar(f"To keep {1 - own.ignored:.0%} of the variation", own.dimension, str(own.dimension))
        for own in result.details
    ]
    count, span = in_whole_numbers(result)
    answer = tag("b", "To keep all but the noise (the answer)")
    place = sum(own.value <= count for own in lines)
    lines.insert(place, Bar(answer, count, str(count), span and f"could be {span}"))
    n_numbers = sum(own.width for own in measured)
    # Beside a great many columns, the other bars would vanish.
    if 0 < n_numbers <= 10 * max(own.value for own in lines):
        lines.append(Bar("Columns that were counted", n_numbers, f"{n_numbers:,}", "", n_numbers))
    lead = _LEAD * bool(result.details)
    if place < len(result.details):
        lead += " Past the answer, the further numbers only reproduce noise."
    chart = bars(lines, span_of([own.value for own in lines]))
    lists = [
        tag("p.quiet", tag("b", title), named([own.name for own in some], _MOST_NAMES), ".")
        for title, some in (("Counted: ", measured), ("Categories, not counted: ", categories))
        if some
    ]
    chart = headed("Quantities needed to rebuild a row", lead, chart)
    return joined(tag("p", _MEANING), chart if result.dimension > 0 else None, lists)
