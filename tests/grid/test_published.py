"""With scales given, the estimators are the published formulas."""

import math
from collections import Counter

import datapith as dp
import numpy as np
import pytest
from datapith import datasets
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from support import REFERENCE, allow_unreliable, codes, cube, read_columns, reference

pytestmark = allow_unreliable
IDMINING = reference("idmining.json")


@pytest.mark.parametrize("case", IDMINING["morisita"])
def test_morisita_matches_idmining(case):
    X = read_columns(REFERENCE / case["file"], case["columns"])
    result = dp.morisita_dimension(X, order=case["order"], scales=case["scales"])
    assert result.dimension == pytest.approx(case["dimension"], abs=1e-9)
    assert result.curve.values == pytest.approx(case["log_index"], abs=1e-9)


@pytest.mark.parametrize("case", IDMINING["renyi"])
def test_renyi_matches_idmining(case):
    X = read_columns(REFERENCE / case["file"], case["columns"])
    result = dp.renyi_dimension(X, q=case["q"], scales=case["scales"])
    assert result.dimension == pytest.approx(case["dimension"], abs=1e-9)
    assert result.curve.values == pytest.approx(case["information"], abs=1e-9)
    spectrum = dp.renyi_spectrum(X, q=[case["q"]], scales=case["scales"])
    assert spectrum.dimensions[0] == result.dimension
    if case["q"] == 0:
        assert dp.box_counting_dimension(X, scales=case["scales"]).dimension == result.dimension


def naive_counts(X, scale):
    """In whole numbers, so that no value on an edge is in doubt."""
    cells = np.minimum((X - X.min(0)) * scale // np.ptp(X, axis=0), scale - 1)
    return list(Counter(map(tuple, cells)).values())


@given(
    n_rows=st.integers(20, 300),
    n_columns=st.sampled_from([1, 2, 3, 7, 12, 30, 300]),
    levels=st.sampled_from([3, 10, 1000]),
    scales=st.sets(st.integers(1, 60), min_size=2, max_size=5).map(sorted),
    order=st.integers(2, 4),
    q=st.sampled_from([-2.5, 0, 0.5, 2, 7.25]),
    unit=st.sampled_from([1, 0.1, 1 / 2.54, 1e-20, 1e200]),
    offset=st.sampled_from([0, -7, 10**6]),
    seed=st.integers(0, 2**32),
)
def test_counts_match_a_naive_oracle(
    n_rows, n_columns, levels, scales, order, q, unit, offset, seed
):
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(n_rows // 10, n_columns))[
        rng.integers(n_rows // 10, size=n_rows)
    ]
    X[np.arange(n_rows // 3), rng.integers(n_columns, size=n_rows // 3)] = rng.integers(levels)
    X = np.vstack([X, np.zeros(n_columns, int), np.full(n_columns, levels)])
    counts = [naive_counts(X, scale) for scale in scales]
    tuples = np.array([sum(math.perm(n, order) for n in cells) for cells in counts], float)
    assume(tuples.all())
    log_index = (order - 1) * n_columns * np.log(scales) + np.log(tuples / math.perm(len(X), order))
    information = [np.log(((np.array(cells) / len(X)) ** q).sum()) / (1 - q) for cells in counts]

    moved = rng.permutation((X + offset) * unit)
    morisita = dp.morisita_dimension(moved, order=order, scales=scales)
    assert morisita.curve.values == pytest.approx(log_index, abs=1e-9)
    renyi = dp.renyi_dimension(moved, q=q, scales=scales)
    assert renyi.curve.values == pytest.approx(information, abs=1e-9)
    assert renyi.dimension == pytest.approx(np.polyfit(np.log(scales), information, 1)[0], abs=1e-9)


def test_iris_has_one_answer_in_any_unit_and_precision():
    centimetres = load_iris().data
    answers = {
        dp.morisita_dimension(convert(centimetres.astype(dtype)), scales=range(2, 9)).dimension
        for convert in (lambda x: x, lambda x: x * 10, lambda x: x / 2.54)
        for dtype in (np.float64, np.float32)
    }
    assert len(answers) == 1


@pytest.mark.parametrize("scales", [range(5, 26), [3, 200, 400], None])
@pytest.mark.parametrize("n_columns", [3, 8, 30])
def test_same_bits_at_any_thread_count(n_columns, scales):
    X = cube(60_000, n_columns, dimension=2)
    results = [dp.morisita_dimension(X, scales=scales, n_jobs=n).to_dict() for n in (1, 2, 7)]
    assert results[0] == results[1] == results[2]


def test_renyi_is_continuous_through_one_and_finite_at_extremes():
    X = datasets.swiss_roll(3000)
    q = [1 - 1e-13, 1, 1 + 1e-9, -1e300, 1e300]
    dimensions = dp.renyi_spectrum(X, q=q, scales=range(5, 12)).dimensions
    assert dimensions[:3] == pytest.approx(dimensions[1], abs=1e-8)
    assert np.isfinite(dimensions).all()


def test_a_scale_with_no_shared_cell_is_left_out_and_noted():
    X = cube(300, 3)
    result = dp.morisita_dimension(X, scales=[3, 4, 5, 10**6])
    assert result.curve.used.tolist() == [True, True, True, False]
    assert result.dimension == dp.morisita_dimension(X, scales=[3, 4, 5]).dimension
    assert "empty_scales" in codes(result)
    with pytest.raises(ValueError, match="no cell holds 2 rows at scale 1000000"):
        dp.morisita_dimension(X, scales=[3, 10**6])


def test_bounds_set_the_grid_and_leave_out_rows_beyond_them():
    X = np.random.default_rng(0).random((4000, 2))
    corners = np.vstack([X, [[0, 0], [2, 2]]])
    expected = dp.morisita_dimension(corners, scales=[4, 8, 16]).curve.values
    for bounds in (0, 2), [(0, 2), (0, 2)], np.array([[0, 2], [0, 2]]):
        result = dp.morisita_dimension([*corners, [9, 1]], scales=[4, 8, 16], bounds=bounds)
        assert result.curve.values.tolist() == expected.tolist()
        assert (result.n_samples, "outside_window" in codes(result)) == (4002, True)


def test_a_constant_column_is_skipped_and_noted():
    X = cube(2000, 3)
    result = dp.morisita_dimension(np.insert(X, 1, 5.0, axis=1), scales=range(4, 10))
    assert result.dimension == dp.morisita_dimension(X, scales=range(4, 10)).dimension
    assert "column 1" in result.notes[0].message


def with_outlier(X):
    return np.vstack([X, [1e6, 0, 0]])


@pytest.mark.parametrize(
    ("damage", "scales", "code"),
    [
        (lambda X: X, range(1, 6), "coarse_scales"),
        (lambda X: X, [10, 20], "few_scales"),
        (with_outlier, range(5, 26), "outliers"),
        (lambda X: np.vstack([X, X]), range(15, 40), "duplicates"),
    ],
)
def test_a_misleading_grid_is_not_called_reliable(damage, scales, code):
    X = datasets.swiss_roll(3000).data
    assert dp.morisita_dimension(X, scales=range(5, 26)).reliable
    with pytest.warns(dp.UnreliableWarning) as caught:
        result = dp.morisita_dimension(damage(X), scales=scales)
    assert not result.reliable
    assert code in codes(result)
    assert caught[0].filename == __file__


def test_box_counting_on_sparse_cells_is_not_called_reliable():
    assert "sparse_cells" in codes(dp.box_counting_dimension(cube(2000, 3), scales=range(20, 30)))
