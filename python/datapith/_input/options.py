"""Options that may be given as one item or as several. The extension checks the items."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def as_several(option: Any) -> Any:
    """One number or name as a list of one. None and collections stay as they are."""
    return [option] if np.isscalar(option) else option


def bound_pairs(bounds: Any) -> Any:
    """One (low, high) pair as a list of one."""
    is_pair = isinstance(bounds, Sequence | np.ndarray) and any(map(np.isscalar, bounds[:1]))
    return [bounds] if is_pair else bounds
