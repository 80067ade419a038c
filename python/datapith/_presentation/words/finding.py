"""What the terminal, the notebook and the page are all made from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

NO_ANSWER = "cannot be told from this data"
MOST_NAMES, MOST_TABLE_ROWS = 12, 30


class Finding(NamedTuple):
    """One answer."""

    title: str
    headline: str
    #: What it means for this table.
    detail: str = ""
    #: A row of column titles, and then rows of cells.
    table: Sequence[Sequence[str]] = ()
    #: How far to trust it.
    trust: str = ""
    #: How it fits with the other answers, and with the rest of the table.
    aside: str = ""
    #: What changes its meaning.
    caveats: tuple[str, ...] = ()
    #: How it was found.
    method: str = ""
    #: The result that gives it. None if there is no answer.
    part: Any = None

    @property
    def paragraph(self) -> str:
        return " ".join(filter(None, (self.detail, self.trust, self.aside)))


class Description(NamedTuple):
    """A result in words."""

    findings: list[Finding]
    #: The notes that stand beside no answer.
    footnotes: list[str]


def verdict_of(result: Any) -> str:
    return "" if result.reliable else ", unreliable"
