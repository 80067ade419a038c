"""The judge's and the peers' results, by the name of a table, so that they can be cached."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from ..quality import judges
from . import peers
from .tables import TASKS, WIDE

#: The columns of a wide table that the judge rebuilds.
JUDGED_COLUMNS = 40


def timed(work: Callable, *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def _fold(name: str, fold: int) -> tuple[pd.DataFrame, pd.Series, np.ndarray, np.ndarray]:
    frame, y = TASKS[name]()
    return frame, y, *list(KFold(3).split(frame))[fold]


def target_score(name: str, fold: int, names: list[str]) -> float:
    frame, y, train, test = _fold(name, fold)
    return judges.target_score(judges.blocks(frame[names]), names, y, train, test)


def peer_choice(name: str, fold: int, peer: str) -> tuple[np.ndarray, float]:
    frame, y, train, _ = _fold(name, fold)
    return timed(getattr(peers, peer), frame.iloc[train], y.iloc[train])


def rebuilt_shares(name: str, kept: list[str]) -> pd.Series:
    return judges.rebuilt_shares(TASKS[name]()[0], kept)


def eliminated(name: str, goal: float = 0.8) -> list[str]:
    """What stays if each column, the best rebuilt first, goes while the judge rebuilds all gone."""
    frame = TASKS[name]()[0]

    def least(gone: list[str], asked: list[str]) -> float:
        kept = [column for column in frame if column not in gone]
        return judges.rebuilt_shares(frame[kept + asked], kept).min() if kept else 0.0

    alone = pd.Series({column: least([column], [column]) for column in frame})
    gone: list[str] = []
    for column in alone[alone >= goal].sort_values(ascending=False).index:
        if all(least([*gone, column], [other]) >= goal for other in [column, *gone[::-1]]):
            gone.append(column)
    return [column for column in frame if column not in gone]


def wide_share(name: str, kept: list[str]) -> float:
    """The mean share of the table, from a sample of its columns. A kept one counts as 1."""
    frame = WIDE[name]()
    sample = frame.columns[np.random.default_rng(0).permutation(frame.shape[1])[:JUDGED_COLUMNS]]
    rest = [column for column in sample if column not in kept]
    share = judges.rebuilt_shares(frame[kept + rest], kept).mean()
    return share + (1 - share) * len(kept) / frame.shape[1]
