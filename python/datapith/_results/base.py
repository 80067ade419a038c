"""What all results share: notes, ``to_dict``, ``plot`` and the warning."""

import dataclasses
import math
import os
import sys
import warnings
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .._notes import Note, UnreliableWarning
from .._types import Fields, TableLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Result:
    """Base of the result dataclasses."""

    def to_dict(self) -> dict[str, Any]:
        """The public fields as plain values that JSON accepts. NaN and infinity become None."""
        fields: dict[str, Any] = _plain(self)
        return fields

    def _repr_html_(self) -> str:
        from .._presentation.html import for_notebook

        return for_notebook(self)


class Plottable(Result):
    """A result with something to see."""

    def plot(self, ax: "Axes | None" = None, *, X: TableLike = None) -> "Axes":
        """Draw the result and return the axes. See `datapith.plot.draw`. Needs matplotlib."""
        from ..plot import draw

        return draw(self, ax, X=X)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        public = (field.name for field in dataclasses.fields(value) if field.name[0] != "_")
        return {name: _plain(getattr(value, name)) for name in public}
    if isinstance(value, np.ndarray | np.generic):
        finite = value.dtype.kind in "biu" or (value.dtype.kind == "f" and np.isfinite(value).all())
        return value.tolist() if finite else _plain(value.tolist())
    if hasattr(value, "__dask_graph__"):
        return None
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


_Frozen = TypeVar("_Frozen", bound=Result)


def from_fields(cls: type[_Frozen], fields: Fields) -> _Frozen:
    """A frozen dataclass without its constructor, which takes longer than a small estimate."""
    result = object.__new__(cls)
    object.__setattr__(result, "__dict__", fields)
    return result


def with_notes(fields: Fields, earlier: tuple[Note, ...] = (), warns: bool = True) -> Fields:
    """Turn a native result's notes into `Note` objects, and warn if it is unreliable."""
    fields["notes"] = notes = earlier + tuple(Note(*note) for note in fields["notes"])
    if warns and not fields.get("reliable", True):
        _warn_caller("Unreliable result. " + " ".join(note.message for note in notes))
    return fields


def _warn_caller(message: str) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UnreliableWarning, stacklevel=level)


def short_repr(result: object, summary: str, notes: tuple[Note, ...] = ()) -> str:
    """A result's ``repr``: its class, a summary and the codes of its notes."""
    codes = f", notes={[note.code for note in notes]}" if notes else ""
    return f"{type(result).__name__}({summary}{codes})"
