import datapith as dp
import numpy as np
import pytest
from support import codes

ANGLES = np.linspace(0, 2 * np.pi, 720, endpoint=False)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
TRIANGLE = [(-1, -1), (1, -1), (-1, 1)]
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
CENTERS = np.linspace(-1, 1, 100, endpoint=False) + 0.01
WINDOWS = {
    "triangle": {"window": TRIANGLE},
    "disc": {"window": CIRCLE},
    "ring": {"window": [CIRCLE, CIRCLE / 2]},
    "mask": {"window": np.hypot(CENTERS[:, None], 2 * CENTERS) < 1, "bounds": (-1, 1)},
}


def uniform(n_points, seed=0, n_axes=2):
    return np.random.default_rng(seed).uniform(-1, 1, (n_points, n_axes))


@pytest.mark.parametrize("name", WINDOWS)
def test_uniform_points_score_one(name):
    result = dp.morisita_index(uniform(10_000), n_simulations=199, **WINDOWS[name])
    np.testing.assert_allclose(result.index, 1, atol=0.08)
    assert (result.low < 1).all()
    assert (result.high > 1).all()
    assert (result.pattern, codes(result)) == ("random", {"outside_window"})


@pytest.mark.parametrize("name", WINDOWS)
def test_one_random_pattern_in_twenty_is_rejected(name):
    options = {"scales": [3, 12], "n_simulations": 39, **WINDOWS[name]}
    verdicts = np.array(
        [
            dp.morisita_index(uniform(400, seed), random_state=seed, **options).verdicts
            for seed in range(1000)
        ]
    )
    np.testing.assert_allclose((verdicts != "random").mean(axis=0), 0.05, atol=0.02)


@pytest.mark.parametrize("seed", range(10))
def test_polygons_match_shapely(seed):
    shapely = pytest.importorskip("shapely")
    blobs = shapely.buffer(shapely.points(uniform(40, seed)), 0.2, quad_segs=1 + seed % 3)
    window, points = shapely.union_all(blobs), uniform(3000, 99)
    inside = points[shapely.contains_xy(window, *points.T)]
    x, y = (np.linspace(*window.bounds[axis::2], 8) for axis in (0, 1))
    cells = shapely.box(x[:-1, None], y[:-1], x[1:, None], y[1:])
    shares = shapely.area(shapely.intersection(cells, window)) / window.area
    n, counts = len(inside), np.histogram2d(*inside.T, bins=(x, y))[0]
    chance = (counts * (counts - 1) * (counts - 2)).sum() / (n * (n - 1) * (n - 2))
    result = dp.morisita_index(points, order=3, scales=[7], window=window, n_simulations=0)
    assert result.n_samples == n
    assert result.index[0] == pytest.approx(chance / (shares**3).sum(), rel=1e-10)


def test_one_shape_in_every_form_gives_one_index():
    corner = np.array([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    tiles = [[(SQUARE + shift).tolist()] for shift in [(0, 0), (1, 0), (0, 1)]]
    feature = {"type": "Feature", "geometry": {"type": "MultiPolygon", "coordinates": tiles}}
    forms = [
        {"window": corner},
        {"window": corner[::-1]},
        {"window": [2 * SQUARE, SQUARE + 1]},
        {"window": {"type": "FeatureCollection", "features": [feature]}},
        {"window": [[True, True], [True, False]], "bounds": (0, 2)},
    ]
    first, *others = (dp.morisita_index(uniform(500) + 1, n_simulations=0, **f) for f in forms)
    for other in others:
        np.testing.assert_allclose(other.index, first.index, rtol=1e-12)


def test_a_solid_mask():
    ball = np.linalg.norm(np.indices((20, 20, 20)) - 9.5, axis=0) < 10
    result = dp.morisita_index(uniform(5000, n_axes=3), window=ball, bounds=(-1, 1))
    assert result.pattern == "random"
    np.testing.assert_allclose(result.index, 1, atol=0.15)


def test_points_on_the_outline_are_inside():
    outline = 0.3 * CIRCLE + (5e5, 4e6)
    points = np.r_[outline, (outline[1:] + outline[:-1]) / 2]
    assert dp.morisita_index(points, window=outline, n_simulations=0).n_samples == len(points)


def test_a_mask_laid_out_as_a_picture_is_noticed():
    points = uniform(500) * (1, 0.25) + (0, 0.5)
    picture = np.tile(np.abs(CENTERS[::-1, None] - 0.5) < 0.26, 100)
    with pytest.warns(dp.UnreliableWarning, match=r"mask\[::-1\]\.T"):
        dp.morisita_index(points, window=picture, bounds=(-1, 1))
    assert dp.morisita_index(points, window=picture[::-1].T, bounds=(-1, 1)).n_samples == 500


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": SQUARE[[0, 2, 1, 3]]}, r"crosses .* near \(.*, 0.5\)"),
        ({"window": SQUARE[[0, 1, 3, 2]]}, "crosses"),
        ({"window": [(0, 0), (3, 0), (3, 1), (1, 1), (1, -1), (0, -1)]}, "crosses"),
        ({"window": CIRCLE[np.arange(5) * 288 % 720]}, "crosses"),
        ({"window": [SQUARE, SQUARE + 2]}, "hole outside"),
        ({"window": [(0, 0), (1, 1), (2, 2)]}, "is empty"),
        ({"window": {"type": "Polygon", "coordinates": []}}, "is empty"),
        ({"window": {"type": "Point", "coordinates": [0, 0]}}, "must be a polygon"),
        ({"window": [(0, 0), (1, np.nan), (2, 0)]}, "vertex 1"),
        ({"window": [(1, 1), (0, 1)]}, "low < high"),
        ({"window": (0, 0, 1, 1)}, "has shape"),
        ({"window": SQUARE + 5}, "no row lies inside"),
        ({"window": np.zeros((4, 4), bool), "bounds": (0, 1)}, "is empty"),
        ({"window": np.ones((4, 4), bool)}, "needs bounds"),
        ({"window": np.ones((4, 4, 4), bool), "bounds": (0, 1)}, "3 axes"),
        ({"window": TRIANGLE, "scales": [10**6]}, "coarser"),
    ],
)
def test_bad_windows_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        dp.morisita_index(uniform(100), **options)
