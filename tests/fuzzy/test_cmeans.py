import pickle

import datapith as dp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score
from support import allow_unreliable, codes, read_columns, run_python, shared_path

BLOBS, CLASSES = make_blobs(600, 5, centers=4, random_state=0)


def shares(X, centers, fuzziness):
    squares = ((X[:, None] - centers) ** 2).sum(2)
    ratios = (squares.min(1, keepdims=True) / squares) ** (1 / (fuzziness - 1))
    return ratios / ratios.sum(1, keepdims=True), squares


@pytest.mark.parametrize("fuzziness", [1.125, 1.3, 1.5, 2, 3.5])
def test_centres_match_scikit_fuzzy(fuzziness):
    skfuzzy = pytest.importorskip("skfuzzy")
    start = BLOBS[:4] + 0.5
    memberships = shares(BLOBS, start, fuzziness)[0].T
    centers, memberships, *_ = skfuzzy.cmeans(BLOBS.T, 4, fuzziness, 0, 7, init=memberships)
    found = dp.fuzzy_cmeans(BLOBS, 4, fuzziness=fuzziness, init=start, max_iter=7, tol=0)
    assert_allclose(found.centers, centers, atol=1e-9)
    assert_allclose(found.memberships, memberships.T, atol=1e-9)


@allow_unreliable
@given(
    st.integers(8, 200),
    st.integers(1, 80),
    st.integers(2, 7),
    st.sampled_from([1.0001, 1.0625, 1.4, 2, 3, 10]),
    st.sampled_from([np.float32, np.float64]),
)
def test_memberships_sum_to_one_and_follow_the_formula(n_rows, width, count, fuzziness, dtype):
    X = np.random.default_rng(n_rows).normal(size=(n_rows, width)).astype(dtype)
    found = dp.fuzzy_cmeans(X, count, fuzziness=fuzziness, init=X[:count] / 2, max_iter=2)
    assert found.memberships.dtype == dtype
    assert_allclose(found.memberships.sum(1), 1, atol=1e-6)
    if dtype == np.float64 and (X[:, None] != found.centers).any(2).all():
        expected, squares = shares(X, found.centers, fuzziness)
        assert_allclose(found.memberships, expected, atol=1e-9)
        assert_array_equal(found.labels, squares.argmin(1))


def test_validity_indices():
    found = dp.fuzzy_cmeans(BLOBS, 4, fuzziness=2)
    memberships, squares = shares(BLOBS, found.centers, 2)
    gaps = ((found.centers[:, None] - found.centers) ** 2).sum(2)
    assert found.objective == pytest.approx((memberships**2 * squares).sum())
    assert found.partition_coefficient == pytest.approx((memberships**2).sum(1).mean())
    assert found.xie_beni == pytest.approx(found.objective / len(BLOBS) / gaps[gaps > 0].min())


def test_digits_are_clustered_by_default_and_fused_centres_are_noted():
    X, digits = load_digits(return_X_y=True)
    found = dp.fuzzy_cmeans(X, 10)
    assert adjusted_rand_score(digits, found.labels) >= 0.6
    assert codes(found) == {"fuzziness"}
    with pytest.warns(dp.UnreliableWarning, match="fused"):
        assert codes(dp.fuzzy_cmeans(X, 10, fuzziness=2)) == {"fused_centers"}


def test_faces_are_clustered_by_default():
    table = read_columns(shared_path("data/orl_faces_28x23.csv"), without=["shot"])
    assert adjusted_rand_score(table[:, 0], dp.fuzzy_cmeans(table[:, 1:], 40).labels) >= 0.6


def test_noise_is_not_passed_off_as_clusters():
    X = np.random.default_rng(0).normal(size=(3000, 200))
    assert "no_clear_clusters" in codes(dp.fuzzy_cmeans(X, 10, n_init=1, max_iter=50))


def test_fuzziness_near_one_is_k_means():
    found = dp.fuzzy_cmeans(BLOBS, 4, fuzziness=1.0001)
    assert_allclose(found.centers, [BLOBS[found.labels == c].mean(0) for c in range(4)])


@pytest.mark.parametrize("fuzziness", [None, 1.25, 1.3, 10])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_row_on_a_centre_belongs_to_it_wholly(fuzziness, dtype):
    X = np.repeat([[0.5, 1], [2, 3], [7, -1]], 20, axis=0).astype(dtype)
    found = dp.fuzzy_cmeans(X, 3, fuzziness=fuzziness)
    assert_array_equal(found.memberships, np.eye(3)[found.labels])
    assert_array_equal(found.centers[found.labels], X)


@pytest.mark.parametrize(
    ("scale", "offset", "dtype"),
    [
        *[(scale, 0, np.float64) for scale in (1e-20, 1e-300, 1e-312, 1e300, 1e307)],
        *[(scale, 0, np.float32) for scale in (1e-20, 1e30)],
        (1, 1e9, np.float64),
        (1, -1e4, np.float32),
    ],
)
def test_units_and_offsets_do_not_matter(scale, offset, dtype):
    plain, X = dp.fuzzy_cmeans(BLOBS, 4), (BLOBS * scale + offset).astype(dtype)
    found = dp.fuzzy_cmeans(X, 4)
    order = found.labels[[np.argmax(plain.labels == c) for c in range(4)]]
    assert_allclose(found.memberships[:, order], plain.memberships, atol=1e-3)
    assert_allclose((found.centers[order] - offset) / scale, plain.centers, atol=1e-3)
    assert_array_equal(found.predict_memberships(X), found.memberships)


@pytest.mark.parametrize(("outlier", "dtype"), [(1e6, "f8"), (1e200, "f8"), (1e25, "f4")])
def test_a_far_row_takes_one_centre_and_leaves_the_rest(outlier, dtype):
    found = dp.fuzzy_cmeans(np.vstack([BLOBS, [outlier] * 5]).astype(dtype), 5)
    assert adjusted_rand_score(CLASSES, found.labels[:-1]) > 0.99


def test_layout_type_and_threads_leave_the_bits_alone():
    X = np.random.default_rng(0).integers(0, 200, (5000, 19)).astype(float)
    expected = dp.fuzzy_cmeans(X, 6, n_init=2, max_iter=10, n_jobs=1)
    for same in (X, np.asfortranarray(X), X.astype(np.uint8), np.repeat(X, 2, axis=1)[:, ::2]):
        found = dp.fuzzy_cmeans(same, 6, n_init=2, max_iter=10, n_jobs=3)
        assert_array_equal(found.memberships, expected.memberships)
        assert found.objective == expected.objective


@pytest.mark.parametrize("level", ["avx2", "scalar"])
def test_other_instruction_sets_agree(level, monkeypatch):
    source = """
        import numpy as np, datapith as dp
        X = np.random.default_rng(0).random((300, 21))
        for rows in (X, X.astype("f4")):
            print(dp.fuzzy_cmeans(rows, 3, fuzziness=1.1, init=X[:3], max_iter=5).objective)
            for loss in ("frobenius", "kullback-leibler"):
                print(dp.nmf(rows, 9, loss=loss, init="random", max_iter=5).relative_error)
    """
    expected = np.array(run_python(source).split(), float)
    monkeypatch.setenv("DATAPITH_SIMD", level)
    assert_allclose(np.array(run_python(source).split(), float), expected, rtol=1e-4)


def test_weights_act_as_repeats():
    counts = np.arange(len(BLOBS)) % 4
    options = {"fuzziness": 1.7, "init": BLOBS[:4], "max_iter": 5}
    weighted = dp.fuzzy_cmeans(BLOBS, 4, sample_weight=counts, **options)
    repeated = dp.fuzzy_cmeans(np.repeat(BLOBS, counts, axis=0), 4, **options)
    assert_allclose(weighted.centers, repeated.centers)
    assert weighted.objective == pytest.approx(repeated.objective)
    ignoring = dp.fuzzy_cmeans([[0], [1], [1e3]], 2, sample_weight=[1, 1, 0])
    assert sorted(ignoring.centers.ravel()) == [0, 1]


def test_omitted_rows_keep_their_places():
    X = BLOBS.copy()
    X[7, 2] = np.nan
    with pytest.raises(ValueError, match="row 7, column 2"):
        dp.fuzzy_cmeans(X, 4)
    found = dp.fuzzy_cmeans(X, 4, nan_policy="omit")
    assert found.labels[7] == -1
    assert np.isnan(found.memberships[7]).all()
    assert_array_equal(found.labels[8:], found.predict(X[8:]))


def test_trivial_tables():
    for X in (np.zeros((5, 3)), [[4.0, 2.0]]):
        found = dp.fuzzy_cmeans(X, 1)
        assert_array_equal(found.centers, X[:1])
        assert (found.memberships == 1).all()


def test_running_out_of_iterations_is_noted_and_results_pickle():
    found = pickle.loads(pickle.dumps(dp.fuzzy_cmeans(BLOBS, 4, max_iter=1, tol=1e-9)))
    assert (found.converged, found.n_iter, codes(found)) == (False, 1, {"max_iter"})
    assert found.to_dict()["n_iter"] == 1


def test_new_rows_need_the_columns_of_the_fit():
    frame = pytest.importorskip("pandas").DataFrame(BLOBS, columns=list("abcde"))
    found = dp.fuzzy_cmeans(frame, 4)
    with pytest.raises(ValueError, match="4 columns and the centres have 5"):
        found.predict(BLOBS[:, :4])
    assert found.predict(frame[list("bacde")]).tolist() == found.labels.tolist()
    with pytest.raises(ValueError, match='lacks column "a"'):
        found.predict(frame.rename(columns={"a": "z"}))


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (4, {}, "only 3 distinct rows"),
        (4, {"init": np.eye(4, 3), "fuzziness": 2}, "only 3 distinct rows"),
        (0, {}, "n_clusters must be from 1"),
        (10**12, {}, "n_clusters must be from 1"),
        *[(2, {"fuzziness": value}, "above 1") for value in (1, 0.5, np.nan, np.inf)],
        (2, {"init": "best"}, "k-means"),
        (2, {"init": np.eye(3)}, "one centre per cluster"),
        (2, {"init": np.full((2, 3), np.nan)}, "centres must be finite"),
        (2, {"sample_weight": [1, 2]}, "one weight per row"),
        (2, {"sample_weight": [1, 1, -1, 1, 1, 1]}, "at row 2"),
        (2, {"sample_weight": [0] * 6}, "zero for every row"),
        (2, {"max_iter": 0}, "max_iter"),
        (2, {"n_init": 0}, "n_init"),
        (2, {"tol": -1}, "tol"),
    ],
)
def test_impossible_requests(count, options, message):
    with pytest.raises(ValueError, match=message):
        dp.fuzzy_cmeans(np.repeat(np.eye(3), 2, axis=0), count, **options)
