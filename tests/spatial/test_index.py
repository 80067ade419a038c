import pickle

import datapith as dp
import numpy as np
import pytest
from support import REFERENCE, codes, read_columns, reference, shared_path

IDMINING = reference("idmining.json")
UNIT = [(0, 1), (0, 1)]


def uniform(n_points, seed=0, n_axes=2):
    return np.random.default_rng(seed).random((n_points, n_axes))


@pytest.mark.parametrize("case", IDMINING["morisita_index"])
def test_the_index_matches_idmining(case):
    points = read_columns(REFERENCE / case["file"], case["columns"])
    options = {name: case[name] for name in ("order", "scales", "window")}
    result = dp.morisita_index(points, n_simulations=0, **options)
    np.testing.assert_allclose(result.index, case["index"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(result.cell_diagonal, case["cell_diagonal"], rtol=0, atol=1e-9)
    assert set(result.verdicts) == {"unknown"}


@pytest.mark.parametrize("case", IDMINING["functional_index"])
def test_the_functional_index_matches_idmining(case):
    table = read_columns(REFERENCE / case["file"], [*case["columns"], case["values"]])
    options = {name: case[name] for name in ("order", "scales", "thresholds")}
    result = dp.functional_morisita(table[:, :2], table[:, 2], n_simulations=0, **options)
    np.testing.assert_allclose(result.slopes, case["slope"], rtol=0, atol=1e-9)


def test_rainforest_trees_are_clustered():
    trees = read_columns(shared_path("data/bei_trees.csv"))
    result = dp.morisita_index(trees, window=[(0, 1000), (0, 500)])
    assert {result.pattern, *result.verdicts} == {"clustered"}


@pytest.mark.parametrize("jitter", [0, 0.3])
def test_an_orchard_is_regular(jitter):
    trees = np.indices((30, 30)).reshape(2, -1).T + jitter * uniform(900)
    assert dp.morisita_index(trees).pattern == "regular"


@pytest.mark.parametrize(("n_axes", "window"), [(2, None), (2, UNIT), (3, (0, 1))])
def test_one_random_pattern_in_twenty_is_rejected(n_axes, window):
    options = {"scales": [4, 8], "window": window, "n_simulations": 39}
    results = [
        dp.morisita_index(uniform(300, seed, n_axes), random_state=seed, **options)
        for seed in range(1500)
    ]
    verdicts = np.array([(*result.verdicts, result.pattern) for result in results])
    np.testing.assert_allclose((verdicts != "random").mean(axis=0), 0.05, atol=0.02)


@pytest.mark.parametrize("levels", [10, 25, 100])
def test_rounding_is_not_taken_for_clustering(levels):
    result = dp.morisita_index(np.floor(levels * uniform(5000)))
    assert result.pattern == "random"
    # Each scale leaves its own envelope one time in twenty.
    assert result.verdicts.count("clustered") <= 2
    assert "quantised" in codes(result)


def test_a_scale_without_tuples_scores_zero_and_the_others_stand():
    result = dp.morisita_index(uniform(30), order=3, scales=[2, 100])
    assert result.index[0] > 0.5
    assert result.index[1] == 0
    assert "empty_scales" in codes(result)


@pytest.mark.parametrize("unit", [1e-300, 1 / 2.54, 1e300])
def test_units_row_order_and_threads_do_not_matter(unit):
    points = uniform(500) ** 2
    expected = dp.morisita_index(points, n_jobs=1).to_dict()
    result = pickle.loads(pickle.dumps(dp.morisita_index(unit * points[::-1], n_jobs=2))).to_dict()
    np.testing.assert_allclose(
        result.pop("cell_diagonal"), unit * np.array(expected.pop("cell_diagonal"))
    )
    assert result == expected


def test_shuffles_allow_for_a_clustered_network():
    points = uniform(300) ** 3
    results = [
        dp.functional_morisita(
            points, uniform(300, seed, 1), thresholds=[0.6], n_simulations=39, random_state=seed
        )
        for seed in range(1, 1001)
    ]
    assert 0.03 < np.mean([result.verdicts != ("random",) for result in results]) < 0.07


def test_hot_spots_are_found_from_numbers_or_truth_values():
    points = uniform(1000)
    values = np.sin(15 * points).prod(axis=1)
    result = dp.functional_morisita(points, values, n_simulations=99)
    assert result.counts.tolist() == list(range(1000, 0, -100))
    assert (result.verdicts[0], result.verdicts[-1]) == ("random", "clustered")
    rare = dp.functional_morisita(points, values > 0.85, n_simulations=99)
    assert (rare.thresholds.tolist(), rare.verdicts) == ([0, 1], ("random", "clustered"))


def test_missing_values_and_unreached_thresholds():
    points, values = uniform(200), np.r_[np.nan, np.arange(199)]
    with pytest.raises(ValueError, match="row 0 is NaN"):
        dp.functional_morisita(points, values)
    result = dp.functional_morisita(points, values, thresholds=[0, 500], nan_policy="omit")
    assert (result.counts.tolist(), result.verdicts) == ([199, 0], ("random", "unknown"))
    assert codes(result) == {"missing", "too_few_points"}


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (uniform(9, n_axes=4), {}, "2 or 3 coordinates"),
        (uniform(1), {}, "needs 2 points"),
        (np.ones((9, 2)), {}, "bounding box is empty"),
        (uniform(9), {"order": 1}, "order must be"),
        (uniform(9), {"n_simulations": 38}, "from 39"),
        (uniform(9), {"n_simulations": 10**12}, "to 1000000"),
        (uniform(9), {"confidence": 95}, "such as 0.95"),
    ],
)
def test_bad_input_is_named(points, options, message):
    with pytest.raises(ValueError, match=message):
        dp.morisita_index(points, **options)
