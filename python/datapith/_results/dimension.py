"""The result of every estimator of dimension."""

from dataclasses import dataclass

from .._notes import Note
from .._types import Array, Fields
from .base import Plottable, Result, from_fields, short_repr, with_notes


@dataclass(frozen=True, eq=False)
class Curve(Result):
    """A statistic against scale.

    Attributes
    ----------
    scales : ndarray of shape (n_scales,)
        Cells per axis for grid methods, and distances for the others.
    values : ndarray of shape (n_scales,)
        The method's statistic at each scale.
    used : ndarray of bool, shape (n_scales,)
        Whether the estimate rests on each scale.
    """

    scales: Array
    values: Array
    used: Array

    def __repr__(self) -> str:
        return short_repr(self, f"{len(self.scales)} scales, {self.used.sum()} used")


@dataclass(frozen=True)
class Detail(Result):
    """The dimension when some of the table's variation is ignored.

    Attributes
    ----------
    ignored : float
        The share of the variance that is ignored, such as 0.05.
    dimension : int
        How many quantities rebuild the rest.
    """

    ignored: float
    dimension: int


@dataclass(frozen=True, eq=False)
class Dimension(Plottable):
    """An estimate of intrinsic dimension, with its evidence. ``float(result)`` is `dimension`.

    Attributes
    ----------
    dimension : float
        The answer. NaN when the data cannot give one, and then a note says why.
    estimate : float
        The same, never rounded to a whole number. It is the one to compare between tables.
    standard_error : float
        How much `estimate` varies between samples of this size. It leaves out bias, which
        `interval` allows for. NaN if the method gives none.
    interval : (float, float)
        The low and high ends of a nominal 95% interval.
    reliable : bool
        Whether the estimate can be trusted. If not, a note says why.
    notes : tuple of Note
        What was done to the data, and what limits the estimate.
    method : str
        The estimator's name.
    n_samples : int
        The number of rows that the estimate describes.
    curve : Curve or None
        The curve that the estimate was read from, if the method has one.
    n_components : int or None
        The nearest whole number, at least 1, to hand to Isomap or UMAP. None for NaN.
    categories : ndarray of int
        The positions of the columns that `intrinsic_dimension` set aside as categories.
    details : tuple of Detail
        The dimension at each level of detail, coarsest first, from `intrinsic_dimension`.
    """

    dimension: float
    estimate: float
    standard_error: float
    interval: tuple[float, float]
    reliable: bool
    notes: tuple[Note, ...]
    method: str
    n_samples: int
    curve: Curve | None
    n_components: int | None
    categories: Array
    details: tuple[Detail, ...]

    def __float__(self) -> float:
        return self.dimension

    def __repr__(self) -> str:
        low, high = self.interval
        summary = (
            f"{self.dimension:.3g}, interval=({low:.3g}, {high:.3g}), "
            f"reliable={self.reliable}, method={self.method!r}"
        )
        return short_repr(self, summary, self.notes)


def as_dimension(
    fields: Fields, earlier: tuple[Note, ...] = (), warns: bool = True, columns: Array | None = None
) -> Dimension:
    """The result from a native function's fields, and the input's own notes and `columns`."""
    if columns is not None:
        fields["categories"] = columns[fields["categories"]]
    if fields["curve"] is not None:
        fields["curve"] = from_fields(Curve, fields["curve"])
    fields["details"] = tuple(Detail(*each) for each in fields["details"])
    return from_fields(Dimension, with_notes(fields, earlier, warns))
