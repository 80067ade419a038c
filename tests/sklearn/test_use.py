import pickle

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith import sklearn as sk
from datapith.datasets import butterfly
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import cube

CUBE = cube(3000, 5, 2)
IRIS, SPECIES = load_iris(return_X_y=True, as_frame=True)


@pytest.mark.parametrize(
    ("estimator", "function", "options"),
    [
        (
            sk.IntrinsicDimension(metric="manhattan"),
            dp.intrinsic_dimension,
            {"metric": "manhattan"},
        ),
        (sk.Morisita(order=3), dp.morisita_dimension, {"order": 3}),
        (sk.BoxCounting(), dp.box_counting_dimension, {}),
        (sk.Renyi(q=3), dp.renyi_dimension, {"q": 3}),
        (sk.MLE(n_neighbors=(7, 9)), dp.levina_bickel_dimension, {"n_neighbors": (7, 9)}),
        (sk.lPCA(n_neighbors=20), dp.pca_dimension, {"n_neighbors": 20}),
    ],
)
@pytest.mark.filterwarnings("ignore::datapith.UnreliableWarning")
def test_estimators_give_their_functions_answer(estimator, function, options):
    pipeline = pickle.loads(pickle.dumps(make_pipeline("passthrough", estimator).fit(CUBE)))
    assert pipeline[-1].dimension_ == function(CUBE, **options).dimension


def test_scikit_dimensions_idioms():
    X = CUBE[:600]
    assert sk.MLE().fit(X, n_neighbors=5).dimension_ == sk.MLE(n_neighbors=5).fit_transform(X)
    assert np.median(sk.lPCA().fit_pw(X, n_neighbors=30, n_jobs=1).dimension_pw_) == 2
    assert sk.MLE().fit_transform_pw(X).mean() == pytest.approx(2, abs=0.3)
    distances = cdist(X, X)
    plain = sk.TwoNN(standardize=False).fit_transform(X)
    assert sk.TwoNN(dist=True).fit_transform(distances) == pytest.approx(plain)
    radii = np.median(np.sort(distances)[:, [10, 20]], axis=0)
    sums = [((distances <= radius).sum() - len(X)) for radius in radii]
    slope = np.diff(np.log(sums))[0] / np.diff(np.log(radii))[0]
    assert sk.CorrInt(10, 20).fit_transform(X) == pytest.approx(slope, abs=0.01)


def test_notes_name_the_columns_and_rows_can_be_omitted():
    frame = pd.DataFrame(CUBE, columns=list("abcde")).assign(flat=1.0)
    frame.iloc[0, 0] = np.nan
    fitted = sk.IntrinsicDimension(nan_policy="omit", random_state=None).fit(frame)
    assert fitted.dimension_ == 2
    assert any('"flat"' in note.message for note in fitted.result_.notes)


@pytest.mark.parametrize(
    ("step", "parameter"),
    [
        (sk.NMF(), "n_components"),
        (sk.FuzzyCMeans(), "n_clusters"),
        (sk.DimensionSelector(), "n_features"),
    ],
)
def test_grid_search_with_two_jobs_and_named_output(step, parameter):
    pipeline = make_pipeline(step, StandardScaler(), LogisticRegression())
    grid = {f"{pipeline.steps[0][0]}__{parameter}": [2, 3]}
    search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, n_jobs=2, cv=3)
    best = pickle.loads(pickle.dumps(search.fit(IRIS, SPECIES).best_estimator_))
    assert search.best_score_ > 0.85
    features = best[0].transform(IRIS[5:9])
    assert list(features) == list(best[0].get_feature_names_out())
    assert list(features.index) == [5, 6, 7, 8]


def test_fuzzy_cmeans_scores_its_objective():
    model = sk.FuzzyCMeans(3).fit(IRIS)
    assert model.score(IRIS) == pytest.approx(-model.result_.objective, rel=1e-4)
    assert_array_equal(model.predict(IRIS), model.labels_)
    assert_allclose(model.transform(IRIS), model.memberships_, atol=1e-3)


def test_the_selector_keeps_what_the_function_selects():
    table = butterfly(3000)
    frame = pd.DataFrame(table.data, columns=table.names).iloc[:, ::-1]
    selector = sk.DimensionSelector().fit(frame, table.target)
    assert sorted(selector.get_feature_names_out()) == sorted(selector.result_.names)
    assert selector.result_.names == dp.select_features(frame, table.target).names
    unsupervised = sk.DimensionSelector(method="redundancy", keep=["I8"]).fit(frame, table.target)
    assert (unsupervised.support_.sum(), unsupervised.ranking_[0]) == (3, 1)


def test_the_sampler_keeps_types_and_pairs():
    sampler = sk.RepresentativeSampler()
    X, y = sampler.fit_resample(IRIS, SPECIES)
    assert list(X.index) == list(y.index) == sampler.sample_indices_.tolist()
    assert (len(X), sampler.sample_weight_.sum()) == (15, 150)
    assert LogisticRegression().fit(X, y).score(IRIS, SPECIES) > 0.85


def test_the_selector_takes_categories_and_gaps():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 3)), columns=list("abc")).mask(np.eye(400, 3) > 0)
    frame["site"] = rng.choice(["north", "south"], 400)
    y = frame.b.fillna(0) + (frame.site == "north") + 0.3 * rng.normal(size=400)
    kept = sk.DimensionSelector().set_output(transform="pandas").fit_transform(frame, y)
    pd.testing.assert_frame_equal(kept, frame[["b", "site"]])
