"""The spectrum of generalised dimensions."""

from dataclasses import dataclass

from .._notes import Note
from .._types import Array
from .base import Plottable, short_repr


@dataclass(frozen=True, eq=False)
class Spectrum(Plottable):
    """The Rényi dimensions over a range of q, and the multifractal quantities that follow.

    Attributes
    ----------
    q, dimensions : ndarray of shape (n_orders,)
        The orders as they were given, and D_q. NaN where the data cannot answer.
    low, high : ndarray of shape (n_orders,)
        The ends of nominal 95% intervals.
    tau, alpha, f_alpha : ndarray of shape (n_orders,)
        The mass exponent ``(q - 1) * D_q``, its derivative, and ``q * alpha - tau``.
    scales : ndarray of shape (n_scales,)
        The cells per axis that every q was fitted on.
    reliable : bool
        Whether every D_q can be trusted. If not, a note says why.
    notes : tuple of Note
    n_samples : int
    """

    q: Array
    dimensions: Array
    low: Array
    high: Array
    tau: Array
    alpha: Array
    f_alpha: Array
    scales: Array
    reliable: bool
    notes: tuple[Note, ...]
    n_samples: int

    def __repr__(self) -> str:
        ends = (f"{self.dimensions[i]:.3g} at q={self.q[i]:g}" for i in (0, -1))
        return short_repr(self, f"{' to '.join(ends)}, reliable={self.reliable}", self.notes)
