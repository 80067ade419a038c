import datapith as dp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import allow_unreliable, codes

pytestmark = allow_unreliable


@given(
    n_columns=st.sampled_from([1, 3, 12, 40]),
    dtype=st.sampled_from(["f8", "f4"]),
    step=st.integers(1, 400),
    seed=st.integers(0, 2**32),
)
def test_a_sliding_window_equals_the_batch_answer(n_columns, dtype, step, seed):
    rng = np.random.default_rng(seed)
    X = (rng.uniform(-1.1, 1.1, (2500, 1)) * rng.uniform(0.5, 1, n_columns)).round(2).astype(dtype)
    options = {"bounds": [(-1, 1)] * n_columns, "scales": [2, 5, 8, 10, 2000]}
    stream = dp.MorisitaStream(**options)
    stream.add(X[:500])
    for start in range(0, 4 * step, step):
        stream.add(X[start + 500 : start + 500 + step])
        stream.remove(X[start : start + step])
        batch = dp.morisita_dimension(X[start + step : start + step + 500], **options)
        result = stream.result()
        assert stream.dimension == result.dimension == pytest.approx(batch.dimension, abs=1e-12)
        assert result.curve.values == pytest.approx(batch.curve.values, abs=1e-12)
        assert result.interval == pytest.approx(batch.interval)
        assert stream.n_samples == batch.n_samples
        assert ("outside_window" in codes(result)) == ("outside_window" in codes(batch))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stream, X: stream.add([*X, [0.5, np.nan]]), "row 300, column 1 is NaN"),
        (lambda stream, X: stream.add(X[:, :1]), "have 1 column but the bounds have 2"),
        (lambda stream, X: stream.remove([*X[:9], [0.123, 0.456]]), "row 9 is not in the stream"),
        (lambda stream, X: stream.remove([X[0], [7, 7]]), "row 1 is not in the stream"),
    ],
)
def test_an_error_changes_nothing(change, message):
    X = np.random.default_rng(0).random((300, 2))
    stream = dp.MorisitaStream([(0, 1), (0, 1)], [3, 9, 5000])
    stream.add(X)
    before = stream.result().to_dict()
    with pytest.raises(ValueError, match=message):
        change(stream, X)
    assert stream.result().to_dict() == before


def test_single_rows_and_an_empty_stream():
    stream = dp.MorisitaStream([(0, 1), (0, 1)], [3, 9])
    stream.add([0.5, 0.5])
    stream.add([])
    assert stream.n_samples == 1
    stream.remove(np.array([0.5, 0.5]))
    assert np.isnan(stream.dimension)
    assert codes(stream.result()) == {"too_few_points"}


def test_an_error_late_in_a_long_update_changes_nothing():
    X = np.random.default_rng(0).random((100_000, 2))
    stream = dp.MorisitaStream([(0, 1), (0, 1)], [3, 9, 5000])
    stream.add(X[:3000])
    before = stream.result().to_dict()
    with pytest.raises(ValueError, match="row 100000, column 1 is NaN"):
        stream.add(np.vstack([X, [0.5, np.nan]]))
    assert stream.result().to_dict() == before
    stream.remove(X[:3000])
    with pytest.raises(ValueError, match="row 0 is not in the stream"):
        stream.remove(X[3000:3001])
