"""Fuzzy c-means: 20 iterations from the same centres, and whole fits under default settings."""

from functools import partial
from typing import Any, NamedTuple

import datapith as dp
import numpy as np

from ..job import Job

ITERATIONS = 20


class Case(NamedTuple):
    X: Any
    centers: Any
    #: The peers start from the memberships that these centres give.
    memberships: Any
    fuzziness: float

    @property
    def nbytes(self) -> int:
        return int(self.X.nbytes)


def _case(n_rows: int, n_columns: int, n_clusters: int, fuzziness: float) -> Case:
    rng = np.random.default_rng(0)
    means = rng.normal(size=(n_clusters, n_columns))
    X = means[rng.integers(n_clusters, size=n_rows)] + rng.normal(size=(n_rows, n_columns))
    return started(X, n_clusters, fuzziness)


def started(X: Any, n_clusters: int, fuzziness: float) -> Case:
    from scipy.spatial.distance import cdist

    centers = np.asarray(X, float)[: 3 * n_clusters].reshape(n_clusters, 3, -1).mean(1)
    shares = cdist(X, centers) ** (-2 / (fuzziness - 1))
    return Case(X, centers, shares / shares.sum(1, keepdims=True), fuzziness)


def ours(case: Case) -> Any:
    options: Any = {"fuzziness": case.fuzziness, "init": case.centers, "max_iter": ITERATIONS}
    return dp.fuzzy_cmeans(case.X, len(case.centers), tol=0, **options).centers


def _default(n_clusters: int | None, case: Case) -> Any:
    return dp.fuzzy_cmeans(case.X, n_clusters).centers


def _scikit_fuzzy(case: Case) -> Any:
    from skfuzzy import cmeans

    count, start = len(case.centers), case.memberships.T
    return cmeans(np.asarray(case.X).T, count, case.fuzziness, 0, ITERATIONS, init=start)[0]


def _fuzzy_c_means(case: Case) -> Any:
    from fcmeans import FCM

    class Started(FCM):
        def _init_u(self, X: Any) -> None:
            self.u = case.memberships

    model = Started(n_clusters=len(case.centers), m=case.fuzziness, max_iter=ITERATIONS, error=1e-9)
    model.fit(np.asarray(case.X))
    return model.centers


PEERS = {"scikit-fuzzy": _scikit_fuzzy, "fuzzy-c-means": _fuzzy_c_means}


def _job(name: str, target: float | None, *case: Any) -> Job:
    agree = partial(np.allclose, rtol=0, atol=1e-6)
    return Job(name, partial(_case, *case), ours, PEERS, agree, target)


JOBS = [
    _job("fuzzy-100000x16", 20, 100_000, 16, 10, 2.0),
    _job("fuzzy-100000x16-at-1.3", 10, 100_000, 16, 10, 1.3),
    _job("fuzzy-5000x784", 10, 5000, 784, 10, 2.0),
    _job("fuzzy-300x3", None, 300, 3, 4, 2.0),
    # With its seeding, restarts and choice of fuzziness, which the peers do not have.
    Job("fuzzy-default-20000x300", partial(_case, 20_000, 300, 30, 2.0), partial(_default, 30)),
    Job("fuzzy-default-1000000x8", partial(_case, 1_000_000, 8, 10, 2.0), partial(_default, 10)),
    Job("fuzzy-count-100000x50", partial(_case, 100_000, 50, 10, 2.0), partial(_default, None)),
]
