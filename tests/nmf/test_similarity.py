import datapith as dp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph

POINTS, CLASSES = make_blobs([150, 100, 50], 6, random_state=0)
KERNEL = rbf_kernel(POINTS, gamma=0.05)
both = pytest.mark.parametrize("factorize", [dp.symmetric_nmf, dp.orthogonal_nmf])


def test_updates_follow_their_formulas():
    S, U = KERNEL, np.random.default_rng(0).dirichlet(np.ones(3), len(KERNEL))
    H = U + 0.2 / 3
    H *= np.sqrt(np.trace(H.T @ S @ H)) / np.linalg.norm(H.T @ H)
    G = U / np.linalg.norm(U, axis=0)
    G += 0.02 * G.mean()
    for _ in range(10):
        H = H * (1 + S @ H / (H @ H.T @ H)) / 2
        G = G * np.sqrt(S @ S @ G / (G @ G.T @ S @ S @ G))
    for factorize, factor, model in [
        (dp.symmetric_nmf, H, H @ H.T),
        (dp.orthogonal_nmf, G, S @ G @ G.T),
    ]:
        for matrix in (S, sparse.csr_array(S)):
            found = factorize(matrix, 3, init=U, max_iter=10, tol=0)
            assert_allclose(found.factor, factor, atol=1e-12)
            assert found.relative_error == pytest.approx(
                np.linalg.norm(S - model) / np.linalg.norm(S)
            )
            assert [note.code for note in found.notes] == ["max_iter"]


@both
def test_clusters_are_found_in_kernels_and_graphs(factorize):
    graph = kneighbors_graph(POINTS, 10)
    for S in (KERNEL, KERNEL.astype("f4"), graph + graph.T):
        assert adjusted_rand_score(CLASSES, factorize(S, 3).labels) > 0.98


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1e300])
def test_scale_does_not_matter(scale):
    expected = dp.symmetric_nmf(KERNEL, 3).factor
    assert_allclose(dp.symmetric_nmf(KERNEL * scale, 3).factor / scale**0.5, expected, atol=1e-6)
    G = dp.orthogonal_nmf(KERNEL * scale, 3).factor
    assert_allclose(G.T @ G, np.eye(3), atol=0.05)


@both
def test_threads_leave_the_bits_alone(factorize):
    one, several = (factorize(KERNEL, 4, max_iter=20, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert_array_equal(one.factor, several.factor)


@both
def test_degenerate_similarities(factorize):
    for S, rank in [([[2.0]], 1), (np.eye(4), 4), (np.ones((6, 6)), 3)]:
        assert factorize(S, rank).relative_error < 0.05
    assert factorize(np.diag([1.0, 0, 1]), 2).labels[1] == -1


@both
@pytest.mark.parametrize(
    ("S", "message"),
    [
        (np.ones((3, 2)), "square"),
        (np.zeros((3, 3)), "all zeros"),
        (np.triu(np.ones((3, 3))), "not symmetric"),
        (sparse.csr_array(np.triu(np.ones((3, 3)))), "row 0, column 1 is 1.0"),
        (np.eye(3) - 0.5, "row 0, column 1 is -0.5"),
        ([[1.0]], "n_components"),
    ],
)
def test_impossible_requests(factorize, S, message):
    with pytest.raises(ValueError, match=message):
        factorize(S, 2)
