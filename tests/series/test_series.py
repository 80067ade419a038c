import pickle
from itertools import accumulate

import datapith as dp
import numpy as np
import pytest
from datapith.datasets import henon, lorenz
from support import allow_unreliable, codes

T = np.arange(20_000)
NOISE = np.random.default_rng(0).normal(size=len(T))
LORENZ = lorenz(len(T), step=0.01).data[:, 0]


def orbit(step, inputs):
    return np.fromiter(accumulate(inputs, step, initial=0.3), float)


def rossler():
    x, y, z, xs = 1.0, 1.0, 0.0, []
    for _ in range(220_000):
        x -= 0.01 * (y + z)
        y += 0.01 * (x + 0.2 * y)
        z += 0.01 * (0.2 + z * (x - 5.7))
        xs.append(x)
    return np.array(xs[20_000::10])


SIGNALS = {
    "lorenz": (lambda: LORENZ, 2.05, 0.1),
    "lorenz, all channels": (lambda: lorenz(len(T), step=0.002).data, 2.05, 0.2),
    "lorenz, 2% noise": (lambda: LORENZ + 0.02 * LORENZ.std() * NOISE, 2.05, 0.15),
    "lorenz, 3000 values": (lambda: LORENZ[:3000], 2.05, 0.2),
    "lorenz, a spike": (lambda: np.where(T == 500, 1e9, LORENZ), 2.05, 0.1),
    "henon": (lambda: henon(len(T)).data[:, 0], 1.22, 0.06),
    "rossler": (rossler, 1.9, 0.2),
    "logistic": (lambda: orbit(lambda x, _: 3.99 * x * (1 - x), T), 1, 0.1),
    "sine": (lambda: np.sin(0.1 * T), 1, 0.03),
    "sine of period 100": (lambda: np.sin(2 * np.pi * T / 100), 1, 0.05),
    "two sines": (lambda: np.sin(0.1 * T) + np.sin(0.1 * 2**0.5 * T), 2, 0.1),
    "two other sines": (lambda: np.sin(0.05 * T) + 0.7 * np.sin(0.0809017 * T), 2, 0.2),
}


@pytest.mark.parametrize("name", SIGNALS)
def test_known_dimensions(name):
    signal, dimension, tolerance = SIGNALS[name]
    result = dp.series_dimension(signal())
    assert result.saturates
    assert result.dimension == pytest.approx(dimension, abs=tolerance)


@pytest.mark.parametrize("n_values", [300, 2000, 20_000])
@pytest.mark.parametrize("memory", [0, 0.95, 0.995, 1])
def test_noise_is_unreliable(memory, n_values):
    with pytest.warns(dp.UnreliableWarning):
        result = dp.series_dimension(orbit(lambda x, kick: memory * x + kick, NOISE[:n_values]))
    if memory <= 0.95 and n_values == 20_000:
        assert "no_saturation" in codes(result)
        assert np.isnan(result.dimension)
        np.testing.assert_allclose(result.dimensions[:3], [1, 2, 3], atol=0.15)


def test_type_units_and_threads_do_not_matter():
    x = np.round(6 * LORENZ + 128).astype(np.uint8)
    result = pickle.loads(pickle.dumps(dp.series_dimension(x, n_jobs=1)))
    assert result.dimension == pytest.approx(2.05, abs=0.1)
    assert dp.series_dimension(x.astype(float), n_jobs=2).to_dict() == result.to_dict()
    for unit in (1e-300, 1e300):
        assert dp.series_dimension(unit * x).dimension == pytest.approx(result.dimension, abs=0.01)


def test_gaps_keep_the_timing():
    result = dp.series_dimension(np.where(NOISE > 2, np.nan, LORENZ), nan_policy="omit")
    assert result.dimension == pytest.approx(2.05, abs=0.1)
    assert codes(result) == {"missing"}


@allow_unreliable
def test_one_embedding_cannot_show_saturation():
    result = dp.series_dimension(NOISE, embedding_dimensions=3, lag=2, theiler=5)
    assert result.dimension == pytest.approx(3, abs=0.15)
    assert (result.saturates, result.reliable, result.lag, result.theiler) == (False, False, 2, 5)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (np.ones(500), {}, "constant"),
        (NOISE[:20], {}, "too short"),
        (NOISE[None], {}, "one row per time"),
        (NOISE, {"lag": 2**62}, "too short"),
        (NOISE, {"lag": 0}, "at least 1"),
        (NOISE, {"embedding_dimensions": [0]}, "from 1 to 64"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        dp.series_dimension(x, **options)
