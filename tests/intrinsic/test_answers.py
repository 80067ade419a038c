"""Sets whose dimension is known."""

import datapith as dp
import numpy as np
import pytest
from support import allow_unreliable, codes, cube

from benches.methods import known_dimension


def rng():
    return np.random.default_rng(0)


def sphere(n_rows, dimension):
    rows = rng().normal(size=(n_rows, dimension + 1))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def torus(n_rows, dimension):
    angles = rng().uniform(0, 2 * np.pi, (n_rows, dimension))
    return np.hstack([np.cos(angles), np.sin(angles)])


def gasket(n_rows):
    corners = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
    return np.einsum("ijk,j->ik", corners[rng().integers(3, size=(n_rows, 40))], 0.5 ** np.r_[1:41])


def blobs(n_centres, dimension):
    draw = rng()
    centres = draw.uniform(-10, 10, (n_centres, dimension))
    return centres[draw.integers(n_centres, size=2000)] + draw.normal(size=(2000, dimension))


@pytest.mark.parametrize(
    ("rows", "truth"),
    [
        (lambda: rng().random(300), 1),
        (lambda: rng().random((40, 2)), 2),
        (lambda: sphere(2000, 2), 2),
        (lambda: sphere(2000, 12), 12),
        (lambda: torus(2000, 4), 4),
        (lambda: cube(2000, 60, 30), 30),
        (lambda: np.tanh(cube(2000, 40, 7) * 3), 7),
        (lambda: rng().lognormal(size=(2000, 8)), 8),
        (lambda: blobs(3, 10), 10),
        (lambda: blobs(10, 6), 6),
        (lambda: cube(300, 5000, 4), 4),
        (lambda: cube(70_000, 6, 3), 3),
    ],
)
def test_a_smooth_set_gets_its_whole_number(rows, truth):
    result = dp.intrinsic_dimension(rows())
    low, high = result.interval
    assert (result.dimension, result.reliable) == (truth, True)
    assert low <= truth <= high


@allow_unreliable
def test_very_uneven_shares_lose_one_dimension_to_their_sum():
    result = dp.intrinsic_dimension(rng().dirichlet(np.full(6, 0.5), 2500))
    assert result.n_components == 5


def test_a_fractal_gets_its_fraction():
    result = dp.intrinsic_dimension(gasket(10_000))
    low, high = result.interval
    assert result.dimension == pytest.approx(np.log2(3), rel=0.02)
    assert low < np.log2(3) < high < 1.7
    assert result.method == "plateau"


@pytest.mark.xfail(reason="the model leaves a thick line a few percent of the chance")
def test_the_interval_of_a_fractal_is_narrow():
    low, high = dp.intrinsic_dimension(gasket(10_000)).interval
    assert high < low + 0.15


@allow_unreliable
def test_a_noisy_fractal_is_never_confidently_wrong():
    result = dp.intrinsic_dimension(gasket(10_000) + 0.003 * rng().normal(size=(10_000, 2)))
    assert result.interval[0] < np.log2(3) < result.interval[1]
    assert result.dimension == pytest.approx(np.log2(3), rel=0.05) or not result.reliable


def test_noise_is_seen_past_when_it_swamps_thousands_of_neighbours():
    rows = cube(100_000, 8, 1) + 0.03 * rng().normal(size=(100_000, 8))
    result = dp.intrinsic_dimension(rows, standardize=False)
    assert (result.dimension, codes(result)) == (1, {"noise_floor"})


def test_a_tightly_wound_coil_is_a_line():
    turn = rng().uniform(0, 2 * np.pi, 100_000)
    coil = np.c_[np.cos(60 * turn), np.sin(60 * turn), turn]
    assert dp.intrinsic_dimension(coil, standardize=False).dimension == 1


def test_parts_of_unlike_dimension_have_no_one_answer():
    line = np.pad(rng().uniform(3, 6, (1000, 1)), ((0, 0), (0, 4)))
    with pytest.warns(dp.UnreliableWarning, match="differ in dimension"):
        result = dp.intrinsic_dimension(np.r_[line, cube(1000, 5, 5)], standardize=False)
    assert result.interval[0] < 1
    assert result.interval[1] > 4


def test_the_curve_is_the_profile():
    rows = np.tanh(cube(500))
    curve, profile = (
        dp.intrinsic_dimension(rows, standardize=False).curve,
        dp.dimension_profile(rows, standardize=False),
    )
    np.testing.assert_allclose(curve.values[:6], profile.dimensions[:6], rtol=0.01)
    np.testing.assert_allclose(curve.scales[:6], profile.distances[:6], rtol=0.01)


@allow_unreliable
@pytest.mark.parametrize(
    ("family", "n_rows", "most_error"),
    [
        ("HELDOUT", 2500, 2.0),
        ("HELDOUT", 500, 5.0),
        ("HELDOUT_NOISY", 2500, 2.5),
        ("FRACTALS", 10_000, 2.0),
    ],
)
def test_error_and_coverage_on_sets_that_nothing_was_fitted_to(family, n_rows, most_error):
    sets = getattr(known_dimension, family).values()
    runs = [
        (dp.intrinsic_dimension(draw(n_rows, np.random.default_rng(seed))), truth)
        for draw, truth in sets
        for seed in range(3)
    ]
    assert np.mean([100 * abs(run.dimension / truth - 1) for run, truth in runs]) <= most_error
    covered = [run.interval[0] <= truth <= run.interval[1] for run, truth in runs if run.reliable]
    assert len(covered) >= 0.75 * len(runs)
    assert np.mean(covered) >= 0.9


def test_the_interval_of_the_lorenz_attractor_holds_its_fraction():
    draw, truth = known_dimension.FRACTALS["lorenz"]
    low, high = dp.intrinsic_dimension(draw(10_000, rng())).interval
    assert low <= truth <= high


@pytest.mark.parametrize(("n_rows", "truth"), [(600, 5), (2000, 8), (4000, 9)])
def test_heavy_tails_through_a_curved_map_keep_their_dimension(n_rows, truth):
    draw = rng()
    forms = draw.normal(size=(truth, 3 * truth)) / np.sqrt(truth)
    rows = np.logaddexp(0, draw.lognormal(0, 1.2, (n_rows, truth)) @ forms)
    result = dp.intrinsic_dimension(rows)
    assert result.dimension == pytest.approx(truth, rel=0.1)
    assert result.reliable


@allow_unreliable
@pytest.mark.parametrize("seed", range(8))
def test_an_arm_whose_last_joints_hardly_show_is_never_confidently_wrong(seed):
    headings = np.random.default_rng(seed).uniform(-1.2, 1.2, (500, 8)).cumsum(axis=1)
    joints = np.c_[np.cos(headings).cumsum(axis=1), np.sin(headings).cumsum(axis=1)]
    result = dp.intrinsic_dimension(joints)
    assert result.dimension == pytest.approx(8, rel=0.2) or not result.reliable


@allow_unreliable
@pytest.mark.parametrize(("n_centres", "width"), [(2, 40), (3, 50), (12, 300)])
def test_round_clusters_are_not_counted_by_their_centres(n_centres, width):
    result = dp.intrinsic_dimension(blobs(n_centres, width))
    assert (result.dimension, result.interval, result.reliable) == (width, (0, width), False)
    assert result.notes[-1].code == "several_regimes"


@pytest.mark.parametrize("share", [1.0, 0.2])
def test_a_cause_that_is_often_zero_is_no_cluster(share):
    draw = rng()
    causes = draw.exponential(2, (2000, 1)) * (draw.random((2000, 1)) < share)
    result = dp.intrinsic_dimension(causes * draw.normal(size=50) + draw.normal(0, 0.3, (2000, 50)))
    assert (result.dimension, result.reliable) == (1, True)


@pytest.mark.parametrize(("n_causes", "noise"), [(1, 0.5), (2, 1.0), (3, 1.0)])
def test_a_column_without_a_loading_is_the_noise_that_all_columns_have(n_causes, noise):
    draw = rng()
    loadings = draw.normal(size=(n_causes, 50)) * (np.arange(50) >= 3)
    X = draw.normal(size=(2000, n_causes)) @ loadings + draw.normal(0, noise, (2000, 50))
    assert dp.intrinsic_dimension(X).dimension == n_causes


@allow_unreliable
@pytest.mark.parametrize("n_narrow", [7, 47])
def test_many_alike_narrow_columns_leave_the_answer_open(n_narrow):
    X = np.column_stack([rng().random((1500, 3)), rng().normal(0, 0.002, (1500, n_narrow))])
    result = dp.intrinsic_dimension(X)
    assert not result.reliable
    assert result.interval[0] <= 3 < 3 + n_narrow == result.interval[1]
    assert dp.intrinsic_dimension(X, standardize=False).dimension == 3
