"""NMF: updates from the same start, the time to a good fit, the choice of rank, and consensus."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import datapith as dp
import numpy as np

from ..factorization_quality import counts, parts
from ..job import Job, shared_path


def _faces() -> Any:
    path = shared_path("data/orl_faces_28x23.csv")
    return np.loadtxt(path, delimiter=",", skiprows=1)[:, 2:].copy()


def _digits() -> Any:
    from sklearn.datasets import load_digits

    return np.ascontiguousarray(load_digits().data)


def _dense(n_rows: int = 10_000, n_columns: int = 1000) -> Any:
    rng = np.random.default_rng(0)
    parts = rng.exponential(size=(n_rows, 20)) @ rng.exponential(size=(20, n_columns))
    return np.abs(parts + rng.normal(size=parts.shape))


def _terms(n_documents: int = 10_000, n_terms: int = 20_000, length: int = 150) -> Any:
    """Tf-idf of documents that mix 3 of 30 topics, each with Zipf's law over its own word order."""
    from scipy.sparse import coo_array
    from sklearn.feature_extraction.text import TfidfTransformer

    rng = np.random.default_rng(0)
    zipf = 1 / np.arange(1, n_terms + 1)
    orders = np.argsort(np.log(zipf) + 2 * rng.normal(size=(30, n_terms)))[:, ::-1]
    documents = np.repeat(np.arange(n_documents), length)
    slots = rng.choice(3, len(documents), p=[0.6, 0.3, 0.1])
    topics = rng.integers(30, size=(n_documents, 3))[documents, slots]
    words = orders[topics, rng.choice(n_terms, len(documents), p=zipf / zipf.sum())]
    places = (documents.astype(np.int32), words.astype(np.int32))
    counts = coo_array((np.ones(len(words)), places), (n_documents, n_terms))
    return TfidfTransformer().fit_transform(counts.tocsr())


def _scikit_learn(X: Any, rank: int, iterations: int, start: Any = None, **options: Any) -> Any:
    from sklearn.decomposition import non_negative_factorization

    if start is not None:
        options |= {"W": start[0].copy(), "H": start[1].copy(), "init": "custom"}
    return non_negative_factorization(
        X, n_components=rank, max_iter=iterations, tol=0, random_state=0, **options
    )[:2]


def _multiplicative(name: str, target: float | None, rank: int, loss: Any, *shape: int) -> Job:
    def data() -> Any:
        X, rng = _dense(*shape), np.random.default_rng(1)
        _scikit_learn(X[:rank], 1, 1)  # So that no timing includes the import.
        return X, (rng.uniform(0.1, 2, (len(X), rank)), rng.uniform(0.1, 2, (rank, X.shape[1])))

    def ours(case: Any) -> Any:
        found = dp.nmf(case[0], rank, loss=loss, solver="mu", init=case[1], max_iter=20, tol=0)
        return found.weights, found.components

    def peer(case: Any) -> Any:
        return _scikit_learn(case[0], rank, 20, case[1], solver="mu", beta_loss=loss)

    def agree(mine: Any, theirs: Any) -> bool:
        return all(np.allclose(a, b, rtol=0, atol=1e-6) for a, b in zip(mine, theirs, strict=True))

    return Job(name, data, ours, {"scikit-learn": peer}, agree, target)


class Race(NamedTuple):
    """Each side is timed for the iterations that it needs to bring the error down to `goal`."""

    X: Any
    goal: float
    iterations: dict[str, int]


def _error(X: Any, W: Any, H: Any) -> float:
    squares = (X.data**2).sum() if hasattr(X, "nnz") else np.vdot(X, X)
    return float(np.sqrt(squares - 2 * np.vdot(W, X @ H.T) + np.vdot(W.T @ W, H @ H.T)))


def _peer_errors(X: Any, rank: int, solver: str) -> dict[int, float]:
    """The error after each of some numbers of iterations, up to 200."""
    factors, errors = None, dict[int, float]()
    for done in [*range(1, 20), *range(20, 201, 4)]:
        factors = _scikit_learn(X, rank, done - max(errors, default=0), factors, solver=solver)
        errors[done] = _error(X, *factors)
    return errors


def _race(matrix: Callable[[], Any], rank: int, solvers: list[str]) -> Race:
    X = matrix()
    errors = {solver: _peer_errors(X, rank, solver) for solver in solvers}
    goal = 1.001 * min(error[200] for error in errors.values())
    ours = dict(enumerate(np.sqrt(2 * dp.nmf(X, rank).losses), 1))
    needed = {
        side: min((done for done in error if error[done] <= goal), default=max(error))
        for side, error in (errors | {"ours": ours}).items()
    }
    return Race(X, goal, needed)


def _default(name: str, matrix: Callable[[], Any], rank: int, solvers: list[str]) -> Job:
    def ours(race: Race) -> bool:
        found = dp.nmf(race.X, rank, max_iter=race.iterations["ours"])
        return bool(np.sqrt(2 * found.losses[-1]) <= race.goal)

    def peer(solver: str, race: Race) -> Any:
        return _scikit_learn(race.X, rank, race.iterations[solver], solver=solver)

    peers = {f"scikit-learn {solver}": partial(peer, solver) for solver in solvers}
    data = partial(_race, matrix, rank, solvers)
    return Job(name, data, ours, peers, lambda reached, _: reached, 2)


def _counts() -> Any:
    return counts((5000, 2000), 15, 0.15)[0]


def _noisy() -> Any:
    rng = np.random.default_rng(0)
    signal = np.matmul(*parts(rng, (5000, 500), 15))
    return np.maximum(signal + 0.3 * signal.std() * rng.normal(size=signal.shape), 0)


def _choice(name: str, matrix: Callable[[], Any], loss: Any) -> Job:
    """The choice among tables of rank 15, with its last fit, may cost ten fits at that rank."""

    def ten_fits(X: Any) -> int:
        return max(dp.nmf(X, 15, loss=loss).n_components for _ in range(10))

    def ours(X: Any) -> int:
        return dp.nmf(X, loss=loss).n_components

    return Job(name, matrix, ours, {"ten fits of ours": ten_fits}, lambda a, b: abs(a - b) <= 1, 1)


def _consensus(rank: int, n_runs: int) -> Job:
    """Both sides give the median error of their runs. The peer's time leaves out the matching."""

    def ours(X: Any) -> float:
        return float(np.median(dp.consensus_nmf(X, rank, n_runs).run_errors))

    def peer(X: Any) -> float:
        from sklearn.decomposition import NMF

        runs = (NMF(rank, init="random", random_state=seed).fit(X) for seed in range(n_runs))
        return float(np.median([run.reconstruction_err_ for run in runs]) / np.linalg.norm(X.data))

    peers = {"scikit-learn": peer}
    return Job("nmf-consensus-sparse", _counts, ours, peers, lambda a, b: a <= 1.0001 * b, 10)


JOBS = [
    _multiplicative("nmf-mu-rank-10", 3, 10, "frobenius"),
    _multiplicative("nmf-mu-rank-50", 1.5, 50, "frobenius"),
    _multiplicative("nmf-mu-kullback-leibler", 2, 10, "kullback-leibler"),
    _multiplicative("nmf-mu-200x30", None, 5, "frobenius", 200, 30),
    # On these three, 200 of scikit-learn's multiplicative updates end 8% or more above the goal.
    _default("nmf-default-faces", _faces, 40, ["cd"]),
    _default("nmf-default-digits", _digits, 16, ["cd"]),
    _default("nmf-default-dense", _dense, 20, ["cd"]),
    _default("nmf-default-sparse", _terms, 20, ["cd", "mu"]),
    _choice("nmf-rank-dense", _noisy, "frobenius"),
    _choice("nmf-rank-sparse", _counts, "frobenius"),
    _choice("nmf-rank-sparse-kullback-leibler", _counts, "kullback-leibler"),
    _consensus(15, 100),
]
