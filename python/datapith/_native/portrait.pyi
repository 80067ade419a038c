from .._input.table import Table
from .._types import Array, Fields
from .representatives import Model

def map_rows(x: Table, model: Model, marked: list[int], **options: object) -> Fields: ...
def unusual_rows(
    x: Table, model: Model, count: int, **options: object
) -> list[tuple[int, float, list[tuple[int, float]]]]: ...
def target_trends(
    x: Table, columns: list[int], y: Array, is_category: bool, **options: object
) -> list[list[Fields]]: ...
