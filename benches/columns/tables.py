"""The tables that choices of columns are judged on."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from datapith import datasets
from sklearn import datasets as bundled

from ..job import shared_path
from ..quality import judges

Task = tuple[pd.DataFrame, pd.Series]


@cache
def _file(path: str, target: str, unwanted: tuple[str, ...] = (), sep: str = ",") -> Task:
    frame = pd.read_csv(shared_path(f"data/{path}.csv"), sep=sep, na_values="?", index_col=False)
    return judges.shuffled(frame.drop(columns=list(unwanted)), target)


def _headless(path: str, target: int, unwanted: tuple[int, ...] = (), sep: str = ",") -> Task:
    frame = pd.read_csv(shared_path(f"data/{path}"), sep=sep, na_values="?", header=None)
    return judges.shuffled(frame.drop(columns=list(unwanted)).add_prefix("v"), f"v{target}")


def _bundled(load: Callable, as_classes: bool = False) -> Task:
    frame = load(as_frame=True).frame
    return judges.shuffled(frame.astype({"target": str}) if as_classes else frame, "target")


def _named(X: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame(np.random.default_rng(0).permutation(X).astype(float)).add_prefix("v")
    return frame.loc[:, frame.nunique() > 1]


def _curved(n_columns: int) -> pd.DataFrame:
    """Waves of the butterfly's three sources, one source to a column."""
    rng = np.random.default_rng(0)
    sources = datasets.butterfly(3000).data[:, [0, 1, 5]][:, np.arange(n_columns) % 3] / 5
    rates, phases = rng.uniform(0.5, 4, n_columns), rng.uniform(0, 2 * np.pi, n_columns)
    return _named(np.sin(rates * sources + phases) + 0.05 * rng.normal(size=sources.shape))


MIXED = {name: cache(partial(judges.load, name)) for name in judges.TABLES}

OTHERS = {
    "abalone": partial(_file, "abalone", "rings"),
    "concrete": partial(_file, "concrete", "strength"),
    "page_blocks": partial(_file, "page_blocks", "class"),
    "parkinsons": partial(
        _file, "parkinsons_telemonitoring", "total_UPDRS", ("subject#", "motor_UPDRS")
    ),
    "ionosphere": partial(_file, "ionosphere", "Class"),
    "landsat": partial(_file, "landsat_satellite", "classes"),
    "student": partial(_file, "as-found/student-mat", "G3", ("G1", "G2"), ";"),
    "auto_imports": partial(_headless, "as-found/auto_imports.csv", 25),
    "quakes": partial(_file, "quakes_fiji", "mag"),
    "diabetes": partial(_bundled, bundled.load_diabetes),
    "wine": partial(_bundled, bundled.load_wine),
    "breast_cancer": partial(_bundled, bundled.load_breast_cancer),
    "digits": partial(_bundled, bundled.load_digits, True),
}

TASKS = {**MIXED, **OTHERS}

WIDE = {
    "mnist": lambda: _named(np.load(shared_path("data/known/mnist_5k.npz"))["X"]),
    "tissue": lambda: judges.load("tissue")[0],
    "gpt2": lambda: _named(np.load(shared_path("data/embeddings/gpt2_wikitext_last_token_L8.npy"))),
    "resnet": lambda: _named(np.load(shared_path("data/embeddings/resnet50_cifar_cats_pool.npy"))),
    "curved": partial(_curved, 150),
}
