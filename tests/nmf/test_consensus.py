import datapith as dp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import codes

RNG = np.random.default_rng(0)
PARTS = RNG.gamma(0.3, size=(5, 120))
COUNTS = RNG.poisson(5 * RNG.gamma(0.3, size=(600, 5)) @ PARTS).astype(float)


def best_cosines(found, parts):
    return (found.components @ (parts / np.linalg.norm(parts, axis=1, keepdims=True)).T).max(axis=0)


@pytest.mark.parametrize("loss", ["frobenius", "kullback-leibler"])
def test_two_seeds_find_the_planted_components(loss):
    X = sparse.csr_array(COUNTS)
    first, second = (dp.consensus_nmf(X, 5, 10, loss=loss, random_state=seed) for seed in (0, 1))
    assert best_cosines(first, second.components).min() > 0.999
    assert best_cosines(first, PARTS).min() > 0.99
    assert first.is_stable.all()
    assert not np.array_equal(first.run_errors, second.run_errors)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_the_weights_fit_the_median_in_any_units(unit):
    found = dp.consensus_nmf(COUNTS * unit, 5, 4)
    residual = COUNTS - found.weights / unit @ found.components
    assert found.relative_error == pytest.approx(np.linalg.norm(residual) / np.linalg.norm(COUNTS))
    assert found.relative_error == pytest.approx(np.median(found.run_errors), rel=1e-3)
    assert_allclose(np.linalg.norm(found.components, axis=1), 1, rtol=1e-6)
    assert_allclose(found.transform(COUNTS[:9] * unit), found.weights[:9], atol=0.01 * unit)


def test_spare_components_are_unstable():
    with pytest.warns(dp.UnreliableWarning, match="runs disagree"):
        found = dp.consensus_nmf(COUNTS, 9, 12)
    assert "unstable_components" in codes(found)
    assert_array_equal(found.is_stable, found.stability >= 0.8)


def test_threads_do_not_change_the_bits():
    one, three = (dp.consensus_nmf(COUNTS, 5, 2, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert_array_equal(one.weights, three.weights)
    assert_array_equal(one.stability, three.stability)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="n_runs must be from 2"):
        dp.consensus_nmf(COUNTS, 2, 1)
    with pytest.raises(ValueError, match="every cell is zero"):
        dp.consensus_nmf(np.zeros((5, 5)), 2)
    with pytest.raises(ValueError, match="row 0, column 0 is -1"):
        dp.consensus_nmf(-np.ones((5, 5)), 2)
