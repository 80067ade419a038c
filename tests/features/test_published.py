"""With scales given, selection follows Golay and Kanevski's scores."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith import datasets
from hypothesis import given
from hypothesis import strategies as st
from support import REFERENCE, allow_unreliable, codes, reference, shared_path

IDMINING = reference("idmining.json")
BUTTERFLY = pd.read_csv(REFERENCE / "butterfly.csv")


def test_redundancy_matches_idmining():
    (case,) = IDMINING["redundancy"]
    result = dp.select_features(BUTTERFLY[case["columns"]], scales=case["scales"])
    assert set(result.names) == set(case["ranking"][:3])
    assert result.scores[2] == pytest.approx(case["dimension_after_each"][2], abs=0.011)
    assert result.reference == pytest.approx(case["dimension_of_all"], abs=0.011)
    assert sorted(result.ranking) == list(range(8))


def test_relevance_matches_idmining():
    (case,) = IDMINING["relevance"]
    result = dp.select_features(BUTTERFLY[case["columns"]], BUTTERFLY.Y, scales=case["scales"])
    assert set(result.names) == set(case["ranking"][:2])
    assert result.scores[1] == pytest.approx(case["dissimilarity_after_each"][1], abs=0.011)
    assert result.reference == pytest.approx(case["dimension_of_target"], abs=0.011)


def test_page_blocks():
    table = pd.read_csv(shared_path("data/page_blocks.csv")).drop(columns="class").drop_duplicates()
    result = dp.select_features(table, scales=range(5, 26))
    assert result.names == ("p_black", "p_and", "length")


def test_elimination_leaves_the_dimension_of_the_whole():
    result = dp.select_features(datasets.butterfly(), method="elimination", scales=range(5, 26))
    assert len(result.selected) == 3
    assert result.scores[2] == pytest.approx(result.reference, abs=0.2)


@allow_unreliable
@given(n_columns=st.integers(2, 11), seed=st.integers(0, 2**32), supervised=st.booleans())
def test_each_score_is_that_of_a_fresh_estimate(n_columns, seed, supervised):
    rng = np.random.default_rng(seed)
    X = np.sin(rng.random((600, 2)) @ rng.normal(size=(2, n_columns + 1))).round(2)
    X, y, scales = X[:, 1:], X[:, 0], [2, 3, 5, 8]

    def dimension(*columns):
        return dp.morisita_dimension(np.column_stack(columns), scales=scales).dimension

    result = dp.select_features(X, y if supervised else None, scales=scales, y_kind="numeric")
    for count, score in enumerate(result.scores, 1):
        subset = X[:, result.ranking[:count]]
        expected = dimension(subset, y) - dimension(subset) if supervised else dimension(subset)
        assert score == pytest.approx(expected, abs=1e-9)


def test_classes_on_given_scales():
    table = datasets.butterfly()
    labels = np.digitize(table.target, np.quantile(table.target, [0.3, 0.6]))
    result = dp.select_features(table, labels, scales=range(5, 26))
    assert set(result.selected) <= {0, 1, 2, 3, 4}
    assert result.scores[len(result.selected) - 1] > 0.8


def test_scales_that_are_too_fine():
    X = datasets.cube(200, dimension=6).data
    assert "empty_scales" in codes(dp.select_features(X, scales=[2, 3, 4, 1000]))
    with pytest.raises(ValueError, match="scales are too fine"):
        dp.select_features(X, scales=[500, 1000])
    with pytest.raises(ValueError, match="scales may add up to 65535"):
        dp.select_features(X, scales=[2, 10**6])
