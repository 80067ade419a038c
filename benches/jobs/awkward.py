"""Short, wide tables against one matrix product, and awkward inputs against plain ones."""

from collections.abc import Callable
from typing import Any

import datapith as dp
import numpy as np

from ..job import Job, shared_path
from .neighbors import close, gaussian


def relu_outputs(n_rows: int, n_columns: int) -> Any:
    """A layer of random units on 20 Gaussian inputs."""
    return np.maximum(gaussian(n_rows, 20, "f4") @ gaussian(20, n_columns, "f4", seed=1), 0)


def unlike_lengths(X: Any) -> Any:
    return X * np.random.default_rng(2).lognormal(0, 2, (len(X), 1)).astype(X.dtype)


def half_equal(X: Any) -> Any:
    return np.where(np.random.default_rng(2).random((len(X), 1)) < 0.5, X[0], X)


def sorted_distances(X: Any) -> Any:
    """Each row's distances to the others, by one product in the table's own precision."""
    products = X @ X.T
    lengths = np.diag(products)
    return np.sqrt(np.sort(lengths[:, None] + lengths - 2 * products, axis=1)[:, 1:].clip(0))


def numpy_two_nn(X: Any) -> float:
    distances = sorted_distances(X)
    return float(1 / np.log(distances[:, 1] / distances[:, 0]).mean())


def wide_jobs(name: str, data: Callable[[], Any]) -> list[Job]:
    def is_near(ours: Any, theirs: float) -> bool:
        return bool(abs(ours.estimate / theirs - 1) < 0.15)

    def is_same_order(ours: Any, theirs: float) -> bool:
        """The default estimator corrects TwoNN's bias, which is large on few rows."""
        return bool(0.5 < ours.estimate / theirs < 2)

    return [
        Job(
            f"wide-neighbors-{name}",
            data,
            lambda X: dp.nearest_neighbors(X, 2).distances,
            {"NumPy": lambda X: sorted_distances(X)[:, :2]},
            close,
            1,
        ),
        Job(f"wide-two-nn-{name}", data, dp.two_nn_dimension, {"NumPy": numpy_two_nn}, is_near, 1),
        Job(
            f"wide-default-{name}",
            data,
            dp.intrinsic_dimension,
            {"NumPy": numpy_two_nn},
            is_same_order,
            0.5,
        ),
    ]


def awkward_job(change: Callable[[Any], Any], n_rows: int, n_columns: int) -> Job:
    """The peer is our own search of a plain table, so the target allows twice its time."""

    def data() -> Any:
        plain = gaussian(n_rows, n_columns, "f4")
        return change(plain), plain

    return Job(
        f"awkward-{change.__name__.replace('_', '-')}-{n_rows}x{n_columns}",
        data,
        lambda tables: dp.nearest_neighbors(tables[0], 10).indices,
        {"datapith, plain rows": lambda tables: dp.nearest_neighbors(tables[1], 10).indices},
        lambda ours, theirs: ours.shape == theirs.shape,
        0.5,
    )


def _pooled_resnet() -> Any:
    return np.load(shared_path("data/embeddings/resnet50_cifar_cats_pool.npy")).astype("f4")


JOBS = [
    *wide_jobs("relu-500x65536", lambda: relu_outputs(500, 65_536)),
    *wide_jobs("relu-200x200000", lambda: relu_outputs(200, 200_000)),
    *wide_jobs("resnet-pooled", _pooled_resnet)[:2],
    awkward_job(half_equal, 60_000, 20),
    awkward_job(unlike_lengths, 8000, 400),
    awkward_job(unlike_lengths, 30_000, 20),
]
