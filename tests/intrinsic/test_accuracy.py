"""The accuracy gate: families that look like real tables, at seeds that nothing was fitted on."""

import datapith as dp
import numpy as np
import pytest
from support import allow_unreliable, cube

from benches.quality.realistic import FAMILIES

pytestmark = allow_unreliable


def runs(n_rows, seeds, blanked=0.0):
    for draw in FAMILIES.values():
        for seed in seeds:
            rng = np.random.default_rng(seed)
            rows, truth = draw(n_rows, rng)
            rows = np.where(rng.random(rows.shape) < blanked, np.nan, rows)
            yield dp.intrinsic_dimension(rows, nan_policy="use"), truth


@pytest.mark.parametrize(
    ("n_rows", "seeds", "blanked", "least_right", "most_misleading"),
    [
        (2000, (40, 41), 0, 0.95, 0.025),
        (300, (42, 43, 44), 0, 0.85, 0.035),
        (1000, (45,), 0.1, 0.85, 0.05),
    ],
)
def test_realistic_families(n_rows, seeds, blanked, least_right, most_misleading):
    found = list(runs(n_rows, seeds, blanked))
    right = np.array([abs(run.dimension / truth - 1) < 0.201 for run, truth in found])
    reliable = np.array([run.reliable for run, _ in found])
    assert right.mean() >= least_right
    assert (reliable & ~right).mean() <= most_misleading
    assert reliable.mean() >= 0.75
    assert np.mean([run.interval[0] <= truth <= run.interval[1] for run, truth in found]) >= 0.9


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: cube(600, 10, 3, seed),
        lambda seed: np.random.default_rng(seed).normal(size=(600, 8)),
        lambda seed: np.sin(
            cube(600, 1, 1, seed) * [1, 2, 3] + cube(600, 1, 1, 99 + seed) * [3, 1, 0]
        ),
    ],
)
def test_the_standard_error_is_the_spread_over_samples(draw):
    found = [dp.intrinsic_dimension(draw(seed)) for seed in range(40)]
    spread = np.std([run.estimate for run in found], ddof=1)
    assert 1 / 1.5 < np.mean([run.standard_error for run in found]) / spread < 1.5


@pytest.mark.parametrize("name", ["tidy_control", "likert", "engineering"])
def test_the_estimate_has_no_jump_across_a_count_of_rows(name):
    rows = FAMILIES[name](2100, np.random.default_rng(46))[0]
    for count in (128, 145, 256, 1024, 2048):
        before, after = (dp.intrinsic_dimension(rows[:n]).estimate for n in (count - 1, count + 1))
        assert after == pytest.approx(before, rel=0.1)
