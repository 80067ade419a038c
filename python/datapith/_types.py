"""Type aliases that the public signatures share."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
#: Anything that NumPy reads as an array, or a pandas, Polars or Arrow table.
TableLike: TypeAlias = Any
NanPolicy: TypeAlias = Literal["raise", "omit"]
#: True for a bar on stderr, or a function of (stage, done, total).
Progress: TypeAlias = bool | Callable[[str, int, int], object]
#: What a native function returns: the fields of a result.
Fields: TypeAlias = dict[str, Any]
