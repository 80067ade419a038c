"""Print its tables of docs/accuracy.md: ``python -m benches.columns target table wide``."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import datapith as dp
import numpy as np
import pandas as pd
from joblib import Memory
from sklearn.model_selection import KFold

from . import peers
from .tables import MIXED, OTHERS, TASKS, WIDE
from .verdicts import eliminated, peer_choice, rebuilt_shares, target_score, timed, wide_share

Row = dict[str, float]
RANKERS = {"mRMR": "mrmr", "MI": "mutual_information", "Forest": "forest"}


def with_target(name: str, cached: Callable, has_peers: bool) -> Iterator[Row]:
    frame, y = TASKS[name]()
    for fold, (train, _) in enumerate(KFold(3).split(frame)):

        def score(positions: Any, fold: int = fold) -> float:
            return cached(target_score)(name, fold, frame.columns[np.sort(positions)].tolist())

        found, seconds = timed(dp.select_features, frame.iloc[train], y.iloc[train])
        whole, count = score(range(frame.shape[1])), len(found.selected)
        row = {"Columns": frame.shape[1], "All": whole, "Kept": count}
        row |= {"Loss": whole - score(found.selected), "Seconds": seconds}
        if has_peers:
            for label, peer in RANKERS.items():
                row[label] = whole - score(cached(peer_choice)(name, fold, peer)[0][:count])
            kept, seconds = cached(peer_choice)(name, fold, "boruta")
            row |= {"Boruta kept": len(kept), "Boruta loss": whole - score(kept)}
            row["Boruta seconds"] = seconds
        yield row


def without_target(name: str, cached: Callable, has_peers: bool) -> Iterator[Row]:
    frame = TASKS[name]()[0]
    if frame.shape[1] > 100:
        return
    found, seconds = timed(dp.select_features, frame)
    shares = cached(rebuilt_shares)(name, frame.columns[np.sort(found.selected)].tolist())
    gaps = (pd.Series(found.explained, frame.columns) - shares).dropna().abs()
    row = {"Columns": frame.shape[1], "Kept": len(found.selected), "Dropped": len(shares)}
    row |= {"Under 0.5": (shares < 0.5).sum(), "Least": shares.min(), "Seconds": seconds}
    row |= {"Mean gap": gaps.mean(), "Largest gap": gaps.max()}
    yield row | ({"Elimination keeps": len(cached(eliminated)(name))} if has_peers else {})


def wide(name: str, cached: Callable, has_peers: bool) -> Iterator[Row]:
    frame = WIDE[name]()
    train = frame.iloc[: int(0.7 * len(frame))]
    count = 3 if name == "curved" else 20
    choices = {"Ours": timed(lambda: dp.select_features(train, n_features=count).selected)}
    if has_peers:
        choices["Greedy linear"] = timed(peers.greedy_linear, train.to_numpy(), count)
        choices["Pivoted QR"] = timed(peers.pivoted_qr, train.to_numpy(), count)
    row: Row = {"Columns": frame.shape[1], "Kept": count}
    for label, (kept, seconds) in choices.items():
        row[label] = cached(wide_share)(name, frame.columns[np.sort(kept)].tolist())
        row[f"{label} seconds"] = seconds
    yield row


def show(rows: dict[str, pd.Series]) -> None:
    table = pd.DataFrame({name: row for name, row in rows.items() if len(row)}).T
    if table.empty:
        return
    table.loc["Mean"] = table.mean()
    print("| Table |", " | ".join(table.columns), "|\n" + "|---" * (table.shape[1] + 1) + "|")
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join(f"{round(value, 3) + 0:.4g}" for value in row), "|")
    print(flush=True)


def main() -> None:
    parts = {"target": with_target, "table": without_target, "wide": wide}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--tables", nargs="+", help="only these")
    parser.add_argument("--cache", help="a folder for the results of the judge and the peers")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    cached = Memory(options.cache, verbose=0).cache
    for part in options.parts:
        for group in [WIDE] if part == "wide" else [MIXED, OTHERS]:
            names = [name for name in group if name in (options.tables or group)]
            runs = {name: list(parts[part](name, cached, not options.no_peers)) for name in names}
            show({name: pd.DataFrame(rows).mean() for name, rows in runs.items()})


if __name__ == "__main__":
    main()
