import threading
import time

import datapith as dp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine
from support import allow_unreliable, codes

KL = "kullback-leibler"
both_losses = pytest.mark.parametrize("loss", ["frobenius", KL])


def signal(shape, rank, seed=0):
    rng = np.random.default_rng(seed)
    return rng.gamma(0.4, size=(shape[0], rank)) @ rng.gamma(0.4, size=(rank, shape[1]))


def counts(shape, rank, seed=0):
    return np.random.default_rng(seed).poisson(20 * signal(shape, rank, seed)).astype(float)


def sizes(shape, of_rows, of_columns):
    rng = np.random.default_rng(2)
    return rng.lognormal(0, of_rows, (shape[0], 1)) * rng.lognormal(0, of_columns, shape[1])


@pytest.mark.parametrize(("shape", "rank"), [((300, 80), 2), ((60, 700), 7), ((400, 150), 18)])
def test_the_planted_rank_under_gaussian_noise(shape, rank):
    # The last component is a level, which keeps the noise from being clipped at zero.
    X = signal(shape, rank - 1)
    X += X.std() * (1.2 + 0.2 * np.random.default_rng(1).normal(size=shape))
    found = dp.nmf(X)
    assert (found.n_components, found.reliable) == (rank, True)
    assert found.curve.ranks[-1] > rank
    assert_array_equal(found.components, dp.nmf(X, rank).components)


@both_losses
@pytest.mark.parametrize("rank", [3, 11])
def test_the_planted_rank_of_counts_in_any_form_and_units(loss, rank):
    X = counts((400, 100), rank)
    found = dp.nmf(X, loss=loss)
    assert found.n_components == rank
    for other in (sparse.csr_array(X), X * 2.0**-80, X.astype(np.float32), np.tile(X, (2, 1))):
        assert dp.nmf(other, loss=loss, max_iter=1).n_components == rank
    assert_array_equal(dp.nmf(X, loss=loss, n_jobs=3).curve.losses, found.curve.losses)


@both_losses
def test_missing_cells_are_neither_fitted_nor_scored(loss):
    X = counts((400, 100), 5)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    assert dp.nmf(X, loss=loss, nan_policy="omit").n_components == 5


@both_losses
@pytest.mark.parametrize("shape", [(500, 10), (200, 60), (40, 600)])
def test_pure_noise_is_called_noise(loss, shape):
    with pytest.warns(dp.UnreliableWarning, match="looks like noise"):
        found = dp.nmf(np.random.default_rng(0).poisson(4, shape), loss=loss)
    assert (found.n_components, codes(found)) == (1, {"no_structure"})


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(300, 80), (80, 300)])
def test_the_planted_rank_of_counts_in_unequal_rows_and_columns(shape, form):
    X = np.random.default_rng(1).poisson(signal(shape, 14) * sizes(shape, 1.5, 1.5))
    found = dp.nmf(form(X), max_iter=1)
    assert (found.n_components, found.reliable) == (14, True)


def test_the_units_of_columns_do_not_change_the_rank():
    wine = load_wine().data
    raw, scaled = dp.nmf(wine), dp.nmf(wine / wine.std(axis=0))
    assert raw.n_components == scaled.n_components > 1
    X = counts((300, 60), 6) * sizes((300, 60), 0, 5)
    X[np.random.default_rng(1).random(X.shape) < 0.05] = np.nan
    X[:3], X[:, :2] = 0, 0
    assert dp.nmf(X, nan_policy="omit", max_iter=1).n_components == 6


@pytest.mark.parametrize("shape", [(500, 3), (500, 10), (200, 60), (40, 600)])
def test_unequal_sizes_make_no_parts_of_noise(shape):
    rng = np.random.default_rng(0)
    with pytest.warns(dp.UnreliableWarning, match="looks like noise"):
        dp.nmf(rng.poisson(4 * sizes(shape, 0, 1.5)))
    # The sizes of the rows are one real component.
    assert dp.nmf(rng.poisson(20 * sizes(shape, 1, 1.5))).n_components == 1


@allow_unreliable
def test_sparse_noise_is_called_noise():
    for rng in map(np.random.default_rng, range(20)):
        X = sparse.csr_array(rng.poisson(0.05 * rng.lognormal(size=100), (400, 100)))
        assert "no_structure" in codes(dp.nmf(X, max_iter=1))


def test_rows_of_zeros_beside_one_pattern_are_one_part():
    X = np.outer(np.arange(60) % 2, np.arange(1, 21))
    assert dp.nmf(X).n_components == 1


@allow_unreliable
@both_losses
@pytest.mark.parametrize(("width", "rank"), [(30, 14), (40, 16), (60, 27)])
def test_many_weak_parts_are_counted_or_the_rank_is_a_guess(loss, width, rank, request):
    if (loss, rank) == (KL, 27):
        reason = "each part is weaker than the noise, and the curve is that of rank 1"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    rng = np.random.default_rng(0)
    X = rng.poisson(8 / rank * rng.gamma(1, size=(400, rank)) @ rng.gamma(1, size=(rank, width)))
    found = dp.nmf(X, loss=loss, max_iter=1)
    assert abs(found.n_components - rank) <= 1 or "no_clear_rank" in codes(found)


@allow_unreliable
def test_a_rank_that_could_not_be_tested_is_unreliable():
    capped = dp.nmf(counts((300, 80), 9), max_components=4)
    assert (capped.n_components, capped.reliable) == (4, False)
    assert "raise max_components" in capped.notes[-1].message
    tiny = dp.nmf(counts((5, 4), 2))
    assert (tiny.curve, tiny.reliable) == (None, False)


def test_a_table_without_noise_gets_its_exact_rank():
    assert dp.nmf(signal((300, 40), 4)).n_components == 4


def test_given_factors_give_the_rank():
    found = dp.nmf(counts((30, 8), 2), init=(np.ones((30, 3)), np.ones((3, 8))))
    assert (found.n_components, found.curve) == (3, None)


@allow_unreliable
@pytest.mark.parametrize("options", [{}, {"init": "random"}, {"loss": KL}, {"n_components": None}])
def test_nan_that_is_written_during_the_call_is_an_ordinary_error(options):
    original = counts((2000, 100), 6)
    for delay in (0.0005, 0.002, 0.006):
        X = original.copy()
        writer = threading.Thread(target=lambda X=X, wait=delay: (time.sleep(wait), X.fill(np.nan)))
        writer.start()
        try:
            found = dp.nmf(X, **{"n_components": 6, "max_iter": 50} | options)
            assert_allclose(found.weights, np.nan_to_num(found.weights), equal_nan=False)
        except ValueError as error:
            assert "NaN" in str(error) or "changed while" in str(error)  # noqa: PT017
        writer.join()


@pytest.mark.parametrize("noise", [0.0, 0.005])
@pytest.mark.parametrize(("shape", "rank"), [((300, 30), 6), ((500, 100), 15)])
def test_parts_that_overlap_widely_get_no_spare_components(shape, rank, noise):
    rng = np.random.default_rng(0)
    X = rng.random((shape[0], rank)) @ rng.random((rank, shape[1])) + noise * rng.random(shape)
    assert len(dp.nmf(X).components) == rank


@pytest.mark.parametrize("side", [4, 6, 8])
def test_the_rows_and_columns_of_a_grid_are_one_part_more_than_their_rank(side):
    rng, ones = np.random.default_rng(0), np.ones(side)
    bars = np.vstack([np.kron(np.eye(side), ones), np.kron(ones, np.eye(side))])
    weights = rng.random((1000, 2 * side)) * (rng.random((1000, 2 * side)) < 0.25)
    assert len(dp.nmf(weights @ bars).components) == 2 * side
