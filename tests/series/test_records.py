"""Flat runs, gaps and repeated times."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from datapith.datasets import lorenz
from support import codes, shared_path

X = lorenz(20_000, step=0.01).data[:, 0]
TIMES = pd.date_range("2020-01-01", periods=len(X), freq="min")
RNG = np.random.default_rng(0)


def message(result, code):
    return next(note.message for note in result.notes if note.code == code)


@pytest.mark.parametrize(
    "filling",
    [0, -999, X[4999], np.linspace(X[5000], X[6999], 2000), RNG.normal(0, 0.02, 2000)],
    ids=["zero", "code", "held", "interpolated", "idle"],
)
def test_a_flat_run_is_left_out_and_named(filling):
    x = X.copy()
    x[5000:7000] = filling
    result = dp.series_dimension(x)
    assert result.dimension == pytest.approx(2.05, abs=0.1)
    assert "1 flat run (rows " in message(result, "flat_runs")
    if np.ndim(filling) == 0 and filling <= 0:
        assert "to 6999" in message(result, "flat_runs")


def test_many_short_dropouts():
    result = dp.series_dimension(np.where(np.arange(len(X)) % 500 < 30, 0, X))
    assert result.dimension == pytest.approx(2.05, abs=0.1)
    assert codes(result) == {"flat_runs"}


def test_rounding_makes_no_flat_runs():
    assert codes(dp.series_dimension(np.round(4 * X))) == set()


def test_gaps_in_the_timestamps_part_the_vectors():
    kept = RNG.random(len(X)) > 0.05
    result = dp.series_dimension(pd.Series(X, TIMES)[kept])
    assert result.dimension == pytest.approx(2.05, abs=0.1)
    assert codes(result) == {"time_gaps"}


def test_rows_are_put_in_the_order_of_their_times():
    frame = pd.DataFrame({"when": TIMES, "x": X}).sample(frac=1, random_state=0)
    expected = dp.series_dimension(X).dimension
    assert dp.series_dimension(frame).dimension == expected
    for times in (frame.when, frame.when.to_numpy(), list(frame.when)):
        assert dp.series_dimension(frame.x, times=times).dimension == expected
    assert dp.series_dimension(frame.x, times=frame.index).dimension == expected
    assert dp.series_dimension(frame.assign(when=frame.index), times="when").dimension == expected


def test_several_records_in_one_column_are_unreliable():
    frame = pd.DataFrame({"when": TIMES[:10_000].append(TIMES[:10_000]), "x": X})
    with pytest.warns(dp.UnreliableWarning, match="rows 0 and 10000 are both at 2020-01-01 00:00"):
        assert "repeated_times" in codes(dp.series_dimension(frame))
    assert dp.series_dimension(frame.x, times=False).reliable


def test_the_stations_of_the_weather_table_are_named():
    weather = pd.read_csv(shared_path("data/mixed/nyc_weather.csv"))
    with pytest.warns(dp.UnreliableWarning, match='Repeated timestamps in column "time_hour"'):
        dp.series_dimension(weather[["time_hour", "temp"]], nan_policy="omit")


def test_uneven_times_are_unreliable():
    with pytest.warns(dp.UnreliableWarning, match="not evenly spaced"):
        dp.series_dimension(X, times=RNG.exponential(size=len(X)).cumsum())


@pytest.mark.parametrize(
    ("times", "error"),
    [(np.arange(5), "one time for each"), (np.ones(len(X)), "no two different times")],
)
def test_bad_times_are_named(times, error):
    with pytest.raises(ValueError, match=error):
        dp.series_dimension(X, times=times)
