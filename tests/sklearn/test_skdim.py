"""The classes that bear scikit-dimension's names, against its numbers and against naive oracles."""

import datapith as dp
import numpy as np
import pytest
from datapith import sklearn as sk
from datapith.sklearn import _skdim
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.base import clone
from support import allow_unreliable, cube

rng = np.random.default_rng(0)
X = np.tanh(rng.random((200, 4)) @ rng.normal(size=(4, 12))) + rng.normal(0, 0.01, (200, 12))
DISTANCES = cdist(X, X)
SETTINGS = {"PH": {"nsteps": 10}, "KNN": {"k": 5, "ps": [100, 200, 400], "M": 20}}

#: What scikit-dimension 0.5.0 gives on X, with 15 neighbours for ESS.
THEIR_NUMBERS = [
    (sk.CorrInt(), 2.95992455),
    (sk.CorrInt(k1=5, k2=30), 3.01564855),
    (sk.TwoNN(), 3.28920049),
    (sk.TwoNN(method="mle"), 3.26394385),
    (sk.GRIDE(), 3.2932042),
    (sk.GRIDE(n1=3, n2=10), 3.57126592),
    (sk.MiND_ML(), 3.41281729),
    (sk.MiND_ML(ver="MLi"), 3),
    (sk.MLE(), 3.30667097),
    (sk.MLE(unbiased=True), 3.13263565),
    (sk.MLE(neighborhood_based=False), 3.25262001),
    (sk.MOM(), 2.68088496),
    (sk.MADA(), 3.42781413),
    (sk.TLE(), 3.71206199),
    (sk.ESS(), 3.73831414),
    (sk.ESS(ver="b"), 3.63119856),
]


@pytest.mark.parametrize(("estimator", "expected"), THEIR_NUMBERS, ids=repr)
def test_the_numbers_are_scikit_dimensions(estimator, expected):
    options = {"n_neighbors": 15} if isinstance(estimator, sk.ESS) else {}
    found = clone(estimator).fit(X, **options).dimension_
    assert found == pytest.approx(expected, abs=1e-6)
    assert isinstance(found, np.integer) == isinstance(expected, int)


def made(name, **more):
    estimator = getattr(sk, name)(**SETTINGS.get(name, {}), **more)
    return estimator.set_params(random_state=0) if hasattr(estimator, "random_state") else estimator


@pytest.mark.parametrize("name", _skdim.__all__)
def test_each_finds_a_cube_at_any_thread_count(name):
    points = cube(600, 8)
    one, two = (made(name, n_jobs=n_jobs).fit(points) for n_jobs in (1, 2))
    assert one.dimension_ == two.dimension_ == one.transform()
    assert one.dimension_ == pytest.approx(3, abs=1 if name == "KNN" else 0.6)


@pytest.mark.filterwarnings("ignore:.*duplicates")
@pytest.mark.parametrize("name", ["TwoNN", "MLE", "CorrInt", "GRIDE", "MiND_ML", "MADA", "DANCo"])
def test_repeated_rows_do_not_change_the_answer(name):
    twice = made(name).fit(np.vstack([X, X]))
    assert twice.dimension_ == pytest.approx(made(name).fit(X).dimension_)
    assert "duplicates" in {note.code for note in twice.result_.notes}


def test_columns_are_rescaled_only_on_request():
    stretched = X * np.r_[1000, np.ones(11)]
    assert sk.lPCA().fit(stretched).dimension_ == 1
    assert sk.lPCA(standardize=True).fit(stretched).dimension_ == 4


@pytest.mark.parametrize("name", ["MLE", "MOM", "MADA", "TLE", "ESS"])
def test_given_neighbours_replace_the_search(name):
    found = dp.nearest_neighbors(X, 20)
    searched = made(name).fit(X, n_neighbors=20).dimension_pw_
    for given in (found, (found.distances, found.indices)):
        assert_allclose(made(name).fit(X, precomputed_knn_arrays=given).dimension_pw_, searched)


@pytest.mark.parametrize("name", ["TwoNN", "GRIDE", "MiND_ML", "MLE", "MOM", "MADA"])
def test_neighbours_stand_for_the_table(name):
    k = {"MiND_ML": 21, "MOM": 100}.get(name, 20)
    found = made(name).fit(dp.nearest_neighbors(X, k, metric="cosine")).dimension_
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    assert found == pytest.approx(made(name).fit(unit).dimension_)


def test_a_pointwise_fit_is_that_of_each_neighbourhood():
    neighbors = dp.nearest_neighbors(X, 30).indices
    each, smoothed = sk.TwoNN().fit_transform_pw(X, n_neighbors=30, smooth=True)
    assert_allclose(each[:5], [sk.TwoNN().fit(X[rows]).dimension_ for rows in neighbors[:5]])
    assert_allclose(smoothed, (each + each[neighbors].sum(axis=1)) / 31)
    assert sk.lPCA().fit_transform_pw(X, n_neighbors=30).dtype.kind == "i"


def test_distance_matrices_give_the_answer_of_their_rows():
    for estimator, flag in ((sk.CorrInt, "DM"), (sk.MADA, "DM"), (sk.TwoNN, "dist")):
        given = estimator(**{flag: True}).fit(DISTANCES).dimension_
        assert given == pytest.approx(estimator().fit(X).dimension_)


def test_the_whole_spanning_tree_is_scipys():
    fitted = sk.PH(alpha=[1, 2], nsteps=3, subsamples=1, random_state=0).fit(X)
    edges = minimum_spanning_tree(DISTANCES).data
    assert_allclose(fitted.y_[-1], np.log([edges.sum(), (edges**2).sum()]))
    assert_array_equal(np.exp(fitted.x_.ravel()).round(), [100, 150, 200])


@allow_unreliable
@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (sk.MLE(dnoise="dnoiseNcChi", sigma=0.1), "dnoise must be"),
        (sk.MLE(integral_approximation="iteration"), "integral_approximation"),
        (sk.lPCA(ver="fan"), "ver must be one of"),
        (sk.GRIDE(n1=150), "n2 is 300"),
        (sk.PH(range_type="count"), "range_type"),
        (sk.DANCo(k=50), "k must be at most"),
    ],
    ids=repr,
)
def test_what_is_not_offered_is_refused_by_name(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(X)


def test_fisher_separability_of_a_wide_table_uses_its_exact_leading_axes():
    wide = np.random.default_rng(0).normal(size=(400, 300)) / np.arange(1, 301) ** 0.6
    left, values, _ = np.linalg.svd(wide - wide.mean(axis=0), full_matrices=False)
    whitened = left[:, values**2 > values[0] ** 2 / 10]
    whitened /= np.linalg.norm(whitened, axis=1, keepdims=True)
    assert_allclose(abs(sk.FisherS().fit(wide).Xp_), abs(whitened), atol=1e-7)
