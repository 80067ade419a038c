"""Plots of results. Needs the extra ``plot``."""

from .._extras import needs_extra

with needs_extra("plot"):
    from ._draw import draw

__all__ = ["draw"]
