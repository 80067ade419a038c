import datapith as dp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import codes


def blobs(count, width, each=120):
    rng = np.random.default_rng(0)
    centers = 12.0 * np.column_stack(np.divmod(np.arange(count), 4))
    return np.repeat(np.pad(centers, ((0, 0), (0, width - 2))), each, 0) + rng.normal(
        size=(count * each, width)
    )


@pytest.mark.parametrize(("count", "width"), [(2, 2), (4, 30), (13, 5)])
def test_the_planted_count_is_that_of_select_representatives(count, width):
    X = blobs(count, width)
    found = dp.fuzzy_cmeans(X)
    assert (found.n_clusters, found.reliable) == (count, True)
    assert dp.select_representatives(X, standardize=False).n_clusters == count
    assert dp.fuzzy_cmeans(np.tile(X, (3, 1)) * 1e-20).n_clusters == count


def test_rows_without_weight_make_no_cluster():
    assert dp.fuzzy_cmeans(blobs(4, 2), sample_weight=np.arange(480) < 360).n_clusters == 3


@pytest.mark.parametrize("width", [2, 20])
def test_one_cloud_has_no_clear_count(width):
    with pytest.warns(dp.UnreliableWarning, match="is a guess"):
        found = dp.fuzzy_cmeans(np.random.default_rng(0).normal(size=(800, width)))
    assert found.count_is_guess
    assert "cluster_count_guess" in codes(found)


@pytest.mark.parametrize("width", [2, 10, 50])
def test_scores_can_be_compared_across_counts(width):
    X = np.repeat(np.random.default_rng(1).normal(0, 6, (4, width)), 150, axis=0)
    X += np.random.default_rng(2).normal(size=X.shape) * min(1, width / 5)
    fits = {count: dp.fuzzy_cmeans(X, count) for count in range(2, 9)}
    assert max(fits, key=lambda count: fits[count].partition_coefficient) == 4
    assert min(fits, key=lambda count: fits[count].xie_beni) == 4


@pytest.mark.parametrize("far", [0, 1e5])
def test_iterations_in_single_precision_end_where_those_in_double_do(far):
    X = blobs(6, 8, 3000) + 1e7
    X[:3000] += far
    found = dp.fuzzy_cmeans(X, 6, fuzziness=2, tol=1e-10)
    shares = found.memberships**2
    assert_allclose(shares.T @ (X - 1e7) / shares.sum(0)[:, None], found.centers - 1e7, atol=1e-7)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_missing_value_code_of_map_files_is_named(dtype):
    X = np.random.default_rng(0).random((5000, 3)).astype(dtype)
    fitted = dp.fuzzy_cmeans(X, 4)
    X[17, 1] = np.finfo(dtype).min
    for call in (lambda X: dp.fuzzy_cmeans(X, 4), fitted.predict):
        with pytest.raises(ValueError, match="row 17, column 1 is -"):
            call(X)
