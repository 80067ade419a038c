"""`compare_dimensions`: differences between tables are the data's, and not the method's."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from support import allow_unreliable, codes, cube, shared_path

METHODS = [
    "levina_bickel",
    "two_nn",
    "intrinsic",
    "correlation",
    "spanning_tree",
    "participation_ratio",
]


@allow_unreliable
@pytest.mark.parametrize("method", METHODS)
def test_equally_long_tables_get_their_functions_estimates(method):
    tables = np.stack([cube(300, 12, dimension) for dimension in (2, 4, 6)])
    function = getattr(dp, method, None) or getattr(dp, f"{method}_dimension")
    found = dp.compare_dimensions(tables, method=method, standardize=False)
    own = [function(table, standardize=False) for table in tables]
    assert found.names == (0, 1, 2)
    assert_array_equal(found.estimates, [result.estimate for result in own])
    assert_array_equal(found.standard_errors, [result.standard_error for result in own])


@allow_unreliable
def test_the_number_of_rows_makes_no_difference():
    tables = {n: cube(n, 12, 12, seed=n) for n in (200, 700, 6000)}
    found = dp.compare_dimensions(tables)
    alone = [dp.levina_bickel_dimension(table).estimate for table in tables.values()]
    assert np.ptp(found.estimates) < 3 * found.standard_errors.max() < np.ptp(alone) / 2
    assert (found.n_samples, found.reliable) == (200, True)
    assert "sampled" in codes(found)


def test_subsets_depend_on_neither_threads_nor_order_nor_form():
    tables = [cube(150), cube(800, seed=1)]
    found = dp.compare_dimensions(tables, n_jobs=1, standardize=False).estimates
    for same in (tables, [table[::-1] for table in tables], [np.vstack([x, x]) for x in tables]):
        assert_allclose(dp.compare_dimensions(same, n_jobs=2, standardize=False).estimates, found)
    matrices = dp.compare_dimensions([cdist(x, x) for x in tables], metric="precomputed")
    assert_allclose(matrices.estimates, found, rtol=0.03)


@allow_unreliable
@pytest.mark.parametrize("method", ["levina_bickel", "two_nn", "spanning_tree"])
def test_a_long_table_gets_the_mean_of_its_subsets(method):
    rng, function = np.random.default_rng(0), getattr(dp, f"{method}_dimension")
    table = np.sin(2 * cube(600, 150, 8))
    subsets = [
        table[rng.choice(600, 150, replace=False)] for _ in range(150 if method == "two_nn" else 30)
    ]
    expected = np.mean([function(x, standardize=False).estimate for x in subsets])
    found = dp.compare_dimensions([table], method=method, n_samples=150)
    assert found.estimates[0] == pytest.approx(expected, rel=0.04)


def test_standard_errors_allow_for_rows_of_unlike_dimension():
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(40, 200, 20))
    tables[..., 2:] *= (is_solid := rng.random((40, 200, 1)) < 0.5)
    found = dp.compare_dimensions(tables + 30 * is_solid, standardize=False)
    assert found.standard_errors.mean() == pytest.approx(found.estimates.std(), rel=0.3)


def test_all_tables_are_rescaled_or_none():
    plain = np.random.default_rng(0).random((500, 4))
    stretched = plain * [1, 100, 1e4, 1e6]
    both = dp.compare_dimensions([stretched, stretched[:, ::-1]])
    assert "standardized" in codes(both)
    assert_allclose(both.estimates, 3.6, atol=0.3)
    one = dp.compare_dimensions([stretched, plain])
    assert one.estimates[0] < 1.5 < 3 < one.estimates[1]


def test_short_tables_cost_one_warning_and_spoil_no_other():
    tables = {"a": cube(400), "b": cube(400, seed=1), "c": cube(400, seed=2)}
    with pytest.warns(dp.UnreliableWarning, match="table 'few'.*table 'none'") as caught:
        found = dp.compare_dimensions(tables | {"few": cube(30), "none": cube(5)})
    assert len(caught) == 1
    assert np.isnan(found.estimates[-1])
    assert_array_equal(found.estimates[:3], dp.compare_dimensions(tables).estimates)


def test_errors_name_the_table():
    broken = cube(100)
    broken[7, 2] = np.nan
    with pytest.raises(ValueError, match="in table 'late', row 7, column 2 is NaN"):
        dp.compare_dimensions({"early": cube(100), "late": broken})
    with pytest.raises(ValueError, match=r"tables\[0\].reshape\(-1"):
        dp.compare_dimensions([np.zeros((4, 5, 6))])
    for not_tables in (cube(100), pd.DataFrame(cube(100))):
        with pytest.raises(ValueError, match="a list of tables"):
            dp.compare_dimensions(not_tables)
    with pytest.raises(ValueError, match="no tables"):
        dp.compare_dimensions([])


def test_the_plot_and_the_dictionary_hold_every_table():
    from matplotlib.figure import Figure

    found = dp.compare_dimensions({"$a$": cube(100, dimension=2), "b": cube(100)})
    ax = found.plot(Figure().subplots())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["$a$", "b"]
    assert [own["estimate"] for own in found.to_dict()["results"]] == found.estimates.tolist()


def test_people_write_in_more_dimensions_than_gpt3():
    found = dp.compare_dimensions(np.load(shared_path("data/embeddings/roberta_tokens_40docs.npy")))
    # A loop over scikit-dimension's MLE orders 77% of the pairs rightly.
    assert (found.estimates[::2, None] > found.estimates[1::2]).mean() > 0.77


@allow_unreliable
def test_categories_are_positions_in_the_users_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(size=(600, 2)), columns=["a", "b"])
    frame = frame.assign(name="x", level=rng.integers(3, size=600))
    (found,) = dp.compare_dimensions([frame], method="intrinsic", standardize=True).results
    assert found.categories.tolist() == [3]
