"""Plots of factorisations: the components, the choice of their number, and their stability."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from .._prose import counted
from ._style import ACCENT, MAIN, MUTED, name_ticks, plain_log_ticks, title, whole_ticks

if TYPE_CHECKING:
    from .._results.factorization import ConsensusFactorization, Factorization, RankCurve

_MOST_NAMED = 30


def factorization(result: Factorization, ax: Axes, X: Any) -> None:
    """The held-out losses if the rank was chosen, and otherwise the components."""
    count = counted(result.n_components, "component")
    if result.curve is None:
        _components(result, ax)
        title(ax, f"{count}, relative error {result.relative_error:.3g}")
    else:
        _held_out(result.curve, result.n_components, ax)
        title(ax, count if result.reliable else f"No rank stands out; fitted {count}")


def consensus(result: ConsensusFactorization, ax: Axes, X: Any) -> None:
    colors = np.where(result.is_stable, MAIN, ACCENT).tolist()
    ax.bar(np.arange(result.n_components), result.stability, color=colors)
    whole_ticks(ax.xaxis)
    ax.set(
        xlabel="component", ylabel="stability", ylim=(min(0, 1.1 * result.stability.min()), 1.05)
    )
    count, runs = counted(result.n_components, "component"), len(result.run_errors)
    title(ax, f"{result.is_stable.sum()} of {count} stable over {runs} runs")


def _held_out(curve: RankCurve, chosen: int, ax: Axes) -> None:
    ax.axhline(1, color=MUTED, linewidth=1, linestyle="--", label="the columns' means")
    ax.plot(curve.ranks, curve.losses, "o-", color=MAIN, markersize=4)
    ax.axvline(chosen, color=ACCENT, linewidth=1.2, label="chosen")
    ax.set(xlabel="components", ylabel="loss on held-out cells", yscale="log")
    whole_ticks(ax.xaxis)
    plain_log_ticks(ax.yaxis)
    ax.legend(frameon=False)


def _components(result: Factorization, ax: Axes) -> None:
    peaks = result.components.max(axis=1, keepdims=True)
    shares = result.components / np.where(peaks > 0, peaks, 1)
    image = ax.imshow(shares, aspect="auto", cmap="Blues", interpolation="nearest", vmin=0)
    ax.figure.colorbar(image, ax=ax, label="share of the component's largest value")
    whole_ticks(ax.xaxis)
    whole_ticks(ax.yaxis)
    if result.names and len(result.names) <= _MOST_NAMED:
        name_ticks(ax.xaxis, result.names)
    ax.set(xlabel="column", ylabel="component")
