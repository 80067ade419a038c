"""What goes into reading a table, and what comes out."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from .._prose import counted, numbered

MAX_SKIPPED_ROWS = 100_000


class NoRowsError(ValueError):
    """A file holds no data. Among others that do, it is passed over."""


class Options(NamedTuple):
    """What the user says of a file. See `read_table`."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    encoding: str | None = None
    sheet: str | None = None
    quotes: bool | None = None
    dayfirst: bool | None = None
    #: Threads, as in ``n_jobs``.
    jobs: int | None = None

    def check(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"separator must be one character, not {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", not {self.decimal!r}')
        if not 0 <= self.skip_rows <= MAX_SKIPPED_ROWS:
            raise ValueError(f"skip_rows must be from 0 to {MAX_SKIPPED_ROWS:,}")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"{self.encoding!r} is not an encoding; try utf-8 or cp1252") from None


class Hints(NamedTuple):
    """What the other pieces of a table have shown, so that all pieces are read alike."""

    decimal: str | None = None
    dayfirst: bool | None = None
    #: The columns that are text, whatever this piece's cells look like.
    text_columns: frozenset[str] = frozenset()


class Account(NamedTuple):
    """What became of the lines that are not whole rows."""

    #: What the file calls a row.
    unit: str = "line"
    #: Titles, comments, totals and the like.
    skipped: Sequence[object] = ()
    #: Rows that end before the last column.
    short: Sequence[object] = ()
    n_empty: int = 0

    def of_file(self, name: str) -> "Account":
        return self._replace(
            skipped=[f"{line} of {name}" for line in self.skipped],
            short=[f"{line} of {name}" for line in self.short],
        )

    @staticmethod
    def total(accounts: "Sequence[Account]") -> "Account":
        return Account(
            accounts[0].unit,
            [line for account in accounts for line in account.skipped],
            [line for account in accounts for line in account.short],
            sum(account.n_empty for account in accounts),
        )

    def phrases(self) -> Iterable[str]:
        if self.skipped:
            yield f"skipped {numbered(self.unit, self.skipped)}"
        if self.n_empty:
            yield f"skipped {counted(self.n_empty, f'empty {self.unit}')}"
        if self.short:
            yield f"too few fields on {numbered(self.unit, self.short)}"


class Sheet(NamedTuple):
    """A table as read from files."""

    frame: pd.DataFrame
    #: How it was stored.
    form: list[str]
    #: Gives the same rows and columns as they are spelled in the file.
    original: Callable[[], pd.DataFrame]
    account: Account = Account()
    #: What could not be read as it was probably meant, each with its remedy.
    doubts: Sequence[str] = ()
    #: The separator, header, decimal mark and order of dates, as far as the file shows them.
    found: Options = Options(header=True)
    #: Whether the index was stored with the table, rather than counted.
    has_labels: bool = False

    def description(self, n_rows: int | None = None) -> str:
        """`n_rows` is the length of the table, if the frame holds only some of it."""
        rows = counted(len(self.frame) if n_rows is None else n_rows, "row")
        form = ", ".join([*self.form, *self.account.phrases()])
        return f"{rows} and {counted(self.frame.shape[1], 'column')}: {form}"


def distinct(names: Iterable[str]) -> list[str]:
    """Numbers the repeats of a name."""
    seen: dict[str, None] = {}
    copies: dict[str, int] = {}
    for name in names:
        candidate = name
        while candidate in seen:
            copies[name] = copies.get(name, 1) + 1
            candidate = f"{name} ({copies[name]})"
        seen[candidate] = None
    return list(seen)
