"""Scores for a choice of columns or rows, on mixed tables. None of them uses datapith.

frame, target = load("titanic")
target_scores(frame, target, {"ours": lambda X, y: dp.select_features(X, y).names})
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold

from ..job import shared_path

MIXED = "data/mixed"

#: The target of each table, and the identifiers, timestamps and copies of the target to leave out.
TABLES = {
    "titanic": ("survived", ["alive"]),
    "insurance": ("charges", []),
    "adult": ("15", []),
    "ames": ("Sale_Price", ["rownames"]),
    "bfi": ("age", ["rownames"]),
    "credit_data": ("Status", ["rownames"]),
    "churn": ("churn", ["rownames"]),
    "planets": ("method", []),
    "nyc_weather": ("visib", ["rownames", "time_hour"]),
    "tecator": ("fat", ["rownames", "water", "protein"]),
    "tissue": ("y", ["rownames"]),
    "glass": ("Type", []),
    "mushrooms": ("type", []),
    "horse-colic": ("24", ["3"]),
}


def load(name: str, most_rows: int = 3000) -> tuple[pd.DataFrame, pd.Series]:
    target, unwanted = TABLES[name]
    headless = target.isdigit()
    frame = pd.read_csv(
        shared_path(f"{MIXED}/{name}.csv"),
        header=None if headless else 0,
        na_values="?",
        skipinitialspace=True,
    )
    if headless:
        frame.columns = [str(j + 1) for j in frame.columns]
    return shuffled(frame.drop(columns=unwanted), target, most_rows)


def shuffled(
    frame: pd.DataFrame, target: str, most_rows: int = 3000
) -> tuple[pd.DataFrame, pd.Series]:
    """The other columns and the target, in a fixed random order. Classes become text."""
    frame = (
        frame[frame[target].notna()]
        .sample(frac=1, random_state=0)
        .iloc[:most_rows]
        .reset_index(drop=True)
    )
    y = frame.pop(target)
    return frame.loc[:, frame.nunique() > 1], y if is_number(y) and y.nunique() > 7 else y.astype(
        str
    )


def is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def blocks(frame: pd.DataFrame, ranks: bool = False) -> dict[str, np.ndarray]:
    """For each column, standard scores (or ranks) with a flag for gaps, or its 30 commonest
    levels."""
    found = {}
    for name, column in frame.items():
        if is_number(column):
            values = column.rank() if ranks else column.astype(float)
            parts = [((values - values.mean()) / (values.std() or 1)).fillna(0)]
            parts += [column.isna()] * bool(column.isna().any())
        else:
            text = column.astype(object).fillna("").astype(str)
            parts = [text == level for level in text.value_counts().index[:30]]
        found[name] = np.column_stack(parts).astype(float)
    return found


def _linear(A: np.ndarray, Y: np.ndarray, B: np.ndarray) -> np.ndarray:
    return RidgeCV(np.geomspace(1e-4, 1e3, 8)).fit(A, Y).predict(B).reshape(len(B), -1)


def target_score(
    parts: dict[str, np.ndarray],
    names: list[str],
    y: pd.Series,
    train: np.ndarray,
    test: np.ndarray,
) -> float:
    """The better of a forest and a linear model: R², AUC for two classes, or else accuracy."""
    Z = np.hstack([parts[name] for name in names] or [np.zeros((len(y), 1))])
    if is_number(y):
        forest = ExtraTreesRegressor(60, min_samples_leaf=3, max_features=0.6, random_state=0)
        guesses = (
            forest.fit(Z[train], y[train]).predict(Z[test]),
            _linear(Z[train], y[train], Z[test]),
        )
        return max(r2_score(y[test], guess) for guess in guesses)
    forest = ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.4, random_state=0).fit(
        Z[train], y[train]
    )
    classes, truth = forest.classes_, y[test].to_numpy()
    guesses = (
        forest.predict_proba(Z[test]),
        _linear(Z[train], y[train].to_numpy()[:, None] == classes, Z[test]),
    )
    if len(classes) == 2:
        return max(roc_auc_score(truth == classes[1], guess[:, 1]) for guess in guesses)
    return max(np.mean(classes[guess.argmax(1)] == truth) for guess in guesses)


def target_scores(
    frame: pd.DataFrame, y: pd.Series, selectors: dict[str, Callable]
) -> dict[str, tuple]:
    """For each `selector(X, y) -> names` and for "all", the mean score and count over three
    folds."""
    parts, found = blocks(frame), {}
    for train, test in KFold(3).split(frame):
        X, known = frame.iloc[train].reset_index(drop=True), y.iloc[train].reset_index(drop=True)
        for label, select in {"all": lambda X, y: X.columns, **selectors}.items():
            names = list(select(X, known))
            found.setdefault(label, []).append(
                (target_score(parts, names, y, train, test), len(names))
            )
    return {label: tuple(np.mean(runs, axis=0)) for label, runs in found.items()}


def rebuilt_shares(frame: pd.DataFrame, kept: list[str]) -> pd.Series:
    """For each other column, the share of its ranks or levels that `kept` predict on the last
    30% of rows."""
    plain, ranked, cut = blocks(frame), blocks(frame, ranks=True), int(0.7 * len(frame))
    Z, shares = np.hstack([part[name] for name in kept for part in (plain, ranked)]), {}
    for name in frame.columns.difference(kept, sort=False):
        known = frame[name].notna().to_numpy()
        train, test = np.flatnonzero(known[:cut]), cut + np.flatnonzero(known[cut:])
        Y = ranked[name][:, :1] if is_number(frame[name]) else ranked[name]
        forest = ExtraTreesRegressor(20, min_samples_leaf=2, max_features=0.5, random_state=0)
        guesses = (
            forest.fit(Z[train], Y[train].squeeze()).predict(Z[test]),
            _linear(Z[train], Y[train], Z[test]),
        )
        error = min(np.sum((guess.reshape(len(test), -1) - Y[test]) ** 2) for guess in guesses)
        shares[name] = max(0.0, 1 - error / max(np.sum((Y[test] - Y[train].mean(0)) ** 2), 1e-12))
    return pd.Series(shares, dtype=float)


def gower(frame: pd.DataFrame) -> np.ndarray:
    """Gower's distance between all rows. A gap counts as the column's mean distance: were it
    skipped, the emptiest rows would be near to everything."""
    total = np.zeros((len(frame), len(frame)), "f4")
    for _, column in frame.items():
        both = np.outer(column.notna(), column.notna())
        if is_number(column):
            values = (column / (column.max() - column.min())).fillna(0).to_numpy("f4")
            apart = np.abs(values[:, None] - values)
        else:
            codes = pd.factorize(column)[0]
            apart = (codes[:, None] != codes).astype("f4")
        total += np.where(both, apart, apart[both].mean())
    np.fill_diagonal(total, 0)
    return total / frame.shape[1]


def euclidean(X: np.ndarray) -> np.ndarray:
    Z = (X - X.mean(0)) / X.std(0)
    return cdist(Z, Z)


def over_random(cost: Callable, n_rows: int, chosen: np.ndarray) -> float:
    """`cost(chosen)` as a share of its mean over random choices of as many rows."""
    rng = np.random.default_rng(0)
    return cost(chosen) / np.mean(
        [cost(rng.choice(n_rows, len(chosen), replace=False)) for _ in range(50)]
    )


def typical_cost(distances: np.ndarray) -> Callable:
    return lambda rows: distances[:, rows].min(1).mean()


def cover_cost(distances: np.ndarray) -> Callable:
    return lambda rows: distances[:, rows].min(1).max()


def energy_cost(distances: np.ndarray) -> Callable:
    means = distances.mean(1)
    return lambda rows: 2 * means[rows].mean() - distances[np.ix_(rows, rows)].mean() - means.mean()
