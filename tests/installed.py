"""Runs the main job on an installed wheel that has only its required dependencies."""

import datapith as dp
from datapith.datasets import butterfly

table = butterfly()
summary = dp.summarize(table.data)
print(dp.__file__, dp.simd_level(), summary, sep="\n")
assert summary.dimension.n_components == dp.morisita_dimension(table).n_components == 3
assert len(summary.features.selected) == 3
assert len(summary.representatives.indices) > 0
