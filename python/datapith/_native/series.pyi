from .._input import Table
from .._types import Fields

def series_dimension(x: Table, **options: object) -> Fields: ...
