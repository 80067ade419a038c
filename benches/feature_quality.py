"""Print a random forest's score on the selected columns of real tables, beside other choices."""

from typing import Any

import datapith as dp
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from sklearn.model_selection import KFold

from .job import shared_path

#: Each table's target, whether that is a class, and the columns that are not inputs.
TABLES = {
    "abalone": ("rings", False, ["sex"]),
    "concrete": ("strength", False, []),
    "page_blocks": ("class", True, []),
    "parkinsons_telemonitoring": ("total_UPDRS", False, ["subject#", "motor_UPDRS"]),
    "ionosphere": ("Class", True, []),
    "landsat_satellite": ("classes", True, []),
}
HEADER = "Table,Score,Columns,All,Kept,With y,Mutual information,Random,Kept,Without y,Random"


def one_fold(X: Any, y: Any, is_class: bool, train: Any, test: Any, seed: int) -> list[float]:
    """Every choice is made on the training rows alone."""
    forest = RandomForestClassifier if is_class else RandomForestRegressor
    information = mutual_info_classif if is_class else mutual_info_regression

    def score(columns: Any) -> float:
        model = forest(50, random_state=seed, n_jobs=-1).fit(X[train][:, columns], y[train])
        return float(model.score(X[test][:, columns], y[test]))

    with_y = dp.select_features(X[train], y[train]).selected
    without_y = dp.select_features(X[train]).selected
    by_information = np.argsort(-information(X[train], y[train], random_state=seed))
    at_random = np.random.default_rng(seed).permutation(X.shape[1])
    rivals = (by_information[: len(with_y)], at_random[: len(with_y)])
    return [
        *(score(slice(None)), len(with_y), score(with_y), *map(score, rivals)),
        *(len(without_y), score(without_y), score(at_random[: len(without_y)])),
    ]


def main() -> None:
    print(f"| {HEADER.replace(',', ' | ')} |\n{'| --- ' * len(HEADER.split(','))}|")
    for name, (target, is_class, others) in TABLES.items():
        table = pd.read_csv(shared_path(f"data/{name}.csv"))
        X, y = table.drop(columns=[target, *others]).to_numpy(float), table[target].to_numpy()
        folds = enumerate(KFold(5, shuffle=True, random_state=0).split(X))
        means = np.mean([one_fold(X, y, is_class, *rows, seed) for seed, rows in folds], axis=0)
        cells = [f"{mean:.1f}" if i in (1, 5) else f"{mean:.3f}" for i, mean in enumerate(means)]
        print(
            "|", " | ".join([name, "accuracy" if is_class else "R²", str(X.shape[1]), *cells]), "|"
        )


if __name__ == "__main__":
    main()
