from .._input.table import Table
from .._types import Array, Fields

def fuzzy_cmeans(
    x: Table,
    n_clusters: int | None,
    init: Array | None,
    sample_weight: Array | None,
    **options: object,
) -> Fields: ...
def fuzzy_memberships(x: Table, centers: Array, **options: object) -> Fields: ...
