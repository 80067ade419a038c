"""The package's functions on Dask arrays and data frames, with the same options and results.

They run on Dask's threads, or on a cluster if a ``distributed.Client`` exists. Outputs with an
entry per row are Dask arrays. `n_jobs` is the number of threads for each chunk, by default one.

Notes
-----
Workers need the same version of datapith. `y` and `sample_weight` may be Dask collections or
arrays, and are matched to rows by position. Columns of one frame are computed together, so they
stay in step after a shuffle. Chunks may be empty or of unknown size, an error names its chunk, and
``to_dict()`` gives None for the outputs per row.

At most L rows are brought into one process: 2**21, or 2**27 values if that is less, but no fewer
than 2**17 rows. Above L rows:

- The number of distinct rows is an estimate if there are repeats, good to about 1%.
- `correlation_dimension`, and the other estimators with `theiler`, use a sample of L rows.
- `morisita_index` draws no envelope unless `n_simulations` is given.
- `select_representatives` chooses among 2**18 rows or more and the kept ones, and assigns a row to
  the nearest of any stratum. Without `size`, `indices` lists the cores of the sample, and
  `is_representative` marks them among all rows.
- Only the functions that take missing-value codes for gaps look for them.

Kinds, levels and codes are settled on some two million cells from all parts of the table, and
levels that those miss count as one rare level. Above 2**17 rows the start, rank and count of `nmf`
and `fuzzy_cmeans` come from a sample. `nmf` keeps twice `n_components` numbers per row on the
workers. A grid's cell whose number takes over two 64-bit words is known by a 128-bit hash.

With w columns and k clusters or components, the methods cost:

- Grids of up to 2**22 cells, and 4 per row of a chunk: 3 passes, and 1 for each further 2**22
  cells. They move 4 bytes per cell and chunk.
- Larger grids: 2 passes, and 1 for each scale or few. They move 20 bytes per occupied cell and
  chunk.
- Automatic grids and `select_features`: 2 or 3 passes, and a sample of at most 2**18 rows.
- `intrinsic_dimension`: 4 or 5 passes, up to 8 MB per chunk, and up to 400,000 rows once.
- Levina-Bickel and TwoNN: 4 or 5 passes, and by default 1 MB per chunk.
- `correlation_dimension`: 3 passes, and L rows.
- `fuzzy_cmeans`: 3 passes, and 1 per iteration. `nmf`: 5, and 1 or 2 per iteration. Both move 16kw
  bytes per chunk and iteration.
- `select_representatives`: 2 passes, 2 more with a `size`, and its sample.

On Linux, reading is faster if the workers' allocators keep freed memory, at the cost of some
hundreds of MB each: set ``MIMALLOC_PURGE_DELAY=-1``, and ``MALLOC_TRIM_THRESHOLD_`` and
``MALLOC_MMAP_THRESHOLD_`` to 1000000000.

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
