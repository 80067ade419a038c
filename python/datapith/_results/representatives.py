"""A choice of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _native
from .._input.columns import UNREAD
from .._input.mixed import as_rows_like
from .._input.sparse import as_matrix
from .._input.table import Table
from .._input.target import Target
from .._notes import Note
from .._presentation.words.rows import split_in_words
from .._prose import counted
from .._types import Array, Fields, NanPolicy, TableLike
from .base import Plottable, Result, short_repr, with_notes
from .traits import Traits

_PURPOSES = {
    "typical": "that stand for the rest, to label or train on",
    "distribution": "that have the table's distribution, to use as a sample",
    "cover": "that no row is far from, in a nested order",
}


@dataclass(frozen=True, eq=False, repr=False)
class ClusterAssignments(Result):
    """Where rows belong.

    Attributes
    ----------
    labels : ndarray of shape (n_rows,)
        The cluster with the largest share, or -1 for a row that was left out.
    posteriors : ndarray of shape (n_rows, n_clusters)
        Shares that sum to 1, or NaN. They are not calibrated probabilities.
    ambiguity : ndarray of shape (n_rows,)
        How much more a row leans to another cluster than its own cluster does as a whole.
    is_outlier : ndarray of bool, of shape (n_rows,)
        Whether a row is unusually far from its neighbours, for its cluster.
    is_representative : ndarray of bool, of shape (n_rows,)
        Whether a row belongs to one cluster alone, and is no outlier.
    """

    labels: Array
    posteriors: Array
    ambiguity: Array
    is_outlier: Array
    is_representative: Array

    def __repr__(self) -> str:
        n_rows, n_clusters = self.posteriors.shape
        return short_repr(self, f"{counted(n_rows, 'row')} in {counted(n_clusters, 'cluster')}")


@dataclass(frozen=True, eq=False, repr=False)
class Representatives(ClusterAssignments, Plottable):
    """The result of `select_representatives`, with every row's `ClusterAssignments`.

    Attributes
    ----------
    indices : ndarray of shape (n_chosen,)
        Positions of the chosen rows. Without `size`: each cluster's representatives in turn, the
        most typical first. With it: that many rows, in ascending order, or for "cover" in the
        order of their choice.
    objective : str or None
        With `size`, what the rows were chosen for.
    traits : Traits
        For each chosen row, or without `size` each cluster, what sets its group apart.
    weights : ndarray of shape (n_chosen,) or None
        With `size`, how many rows each one stands for, itself included, or their `sample_weight`.
    stand_ins : ndarray of shape (n_rows,) or None
        With `size`, the position of the nearest chosen row in its stratum, or -1 for a row that
        was left out.
    n_clusters : int
        With `size` and no `n_clusters`, none are sought: the table counts as one, as a guess.
    count_is_guess : bool
        Whether `n_clusters` was chosen automatically, and without clear evidence.
    reliable : bool
        False if there are fewer clusters than were asked for.
    notes : tuple of Note
    names : list of str or None
        The columns that were used, if `X` had names.
    index : pandas.Index or None
        The labels of the chosen rows, if `X` had row labels.
    """

    indices: Array
    objective: str | None
    traits: Traits
    weights: Array | None
    stand_ins: Array | None
    n_clusters: int
    count_is_guess: bool
    reliable: bool
    notes: tuple[Note, ...]
    names: list[str] | None
    index: Any
    _model: _native.Model
    _header: Table

    @property
    def by_cluster(self) -> tuple[Array, ...]:
        """`indices`, as one array for each cluster."""
        labels = np.asarray(self.labels[self.indices])
        return tuple(self.indices[labels == cluster] for cluster in range(self.n_clusters))

    def predict(
        self, X: TableLike, *, nan_policy: NanPolicy = "use", n_jobs: int | None = None
    ) -> Array:
        """The cluster of each new row, with shape (n_rows,). See `assign`."""
        if self.weights is not None and self.count_is_guess:
            raise ValueError(
                "a subset has no clusters unless n_clusters is given; "
                "for the nearest chosen row of each new row, call stand_ins_of"
            )
        return self.assign(X, nan_policy=nan_policy, n_jobs=n_jobs).labels

    def assign(
        self, X: TableLike, *, nan_policy: NanPolicy = "use", n_jobs: int | None = None
    ) -> ClusterAssignments:
        """The labels, posteriors and flags of new rows, each scored by itself.

        `X` has the columns of the fit, which a data frame matches by name. After a fit to a
        matrix, a row holds its distance or similarity to every row of that matrix.
        """
        table = self._new_rows(X)
        fields = _native.assign_clusters(table, self._model, nan_policy=nan_policy, n_jobs=n_jobs)
        return ClusterAssignments(**fields)

    def stand_ins_of(
        self, X: TableLike, *, nan_policy: NanPolicy = "use", n_jobs: int | None = None
    ) -> Array:
        """As `stand_ins`, for new rows: each one's nearest chosen row, in the units of the fit.

        The result has shape (n_rows,), and holds positions in the table that was fitted. Strata
        play no part in it.
        """
        slots = _native.stand_ins(
            self._new_rows(X), self._model, nan_policy=nan_policy, n_jobs=n_jobs
        )
        positions: Array = np.append(self.indices, -1)[slots]
        return positions

    def _new_rows(self, X: TableLike) -> Table:
        header = self._header
        is_whole = header.names is not None or header.columns is None
        is_plain = is_whole and header.kinds is None and not header.codes
        return as_matrix(X, names=header.names) if is_plain else as_rows_like(X, header)

    def __repr__(self) -> str:
        rows = f"{len(self.indices):,} of {counted(len(self.labels), 'row')}"
        if self.objective is not None:
            return short_repr(self, f"{rows} {_PURPOSES[self.objective]}", self.notes)
        clusters = counted(self.n_clusters, "cluster") + " (a guess)" * self.count_is_guess
        summary = f"{rows} at the cores of {clusters}, to inspect; for a training set pass size"
        return short_repr(self, summary, self.notes)


def as_representatives(
    fields: Fields, table: Table, target: Target | None = None, *, is_weighted: bool = False
) -> Representatives:
    """The result from the extension's fields, for the `table` and `target` that it was given."""
    header, names = table.header(), table.names
    if names is not None and table.kinds is not None:
        names = [name for j, name in enumerate(names) if table.kind(j) not in UNREAD]
    if fields["weights"] is not None and not is_weighted:
        fields["weights"] = fields["weights"].astype(np.intp)
    fields |= fields.pop("assignments") | {"_model": fields.pop("model"), "_header": header}
    fields["traits"] = Traits(fields["traits"], header, target)
    index = None if table.index is None else table.index[fields["indices"]]
    return Representatives(**with_notes(fields, table.notes), names=names, index=index)


@dataclass(frozen=True, eq=False, repr=False)
class RowSplit(Result):
    """The result of `split_rows`. It unpacks as ``train, test``.

    Attributes
    ----------
    train, test : ndarray
        Positions of the rows of each set, in ascending order.
    objective : str
    notes : tuple of Note
    """

    train: Array
    test: Array
    objective: str
    notes: tuple[Note, ...]

    def __iter__(self) -> Iterator[Array]:
        return iter((self.train, self.test))

    def __repr__(self) -> str:
        return short_repr(self, split_in_words(self), self.notes)
