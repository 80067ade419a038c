"""The three answers about a table."""

from dataclasses import dataclass

from .._notes import Note
from .._types import Array
from .base import Plottable
from .dimension import Dimension
from .features import FeatureSelection
from .representatives import Representatives


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Plottable):
    """What `summarize` found. Print it to read the answers with their notes.

    A part is None if the data could not answer, and then a note says why.

    Attributes
    ----------
    dimension : Dimension or None
    features : FeatureSelection or None
    representatives : Representatives or None
    notes : tuple of Note
        What was left out, and the notes of the three parts.
    columns : ndarray of shape (n_columns,)
        The positions of the columns that were analysed.
    n_samples : int
        The number of complete rows.
    """

    dimension: Dimension | None
    features: FeatureSelection | None
    representatives: Representatives | None
    notes: tuple[Note, ...]
    columns: Array
    n_samples: int

    def __repr__(self) -> str:
        codes = ", ".join(dict.fromkeys(note.code for note in self.notes))
        return self._answers() + (f"\nNotes      {codes} (print to read them)" if codes else "")

    def __str__(self) -> str:
        return self._answers() + "".join(f"\nNote: {note}" for note in self.notes)

    def _answers(self) -> str:
        from .._presentation.text import as_text

        return as_text(self)
