"""One way to call each public function on a table. Every test in this folder reads it."""

import dataclasses
import inspect
import math
import pickle
from collections.abc import Callable
from functools import partial, wraps
from typing import NamedTuple

import datapith as dp
import numpy as np


def _alone(X):
    return (X,)


class Call(NamedTuple):
    """A function, and how to make its positional arguments from a table without negative cells."""

    function: Callable
    arguments: Callable = _alone
    #: Whether it takes a matrix with a column per row, so that its tables must be short.
    is_square: bool = False

    @property
    def options(self):
        parameters = inspect.signature(self.function).parameters.values()
        return [option.name for option in parameters if option.kind is option.KEYWORD_ONLY]

    def on(self, X, **options):
        """The call, ready to run. An `n_jobs` is dropped where the function has none."""
        if "n_jobs" not in self.options:
            options.pop("n_jobs", None)
        return partial(self.function, *self.arguments(X), **options)


def _with_count(X):
    return X, min(3, *X.shape)


def _similarities(X):
    """Symmetric, and of the table's own type and size of number."""
    column = X[:, :1]
    return np.minimum(column, column.T), min(2, len(X))


@wraps(dp.compare_dimensions)
def _with_its_half(X, **options):
    half = X[: (len(X) + 1) // 2] if isinstance(X, np.ndarray) else X
    return dp.compare_dimensions([X, half], **options)


def _stream(X):
    bounds = np.column_stack([X.min(axis=0), X.max(axis=0)])
    stream = dp.MorisitaStream(bounds, range(2, 10))
    stream.add(X)
    stream.remove(X[: len(X) // 3])
    return stream.result()


def _fitted(fit, method):
    """A fit to the first rows, then one of its methods on all of them."""

    def call(X, *, nan_policy="raise", n_jobs=None):
        fitted = fit(*_with_count(X[:200]), max_iter=20, nan_policy=nan_policy)
        return getattr(fitted, method)(X, nan_policy=nan_policy, n_jobs=n_jobs)

    return Call(call)


CALLS = {
    "summarize": Call(dp.summarize),
    "intrinsic_dimension": Call(dp.intrinsic_dimension),
    "morisita_dimension": Call(dp.morisita_dimension),
    "box_counting_dimension": Call(dp.box_counting_dimension),
    "renyi_dimension": Call(dp.renyi_dimension),
    "renyi_spectrum": Call(dp.renyi_spectrum),
    "correlation_dimension": Call(dp.correlation_dimension),
    "levina_bickel_dimension": Call(dp.levina_bickel_dimension),
    "two_nn_dimension": Call(dp.two_nn_dimension),
    "pca_dimension": Call(dp.pca_dimension),
    "spanning_tree_dimension": Call(dp.spanning_tree_dimension),
    "participation_ratio": Call(dp.participation_ratio),
    "compare_dimensions": Call(_with_its_half),
    "dimension_profile": Call(dp.dimension_profile),
    "local_dimension": Call(dp.local_dimension),
    "series_dimension": Call(dp.series_dimension, lambda X: (X[:, :2],)),
    "image_dimension": Call(dp.image_dimension),
    "select_features": Call(dp.select_features),
    "select_features.y": Call(dp.select_features, lambda X: (X, X[:, -1])),
    "select_representatives": Call(dp.select_representatives),
    "select_representatives.assign": _fitted(dp.select_representatives, "assign"),
    "split_rows": Call(dp.split_rows),
    "fuzzy_cmeans": Call(dp.fuzzy_cmeans, lambda X: (X, min(3, len(X)))),
    "fuzzy_cmeans.count": Call(dp.fuzzy_cmeans),
    "fuzzy_cmeans.predict_memberships": _fitted(dp.fuzzy_cmeans, "predict_memberships"),
    "nmf": Call(dp.nmf, _with_count),
    "nmf.rank": Call(dp.nmf),
    "consensus_nmf": Call(dp.consensus_nmf, lambda X: (*_with_count(X), 3)),
    "nmf.transform": _fitted(dp.nmf, "transform"),
    "symmetric_nmf": Call(dp.symmetric_nmf, _similarities, is_square=True),
    "orthogonal_nmf": Call(dp.orthogonal_nmf, _similarities, is_square=True),
    "morisita_index": Call(dp.morisita_index, lambda X: (X[:, :2],)),
    "functional_morisita": Call(dp.functional_morisita, lambda X: (X[:, :2], X[:, -1])),
    "nearest_neighbors": Call(dp.nearest_neighbors, lambda X: (X, min(5, len(X) - 1))),
    "pair_counts": Call(dp.pair_counts, lambda X: (X, [0.01, 0.03])),
    "MorisitaStream": Call(_stream),
}


def sheet(n_rows, n_columns):
    """A curved surface in the unit cube, which every call accepts."""
    rng = np.random.default_rng(0)
    X = rng.random((n_rows, 2)) @ rng.normal(size=(2, n_columns))
    np.sin(X, out=X)
    X += 1
    X /= 2
    return X


def fields(result, path=""):
    """The name and value of each public field, at any depth."""
    if dataclasses.is_dataclass(result):
        for field in dataclasses.fields(result):
            if not field.name.startswith("_"):
                yield from fields(getattr(result, field.name), f"{path}.{field.name}")
    elif isinstance(result, tuple) and any(isinstance(x, tuple | dp.Field) for x in result):
        for place, item in enumerate(result):
            yield from fields(item, f"{path}[{place}]")
    else:
        yield path, result


def bits(result):
    """Equal for two results just when all their fields are."""
    return pickle.dumps(
        [
            value.tobytes() if isinstance(value, np.ndarray) else repr(value)
            for _, value in fields(result)
        ]
    )


#: Options that send a call through other kernels than its defaults do.
_OTHER_ROUTES = [
    ("intrinsic_dimension", {"metric": "cosine"}),
    ("morisita_dimension", {"scales": [5, 50, 5000]}),
    ("correlation_dimension", {"theiler": 10, "metric": "chebyshev"}),
    ("pca_dimension", {"n_neighbors": 30}),
    ("local_dimension", {"method": "pca"}),
    ("select_features", {"scales": [3, 5, 9]}),
    ("select_features", {"method": "elimination"}),
    ("select_features.y", {"scales": [3, 5, 9]}),
    ("select_representatives", {"size": 0.1}),
    ("select_representatives", {"size": 0.1, "objective": "cover"}),
    ("select_representatives", {"size": 0.1, "objective": "distribution"}),
    ("nmf", {"loss": "kullback-leibler", "init": "fcm", "max_iter": 20}),
    ("morisita_index", {"window": [(-1, -1), (4, -1), (-1, 4)], "n_simulations": 39}),
    ("nearest_neighbors", {"metric": "manhattan", "theiler": 10}),
]
ROUTES = {name: (call, {}) for name, call in CALLS.items()} | {
    f"{name}({', '.join(options)})": (CALLS[name], options) for name, options in _OTHER_ROUTES
}


def prepared(route, X, **more):
    """A route's call on the table, or on as many rows as give a square matrix of its size."""
    call, options = ROUTES[route]
    return call.on(X[: math.isqrt(X.size)] if call.is_square else X, **options, **more)
