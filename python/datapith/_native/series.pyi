from .._input.table import Table
from .._types import Fields

def series_dimension(x: Table, times: Table | None, **options: object) -> Fields: ...
