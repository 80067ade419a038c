"""Tells apart the forms in which users give a study area."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._types import Array
from .arrays import as_array
from .options import bound_pairs


class Shape(NamedTuple):
    """A window that is more than its bounds."""

    #: Each polygon is its outline and then its holes.
    polygons: list[list[Array]] | None = None
    mask: Array | None = None


def as_window(window: Any, bounds: Any, n_axes: int) -> tuple[Shape, Any]:
    """The shape, and the (low, high) pairs of a rectangle or a mask."""
    if window is None:
        return Shape(), bound_pairs(bounds)
    geometry = getattr(window, "__geo_interface__", window)
    if isinstance(geometry, Mapping):
        polygons = _polygons(geometry)
    elif isinstance(window, list | tuple) and bounds is None and n_axes == 2 and _is_rings(window):
        polygons = [[_ring(ring) for ring in window]]
    else:
        return _from_array(window, bounds, n_axes)
    if bounds is not None:
        raise ValueError("bounds go with a mask, and a polygon has its own; leave bounds out")
    return Shape(polygons), None


def _is_rings(window: Any) -> bool:
    return len(window) > 0 and as_array(window[0], "window").ndim == 2


def _is_binary(values: Array) -> bool:
    return values.ndim > 1 and bool(((values == 0) | (values == 1)).all())


def _from_array(window: Any, bounds: Any, n_axes: int) -> tuple[Shape, Any]:
    values = as_array(window, "window")
    if bounds is not None:
        if not _is_binary(values):
            raise ValueError(
                "with bounds, window must be a mask of True and False; "
                "leave bounds out for a rectangle or a polygon"
            )
        return Shape(mask=values != 0), bound_pairs(bounds)
    if np.asarray(window).dtype == bool or (values.shape[-1:] > (3,) and _is_binary(values)):
        raise ValueError("as a window, a mask needs bounds: pass its edges as [(low, high), ...]")
    if values.shape in ((2,), (n_axes, 2)):
        return Shape(), values.reshape(-1, 2)
    if values.ndim == 2 and values.shape[1] == 2:
        return Shape([[_ring(values)]]), None
    raise ValueError(
        f"window has shape {values.shape}; pass [(x_low, x_high), (y_low, y_high)], "
        "a polygon's vertices with shape (n_vertices, 2), or a mask with bounds"
    )


def _polygons(geometry: Mapping[str, Any] | None) -> list[list[Array]]:
    """The polygons of a GeoJSON object. Heights are dropped."""
    match geometry:
        case None:
            return []
        case {"type": "Polygon", "coordinates": rings}:
            return [[_ring(ring) for ring in rings]]
        case {"type": "MultiPolygon", "coordinates": polygons}:
            return [[_ring(ring) for ring in rings] for rings in polygons]
        case {"type": "Feature", "geometry": inner}:
            return _polygons(inner)
        case {"features": parts} | {"geometries": parts}:
            return [polygon for part in parts for polygon in _polygons(part)]
    raise ValueError(f"window must be a polygon, not a geometry of type {geometry.get('type')!r}")


def _ring(vertices: Any) -> Array:
    ring = as_array(vertices, "window").astype(np.float64, copy=False)
    if ring.ndim != 2 or ring.shape[1] not in (2, 3):
        raise ValueError(f"window has a ring of shape {ring.shape}; give each vertex as (x, y)")
    return ring
