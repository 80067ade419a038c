import pickle

import datapith as dp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import nnls
from scipy.special import kl_div
from sklearn.datasets import load_digits
from sklearn.decomposition import non_negative_factorization
from support import codes, read_columns, shared_path

KL = "kullback-leibler"
DIGITS = load_digits().data[:500]
METHODS = [{}, {"solver": "mu"}, {"loss": KL}, {"loss": KL, "solver": "mu"}]


def factors(shape, rank, seed=0):
    rng = np.random.default_rng(seed)
    return rng.exponential(size=(shape[0], rank)), rng.exponential(size=(rank, shape[1]))


def gap(a, b):
    return np.linalg.norm(a - b) / np.linalg.norm(b)


@pytest.mark.filterwarnings("ignore:Maximum number")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("loss", "l1", "l2"),
    [("frobenius", 0, 0), ("frobenius", 0.01, 0.01), (KL, 0, 0), (KL, 0.01, 0)],
)
def test_multiplicative_factors_match_scikit_learn(form, loss, l1, l2):
    X, (n_rows, width), start = form(DIGITS), DIGITS.shape, factors(DIGITS.shape, 7)
    theirs = {"solver": "mu", "alpha_W": l1 + l2, "l1_ratio": 0.5 if l2 else 1, "init": "custom"}
    W, H, _ = non_negative_factorization(
        X, *map(np.copy, start), 7, beta_loss=loss, max_iter=30, tol=0, **theirs
    )
    penalties = {"l1": (l1 * width, l1 * n_rows), "l2": (l2 * width, l2 * n_rows)}
    found = dp.nmf(X, 7, loss=loss, solver="mu", init=start, max_iter=30, tol=0, **penalties)
    assert_allclose(found.weights, W, atol=1e-8)
    assert_allclose(found.components, H, atol=1e-8)


@given(
    st.tuples(st.integers(4, 120), st.integers(4, 40)),
    st.integers(1, 4),
    st.sampled_from(METHODS),
    st.sampled_from(["dense", "sparse", "missing"]),
    st.sampled_from([0, 0.3]),
    st.sampled_from([0, 2]),
)
def test_losses_are_true_and_multiplicative_ones_never_rise(shape, rank, method, form, l1, l2):
    X = np.random.default_rng(shape).poisson(1.0, shape).astype(float)
    if form == "missing":
        X[1::2, 1::3] = np.nan
    matrix = sparse.csr_array(X) if form == "sparse" else X
    found = dp.nmf(matrix, rank, l1=l1, l2=l2, max_iter=15, tol=0, nan_policy="omit", **method)
    W, H = found.weights, found.components
    misfit = np.nansum(kl_div(X, W @ H) if "loss" in method else (X - W @ H) ** 2 / 2)
    penalty = sum(l1 * Z.sum() + l2 / 2 * (Z**2).sum() for Z in (W, H))
    assert found.losses[-1] == pytest.approx(misfit + penalty, abs=1e-9)
    error = np.sqrt(np.nansum((X - W @ H) ** 2) / np.nansum(X**2))
    assert found.relative_error == pytest.approx(error, abs=1e-7)
    assert min(W.min(), H.min()) >= 0
    assert "solver" not in method or (np.diff(found.losses) <= 1e-12 * found.losses[0]).all()


@pytest.mark.filterwarnings("ignore:Maximum number")
@pytest.mark.parametrize("init", ["nndsvda", "fcm", "random"])
def test_every_start_fits_as_well_as_scikit_learn(init):
    W, H, _ = non_negative_factorization(DIGITS, n_components=10, tol=0, random_state=0)
    found = dp.nmf(DIGITS, 10, init=init)
    assert found.converged
    assert found.relative_error < 1.02 * gap(W @ H, DIGITS)


def test_faces_fit_alike_in_any_units():
    X = read_columns(shared_path("data/orl_faces_28x23.csv"), without=["subject", "shot"])
    error = dp.nmf(X, 40).relative_error
    assert error < 0.112
    assert dp.nmf(X / 255, 40).relative_error == pytest.approx(error, rel=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("scale", "dtype"),
    [(1e-300, "f8"), (1e-315, "f8"), (1e300, "f8"), (1, "f4"), (1e-30, "f4"), (1e35, "f4")],
)
def test_scale_and_precision_do_not_matter(method, scale, dtype):
    plain, X = dp.nmf(DIGITS, 5, **method), (DIGITS * scale).astype(dtype)
    found = dp.nmf(X, 5, **method)
    assert found.weights.dtype == found.components.dtype == dtype
    assert found.relative_error == pytest.approx(plain.relative_error, rel=1e-3)
    for weights in (found.weights, found.transform(X)):
        product = (weights.astype(float) / scale**0.5) @ (
            found.components.astype(float) / scale**0.5
        )
        assert gap(product, DIGITS) == pytest.approx(plain.relative_error, rel=1e-3)


@pytest.mark.parametrize("method", [*METHODS, {"l1": 5, "l2": (3, 1)}, {"max_iter": 3}])
def test_transform_gives_the_weights_of_the_fit(method):
    found = dp.nmf(DIGITS, 8, **method)
    weights = found.transform(DIGITS)
    assert gap(weights, found.weights) < 2e-3
    assert_array_equal(found.transform(DIGITS[70:73]), weights[70:73])


def test_transform_solves_least_squares():
    found, new = dp.nmf(DIGITS, 8), load_digits().data[-20:]
    expected = [nnls(found.components.T, row)[0] for row in new]
    assert_allclose(found.transform(new), expected, atol=1e-4)
    assert_array_equal(found.transform(np.zeros((2, 64))), 0)
    with pytest.raises(ValueError, match="63 columns and the components have 64"):
        found.transform(new[:, 1:])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_error_of_an_exact_fit_does_not_cancel(dtype):
    X = np.matmul(*factors((200, 30), 3)).astype(dtype)
    found = dp.nmf(X, 3, tol=1e-12)
    error = gap(found.weights.astype(float) @ found.components, X)
    assert error < {"f4": 1e-5, "f8": 1e-10}[dtype]
    assert found.relative_error == pytest.approx(error, rel=0.2)


def test_one_huge_cell_does_not_end_the_fit_of_the_rest():
    X = DIGITS.copy()
    X[0, 5] = 1e9
    found, without = dp.nmf(X, 11), dp.nmf(X[1:], 10)
    assert gap((found.weights @ found.components)[1:], X[1:]) < 1.02 * without.relative_error


def test_the_default_divergence_fit_is_as_good_as_plain_updates():
    X = load_digits().data
    plain = dp.nmf(X, 16, loss=KL, solver="mu", max_iter=300)
    assert dp.nmf(X, 16, loss=KL).losses[-1] < 1.01 * plain.losses[-1]


@pytest.mark.parametrize("method", METHODS)
def test_missing_cells_are_predicted(method):
    truth = np.matmul(*factors((150, 40), 3))
    hidden = np.random.default_rng(1).random(truth.shape) < 0.1
    X = np.where(hidden, np.nan, truth)
    found = dp.nmf(X, 3, nan_policy="omit", **method)
    assert "missing" in codes(found)
    for weights in (found.weights, found.transform(X)):
        assert gap((weights @ found.components)[hidden], truth[hidden]) < 0.02


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_tall_table_needs_few_passes_and_keeps_its_rare_rows(dtype):
    weights, components = factors((20_000, 12), 4)
    X = weights @ components + 4 * np.random.default_rng(1).random((20_000, 12))
    X[7777] = 0
    X[7777, 3] = 1000
    X = X.astype(dtype)
    found = dp.nmf(X, 5, n_jobs=1)
    start = dp.nmf(X, 5, max_iter=1, tol=0)
    plain = dp.nmf(X, 5, init=(start.weights, start.components))
    assert found.relative_error <= 1.001 * plain.relative_error
    assert found.n_iter < plain.n_iter / 2
    assert gap(found.weights[7777] @ found.components, X[7777]) < 0.01
    assert_array_equal(dp.nmf(np.asfortranarray(X), 5, n_jobs=3).weights, found.weights)


@pytest.mark.parametrize("width", [13, 70])
@pytest.mark.parametrize("method", METHODS)
def test_layout_type_and_threads_leave_the_bits_alone(method, width):
    X = np.random.default_rng(0).poisson(0.5, (3000, width)).astype(float)
    rows = sparse.csr_array(X)
    dense = [X, np.asfortranarray(X), X.astype(np.uint8), np.asfortranarray(X, np.int32)]
    dense.append(np.repeat(X, 2, axis=1)[:, ::2])
    stored = [rows, rows.tocoo(), sparse.csc_matrix(X), rows.astype(np.int32)]
    first = [dp.nmf(forms[0], 9, max_iter=4, n_jobs=1, **method) for forms in (dense, stored)]
    for expected, forms in zip(first, (dense, stored), strict=True):
        for same in forms:
            found = dp.nmf(same, 9, max_iter=4, n_jobs=3, **method)
            assert_array_equal(found.weights, expected.weights)
            assert_array_equal(found.losses, expected.losses)
    assert first[0].relative_error == pytest.approx(first[1].relative_error, rel=1e-3)


def test_a_matrix_too_large_to_be_dense():
    places = np.arange(0, 300_000, 1000)
    X = sparse.coo_array((np.r_[50.0, np.ones(299)], (places, places)), shape=(300_000, 300_000))
    assert dp.nmf(X, 1).relative_error == pytest.approx(np.sqrt(299 / 2799))


def test_repeated_sparse_entries_add_up_and_the_input_is_untouched():
    X = sparse.csr_array(([1.0, 2.0, 3.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    found = dp.nmf(X, 1)
    assert_allclose(found.weights @ found.components, [[2, 4]])
    assert X.nnz == 3


@pytest.mark.parametrize("method", METHODS)
def test_trivial_tables(method):
    for X in (np.zeros((5, 3)), sparse.csr_array((5, 3))):
        found = dp.nmf(X, 2, **method)
        assert (found.relative_error, codes(found)) == (0, {"all_zero"})
        assert_array_equal(found.transform(np.ones((1, 3))), 0)
    for X, rank in [([[3.0]], 1), ([[1, 0, 2]], 1), (np.ones((9, 4)), 3)]:
        assert dp.nmf(X, rank, **method).relative_error < 1e-2
    assert dp.nmf(np.eye(5), 5).relative_error < 1e-4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_a_crushing_penalty_leaves_nothing(method, dtype, penalty):
    found = dp.nmf(DIGITS.astype(dtype), 3, **method, **{penalty: 1e300})
    assert found.relative_error == pytest.approx(1)


def test_single_precision_never_turns_subnormal():
    found = dp.nmf(DIGITS.astype("f4"), 10, solver="mu", tol=0)
    assert found.weights[found.weights > 0].min() > np.finfo("f4").tiny


def test_running_out_of_iterations_is_noted_and_results_pickle():
    found = pickle.loads(pickle.dumps(dp.nmf(DIGITS, 4, max_iter=2)))
    assert (found.converged, found.n_iter, codes(found)) == (False, 2, {"max_iter"})
    assert len(found.to_dict()["losses"]) == 2


def ones_with(place, value):
    X = np.ones((4, 3))
    X[place] = value
    return X


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (ones_with((2, 1), -0.5), {}, "row 2, column 1 is -0.5"),
        (ones_with((2, 1), -0.5), {"nan_policy": "omit"}, "row 2, column 1 is -0.5"),
        (sparse.csr_array(ones_with((2, 1), -0.5)), {}, "row 2, column 1 is -0.5"),
        (ones_with((3, 0), np.inf), {}, "row 3, column 0 is inf"),
        (ones_with((1, 2), np.nan), {}, "row 1, column 2 is NaN.*nan_policy"),
        (sparse.csr_array(ones_with((1, 2), np.nan)), {"nan_policy": "omit"}, "dense"),
        (ones_with(1, np.nan), {"nan_policy": "omit"}, "row 1 is NaN in every column"),
        (ones_with(np.s_[:, 1], np.nan), {"nan_policy": "omit"}, "every row is NaN in column 1"),
        (sparse.csr_array(([1.0], [7], [0, 1, 1]), shape=(2, 3)), {}, "row 0 of the sparse"),
        (np.ones((0, 3)), {}, "empty"),
        (np.ones((1, 3)), {}, "n_components must be from 1 to 1"),
        (np.eye(3), {"loss": KL, "solver": "hals"}, "Frobenius loss only"),
        (np.eye(3), {"l1": -1}, "l1"),
        (np.eye(3), {"init": "svd"}, "nndsvda"),
        (np.eye(3), {"init": factors((3, 4), 2)}, r"shape \(2, 3\)"),
        (np.eye(3), {"init": (-np.ones((3, 2)), np.ones((2, 3)))}, "of its weights"),
        (np.ones((3, 3)), {"init": "fcm"}, "n_components is 2.*1 distinct row"),
        (sparse.eye_array(3), {"init": "fcm"}, "dense"),
    ],
)
def test_impossible_requests(X, options, message):
    with pytest.raises(ValueError, match=message):
        dp.nmf(X, 2, **options)
