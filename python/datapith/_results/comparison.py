"""The dimensions of several tables."""

from dataclasses import dataclass
from typing import Any

from .._notes import Note
from .._types import Array
from .base import Plottable, short_repr
from .dimension import Dimension

_MOST_SHOWN = 16


@dataclass(frozen=True, eq=False)
class DimensionComparison(Plottable):
    """The dimensions of several tables, at one scale and with one preparation.

    Attributes
    ----------
    names : tuple
        The keys of the mapping, or else 0, 1, 2, ...
    estimates : ndarray of shape (n_tables,)
        Never rounded. NaN, with a note, for a table that has none.
    standard_errors : ndarray of shape (n_tables,)
        How much each varies between samples. Two estimates differ if they are over twice the root
        of the sum of their squared errors apart.
    results : tuple of Dimension
        Each table's own result, with its interval, verdict and notes.
    method : str
    n_samples : int
        The number of distinct rows at which the tables were measured.
    reliable : bool
        Whether every table has an estimate at that size. The estimates may all be biased, as
        their own results say, and still be fit to compare.
    notes : tuple of Note
    """

    names: tuple[Any, ...]
    estimates: Array
    standard_errors: Array
    results: tuple[Dimension, ...]
    method: str
    n_samples: int
    reliable: bool
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        shown = [f"{x:.3g}" for x in self.estimates[:_MOST_SHOWN]]
        shown += ["..."] * (len(self.names) > _MOST_SHOWN)
        summary = f"[{', '.join(shown)}], n_samples={self.n_samples}, method={self.method!r}"
        return short_repr(self, summary, self.notes)
