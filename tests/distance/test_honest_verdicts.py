"""Where a fixed formula misreads the data, its verdict or its interval says so."""

import datapith as dp
import numpy as np
import pytest
from datapith.datasets import lorenz
from scipy.integrate import solve_ivp
from support import allow_unreliable, codes

from benches.methods.known_dimension import FRACTALS, HELDOUT

pytestmark = allow_unreliable
BY_DISTANCE = [dp.correlation_dimension, dp.levina_bickel_dimension, dp.two_nn_dimension]


def is_honest(result, truth):
    return not result.reliable or result.interval[0] <= truth <= result.interval[1]


@pytest.mark.parametrize("estimator", BY_DISTANCE)
@pytest.mark.parametrize("ratio", [0.25, 0.15, 0.04])
@pytest.mark.parametrize("n_columns", [1, 2])
def test_sparse_dust(estimator, ratio, n_columns):
    for n_rows in (700, 2500, 6000):
        digits = np.random.default_rng(n_rows).integers(2, size=(n_rows, n_columns, 30))
        dust = digits @ ratio ** np.arange(30)
        assert is_honest(estimator(dust), n_columns * np.log(2) / -np.log(ratio))


@pytest.mark.parametrize("estimator", BY_DISTANCE)
def test_the_middle_third_set_is_still_measured(estimator):
    draw, truth = FRACTALS["cantor"]
    result = estimator(draw(3000, np.random.default_rng(0)))
    assert result.reliable
    assert is_honest(result, truth)


def test_the_uneven_steps_of_float32():
    values = np.random.default_rng(0).random(1_000_000).astype(np.float32)
    assert "too_coarse" in codes(dp.two_nn_dimension(values))


@pytest.mark.parametrize("n_rows", [60, 100, 250])
def test_a_short_stretch_of_a_trajectory_is_not_reliable(n_rows):
    def lorenz(_, p):
        return 10 * (p[1] - p[0]), p[0] * (28 - p[2]) - p[1], p[0] * p[1] - 8 / 3 * p[2]

    path = solve_ivp(lorenz, (0, 40), [1, 1, 20], t_eval=np.arange(10, 40, 0.01), rtol=1e-6).y.T
    for start in range(0, 2500, 125):
        result = dp.correlation_dimension(path[start : start + n_rows])
        # So short a stretch may rightly be read as a curve.
        assert not result.reliable or abs(result.dimension - 1) < 0.15


@pytest.mark.parametrize("estimator", [*BY_DISTANCE, dp.morisita_dimension])
@pytest.mark.parametrize("name", ["sphere2", "rollxS2_4"])
def test_the_standard_error_is_the_spread_over_samples(estimator, name):
    results = [estimator(HELDOUT[name][0](1500, np.random.default_rng(s))) for s in range(100, 160)]
    spread = np.std([result.estimate for result in results], ddof=1)
    assert 1 / 1.5 < np.mean([result.standard_error for result in results]) / spread < 1.5


def test_the_standard_error_of_a_count_of_axes():
    def count(share, seed):
        noise = np.random.default_rng(seed).normal(size=(2000, 3))
        return dp.pca_dimension(noise * np.sqrt([1, 0.3, share]), standardize=False)

    near = [count(0.05, seed) for seed in range(60)]
    spread = np.std([result.estimate for result in near])
    assert 1 / 1.5 < np.mean([result.standard_error for result in near]) / spread < 1.5
    assert count(0.2, 0).standard_error < 1e-6


@pytest.mark.parametrize(("n_rows", "step"), [(300, 0.01), (3000, 0.01), (10_000, 0.002)])
def test_a_grid_does_not_take_a_finely_sampled_attractor_for_a_lattice(n_rows, step):
    assert is_honest(dp.morisita_dimension(lorenz(n_rows, step=step).data), 2.05)
