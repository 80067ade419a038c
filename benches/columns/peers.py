"""Other selectors. Each returns the positions of columns, the best first."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
from sklearn import feature_selection
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from ..job import threads
from ..quality.judges import is_number


def coded(frame: pd.DataFrame) -> np.ndarray:
    """Numbers with the median in their gaps, and the codes of levels."""
    return np.column_stack(
        [
            column.fillna(column.median()) if is_number(column) else pd.factorize(column)[0]
            for _, column in frame.items()
        ]
    ).astype(float)


def _forest(y: pd.Series, **options: Any) -> Any:
    kind = RandomForestRegressor if is_number(y) else RandomForestClassifier
    return kind(random_state=0, **options)


def _labels(y: pd.Series) -> np.ndarray:
    return y.to_numpy() if is_number(y) else pd.factorize(y)[0]


def boruta(frame: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The confirmed and the tentative columns, after 15 rounds of 40 trees."""
    from boruta import BorutaPy

    forest = _forest(y, max_depth=7, max_features="sqrt", n_jobs=threads())
    found = BorutaPy(forest, n_estimators=40, max_iter=15, random_state=0)
    found.fit(coded(frame), _labels(y))
    return np.flatnonzero(found.support_ | found.support_weak_)


def forest(frame: pd.DataFrame, y: pd.Series) -> np.ndarray:
    fit = _forest(y, n_estimators=60, max_features=0.33).fit(coded(frame), _labels(y))
    return np.argsort(-fit.feature_importances_, kind="stable")


def mutual_information(frame: pd.DataFrame, y: pd.Series) -> np.ndarray:
    kind = "regression" if is_number(y) else "classif"
    X, is_level = coded(frame), ~np.array([is_number(column) for _, column in frame.items()])
    measure = getattr(feature_selection, f"mutual_info_{kind}")
    found = measure(X, _labels(y), discrete_features=is_level, random_state=0)
    return np.argsort(-found, kind="stable")


def mrmr(frame: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The F statistic over the mean correlation with those chosen (Zhao, Anand and Wang 2019).

    A level is coded as the mean target of its rows, or their share of the commonest class.
    """
    aim = y if is_number(y) else y == y.mode()[0]
    levels = [name for name, column in frame.items() if not is_number(column)]
    means = {name: aim.groupby(frame[name], dropna=False).transform("mean") for name in levels}
    X = coded(frame.assign(**means))
    test = feature_selection.f_regression if is_number(y) else feature_selection.f_classif
    relevance = np.nan_to_num(test(X, _labels(y))[0], posinf=1e30)
    overlap = np.nan_to_num(np.abs(np.corrcoef(X.T)), nan=1).clip(1e-3)
    order = [int(relevance.argmax())]
    while len(order) < X.shape[1]:
        merits = relevance / overlap[order].mean(0)
        merits[order] = -1
        order.append(int(merits.argmax()))
    return np.array(order)


def _standard(X: np.ndarray) -> np.ndarray:
    spreads = X.std(0)
    return (X - X.mean(0)) / np.where(spreads > 0, spreads, 1)


def greedy_linear(X: np.ndarray, count: int) -> np.ndarray:
    """Greedy column subset selection (Farahat, Ghodsi and Kamel 2011) on standard scores."""
    Z = _standard(X)
    gram, order = Z.T @ Z, []
    for _ in range(count):
        gains = np.einsum("ij,ij->j", gram, gram) / np.maximum(gram.diagonal(), 1e-6)
        order.append(best := int(gains.argmax()))
        gram -= np.outer(gram[best], gram[best] / gram[best, best])
    return np.array(order)


def pivoted_qr(X: np.ndarray, count: int) -> np.ndarray:
    return scipy.linalg.qr(_standard(X), mode="r", pivoting=True)[1][:count]
