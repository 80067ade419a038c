from .._input.table import Table
from .._types import Array, Fields

def published_fit(
    x: Table,
    name: str,
    pointwise: bool,
    distances: Array | None,
    indices: Array | None,
    **options: object,
) -> Fields: ...
def published_fit_variances(variances: Array, **options: object) -> Fields: ...
def separability_dimensions(shares: list[float], alpha: float) -> list[float]: ...
