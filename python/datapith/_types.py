"""Type aliases that the public signatures share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
#: Anything that NumPy reads as an array, or a pandas, Polars or Arrow table.
TableLike: TypeAlias = Any
NanPolicy: TypeAlias = Literal["raise", "omit", "use"]
Metric: TypeAlias = Literal[
    "euclidean", "chebyshev", "manhattan", "cosine", "correlation", "precomputed"
]
Standardize: TypeAlias = bool | Literal["auto"]
#: For columns by name or position: "number", "category", "ordered", "date", "identifier" or "text".
Kinds: TypeAlias = Mapping[Any, str] | None
#: Values that stand for a gap: one, several, or such for each column; "auto"; or False for none.
MissingValues: TypeAlias = float | str | Iterable[float | str] | Mapping[Any, Any] | None
#: True for a bar on stderr, or a function of (stage, done, total).
Progress: TypeAlias = bool | Callable[[str, int, int], object]
#: What a native function returns: the fields of a result.
Fields: TypeAlias = dict[str, Any]
