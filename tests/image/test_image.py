from functools import reduce

import datapith as dp
import numpy as np
import pytest
from support import codes


def power(seed, levels):
    return reduce(np.kron, [np.array(seed)] * levels)


def turned(mask, degrees):
    side, angle = int(1.5 * max(mask.shape)), np.radians(degrees)
    i, j = np.indices((side, side)) - side / 2
    rows = np.floor(i * np.cos(angle) - j * np.sin(angle) + mask.shape[0] / 2).astype(int)
    columns = np.floor(i * np.sin(angle) + j * np.cos(angle) + mask.shape[1] / 2).astype(int)
    return np.pad(mask, side)[rows + side, columns + side]


def resized(mask, side):
    at = ((np.arange(side) + 0.5) * len(mask) / side).astype(int)
    return mask[np.ix_(at, at)]


def koch(width, thickness=1):
    z = np.array([0, width + 0j])
    for _ in range(7):
        third = np.diff(z)[:, None] / 3
        z = np.r_[(z[:-1, None] + third * [0, 1, 1 + np.exp(1j * np.pi / 3), 2]).ravel(), width]
    mask = np.zeros((width // 3, width + thickness), bool)
    for i, j in np.ndindex(thickness, thickness):
        mask[z.imag.astype(int) + i, z.real.astype(int) + j] = True
    return mask


TRIANGLE = power([[True, True], [True, False]], 9)
MIDDLES = np.indices((3, 3, 3)) == 1
CARPET = power(MIDDLES.sum(axis=0)[0] < 2, 6)
RADIUS = np.hypot(*np.indices((410, 410)) - 204.5)
EXACT = {
    "square": (np.ones((300, 300), bool), 2),
    "line": (np.ones((1, 300), bool), 1),
    "diagonal": (np.eye(400, dtype=bool), 1),
    "triangle": (TRIANGLE, np.log2(3)),
    "carpet": (CARPET, np.log(8) / np.log(3)),
    "small carpet": (CARPET[:81, :81], np.log(8) / np.log(3)),
    "sponge": (power(MIDDLES.sum(axis=0) < 2, 4), np.log(20) / np.log(3)),
    "cube": (np.ones((50, 50, 50), bool), 3),
}
OTHERS = {
    "koch": (koch(1000), 1.262, 0.03),
    "thick koch": (koch(1000, 3), 1.262, 0.05),
    "disc": (RADIUS < 200, 2, 0.03),
    "small disc": (RADIUS < 50, 2, 0.03),
    "ball": (np.linalg.norm(np.indices((100,) * 3) - 49.5, axis=0) < 50, 3, 0.03),
    "thick circle": (abs(RADIUS - 200) < 2.5, 1, 0.06),
    "thick line": (turned(np.ones((4, 500), bool), 25), 1, 0.03),
    "turned triangle": (turned(TRIANGLE, 30), 1.585, 0.03),
    "turned carpet": (turned(CARPET, 20), 1.893, 0.03),
    "turned H": (turned(power([[1, 0, 1], [1, 1, 1], [1, 0, 1]], 5) > 0, 30), 1.771, 0.03),
    "resized triangle": (resized(TRIANGLE, 700), 1.585, 0.03),
    "resized carpet": (resized(CARPET, 500), 1.893, 0.03),
}


@pytest.mark.parametrize("name", EXACT)
def test_exact_shapes_with_any_margin_type_and_layout(name):
    mask, dimension = EXACT[name]
    expected = dp.image_dimension(mask).dimension
    assert expected == pytest.approx(dimension, abs=0.03)
    padded = np.pad(mask, (7, 70))
    for image in (padded, padded.T, mask.astype(np.float32), np.where(padded, 0, 255)):
        assert dp.image_dimension(image, n_jobs=2).dimension == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", OTHERS)
def test_other_shapes_light_or_dark(name):
    mask, dimension, tolerance = OTHERS[name]
    for image in (mask, np.where(mask, 0, 255)):
        assert dp.image_dimension(image).dimension == pytest.approx(dimension, abs=tolerance)


@pytest.mark.parametrize("noise", [0, 10])
@pytest.mark.parametrize("tones", [(220, 20), (20, 220)])
def test_grey_and_colour_pictures_are_thresholded(tones, noise):
    grey = np.random.default_rng(0).normal(np.where(np.pad(TRIANGLE, 9), *tones), noise)
    for image, notes in [(grey, set()), (np.dstack([grey] * 3), {"colour"})]:
        for q in (0, 2):
            result = dp.image_dimension(image, q=q)
            assert result.dimension == pytest.approx(np.log2(3))
            assert codes(result) == {"thresholded", *notes}


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_a_transparent_ground(ink):
    image = np.dstack([np.full((512, 512, 3), ink), 255 * TRIANGLE])
    assert dp.image_dimension(image).dimension == pytest.approx(np.log2(3))


@pytest.mark.parametrize("q", [-2, 0.5, 2, 5])
def test_a_cascade_has_its_renyi_dimensions(q):
    shares = np.array([[0.1, 0.2], [0.3, 0.4]])
    result = dp.image_dimension(np.pad(power(shares, 8), 5), q=q)
    assert result.dimension == pytest.approx(np.log2((shares**q).sum()) / (1 - q))
    assert codes(result) == {"weighted"}


def test_boundaries():
    fill = pytest.importorskip("scipy.ndimage").binary_fill_holes
    coast = fill(np.r_[np.ones((1, 1002), bool), koch(1000, 2)])
    for mask, dimension in [(RADIUS < 200, 1), (np.ones((300, 300), bool), 1), (coast, 1.262)]:
        result = dp.image_dimension(mask, boundary=True).dimension
        assert result == pytest.approx(dimension, abs=0.06 if dimension == 1 else 0.08)
        assert dp.image_dimension(np.pad(mask, 3), boundary=True).dimension == result


@pytest.mark.parametrize(("thickness", "outside"), [(1, 0), (4, 0), (1, 12)])
@pytest.mark.parametrize("name", ["triangle", "carpet"])
def test_a_frame_is_no_part_of_the_shape(name, thickness, outside):
    mask, dimension = EXACT[name]
    framed = np.pad(np.pad(np.pad(mask, 20), thickness, constant_values=True), outside)
    for image in (framed, np.where(framed, 0, 255)):
        result = dp.image_dimension(image)
        assert result.dimension == pytest.approx(dimension, abs=0.01)
        assert "frame" in codes(result)


@pytest.mark.parametrize("share", [1e-4, 1e-3, 5e-3])
@pytest.mark.parametrize(("mask", "dimension"), [(TRIANGLE, 1.585), (koch(1000), 1.262)])
def test_specks_are_no_part_of_the_shape(mask, dimension, share):
    mask = np.pad(mask, 40)
    dirty = mask | (np.random.default_rng(0).random(mask.shape) < share)
    result = dp.image_dimension(np.where(dirty, 0, 255))
    assert result.dimension == pytest.approx(dimension, abs=0.04)
    assert "specks" in codes(result)


def test_a_dust_is_not_taken_for_specks():
    result = dp.image_dimension(turned(power([[1, 0, 1], [0, 0, 0], [1, 0, 1]], 6) > 0, 30))
    assert result.dimension == pytest.approx(1.262, abs=0.08)
    assert "specks" not in codes(result)


def brownian_land(side, seed):
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(2 * side), np.fft.fftfreq(2 * side)))
    frequency[0, 0] = np.inf
    white = np.fft.rfft2(np.random.default_rng(seed).normal(size=(2 * side, 2 * side)))
    height = np.fft.irfft2(white * frequency**-1.5)[::2, ::2]
    return height > np.median(height)


@pytest.mark.parametrize("seed", range(3))
def test_a_brownian_coast(seed):
    walk = np.random.default_rng(seed).normal(size=1024).cumsum()
    under_walk = np.arange(1024)[:, None] < 100 + 800 * (walk - walk.min()) / np.ptp(walk)
    for land in (brownian_land(1024, seed), under_walk):
        result = dp.image_dimension(land, boundary=True)
        assert result.dimension == pytest.approx(1.5, abs=0.08)
        assert result.interval[0] < 1.5 < result.interval[1]
        line = (land != np.roll(land, 1, 0)) | (land != np.roll(land, 1, 1))
        low, high = dp.image_dimension(line[1:, 1:]).interval
        assert low < 1.5 < high


@pytest.mark.parametrize(
    ("image", "code"),
    [
        (np.pad([[True]], 50), "too_few_points"),
        (np.eye(9, dtype=bool), "too_few_points"),
        (TRIANGLE | (np.random.default_rng(0).random(TRIANGLE.shape) < 0.05), "specks"),
        (np.random.default_rng(0).normal(size=(200, 200)), "no_clear_threshold"),
    ],
)
def test_pictures_that_cannot_answer(image, code):
    with pytest.warns(dp.UnreliableWarning):
        assert code in codes(dp.image_dimension(image))


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.zeros((64, 64), bool), {}, "blank"),
        (np.full((64, 64), 255), {}, "blank"),
        (np.eye(64), {"threshold": 5}, "blank at a threshold"),
        (np.ones(64), {}, "has shape"),
        (np.ones((0, 64)), {}, "has shape"),
        (np.where(np.eye(64), np.nan, 0), {}, "NaN"),
        (-np.eye(64), {"weighted": True, "q": 2}, "masses"),
        (np.eye(64), {"q": np.inf}, "finite"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(ValueError, match=message):
        dp.image_dimension(image, **options)
