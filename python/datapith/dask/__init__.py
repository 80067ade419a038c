"""The package's functions on Dask arrays and data frames, with the same options and results.

They run on Dask's threads, or on a cluster if a ``distributed.Client`` exists. Outputs with an
entry per row are Dask arrays. `n_jobs` is the number of threads for each chunk, by default one.

Examples
--------
>>> import dask.array as da
>>> import datapith.dask as dpd
>>> X = da.random.default_rng(0).random((100_000, 3), chunks=(25_000, 3))
>>> dpd.morisita_dimension(X, scales=range(5, 26)).n_components
3
"""

from .._extras import needs_extra

with needs_extra("dask"):
    from ._methods import *
    from ._methods import __all__ as __all__
