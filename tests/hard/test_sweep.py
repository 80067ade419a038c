"""Every public function gives a right result or a clear error.

`EXAMPLES=2000 pytest tests/hard/test_sweep.py` looks further, and at random.
"""

import inspect
import os

import datapith as dp
import numpy as np
import pytest
from datapith import datasets
from hard.calls import CALLS, bits, sheet
from hard.strategies import LAYOUTS, WRONG, one_of, option_values, options_of, recipes
from hard.verdicts import check, outcome
from hypothesis import given, settings
from hypothesis import strategies as st
from support import allow_unreliable

pytestmark = allow_unreliable
every_call = pytest.mark.parametrize("name", CALLS)

EXAMPLES = int(os.environ.get("EXAMPLES", 0))


def test_the_table_has_every_public_function_and_option():
    functions = {name for name, _ in inspect.getmembers(dp, inspect.isfunction)}
    assert {name.split(".")[0] for name in CALLS} == functions | {"MorisitaStream"}
    for call in CALLS.values():
        for name in call.options:
            assert option_values(call, name) is not None


@every_call
@settings(max_examples=EXAMPLES or 25, derandomize=not EXAMPLES)
@given(recipe=recipes, layout=one_of(*LAYOUTS), data=st.data())
def test_any_table_and_options(name, recipe, layout, data):
    call, X = CALLS[name], recipe.table()[: 300 if CALLS[name].is_square else None]
    options = data.draw(options_of(call))
    plain = call.on(X, **options)
    table, *others = plain.args
    result = outcome(plain)
    if not isinstance(result, Exception):
        check(result, table, options)
    moved = LAYOUTS[layout](table)
    assert bits(outcome(lambda: call.function(moved, *others, **options))) == bits(result)
    assert np.array_equal(moved, table, equal_nan=True)


@pytest.mark.parametrize("name", [name for name in datasets.__all__ if name.islower()])
def test_data_sets(name):
    make = getattr(datasets, name)
    for n_samples in 1, 2, 50:
        assert len(data := make(n_samples).data) == n_samples
        assert np.isfinite(data).all()
    for wrong in 0, -1, 2.5, None, "text":
        with pytest.raises(ValueError, match="n_samples"):
            make(wrong)


@every_call
def test_arguments_of_the_wrong_kind(name):
    call = CALLS[name]
    run = call.on(sheet(120 if name == "series_dimension" else 40, 3))
    for value in WRONG:
        for option in call.options:
            error = outcome(lambda: run(**{option: value}))  # noqa: B023
            # A rectangle may be given as either.
            names = ("bounds", "window") if option == "bounds" else (option,)
            assert not isinstance(error, Exception) or any(x in str(error) for x in names), value
        if call.function.__module__.startswith("datapith"):
            for place in range(len(run.args)):
                arguments = [*run.args[:place], value, *run.args[place + 1 :]]
                outcome(lambda: call.function(*arguments))  # noqa: B023
