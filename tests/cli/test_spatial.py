import json
from pathlib import Path

import datapith as dp
import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(0)
TRIANGLE = RNG.dirichlet([1, 1, 1], 600)[:, :2]
OUTLINE = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [0, 1], [0, 0]]]}


def save(*names):
    columns = {"depth": RNG.random(600), names[1]: TRIANGLE[:, 1], names[0]: TRIANGLE[:, 0]}
    pd.DataFrame(columns).to_csv("t.csv", index=False, float_format="%.17g")


@pytest.mark.parametrize("names", [("x", "y"), ("Xloc", "Yloc"), ("site_lon_deg", "Latitude")])
def test_coordinates_are_known_by_name(run, names):
    save(*names)
    _, out, err = run("spatial", "t.csv", "--window", "0,1,0,0.5", "--json")
    expected = dp.morisita_index(TRIANGLE, window=[(0, 1), (0, 0.5)])
    assert json.loads(out)["index"] == pytest.approx(expected.index)
    assert f'"{names[0]}" and "{names[1]}" for the coordinates' in err


def test_a_window_from_a_file_and_a_target(run):
    save("p", "q")
    Path("area.geojson").write_text(json.dumps(OUTLINE))
    assert "with --columns" in run("spatial", "t.csv").err
    assert run("spatial", "t.csv", "-c", "p,q").out.startswith("Pattern    clustered")
    inside = run("spatial", "t.csv", "-c", "p,q", "-w", "area.geojson", "--report", "a.html")
    assert inside.out.startswith("Pattern    random")
    assert "high values are random" in run("spatial", "t.csv", "-t", "depth").out
    assert "is not GeoJSON" in run("spatial", "t.csv", "-w", "t.csv").err


def test_longitude_and_latitude_are_put_on_a_map(run):
    save("lon", "lat")
    options = ("--window", "0,1,0,0.5", "--json")
    _, out, err = run("spatial", "t.csv", *options)
    assert "equal-area" in err
    assert json.loads(out)["cell_diagonal"][0] == pytest.approx(62.2, abs=0.1)
    assert json.loads(run("spatial", "t.csv", "--flat", *options).out)["cell_diagonal"][0] < 1
