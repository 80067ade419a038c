from .._input.table import Table
from .._types import Fields

def screen(x: Table, **options: object) -> Fields: ...
