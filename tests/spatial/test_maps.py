"""Borders, rounded coordinates, strays, and points on the globe."""

import datapith as dp
import numpy as np
import pandas as pd
import pytest
from support import codes


def on_globe(n_points, west, east, south, north, seed=0):
    rng = np.random.default_rng(seed)
    heights = rng.uniform(*np.sin(np.radians([south, north])), n_points)
    return np.c_[rng.uniform(west, east, n_points), np.degrees(np.arcsin(heights))]


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-3, 7), (1e4, 5e6)])
def test_points_lie_in_their_own_hull(scale, offset, dtype):
    hull = pytest.importorskip("scipy.spatial").ConvexHull
    for seed in range(20):
        points = (np.random.default_rng(seed).normal(size=(300, 2)) * scale + offset).astype(dtype)
        outline = points[hull(points.astype(float) - offset).vertices]
        assert dp.morisita_index(points, window=outline, n_simulations=0).n_samples == 300


def test_the_border_of_a_box_a_hole_and_a_mask_is_inside():
    nodes = np.indices((31, 31)).reshape(2, -1).T * 0.1
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    ring = np.pad([[False]], 1, constant_values=True)
    for options, n_inside in [
        ({"window": (0, 3)}, 31**2),
        ({"window": [3 * square, square + 1]}, 31**2 - 81),
        ({"window": ring, "bounds": (0, 3)}, 31**2 - 81),
    ]:
        assert dp.morisita_index(nodes, n_simulations=0, **options).n_samples == n_inside


@pytest.mark.parametrize("window", [None, (0, 1)])
@pytest.mark.parametrize("rounding", [np.round, np.floor])
def test_rounded_random_points_are_random(rounding, window):
    def pattern(seed):
        points = rounding(10 * np.random.default_rng(seed).random((2000, 2))) / 10
        return dp.morisita_index(points, window=window, n_simulations=39, random_state=seed).pattern

    assert sum(pattern(seed) != "random" for seed in range(100)) <= 11


def test_rounded_clusters_are_still_found():
    rng = np.random.default_rng(0)
    points = rng.random((30, 2))[rng.integers(30, size=2000)] + rng.normal(0, 0.05, (2000, 2))
    result = dp.morisita_index(points.round(1) % 1, window=(0, 1), n_simulations=99)
    assert (result.pattern, codes(result)) == ("clustered", {"quantised"})


def test_a_verdict_that_rests_on_empty_corners_is_unreliable():
    triangle = np.random.default_rng(0).dirichlet([1, 1, 1], 500)[:, :2]
    with pytest.warns(dp.UnreliableWarning, match="study area"):
        dp.morisita_index(triangle)


def test_a_far_stray_is_named():
    points = np.r_[np.random.default_rng(0).random((500, 2)), [[-9999, 0.5]]]
    with pytest.warns(dp.UnreliableWarning, match="-9999"):
        dp.morisita_index(points)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"window": [(-60, 60), (0, 85)]},
        {"window": [(-60, 0), (60, 0), (0, 85)]},
        {"window": np.tri(12, dtype=bool), "bounds": [(-60, 60), (0, 85)]},
    ],
)
def test_uniform_points_of_the_globe_are_random(options):
    points = on_globe(4000, -60, 60, 0, 85)
    result = dp.morisita_index(points, lonlat=True, n_simulations=199, **options)
    assert result.pattern == "random"
    np.testing.assert_allclose(result.index[:6], 1, atol=0.02)
    assert dp.morisita_index(points, n_simulations=199, **options).pattern == "clustered"


def test_lengths_are_in_kilometres():
    window = [(10, 11), (59.5, 60.5)]
    result = dp.morisita_index(on_globe(200, 10, 11, 59.5, 60.5), window=window, lonlat=True)
    np.testing.assert_allclose(result.cell_diagonal * result.scales, np.hypot(55.6, 111.2), 1e-3)


def test_the_antimeridian_is_no_edge():
    points = on_globe(1000, 170, 190, -20, -10)
    wrapped = np.c_[(points[:, 0] + 180) % 360 - 180, points[:, 1]]
    for window in (None, [(170, -170), (-20, -10)]):
        results = [dp.morisita_index(p, window=window, lonlat=True) for p in (points, wrapped)]
        np.testing.assert_allclose(results[0].index, results[1].index)
        assert results[1].n_samples == 1000


def test_a_frame_may_have_the_latitude_first():
    points = on_globe(500, 100, 140, -40, 0)
    frame = pd.DataFrame({"decimalLatitude": points[:, 1], "decimalLongitude": points[:, 0]})
    expected = dp.functional_morisita(points, points[:, 0], lonlat=True, n_simulations=39)
    result = dp.functional_morisita(frame, points[:, 0], lonlat=True, n_simulations=39)
    assert result.to_dict() == expected.to_dict()
    with pytest.raises(ValueError, match="longitude first"):
        dp.morisita_index(points[:, ::-1], lonlat=True)


def test_the_result_carries_its_map_in_the_users_units():
    points, window = on_globe(20_000, 0, 40, 30, 70), [(0, 30), (40, 30), (0, 70)]
    options = {"window": window, "lonlat": True, "n_simulations": 0}
    drawn = dp.functional_morisita(points, points[:, 1], **options)._map
    assert 2000 < len(drawn.rows) <= 4096
    np.testing.assert_array_equal(drawn.points, points[drawn.rows])
    np.testing.assert_array_equal(drawn.values, drawn.points[:, 1])
    np.testing.assert_array_equal([drawn.low, drawn.high], [(0, 30), (40, 70)])
    np.testing.assert_array_equal(drawn.polygons[0][0], window)
