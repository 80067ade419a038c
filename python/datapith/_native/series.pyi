from .._input.table import Table
from .._types import Fields

def series_dimension(x: Table, **options: object) -> Fields: ...
