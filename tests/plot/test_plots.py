import io

import datapith as dp
import matplotlib
import numpy as np
import pandas as pd
import pytest
from datapith.plot import draw
from matplotlib import pyplot
from matplotlib.figure import Figure
from support import allow_unreliable, cube

matplotlib.use("agg")
pytestmark = allow_unreliable

CUBE = cube(1500, 4, 2)
FRAME = pd.DataFrame(CUBE + 2, columns=["$x_{$", "<b>", "a", "b"]).rename(index="${}_{{$".format)
POINTS = np.random.default_rng(0).random((400, 2))

RESULTS = {
    "intrinsic": dp.intrinsic_dimension,
    "morisita": dp.morisita_dimension,
    "box counting": dp.box_counting_dimension,
    "renyi": dp.renyi_dimension,
    "correlation": dp.correlation_dimension,
    "levina-bickel": dp.levina_bickel_dimension,
    "two-nn": dp.two_nn_dimension,
    "pca": dp.pca_dimension,
    "spectrum": dp.renyi_spectrum,
    "profile": dp.dimension_profile,
    "local": dp.local_dimension,
    "features": dp.select_features,
    "cores": lambda X: dp.select_representatives(X, 1),
    "subset": lambda X: dp.select_representatives(X, size=5),
    "fuzzy": lambda X: dp.fuzzy_cmeans(X, 1),
    "nmf": lambda X: dp.nmf(X, 2),
    "rank": dp.nmf,
    "consensus": lambda X: dp.consensus_nmf(X, 2, 4),
    "pairs": lambda X: dp.pair_counts(X, [0.1, 0.2, 0.4]),
    "summary": dp.summarize,
}


def rendered(result, **options):
    ax = Figure(dpi=30).subplots()
    assert draw(result, ax, **options) is ax
    ax.figure.savefig(io.BytesIO(), format="raw")
    return ax


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_draws_whatever_its_names(name):
    ax = rendered(RESULTS[name](FRAME), X=FRAME)
    assert ax.has_data()
    assert ax.get_title()
    assert ax.get_xlabel()


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_without_an_answer_still_draws(name):
    same = np.eye(2) if name == "features" else np.ones((30, 3))
    assert rendered(RESULTS[name](same), X=same).get_title()


@pytest.mark.parametrize("estimate", [dp.box_counting_dimension, dp.correlation_dimension])
def test_the_curve_shows_its_fitted_range_and_local_slopes(estimate):
    result = estimate(cube(20_000, 2, 2))
    ax = rendered(result)
    np.testing.assert_array_equal(ax.lines[0].get_xdata(), result.curve.scales[result.curve.used])
    slopes = ax.figure.axes[1].lines[0].get_ydata()
    assert np.median(slopes) == pytest.approx(2, abs=0.25)


def test_representatives_are_marked_where_they_lie():
    found = dp.select_representatives(POINTS, 3, size=6)
    marks = rendered(found, X=POINTS).collections[-1].get_offsets()
    np.testing.assert_array_equal(marks, POINTS[found.indices])
    heights = [bar.get_height() for bar in rendered(found).patches]
    assert (sum(heights[:3]), sum(heights[3:])) == (400, 6)
    with pytest.raises(ValueError, match="X has 9 rows"):
        rendered(found, X=POINTS[:9])


def test_spatial_plots_have_their_envelopes():
    for result in (dp.morisita_index(POINTS), dp.functional_morisita(POINTS, POINTS[:, 0])):
        band = rendered(result).collections[0].get_paths()[0].vertices[:, 1]
        assert (band.min(), band.max()) == (np.nanmin(result.low), np.nanmax(result.high))


def test_a_series_shows_where_its_dimension_levels_off():
    result = dp.series_dimension(np.sin(0.37 * np.arange(1000)))
    np.testing.assert_array_equal(rendered(result).lines[1].get_ydata(), result.dimensions)


def test_plot_makes_its_own_figure():
    assert len(dp.summarize(CUBE).plot(X=CUBE).figure.axes) == 3
    assert dp.intrinsic_dimension(CUBE).plot().get_title().startswith("Dimension 2")
    pyplot.close("all")
    with pytest.raises(TypeError, match="no plot for int"):
        draw(3)


@pytest.mark.parametrize("name", RESULTS)
def test_notebooks_show_names_as_text(name):
    html = RESULTS[name](FRAME.assign(**{"<script>": "text"})[:300])._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
