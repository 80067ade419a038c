"""scikit-learn's names for NMF's arguments have scikit-learn's meanings."""

import datapith.sklearn as sk
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition
from sklearn.exceptions import ConvergenceWarning

RNG = np.random.default_rng(0)
X, W, H = RNG.random((40, 12)), RNG.random((40, 3)), RNG.random((3, 12))


@pytest.mark.parametrize(
    "options",
    [
        {"solver": "mu", "alpha_W": 0.01, "alpha_H": 0.002, "l1_ratio": 0.3},
        {"solver": "mu", "beta_loss": 1},
    ],
)
def test_the_same_updates_give_the_same_factors_and_error(options):
    models = [
        kind(init="custom", tol=0, max_iter=20, **options) for kind in (sk.NMF, decomposition.NMF)
    ]
    assert_allclose(*(model.fit_transform(X, W=W.copy(), H=H.copy()) for model in models))
    assert_allclose(*(model.reconstruction_err_ for model in models))


@pytest.mark.parametrize("init", [None, "nndsvd", "nndsvda", "nndsvdar", "random"])
def test_every_start_fits_as_well(init):
    theirs = decomposition.NMF(3, init=init, random_state=0, max_iter=5000).fit(X)
    ours = sk.NMF(3, init=init, solver="cd").fit(X)
    assert ours.reconstruction_err_ < 1.02 * theirs.reconstruction_err_


def test_auto_is_the_number_of_columns_and_running_out_warns():
    with pytest.warns(ConvergenceWarning):
        assert sk.NMF(max_iter=2).fit(X[:5]).components_.shape == (12, 12)


def test_the_function_keeps_given_components():
    options = {"H": H, "update_H": False, "alpha_W": 0.01, "tol": 1e-10, "max_iter": 5000}
    ours = sk.non_negative_factorization(X, **options)
    assert_allclose(ours[0], decomposition.non_negative_factorization(X, **options)[0], atol=1e-6)
    assert_allclose(ours[1], H)


@pytest.mark.parametrize("options", [{"beta_loss": 0}, {"l1_ratio": 2}, {"init": "custom"}])
def test_what_cannot_be_done_is_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        sk.NMF(2, **options).fit(X)
