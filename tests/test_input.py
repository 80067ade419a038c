"""Any real array gives the right answer, and anything else an error with a place and a remedy."""

import datapith as dp
import numpy as np
import pytest
from datapith import _native
from datapith._input.table import Table
from support import allow_unreliable, codes

pytestmark = allow_unreliable
X = np.random.default_rng(0).integers(100, size=(500, 5)).astype(float)


def curve(values, **options):
    return dp.morisita_dimension(values, scales=[2, 3, 5], **options).curve.values.tolist()


def unaligned(values):
    records = np.zeros(len(values), [("flag", "u1"), ("values", "f8", values.shape[1])])
    records["values"] = values
    return records["values"]


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    "dtype", [*np.typecodes["AllInteger"], *np.typecodes["Float"], ">f8", ">f4", ">i2", object]
)
def test_any_real_dtype(dtype):
    assert curve(X.astype(dtype)) == curve(X)


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        lambda X: X[::-1],
        lambda X: X[:, ::-1],
        lambda X: np.repeat(np.repeat(X, 2, axis=0), 3, axis=1)[::2, ::3],
        unaligned,
        read_only,
        np.ma.masked_array,
        np.ndarray.tolist,
    ],
)
def test_any_layout(layout):
    assert curve(layout(X)) == curve(X)


def test_booleans_broadcasts_single_columns_and_memory_maps(tmp_path):
    assert curve(X > 50) == curve((X > 50) * 1.0)
    assert curve(np.broadcast_to(X[:, :1], X.shape)) == curve(np.repeat(X[:, :1], 5, axis=1))
    assert curve(X[:, 0]) == curve(X[:, :1])
    np.save(tmp_path / "x.npy", X)
    assert curve(np.load(tmp_path / "x.npy", mmap_mode="r")) == curve(X)


def test_the_extension_refuses_an_unaligned_array():
    with pytest.raises(ValueError, match="not aligned"):
        _native.morisita_dimension(Table(unaligned(X)))


def with_cell(value, dtype=float):
    values = X.astype(dtype)
    values[7, 2] = value
    return values


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        (with_cell(np.nan), ValueError, 'row 7, column 2 is NaN.*nan_policy="omit"'),
        (np.asfortranarray(with_cell(np.nan, "f4")), ValueError, "row 7, column 2 is NaN"),
        (with_cell(None, object), ValueError, "row 7, column 2 is NaN"),
        (with_cell(-np.inf), ValueError, "row 7, column 2 is -inf; replace it"),
        (with_cell(1j, complex), TypeError, "complex number at row 7, column 2; pass X.real"),
        (with_cell("n/a", object).tolist(), TypeError, "'n/a' at row 7, column 2.*convert it"),
        (X.astype(str), TypeError, "text.*row 0, column 0.*astype"),
        ([[1, 2], [3, 4], [5]], ValueError, "ragged: row 2 has 1 values"),
        (np.empty((0, 3)), ValueError, r"empty \(0 rows, 3 columns\)"),
        (np.empty((3, 0))[::-1], ValueError, r"empty \(3 rows, 0 columns\)"),
        (np.ones((4, 4, 4)), ValueError, r"shape \(4, 4, 4\).*reshape"),
        (np.broadcast_to(1.0, (2**31, 2)), ValueError, "the limit is 2147483647"),
    ],
)
def test_bad_input_names_the_place_and_the_remedy(values, error, message):
    with pytest.raises(error, match=message):
        dp.morisita_dimension(values)


def test_missing_rows_are_left_out_on_request():
    assert curve(with_cell(np.nan), nan_policy="omit") == curve(np.delete(X, 7, axis=0))
    assert "missing" in codes(dp.morisita_dimension(with_cell(np.nan), nan_policy="omit"))
    with pytest.raises(ValueError, match="is inf"):
        curve(with_cell(np.inf), nan_policy="omit")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 1}, "order must be from 2 to 1000, not 1"),
        ({"order": -2}, "order must be a whole number that is not negative, not -2"),
        ({"order": 2.5}, "order must be a whole number, not 2.5"),
        ({"scales": 5}, "scales must be a sequence, not 5"),
        ({"scales": [5]}, "scales must list from 2"),
        ({"scales": [0, 5]}, "scales are cells per axis, from 1"),
        ({"scales": [0.1, 0.2]}, "each item of scales must be a whole number, not 0.1"),
        ({"scales": [5, 6, 5]}, "scales lists 5 twice"),
        ({"scales": range(1, 10**15)}, "scales has over"),
        ({"bounds": [(0, 1), (0, 1)]}, "for each of the 5 columns, not 2"),
        ({"bounds": (1, 0)}, r"low < high, but column 0 has \(1, 0\)"),
        ({"bounds": (200, 300)}, "no row lies inside"),
        ({"nan_policy": "drop"}, r'nan_policy must be one of \["raise", "omit", "use"\]'),
        ({"random_state": "x"}, "random_state must be a whole number"),
        ({"n_jobs": 0}, "n_jobs must be from 1"),
        ({"progress": "yes"}, "progress must be True, False or a function"),
    ],
)
def test_impossible_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dp.morisita_dimension(X, **options)


def test_q_must_be_finite():
    with pytest.raises(ValueError, match="q must be a finite number"):
        dp.renyi_dimension(X, q=np.nan)
