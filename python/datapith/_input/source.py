"""One column of a user's table, whichever library holds it."""

from typing import Any, Literal, TypeAlias

import numpy as np

from .._types import Array
from .cells import PROBED_CELLS

#: What a column's type says of it. "cells" are text or objects, and have to be looked at.
Storage: TypeAlias = Literal[
    "number", "single", "truth", "category", "ordered", "date", "duration", "cells"
]
_STORAGES: dict[str, Storage] = {"b": "truth", "M": "date", "m": "duration"}


class Source:
    """A column that NumPy holds. `frames.SeriesSource` does the same for data frames."""

    def __init__(self, values: Array) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    def storage(self) -> Storage:
        dtype = self._values.dtype
        if dtype.kind in "iuf" and self._values.ndim == 1:
            return "single" if dtype == np.float32 else "number"
        return _STORAGES.get(dtype.kind, "cells")

    def numbers(self) -> Array:
        """A column of numbers or truth values, with NaN at its gaps."""
        return self._values

    def cells(self) -> Array:
        """Any column as an array. Dates are on their own wall clock."""
        return self._values

    def probe(self) -> Array:
        """A few evenly spread cells."""
        return self._values[:: max(1, len(self) // PROBED_CELLS)]

    def items(self) -> list[Any]:
        """The cells as Python's own objects."""
        items: list[Any] = self._values.tolist()
        return items

    def factorize(self) -> tuple[Array, list[Any]]:
        """Each cell's place among the labels, and those. A gap is -1, or has a label of its own."""
        places: dict[Any, int] = {}
        items = (None if item != item else item for item in self.items())
        codes = (places.setdefault(item, len(places)) for item in items)
        return np.fromiter(codes, np.intp, len(self)), list(places)
