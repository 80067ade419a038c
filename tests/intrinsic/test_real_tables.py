"""Sense on real tables, and agreement with the Morisita and correlation estimators."""

from functools import cache
from itertools import combinations

import datapith as dp
import numpy as np
import pytest
from support import allow_unreliable, read_columns, shared_path

pytestmark = allow_unreliable

_PATIENT = ("subject#", "age", "sex", "test_time", "motor_UPDRS", "total_UPDRS")
#: Each table with the columns that are labels.
LABELS = {
    "abalone": ("sex", "rings"),
    "bei_trees": (),
    "breast_cancer_original": ("Id", "Class"),
    "concrete": ("strength",),
    "digits": ("digit",),
    "horse_silhouette": (),
    "ionosphere": ("Class",),
    "jura": ("Landuse", "Rock"),
    "landsat_satellite": ("classes",),
    "orl_faces_28x23": ("subject", "shot"),
    "page_blocks": ("class",),
    "parkinsons_telemonitoring": _PATIENT,
    "quakes_fiji": (),
    "sic2004_gamma": ("record",),
}


@cache
def table(name):
    rows = read_columns(shared_path(f"data/{name}.csv"), without=LABELS[name])
    return rows[~np.isnan(rows).any(axis=1)]


@pytest.mark.parametrize("name", LABELS)
def test_the_units_of_a_column_move_a_standardised_answer_by_under_five_percent(name):
    rows = table(name)
    before = dp.intrinsic_dimension(rows, standardize=True).dimension
    for column, factor in [(0, 1000), (rows.shape[1] // 2, 0.001), (-1, 1000)]:
        changed = rows.copy()
        changed[:, column] *= factor
        after = dp.intrinsic_dimension(changed, standardize=True).dimension
        assert after == pytest.approx(before, rel=0.05)


@pytest.mark.parametrize("name", LABELS)
def test_reliable_intervals_meet(name):
    estimators = (dp.intrinsic_dimension, dp.morisita_dimension, dp.correlation_dimension)
    results = [estimator(table(name)) for estimator in estimators]
    for one, other in combinations((result for result in results if result.reliable), 2):
        assert max(one.interval[0], other.interval[0]) <= min(one.interval[1], other.interval[1])


@pytest.mark.parametrize(
    ("name", "low", "high"), [("page_blocks", 3, 5), ("parkinsons_telemonitoring", 5, 8)]
)
def test_tables_with_a_flat_profile_get_its_level(name, low, high):
    result = dp.intrinsic_dimension(table(name))
    assert low < result.dimension < high


@pytest.mark.parametrize("standardize", ["auto", False])
def test_concrete_is_read_between_its_recurring_mixes(standardize):
    result = dp.intrinsic_dimension(table("concrete"), standardize=standardize)
    assert result.dimension > 2
    assert "clumps" in {note.code for note in result.notes}


def test_abalone_is_a_size_and_noise():
    result = dp.intrinsic_dimension(table("abalone"))
    assert result.dimension < 2.5
    assert "noise_floor" in {note.code for note in result.notes}


def test_page_blocks_show_the_five_measurements_that_their_columns_come_from():
    result = dp.intrinsic_dimension(table("page_blocks"))
    assert result.interval[1] <= 5
    assert "derived_columns" in {note.code for note in result.notes}


@pytest.mark.parametrize("name", ["jura", "breast_cancer_original"])
def test_the_product_of_two_columns_changes_nothing(name):
    rows = table(name)
    with_product = np.c_[rows, rows[:, 2] * rows[:, 5]]
    before, after = (dp.intrinsic_dimension(X).estimate for X in (rows, with_product))
    assert after == pytest.approx(before, rel=0.01)


@pytest.mark.parametrize("name", LABELS)
def test_the_units_of_a_column_leave_standardised_axes_alone(name):
    rows = table(name)
    changed = rows * np.r_[1000, np.ones(rows.shape[1] - 1)]
    before, after = (dp.pca_dimension(X, standardize=True) for X in (rows, changed))
    assert after.dimension == before.dimension
