import base64
import json
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

NAMES = {"a": "<script>alert(1)</script>", "b": "$x_{$", "twice": '"><img src=x>'}
CELL, TARGET = "<blink>bold</blink>", '" onclick="' + "long_" * 12

# The report runs no script, so a page around it measures what the browser made of it.
PROBE = """<iframe src="report.html" width={width} onload="
  const page = this.contentDocument, root = page.documentElement;
  document.body.textContent = [
    page.querySelectorAll('svg.map').length,
    page.querySelectorAll('script, img, blink, [onclick]').length,
    root.scrollWidth <= root.clientWidth, page.body.innerText].join('|')"></iframe>"""


@pytest.fixture
def report(run, frame):
    frame = frame.assign(name=np.where(frame.a > 0.5, CELL, "plain"))
    frame.rename(columns=NAMES | {"y": TARGET}).to_csv("<i>.csv", index=False)
    ran = run("summarize", "<i>.csv", "-t", "6", "--report", "report.html", "--plot", "a.png")
    assert ran.status == 0
    return Path("report.html")


def test_the_page_is_self_contained_and_names_stay_text(report):
    page = report.read_text("utf-8")
    for text in [*NAMES.values(), CELL, TARGET, "<i>.csv"]:
        assert escape(text) in page
        assert text == escape(text) or text not in page
    assert all(link.startswith("#") for link in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert "url(" not in page
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("width", [360, 1000])
def test_the_page_in_a_browser(report, tmp_path, width):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("needs Chromium")
    Path("probe.html").write_text(PROBE.format(width=width))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    command.append((tmp_path / "probe.html").as_uri())
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "<body>2|0|true|" in shown
    for text in [*NAMES.values(), CELL, "2 independent quantities"]:
        assert escape(text, quote=False) in shown


def test_a_summary_needs_no_matplotlib(table, tmp_path):
    code = "import sys; sys.modules['matplotlib'] = None; from datapith.cli import main; main()"
    command = [sys.executable, "-c", code, "summarize", table, "--report", "report.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "A map of the rows" in (tmp_path / "report.html").read_text("utf-8")


def test_the_terminal_fits_a_screen_and_verbose_adds_the_method(run, table):
    short, long = (run("summarize", table, "-t", "y", *flags) for flags in ([], ["--verbose"]))
    lines = (short.err + short.out).splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 100
    assert re.search(r"(high|low) a", short.out)
    assert "was measured" in long.out
    assert "was measured" not in short.out


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["features", "-t", "y"], "How y moves with each"),
        (["features", "-x", "y"], "Which columns follow from which"),
        (["representatives", "--size", "40"], "These are 30 of the 40 groups"),
        (["representatives", "--clusters", "3"], "The clusters"),
        (["dimension", "--method", "two-nn"], "data:image/svg+xml"),
    ],
)
def test_each_subcommand_has_a_page(run, table, arguments, expected):
    assert run(*arguments, table, "--report", "report.html").status == 0
    assert expected in Path("report.html").read_text("utf-8")


def test_points_are_drawn_in_their_window_with_kilometres(run):
    points = np.random.default_rng(0).uniform((10, 50), (14, 52), (300, 2))
    pd.DataFrame(points, columns=["longitude", "latitude"]).to_csv("points.csv", index=False)
    ring = [[9, 49], [15, 49], [15, 53], [9, 53], [9, 49]]
    Path("area.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    assert run("spatial", "points.csv", "-w", "area.geojson", "--report", "a.html").status == 0
    curve, places = re.findall(r'base64,([^"]*)"', Path("a.html").read_text("utf-8"))
    assert b"cell diagonal (km)" in base64.b64decode(curve)
    assert b">100 km<" in base64.b64decode(places)
