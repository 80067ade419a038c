"""Mixed tables, beside the same shape in complete numbers. A target of 0.5 is twice that time."""

from typing import Any

import datapith as dp
import numpy as np

from ..job import Job

_LEVELS = (2, 2, 3, 4, 5, 7, 12, 30, 100, 1000)


def twins(n_rows: int, dtype: str) -> dict[str, Any]:
    """Five dimensions curved through 30 columns, and the same with 5% gaps and ten columns cut into
    levels of that `dtype`."""
    import pandas as pd

    rng = np.random.default_rng(0)
    values = np.sin(rng.uniform(-1, 1, (n_rows, 5)) @ rng.normal(size=(5, 30)) / 2)
    numbers, mixed = pd.DataFrame(values).add_prefix("c"), {}
    for j, (name, column) in enumerate(numbers.items()):
        if j % 3 == 0:
            labels = [f"level {i}" for i in range(_LEVELS[j // 3])]
            column = pd.cut(column, len(labels), labels=labels, ordered=False).astype(dtype)
        mixed[name] = column.mask(rng.random(n_rows) < 0.05)
    return {"numbers": numbers, "mixed": pd.DataFrame(mixed)}


JOBS = [
    Job(
        f"tables-summarize-1000000x30-{name}",
        lambda dtype=dtype: twins(1_000_000, dtype),
        lambda tables: dp.summarize(tables["mixed"]),
        {"complete numbers": lambda tables: dp.summarize(tables["numbers"])},
        lambda ours, plain: (
            ours.n_samples == plain.n_samples
            and abs(ours.dimension.dimension - plain.dimension.dimension) <= 1
        ),
        target=0.5,
    )
    for name, dtype in [("categorical", "category"), ("text", "string")]
]
