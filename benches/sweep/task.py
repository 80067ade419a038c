"""What the sweep knows of a function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Call = Callable[[Any], Any]
Shapes = Callable[[int, int], bool]


@dataclass(frozen=True)
class Task:
    """A function through one interface, with the peers that do its job."""

    name: str
    ours: Call
    peers: Mapping[str, Call]
    #: The rows and columns that the task suits and that some peer gets through in seconds.
    suits: Shapes
    n_cases: int
    #: Whether our answer (first) agrees with a peer's. None where the methods differ.
    agree: Callable[[Any, Any], bool] | None = None
    #: Turns a table into what both sides are given. It is not timed.
    prepare: Call = lambda X: X
    #: For the peers that are hopeless on some shapes, those on which they are tried.
    tried_on: Mapping[str, Shapes] | None = None
    #: Whether `ours` returns its own best time, in place of an answer.
    times_itself: bool = False


def on_arrays(peers: Mapping[str, Call]) -> dict[str, Call]:
    """Most peers take only arrays of floats, so the conversion is part of their time."""
    return {name: lambda X, peer=peer: peer(floats(X)) for name, peer in peers.items()}  # type: ignore[misc]


def floats(X: Any) -> Any:
    X = np.asarray(X)
    return X if X.dtype.kind == "f" else X.astype(float)
