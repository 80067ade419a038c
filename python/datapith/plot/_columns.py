"""The plot of a selection of columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from .._presentation.words.columns import SCORE_NAMES
from .._prose import counted
from ._style import ACCENT, MAIN, MUTED, name_ticks, say, title

if TYPE_CHECKING:
    from .._results.features import FeatureSelection

_MOST_NAMED, _RUNNERS_UP = 30, 8


def selection(result: FeatureSelection, ax: Axes, X: Any) -> None:
    n_kept = len(result.selected)
    # The columns that were not analysed come last in the ranking.
    n_analysed = len(result.ranking) - (result.roles or ()).count("unused")
    title(ax, f"{n_kept} of {counted(n_analysed, 'column')} kept")
    scores = result.scores[: min(n_kept + _RUNNERS_UP, n_analysed)]
    if not np.isfinite(scores).any() or result.score_name == "none":
        say(ax, "No scores: see the notes")
        return
    named = len(scores) <= _MOST_NAMED
    steps = np.arange(len(scores)) + (not named)
    ax.plot(steps, scores, color=MUTED, linewidth=1)
    if n_kept:
        ax.plot(steps[:n_kept], scores[:n_kept], "o-", color=MAIN, label="kept")
    if n_kept < len(scores):
        ax.plot(steps[n_kept:], scores[n_kept:], "o", color=MUTED, mfc="white", label="not needed")
    if result.reference is not None and result.score_name == "dimension":
        ax.axhline(result.reference, color=ACCENT, linewidth=1.2, label="all columns")
    if result.method == "relevance" and result.score_all is not None:
        ax.axhline(result.score_all, color=ACCENT, linewidth=1.2, label="best with all columns")
    if named:
        name_ticks(ax.xaxis, (result.ranking_names or result.ranking.tolist())[: len(scores)])
    ax.set(xlabel="columns, in the order added", ylabel=SCORE_NAMES[result.score_name])
    top = 1.0 if result.score_name == "explained" else ax.get_ylim()[1]
    ax.set_ylim(min(0, ax.get_ylim()[0]), 1.05 * top)
    ax.legend(frameon=False)
