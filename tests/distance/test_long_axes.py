"""PCA of tables that are long enough to be judged by samples."""

import datapith as dp
import numpy as np
import pytest
from support import allow_unreliable, codes, cube

pytestmark = allow_unreliable


def spectrum(X):
    variances = np.linalg.eigvalsh(np.cov(X.T))[::-1]
    return variances / variances[0]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["f8", "f4", "i4"])
@pytest.mark.parametrize("width", [3, 11, 70])
def test_the_spectrum_is_that_of_all_rows(width, dtype, order):
    X = (1e6 * np.random.default_rng(0).uniform(3, 4, (9001, width))).astype(dtype, order=order)
    result = dp.pca_dimension(X)
    np.testing.assert_allclose(result.curve.values, spectrum(X), atol=1e-9)
    assert (result.n_samples, codes(result)) == (9001, set())


@pytest.mark.parametrize("shape", [(9001, 6), (300, 6), (20, 50)])
def test_standardised_axes_are_those_of_the_correlations(shape):
    draw = np.random.default_rng(0)
    X = (
        draw.uniform(size=shape)
        @ draw.normal(size=(shape[1], shape[1]))
        * np.arange(1, shape[1] + 1)
    )
    found = dp.pca_dimension(X, standardize=True).curve.values
    np.testing.assert_allclose(found, spectrum(X / X.std(axis=0))[: len(found)], atol=1e-9)


@pytest.mark.parametrize("width", [6, 40])
@pytest.mark.parametrize("n_odd", [1, 100])
def test_repeats_that_would_claim_an_axis_are_merged(width, n_odd):
    X = cube(40_000, width, 2)
    odd = X[:n_odd] + 1.5 * np.linalg.svd(X[:99])[2][-1]
    crowded = np.r_[X, np.repeat(odd, 4000 // n_odd, axis=0)]
    assert spectrum(crowded)[2] > 0.1
    result = dp.pca_dimension(crowded, standardize=False)
    assert (result.dimension, result.n_samples) == (2, 40_000 + n_odd)
    assert codes(result) == {"duplicates"}


def test_repeats_that_change_nothing_are_noted():
    result = dp.pca_dimension(np.tile(cube(5000, 6, 3), (3, 1)), standardize=False)
    assert (result.dimension, codes(result)) == (3, {"duplicates"})


def test_far_rows_are_left_out():
    X = cube(20_000, 6, 2)
    X[[7, 19_999], [0, 3]] = 1e4, -1e300
    result = dp.pca_dimension(X, standardize=False)
    (note,) = result.notes
    assert (result.dimension, note.code) == (2, "outliers")
    assert "2 rows" in note.message
