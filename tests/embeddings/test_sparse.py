"""A sparse matrix gives the answers of its dense form, which is never made."""

import pickle

import datapith as dp
import numpy as np
import pytest
from datapith.sklearn import IntrinsicDimension, RepresentativeSampler
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import allow_unreliable, codes


def bumps(n_rows, side=24, seed=0):
    """Pictures of one small bump, whose place gives them two dimensions."""
    places = np.random.default_rng(seed).uniform(3, side - 3, (n_rows, 2, 1))
    across, down = np.maximum(0, 1 - ((np.arange(side) - places) / 3) ** 2).transpose(1, 0, 2) ** 2
    return sparse.csr_array((across[:, :, None] * down[:, None, :]).reshape(n_rows, -1))


X = bumps(700)
COUNTS = sparse.csr_array(np.random.default_rng(0).poisson(0.03, (300, 100)))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize(
    "table", [X, COUNTS, -1e150 * X, X[:, 200:230]], ids=["bumps", "counts", "huge", "narrow"]
)
def test_neighbours_and_pairs_are_those_of_the_dense_form(table, metric):
    dense, queries = table.toarray(), table[:30] * 2
    for options in ({}, {"theiler": 5}, {"queries": queries}, {"queries": queries.toarray()}):
        ours, theirs = (
            dp.nearest_neighbors(x, 7, metric=metric, **options) for x in (table, dense)
        )
        assert_array_equal(ours.indices, theirs.indices)
        assert_array_equal(ours.distances, theirs.distances)
    radii = np.unique(ours.distances)[::9]
    assert_array_equal(*(dp.pair_counts(x, radii, metric=metric).counts for x in (table, dense)))


@allow_unreliable
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    "function",
    [
        dp.intrinsic_dimension,
        dp.two_nn_dimension,
        dp.levina_bickel_dimension,
        dp.correlation_dimension,
        dp.pca_dimension,
        dp.spanning_tree_dimension,
        dp.participation_ratio,
    ],
)
def test_dimensions_are_those_of_the_dense_form(function, metric):
    table = sparse.vstack([X, X[:50], X[50:60] * (1 + 1e-15)])
    ours, theirs = (function(x, metric=metric) for x in (table, table.toarray()))
    assert ours.estimate == pytest.approx(theirs.estimate, rel=1e-5)
    assert codes(ours) == codes(theirs)


@pytest.mark.parametrize("form", [sparse.coo_matrix, sparse.csc_array, sparse.lil_matrix])
def test_every_format_is_read(form):
    assert_allclose(
        dp.local_dimension(form(X)).dimensions, dp.local_dimension(X.toarray()).dimensions
    )


def test_sparse_tables_are_compared_in_parts():
    found, dense = (dp.compare_dimensions([x, x[:200]]) for x in (X, X.toarray()))
    assert_allclose(found.estimates, dense.estimates)


def test_bad_cells_and_matrices_are_named():
    table = X.copy()
    table.data[table.indptr[5]] = np.nan
    with pytest.raises(ValueError, match=f"row 5, column {table.indices[table.indptr[5]]} is NaN"):
        dp.two_nn_dimension(table)
    assert dp.nearest_neighbors(table, 1, nan_policy="omit").indices[5] == -1
    with pytest.raises(ValueError, match="all zeros"):
        dp.nearest_neighbors(COUNTS, 1, metric="cosine")
    with pytest.raises(ValueError, match="cannot be one of distances"):
        dp.two_nn_dimension(COUNTS[:100], metric="precomputed")


@allow_unreliable
def test_a_table_that_could_never_be_dense():
    wide = sparse.csr_array((X.data, X.indices * 5000, X.indptr), (700, 4_000_000))
    assert dp.two_nn_dimension(wide).dimension == dp.two_nn_dimension(X).dimension


@allow_unreliable
@pytest.mark.parametrize("objective", ["typical", "distribution", "cover"])
def test_rows_are_those_of_the_dense_form(objective):
    ours, theirs = (
        dp.select_representatives(x, size=12, objective=objective) for x in (X, X.toarray())
    )
    assert_array_equal(ours.indices, theirs.indices)
    assert str(ours.traits[0]) == str(theirs.traits[0])
    assert_array_equal(ours.stand_ins_of(X[:50]), theirs.stand_ins[:50])


def topics(n_rows=4000, n_topics=10, n_words=20_000):
    """Each row has 12 of its topic's 40 words, and 12 of any."""
    rng, labels = np.random.default_rng(0), np.arange(n_rows) % n_topics
    own = 40 * labels[:, None] + rng.integers(40, size=(n_rows, 12))
    words = np.hstack([own, rng.integers(n_words, size=own.shape)]).ravel()
    places = np.repeat(np.arange(n_rows), 24), words
    return sparse.coo_array((np.ones(len(words)), places), (n_rows, n_words)).tocsr(), labels


def test_a_large_table_gives_a_row_of_each_topic():
    table, labels = topics()
    found = pickle.loads(pickle.dumps(dp.select_representatives(table, size=10)))
    assert "projected" in codes(found)
    assert sorted(labels[found.indices]) == list(range(10))
    assert (labels[found.stand_ins] == labels).mean() > 0.98
    assert [group.traits[0].column // 40 for group in found.traits] == list(labels[found.indices])
    assert_array_equal(found.stand_ins_of(table[:99]), found.stand_ins[:99])


def test_estimators_take_sparse_tables():
    assert IntrinsicDimension().fit(X).dimension_ == dp.intrinsic_dimension(X).dimension
    rows, _ = RepresentativeSampler(size=7).fit_resample(X)
    assert sparse.issparse(rows)
    assert rows.shape == (7, X.shape[1])
