"""The sampler inside imbalanced-learn, and the splitter."""

from collections import Counter

import datapith as dp
import numpy as np
import pytest
from datapith.sklearn import RepresentativeSampler, RepresentativeSplit
from sklearn.datasets import load_iris, make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

X, Y = make_blobs([300, 90, 30], cluster_std=0.8, random_state=1)
NAMES = np.array(["many", "some", "few"])[Y]


@pytest.mark.parametrize(
    "strategy",
    ["auto", "majority", "not majority", "all", {"many": 50}, lambda y: {"some": 9}, 0.5],
)
def test_strategies_keep_as_many_rows_as_imbalanced_learns(strategy):
    peer = pytest.importorskip("imblearn.under_sampling").RandomUnderSampler
    rows = Y != 1 if strategy == 0.5 else slice(None)
    samplers = [kind(sampling_strategy=strategy) for kind in (RepresentativeSampler, peer)]
    ours, theirs = (Counter(own.fit_resample(X[rows], NAMES[rows])[1]) for own in samplers)
    assert ours == theirs
    assert samplers[0].sampling_strategy_ == dict(samplers[1].sampling_strategy_)


@pytest.mark.parametrize("strategy", ["auto", {"many": 40}])
def test_it_works_in_balanced_bagging(strategy):
    bagging = pytest.importorskip("imblearn.ensemble").BalancedBaggingClassifier
    model = bagging(sampler=RepresentativeSampler(), sampling_strategy=strategy, random_state=0)
    assert model.fit(X, NAMES).score(X, NAMES) > 0.95
    assert all(len(own[0].sample_indices_) < 200 for own in model.estimators_)


def test_the_sampler_takes_a_mixed_frame_and_stratifies():
    frame, y = load_iris(return_X_y=True, as_frame=True)
    frame = frame.assign(site=["north", None, "south"] * 50)
    rows, classes = RepresentativeSampler(12, objective="distribution", stratify=True).fit_resample(
        frame, y
    )
    assert (rows.shape, np.bincount(classes).tolist()) == ((12, 5), [4, 4, 4])
    with pytest.raises(ValueError, match="sampling_strategy must be one of"):
        RepresentativeSampler(sampling_strategy="minority").fit(frame, y)


def test_the_splitter_serves_cross_validation():
    splitter = RepresentativeSplit(3, stratify=True)
    tests = [test for _, test in splitter.split(X, Y)]
    assert np.array_equal(tests[0], dp.split_rows(X, stratify=Y).test)
    assert len({tuple(test) for test in tests}) == 3
    assert cross_val_score(LogisticRegression(), X, Y, cv=splitter).min() > 0.9
    with pytest.raises(ValueError, match="n_splits is 2"):
        RepresentativeSplit(2, objective="cover")
