"""A choice of columns."""

from dataclasses import dataclass

from .._input.table import Table
from .._notes import Note
from .._prose import listed
from .._types import Array, Fields
from .base import Plottable, short_repr, with_notes

_MOST_SHOWN = 8
#: The shares from which a column is said to follow from others, and from which a part of it is.
_MOSTLY, _PARTLY = 0.8, 0.2
_ROLES = {
    "redundant": "tells nothing more of the target",
    "irrelevant": "tells nothing of the target",
    "cut": "left out, though not redundant",
    "constant": "constant",
    "unused": "not analysed",
}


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
        The position of every column, the most useful first.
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
    score, score_all : float or None
        The held-out share of the target that the selected columns explain, and the best share
        with all columns to choose from. Without a target, the mean of `explained`, and 1.
    explained : ndarray of shape (n_columns,) or None
        For the column at each position, the held-out share of its ranks or levels that the
        selected ones rebuild. 1 for those and for a constant column, and NaN for an unused one.
    explained_by : tuple of tuple of int, or None
        For each, the positions of the fewest selected columns that account for that share.
    roles : tuple of str, or None
        What became of each: "kept", "redundant", "irrelevant" (it tells nothing of the target),
        "cut" (what it had of its own is lost), "constant" or "unused". With `scales`, this and
        the four above are None.
    leaks : ndarray of shape (n_leaks,)
        The positions of the columns that give the target away by themselves.
    without_leaks : FeatureSelection or None
        If there are any, the selection from the other columns.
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
    score: float | None
    score_all: float | None
    explained: Array | None
    explained_by: tuple[tuple[int, ...], ...] | None
    roles: tuple[str, ...] | None
    leaks: Array
    without_leaks: "FeatureSelection | None"
    frequencies: Array | None
    method: str
    reliable: bool
    notes: tuple[Note, ...]
    n_samples: int

    def reasons(self) -> dict[str | int, str]:
        """What became of each column and why, by name or else position, in the order of `ranking`.

        Examples
        --------
        >>> import datapith as dp
        >>> from datapith.datasets import butterfly
        >>> dp.select_features(butterfly().data).reasons()[2]
        'follows from column 0, 100%'
        """
        positions = self.ranking.tolist()
        keys = self.ranking_names or positions
        labels = self.ranking_names or [f"column {position}" for position in positions]
        names = dict(zip(positions, labels, strict=True))
        return {
            key: self._reason(i, at, names)
            for i, (key, at) in enumerate(zip(keys, positions, strict=True))
        }

    def _reason(self, place: int, column: int, names: dict[int, str]) -> str:
        leak = "; a likely leak, since it gives the target away" * (column in self.leaks)
        if place < len(self.selected):
            return f"kept{leak}"
        if self.roles is None or self.explained is None or self.explained_by is None:
            return "not needed"
        role, share = self.roles[column], self.explained[column]
        sources = listed([names[other] for other in self.explained_by[column]])
        if role == "redundant" and (self.method != "relevance" or share >= _MOSTLY):
            return f"follows from {sources}, {share:.0%}{leak}"
        partly = f"; {share:.0%} of it follows from {sources}" * bool(sources and share >= _PARTLY)
        return f"{_ROLES[role]}{partly}{leak}"

    def __repr__(self) -> str:
        chosen = [*map(repr, self.names or self.selected.tolist())]
        shown = ", ".join(chosen[:_MOST_SHOWN] + ["…"] * (len(chosen) > _MOST_SHOWN))
        summary = f"{len(chosen)} of {len(self.ranking)} columns: [{shown}], method={self.method!r}"
        return short_repr(self, summary, self.notes)


def as_selection(fields: Fields, table: Table, notes: tuple[Note, ...] = ()) -> FeatureSelection:
    """The crate's result, with the names of the table's columns."""
    names = table.field_names()
    ranked = None if names is None else tuple(map(names.get, fields["ranking"].tolist()))
    fields["ranking_names"] = ranked
    fields["names"] = None if ranked is None else ranked[: len(fields["selected"])]
    if fields["without_leaks"] is not None:
        fields["without_leaks"] = as_selection(fields["without_leaks"], table)
    if not fields["roles"]:
        fields.update(explained=None, explained_by=None, roles=None)
    return FeatureSelection(**with_notes(fields, notes))
