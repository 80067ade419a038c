"""Ordinary inputs that must not throw an estimator under its defaults."""

import datapith as dp
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support import allow_unreliable, codes, cube, read_columns, shared_path

BY_DISTANCE = [dp.correlation_dimension, dp.levina_bickel_dimension, dp.two_nn_dimension]
by_distance = pytest.mark.parametrize("estimate", BY_DISTANCE)
every_estimator = pytest.mark.parametrize("estimate", [*BY_DISTANCE, dp.pca_dimension])

CUBE = cube()


def rng():
    return np.random.default_rng(5)


def with_cell(value):
    X = CUBE.copy()
    X[5, 3] = value
    return X


def in_units(n_columns, factor):
    return CUBE * np.where(np.arange(20) < n_columns, factor, 1)


DAMAGE = {
    "some repeats": (np.vstack([CUBE, CUBE[:200]]), "duplicates"),
    "every row twice": (np.repeat(CUBE, 2, axis=0), "duplicates"),
    "through float32": (np.vstack([CUBE, CUBE[:200].astype("f4")]), "near_duplicates"),
    "offset 1e6": (CUBE + 1e6, None),
    "offset 1e9": (CUBE + 1e9, None),
    "tiny": (CUBE * 1e-20, None),
    "subnormal": (CUBE * 1e-310, None),
    "huge": (CUBE * 1e308, None),
    "reversed": (np.asfortranarray(CUBE[::-1]), None),
    "one wild cell": (with_cell(1e6), "outliers"),
    "one absurd cell": (with_cell(-1e300), "outliers"),
    "one large column": (in_units(1, 1e3), "standardized"),
    "one small column": (in_units(1, 1e-3), "standardized"),
    "most columns large": (in_units(12, 1e3), "standardized"),
    "most columns small": (in_units(18, 1e-3), "standardized"),
    "a constant column": (np.c_[CUBE, np.ones(2000)], "constant_columns"),
    "a round-off column": (np.c_[CUBE, (CUBE[:, 0] + 1) - CUBE[:, 0]], "constant_columns"),
}


@every_estimator
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_does_not_move_the_answer(estimate, damage):
    X, code = DAMAGE[damage]
    result = estimate(X)
    assert result.dimension == pytest.approx(estimate(CUBE).dimension, rel=0.02)
    assert result.interval[0] <= 3 <= result.interval[1]
    assert codes(result) == {code} - {None}


@by_distance
def test_embeddings_nudged_by_one_ulp(estimate):
    X = cube(2000, 384).astype("f4")
    result = estimate(
        np.vstack([X, np.nextafter(X[:60], rng().choice([-9, 9], (60, 384)).astype("f4"))])
    )
    assert (result.n_samples, codes(result)) == (2000, {"near_duplicates"})
    assert result.dimension == pytest.approx(estimate(X).dimension)


@by_distance
def test_tight_clusters_are_not_near_copies(estimate):
    centers = rng().normal(size=(4, 20))
    result = estimate(centers[np.arange(2000) % 4] + 1e-9 * CUBE)
    assert (result.n_samples, result.n_components) == (2000, 3)


@every_estimator
def test_nan_is_named_or_omitted(estimate):
    with pytest.raises(ValueError, match=r"row 5, column 3.*nan_policy"):
        estimate(with_cell(np.nan))
    assert estimate(with_cell(np.nan), nan_policy="omit").n_samples == 1999


@every_estimator
def test_a_single_column(estimate):
    assert estimate(np.sort(rng().random(2000))).dimension == pytest.approx(1, abs=0.08)


@by_distance
@allow_unreliable
def test_a_cube_on_a_grid(estimate):
    result = estimate(np.round(16 * rng().random((5000, 3))))
    assert result.dimension == pytest.approx(3, abs=0.25)
    assert "quantised" in codes(result)


@allow_unreliable
def test_a_rotated_lattice():
    X = np.indices((13, 13, 13)).reshape(3, -1).T @ np.linalg.qr(rng().normal(size=(20, 3)))[0].T
    assert dp.correlation_dimension(X).dimension == pytest.approx(3, abs=0.25)
    for estimate in dp.levina_bickel_dimension, dp.two_nn_dimension:
        assert "too_coarse" in codes(estimate(X))


@by_distance
def test_recurring_points_and_noise_are_not_called_reliable(estimate):
    recurring = np.repeat(rng().random((400, 4)), 5, axis=0)
    recurring[:, 0] += 0.003 * rng().normal(size=2000)
    noisy = cube(2000, 384) + 0.01 * rng().normal(size=(2000, 384))
    for X in recurring, noisy:
        with pytest.warns(dp.UnreliableWarning):
            assert not estimate(X).reliable


@every_estimator
@pytest.mark.parametrize("X", [rng().normal(size=(256, 50)), CUBE[:2], CUBE[:1], np.ones((99, 3))])
def test_too_few_rows(estimate, X):
    with pytest.warns(dp.UnreliableWarning, match="too few rows"):
        assert "too_few_points" in codes(estimate(X))


@by_distance
def test_points_and_their_distance_matrix_agree(estimate):
    X = np.vstack([CUBE, CUBE[:40]])
    from_matrix = estimate(cdist(X, X), metric="precomputed")
    assert from_matrix.dimension == pytest.approx(estimate(X, standardize=False).dimension)
    assert codes(from_matrix) == {"duplicates"}


@by_distance
def test_a_sphere_under_the_cosine_metric(estimate):
    X = rng().normal(size=(3000, 5))
    result = estimate(np.vstack([X, 3 * X[:300]]), metric="cosine")
    assert result.dimension == pytest.approx(4, abs=0.25)


def test_true_geometry_can_be_kept():
    sheet = rng().random((2000, 2)) * [1, 1e-6]
    assert dp.two_nn_dimension(sheet).n_components == 2
    assert dp.two_nn_dimension(sheet, standardize=False).n_components == 1


def test_threads_do_not_change_a_bit():
    X = cube(6000, 12)
    for function in *BY_DISTANCE, dp.pca_dimension, dp.local_dimension, dp.dimension_profile:
        assert function(X, n_jobs=1).to_dict() == function(X, n_jobs=2).to_dict()


@pytest.fixture(scope="module")
def trajectory():
    def flow(x, y, z):
        return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])

    states = [np.array([1.0, 1.0, 20.0])]
    for _ in range(25_000):
        states.append(states[-1] + 0.002 * flow(*(states[-1] + 0.001 * flow(*states[-1]))))
    return np.array(states[5000:])


@by_distance
def test_a_finely_sampled_trajectory_gets_a_theiler_window(estimate, trajectory):
    result = estimate(trajectory)
    assert "theiler_window" in codes(result)
    assert result.dimension == pytest.approx(2.05, abs=0.3)
    assert estimate(trajectory, theiler=200).dimension == pytest.approx(2.05, abs=0.3)


@by_distance
@allow_unreliable
def test_pixels_keep_their_units(estimate):
    digits = read_columns(shared_path("data/digits.csv"))[:, :-1]
    plain = estimate(digits)
    assert "standardized" not in codes(plain)
    for column in 1, 8, 20:
        changed = estimate(digits * np.where(np.arange(64) == column, 1000, 1))
        assert changed.dimension == pytest.approx(plain.dimension, rel=0.05)


@pytest.mark.parametrize(("name", "label"), [("concrete", "strength"), ("ionosphere", "Class")])
def test_clumps_that_rule_the_pair_counts_are_flagged(name, label):
    X = read_columns(shared_path(f"data/{name}.csv"), without=[label])
    with pytest.warns(dp.UnreliableWarning):
        assert "estimators_disagree" in codes(dp.correlation_dimension(X))


def test_a_slope_that_edges_hold_down_is_flagged():
    with pytest.warns(dp.UnreliableWarning, match="still rising"):
        result = dp.correlation_dimension(rng().random((10_000, 10)))
    assert result.interval[0] < 9 < 10 < result.interval[1]


def test_uneven_density_is_not_taken_for_noise():
    result = dp.correlation_dimension(read_columns(shared_path("data/bei_trees.csv")))
    assert "noise_floor" not in codes(result)
    assert result.dimension > 1.6


@pytest.mark.parametrize("n_rows", [200, 600])
def test_the_interval_allows_for_the_steps_of_a_lattice(n_rows):
    # Rows i and j are the root of |i - j| apart, which makes a curve of dimension 2.
    low, high = dp.correlation_dimension(np.tri(n_rows)).interval
    assert low < 1.9 < 2 < high
