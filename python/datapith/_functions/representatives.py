"""The rows that represent a table, and a split of its rows."""

from collections.abc import Mapping
from typing import Any, Literal

from .. import _native
from .._input.layout import by_rows
from .._input.mixed import as_mixed_table
from .._input.rows import as_positions, as_strata, as_weights, declared_for_rows, per_stratum
from .._input.sparse import as_matrix
from .._input.table import Table
from .._input.target import as_target
from .._results.base import with_notes
from .._results.representatives import (
    ClusterAssignments,
    Representatives,
    RowSplit,
    as_representatives,
)
from .._results.traits import Group, Trait, Traits
from .._types import Kinds, MissingValues, NanPolicy, Progress, Standardize, TableLike

__all__ = [
    "ClusterAssignments",
    "Group",
    "Representatives",
    "RowSplit",
    "Trait",
    "Traits",
    "select_representatives",
    "split_rows",
]


def select_representatives(
    X: TableLike,
    n_clusters: int | None = None,
    *,
    size: int | float | Mapping[Any, int] | None = None,
    objective: Literal["typical", "distribution", "cover"] = "typical",
    keep: Any = None,
    stratify: TableLike = None,
    sample_weight: TableLike = None,
    target: TableLike = None,
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    metric: Literal["euclidean", "cosine", "precomputed", "similarity"] = "euclidean",
    n_neighbors: int | None = None,
    max_landmarks: int = 4096,
    standardize: Standardize = "auto",
    max_iter: int = 500,
    tol: float = 1e-5,
    nan_policy: NanPolicy = "use",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> Representatives:
    """Real rows that stand for a table, each with what sets its group apart.

    With `size` they are that many rows S, chosen among the rows x for an `objective`:

    - "typical" lowers the mean of min|x - s|: k-medoids (Schubert and Rousseeuw, 2021).
    - "distribution" lowers the energy distance, 2 mean|x - s| - mean|s - s'| - mean|x - x'|
      (Mak and Joseph, 2018).
    - "cover" lowers the largest min|x - s|, by taking the farthest row each time (Kennard and
      Stone, 1969).

    Without `size` they are the rows that belong to one cluster alone, based on Okun and Priisalu
    (2007). These show what the clusters are, but lack their borders, and so train poorly.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
        Numbers, categories and dates, with or without gaps.
    n_clusters : int, optional
        At most 500. By default from 2 to 50, and the result says if that is a guess.
        With `size`, clusters are sought only if this is given.
    size : int, float or dict, optional
        A number of rows, a fraction in (0, 1], or a number for each label of `stratify`.
        It counts the kept rows too.
    objective : {"typical", "distribution", "cover"}
        Rows to label or inspect; a sample to use without weights; or rows that span the table.
    keep : positions, mask, pandas.Index or Representatives, optional
        Rows that were chosen before. The others are chosen to go with them. If `X` has row labels,
        an index or an earlier result is matched by those, so the rows may have moved.
    stratify : array of shape (n_rows,), optional
        Labels. Each gets its share of `size`, and one row at least if `size` allows.
    sample_weight : array of shape (n_rows,), optional
        How many rows each counts for. A row of weight 0 is chosen only if it is kept.
    target : array of shape (n_rows,), optional
        Summarised for each group in `traits`. It plays no part in the choice.
    kinds : dict, optional
        The kinds of some columns, as in ``{"zip": "category"}``.
    missing_values : value, list, dict or False, optional
        Values that stand for gaps. By default codes such as -999 are found, with a note.
    metric : {"euclidean", "cosine", "precomputed", "similarity"}
        "cosine" takes the numbers alone, in complete rows. With the last two, `X` is a square
        matrix of distances or of similarities, and `size` is refused.
    n_neighbors : int, optional
        The landmarks that each row is tied to. By default 10, and fewer if clusters are small.
    max_landmarks : int
        The size of the sample that clusters are fitted on. Far groups that it misses are added.
    standardize : "auto" or bool
        Whether to bring the columns to one spread. By default only if their units look unlike.
    max_iter : int
        The most updates of each factorisation. Reaching it is normal.
    tol : float
    nan_policy : {"use", "raise", "omit"}
    random_state : int
    n_jobs : int, optional
    progress : bool or callable

    Returns
    -------
    Representatives

    Notes
    -----
    Shuffling the rows chooses the same ones, apart from exact ties in a cover, which go to the
    first. Every prefix of a cover is one too, and it heeds `sample_weight` only for its zeros and
    its start. "typical" gives no row to one or two strays, but does to a small far group. With
    `n_clusters` it gives every cluster a row and outliers none, which trains slightly better and
    takes longer. Memory grows linearly with the rows, and the result pickles with all that it needs
    for new rows.

    Without `size`, the time grows with rows times landmarks times columns. Beyond `max_landmarks`
    rows, which border rows are in a core depends on the sample, and from a matrix a group that the
    sample misses is not recovered. The note `ambiguous_clusters` says that a cluster has no row to
    itself, so its least ambiguous one represents it; `duplicates` that only first copies are
    listed; and `near_duplicates` that clusters were fitted on one row of each clump.

    From a sparse matrix of over 2**25 cells and 512 columns, rows are chosen along the 128 leading
    principal axes, with the note `projected`. Their traits still speak of the table's own columns.

    Examples
    --------
    >>> import datapith as dp
    >>> X = [[0], [1], [2.5], [20], [21], [22.5]]
    >>> subset = dp.select_representatives(X, size=2)
    >>> subset.indices.tolist(), subset.weights.tolist()
    ([1, 4], [3, 3])
    >>> print(subset.traits[0])
    3 rows: column 0 1.17 (table 11.2)
    >>> dp.select_representatives(X, size=3, objective="cover", keep=[0]).indices.tolist()
    [0, 5, 2]
    >>> found = dp.select_representatives(X, 2)
    >>> [rows.tolist() for rows in found.by_cluster]
    [[1, 0, 2], [4, 3, 5]]
    >>> found.predict([[19]]).tolist()
    [1]
    """
    table = _as_rows(X, metric, kinds, missing_values, n_jobs)
    strata, labels = (None, []) if stratify is None else as_strata(stratify, X)
    described = None if target is None else as_target(target, "target", X)
    fields = _native.select_representatives(
        table,
        n_clusters=n_clusters,
        size=per_stratum(size, labels) if isinstance(size, Mapping) else size,
        objective=objective,
        keep=None if keep is None else as_positions(keep, table),
        stratify=strata,
        sample_weight=None if sample_weight is None else as_weights(sample_weight, X),
        target=None if described is None else described.values,
        target_is_category=described is not None and described.classes is not None,
        metric=metric,
        n_neighbors=n_neighbors,
        max_landmarks=max_landmarks,
        standardize=standardize,
        max_iter=max_iter,
        tol=tol,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return as_representatives(fields, table, described, is_weighted=sample_weight is not None)


def split_rows(
    X: TableLike,
    test_size: int | float = 0.2,
    *,
    objective: Literal["distribution", "cover"] = "distribution",
    stratify: TableLike = None,
    kinds: Kinds = None,
    missing_values: MissingValues = None,
    metric: Literal["euclidean", "cosine"] = "euclidean",
    standardize: Standardize = "auto",
    nan_policy: NanPolicy = "use",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Progress = False,
) -> RowSplit:
    """A training set and a test set, chosen by an objective rather than by chance.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
        Include the target as a column if the sets should be alike in it too.
    test_size : int or float
        A number of rows, or a fraction, which is rounded up.
    objective : {"distribution", "cover"}
        By "distribution" both sets have the table's, by energy distance (Joseph and Vakayil,
        2022). By "cover" the training set is Kennard and Stone's (1969), and holds the extremes.
    stratify : array of shape (n_rows,), optional
        Labels. The rows of each are split in the same proportion.
    kinds, missing_values, metric, standardize, nan_policy, random_state, n_jobs, progress
        As in `select_representatives`.

    Returns
    -------
    RowSplit

    Notes
    -----
    The note `duplicates` counts the test rows that are also training rows.

    Examples
    --------
    >>> import datapith as dp
    >>> dp.split_rows([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]).test.tolist()
    [2, 7]
    """
    table = _as_rows(X, metric, kinds, missing_values, n_jobs)
    fields = _native.split_rows(
        table,
        test_size=test_size,
        objective=objective,
        stratify=None if stratify is None else as_strata(stratify, X)[0],
        metric=metric,
        standardize=standardize,
        nan_policy=nan_policy,
        random_state=random_state,
        n_jobs=n_jobs,
        progress=progress,
    )
    return RowSplit(**with_notes(fields, table.notes))


def _as_rows(
    X: TableLike, metric: str, kinds: Kinds, missing_values: MissingValues, n_jobs: int | None
) -> Table:
    if (declared := declared_for_rows(metric, kinds, missing_values)) is None:
        return as_matrix(X)
    return by_rows(as_mixed_table(X, **declared, n_jobs=n_jobs))
