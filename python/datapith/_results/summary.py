"""The three answers about a table, and an account of its columns."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._input.raw import Raw
from .._input.subtable import subtable
from .._notes import Note
from .._presentation import words
from .._presentation.text import as_text
from .._presentation.words.columns import reported
from .._prose import counted
from .._types import Array, TableLike
from .base import Plottable, Result, short_repr
from .dimension import Dimension
from .features import FeatureSelection
from .representatives import Representatives


@dataclass(frozen=True, repr=False)
class Field(Result):
    """One column of the user's table, and what became of it.

    Attributes
    ----------
    name : str or int
        Its name, or its position if the table has no names.
    kind : {"number", "category", "date", "identifier", "text"}
    n_missing : int
        Its gaps, missing-value codes included.
    role : {"kept", "redundant", "irrelevant", "cut", "constant", "unused", "target"}
        "redundant" follows from the kept columns, or adds nothing to them about the target.
        "irrelevant" tells nothing of the target. "cut" had something of its own, which was lost to
        `n_features` or to the knee of the curve. "unused" is an identifier, free text, or a nearly
        empty column.
    explained : float or None
        The held-out share of it that the kept columns rebuild. None if that was not measured.
    explained_by : tuple of str or int
        The names of the fewest kept columns that account for that share.
    position : int
        Its place in the table, from 0.
    is_ordered : bool
        Whether it is a category whose levels have an order.
    width : int
        The numbers in each cell: 1, or the length of a vector.
    missing_values : tuple
        The values that were taken for gaps in it.
    """

    name: str | int
    kind: str
    n_missing: int
    role: str
    explained: float | None
    explained_by: tuple[str | int, ...]
    position: int
    is_ordered: bool
    width: int
    missing_values: tuple[Any, ...]

    def __repr__(self) -> str:
        parts = [repr(self.name), self.kind, self.role]
        parts += [counted(self.n_missing, "gap")] * bool(self.n_missing)
        if self.explained_by and self.explained is not None:
            parts.append(f"{self.explained:.0%} from {list(self.explained_by)}")
        return short_repr(self, ", ".join(parts))


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Plottable):
    """What `summarize` found. Print it to read the answers with their notes.

    A part is None if the data could not answer, and then a note says why.

    Attributes
    ----------
    dimension : Dimension or None
    features : FeatureSelection or None
        If a column gives the target away, its `without_leaks` is the choice from the others.
    representatives : Representatives or None
    fields : tuple of Field
        An account of every column of the table, in order.
    n_categories : int
        The categories that were analysed. The dimension does not count them.
    notes : tuple of Note
        What was done to the table, and the notes of the three parts.
    columns : ndarray of shape (n_columns,)
        The positions of the columns that were analysed.
    n_samples : int
        The number of rows that were analysed.
    """

    dimension: Dimension | None
    features: FeatureSelection | None
    representatives: Representatives | None
    fields: tuple[Field, ...]
    n_categories: int
    notes: tuple[Note, ...]
    columns: Array
    n_samples: int
    #: The rows of the table, and the least number of columns that it has.
    _shape: tuple[int, int]
    #: The table, for the report.
    _data: Raw | None = None

    def kept_columns(self, *, with_labels: bool = False) -> list[int]:
        """The positions of the kept columns, in the table's order.

        They are those that the summary names, so a leak is left out if other columns predict the
        target too. If no column explains the target, they are all that were analysed. `with_labels`
        adds the identifiers and the target.
        """
        selected = [] if self.features is None else reported(self.features).selected.tolist()
        kept = selected or self.columns.tolist()
        labels = (own for own in self.fields if own.kind == "identifier" or own.role == "target")
        return sorted({*kept, *(own.position for own in labels if with_labels)})

    def reduce(self, table: TableLike, *, with_labels: bool = False) -> Any:
        """The kept columns of the chosen rows, as a table of the same type and in the same order.

        Parameters
        ----------
        table : data frame or array
            The table that was summarised.
        with_labels : bool
            Whether to add the identifiers and the target, as the command's ``--output`` does.

        Examples
        --------
        >>> import datapith as dp
        >>> from datapith.datasets import butterfly
        >>> X = butterfly().data
        >>> dp.summarize(X).reduce(X).shape
        (10, 3)
        """
        chosen = self.representatives
        rows = np.arange(self._shape[0]) if chosen is None else np.sort(chosen.indices)
        kept = set(self.kept_columns(with_labels=with_labels))
        names = {own.position: own.name for own in self.fields if own.position in kept}
        return subtable(table, rows, names, self._shape)

    def to_html(self, path: str | os.PathLike[str] | None = None, *, title: str = "") -> str:
        """The report, as the command's ``--report`` writes it: one page that loads nothing.

        The histograms, the map and the rows' cells come from the table, to which the summary
        refers. A summary that was unpickled, or made on Dask, gives the page without them.

        Parameters
        ----------
        path : str or path, optional
            A file to write the page to.
        title : str, optional
            The page's heading.

        Notes
        -----
        The page shows the largest 30 groups, where a terminal shows 10. It shows up to 150 columns
        in full. Of a wider table it shows 25 of each role, and the others in a line each until
        those lines take 1.5 MB. Of a target with two classes a trend shows the rarer, and of more
        the commonest in each range. Names and cells are only ever text. The page prints, fits a
        phone, and tells marks apart by shape as well as colour.

        Examples
        --------
        >>> import datapith as dp
        >>> from datapith.datasets import butterfly
        >>> dp.summarize(butterfly().data).to_html(title="Butterfly")[:15]
        '<!doctype html>'
        """
        from .._presentation.page import page

        size = f"{counted(self._shape[0], 'row')} and {counted(len(self.fields), 'column')}"
        title = title or "Summary of a table"
        html = page(self, words.describe(self), self._data, title, remarks=[size])
        if path is not None:
            with open(path, "w", encoding="utf-8", errors="replace") as file:
                file.write(html)
        return html

    def __getstate__(self) -> dict[str, Any]:
        """Whoever stores or sends a summary does not expect the table to go with it."""
        return vars(self) | {"_data": None}

    def __repr__(self) -> str:
        return as_text(words.describe(self), hint="print the summary")

    def __str__(self) -> str:
        return as_text(words.describe(self), verbose=True)
