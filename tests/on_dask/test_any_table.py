"""On any table and options, chunks give the answer of memory, or both give a clear error."""

import dask.array as da
import datapith.dask as dpd
import numpy as np
import pytest
from hard.calls import CALLS, fields
from hard.strategies import options_of, recipes
from hard.verdicts import outcome
from hypothesis import given, settings
from hypothesis import strategies as st
from support import allow_unreliable

pytestmark = allow_unreliable


# Fuzzy c-means on chunks adds up in another order, and degenerate tables magnify that.
@pytest.mark.parametrize("name", [name for name in dpd.__all__ if name != "fuzzy_cmeans"])
@settings(max_examples=12, derandomize=True)
@given(recipe=recipes, n_chunks=st.integers(1, 4), data=st.data())
def test_any_table_and_options(name, recipe, n_chunks, data):
    plain = CALLS[name].on(recipe.table(), **data.draw(options_of(CALLS[name])))
    table, *others = plain.args
    chunked = da.from_array(table, chunks=(max(1, len(table) // n_chunks), -1))
    expected = outcome(plain)
    try:
        found = getattr(dpd, name)(chunked, *others, **plain.keywords)
    except (ValueError, TypeError):
        if isinstance(expected, Exception):
            return
        raise
    assert not isinstance(expected, Exception)
    for (field, own), (_, other) in zip(fields(found), fields(expected), strict=True):
        np.testing.assert_array_equal(np.asarray(own), np.asarray(other), err_msg=field)
