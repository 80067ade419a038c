from .._types import Array

def read_lines(
    text: Array, width: int, separator: int, decimal: int, *, n_jobs: int | None
) -> tuple[Array, bytes, bytes] | None: ...
