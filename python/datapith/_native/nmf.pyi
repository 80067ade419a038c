from .._input.sparse import Sparse
from .._input.table import Table
from .._types import Array, Fields

def nmf(
    x: Table | Sparse,
    n_components: int | None,
    start: tuple[Array, Array] | None,
    **options: object,
) -> Fields: ...
def consensus_nmf(x: Table | Sparse, n_components: int, **options: object) -> Fields: ...
def nmf_weights(x: Table | Sparse, components: Array, **options: object) -> Array: ...
def similarity_nmf(
    similarity: Table | Sparse,
    n_components: int,
    orthogonal: bool,
    init: Array | None,
    **options: object,
) -> Fields: ...
