"""scikit-dimension's classes beside ours, comparisons of documents, and sparse tables."""

import importlib
from collections.abc import Callable
from typing import Any

import datapith as dp
import numpy as np

from ..job import Job, shared_path, threads
from .neighbors import curved, with_peers_loaded

_TARGETS = {"DANCo": 30, "ESS": 30, "FisherS": 30, "PH": 30, "lPCA": 1.5}
#: The share by which the random ones may differ from the original. Two of DANCo's own draws
#: differ by up to 18% here.
_SPREADS = {"DANCo": 0.2, "PH": 0.1, "KNN": 0.35}
#: KNN's default samples have a few rows each, and give any answer.
_PARAMETERS: dict[str, Any] = {"KNN": {"k": 5, "ps": [200, 400, 800], "M": 10}}


def _fit(module: str, name: str) -> Callable[[Any], float]:
    def fit(X: Any) -> float:
        estimator = getattr(importlib.import_module(module), name)(**_PARAMETERS.get(name, {}))
        if name in _SPREADS:
            estimator.set_params(random_state=0)
        return float(estimator.fit(X).dimension_)

    return fit


def _class_job(name: str, n_rows: int, n_columns: int) -> Job:
    tolerance = _SPREADS.get(name, 1e-6)
    return Job(
        f"class-{name}-{n_rows}x{n_columns}",
        with_peers_loaded(
            lambda: curved(n_rows, n_columns, 5).astype(float), "skdim.id", "datapith.sklearn"
        ),
        _fit("datapith.sklearn", name),
        {name: _fit("skdim.id", name)},
        lambda ours, theirs: abs(ours / theirs - 1) <= tolerance,
        _TARGETS.get(name, 5),
    )


def _documents() -> Any:
    return np.load(shared_path("data/embeddings/roberta_tokens_40docs.npy")).astype(np.float32)


def loop_over_mle(documents: Any) -> Any:
    from skdim.id import MLE

    return np.array([MLE().fit(tokens, n_jobs=threads()).dimension_ for tokens in documents])


def separation(estimates: Any) -> float:
    """The share of pairs in which the text by a person has more dimensions than that by GPT-3."""
    return float((estimates[::2, None] > estimates[1::2]).mean())


def tf_idf(n_rows: int = 100_000, n_words: int = 20_000, length: int = 45) -> Any:
    """Documents on 200 topics, with Zipf's law in each, and about 40 different words in each."""
    from scipy import sparse

    rng = np.random.default_rng(0)
    ranks = (n_words ** rng.random((n_rows, length))).astype(np.int32) - 1
    topics = rng.integers(1, 201, (n_rows, 1), np.int32) * (rng.random(ranks.shape) < 0.6)
    words = ((ranks + 97 * topics) % n_words).astype(np.int32).ravel()
    starts = np.arange(0, words.size + 1, length)
    X = sparse.csr_array((np.ones(words.size), words, starts), (n_rows, n_words))
    X.sum_duplicates()
    X.data *= 1 + np.log((1 + n_rows) / (1 + np.bincount(X.indices, minlength=n_words)))[X.indices]
    X.data /= np.repeat(np.sqrt(np.add.reduceat(X.data**2, X.indptr[:-1])), np.diff(X.indptr))
    return X


def brute_neighbors(X: Any) -> Any:
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=10, n_jobs=threads()).fit(X).kneighbors()[0]


_QUICK = [
    "CorrInt",
    "FisherS",
    "GRIDE",
    "KNN",
    "lPCA",
    "MADA",
    "MiND_ML",
    "MLE",
    "MOM",
    "TLE",
    "TwoNN",
]

JOBS = [
    *(_class_job(name, 2500, width) for name in _QUICK for width in (20, 384)),
    # The originals take seconds on these few rows.
    *(_class_job(name, n_rows, 20) for name, n_rows in (("DANCo", 500), ("ESS", 110), ("PH", 250))),
    Job(
        "compare-40-documents",
        with_peers_loaded(_documents, "skdim.id"),
        lambda documents: dp.compare_dimensions(documents).estimates,
        {"a loop over MLE": loop_over_mle},
        lambda ours, theirs: separation(ours) >= separation(theirs) - 0.02,
        3,
    ),
    Job(
        "neighbors-tfidf-10000x20000",
        with_peers_loaded(lambda: tf_idf(10_000), "sklearn.neighbors"),
        lambda X: dp.nearest_neighbors(X, 10).distances,
        {"scikit-learn": brute_neighbors},
        lambda ours, theirs: bool(np.allclose(ours, theirs)),
        2,
    ),
    # No peer takes a sparse matrix. These show the memory, which must stay under 1 GB.
    Job("intrinsic-tfidf-100000x20000", tf_idf, dp.intrinsic_dimension),
    Job("levina-bickel-tfidf-100000x20000", tf_idf, dp.levina_bickel_dimension),
]
