from .._input.table import Table
from .._types import Array, Fields

def select_features(x: Table, y: Array | None, **options: object) -> Fields: ...
