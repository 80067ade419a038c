"""A choice of columns."""

from dataclasses import dataclass

from .._notes import Note
from .._types import Array
from .base import Plottable, describe

_MOST_SHOWN = 8


@dataclass(frozen=True, eq=False)
class FeatureSelection(Plottable):
    """The columns that carry a table or explain a target.

    Attributes
    ----------
    selected : ndarray of shape (n_selected,)
        The positions of the chosen columns: the start of `ranking`.
    names : tuple of str or None
        Their names, if the table has any.
    ranking : ndarray of shape (n_columns,)
        The position of every numeric column, the most useful first.
    ranking_names : tuple of str or None
        Their names.
    scores : ndarray of shape (n_columns,)
        The score of each column of `ranking` together with those before it. Once it can no
        longer be measured, the last value stands.
    score_name : {"dimension", "dissimilarity", "explained", "none"}
        What the scores are: the columns' dimension, the target's unexplained dimension, or a
        share from 0 to 1. "none" means too few rows to score.
    reference : float or None
        With `scales`, the dimension of all the columns, or of the target.
    frequencies : ndarray of shape (n_columns,) or None
        With `n_subsamples`, the share of them that selected the column at each position.
    method : str
    reliable : bool
        Whether the selection can be trusted. If not, a note says why.
    notes : tuple of Note
    n_samples : int
    """

    selected: Array
    names: tuple[str, ...] | None
    ranking: Array
    ranking_names: tuple[str, ...] | None
    scores: Array
    score_name: str
    reference: float | None
    frequencies: Array | None
    method: str
    reliable: bool
    notes: tuple[Note, ...]
    n_samples: int

    def __repr__(self) -> str:
        chosen = [*map(repr, self.names or self.selected.tolist())]
        shown = ", ".join(chosen[:_MOST_SHOWN] + ["…"] * (len(chosen) > _MOST_SHOWN))
        summary = f"{len(chosen)} of {len(self.ranking)} columns: [{shown}], method={self.method!r}"
        return describe(self, summary, self.notes)
