from .._input.table import Table
from .._types import Array

def survey_chunk(x: Table, side: Array | None, **options: object) -> bytes: ...
def map_chunk(
    request: bytes,
    x: Table,
    side: Array | None,
    place: tuple[int, int],
    state: bytes,
    **options: object,
) -> tuple[list[bytes], bytes]: ...
def merge_parts(request: bytes, parts: list[bytes]) -> bytes: ...
