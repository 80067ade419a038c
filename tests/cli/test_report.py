import base64
import re
import shutil
import subprocess
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import pytest

NAMES = {"a": "<script>alert(1)</script>", "b": "$x_{$", "twice": '"><img src=x>'}
CELL = "<b>bold</b>"

# The report runs no script, so a page around it measures what the browser made of it.
PROBE = """<iframe src="report.html" width=1000 onload="
  const page = this.contentDocument, images = [...page.images];
  document.body.textContent = [
    images.length, images.filter(image => image.naturalWidth > 300).length,
    page.scripts.length, page.querySelectorAll('td *').length,
    page.documentElement.scrollWidth <= 1000, page.body.innerText].join('|')"></iframe>"""


@pytest.fixture
def report(run, frame):
    frame.assign(name=CELL).drop(columns="y").rename(columns=NAMES).to_csv("<i>.csv", index=False)
    assert run("summarize", "<i>.csv", "--report", "report.html", "--plot", "a.png").status == 0
    return Path("report.html")


def test_the_page_is_self_contained_and_names_stay_text(report):
    page = report.read_text()
    for text in [*NAMES.values(), CELL, "<i>"]:
        assert escape(text) in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 3
    assert all(source.startswith("data:image/svg+xml;base64,") for source in sources)
    selection = ElementTree.fromstring(base64.b64decode(sources[1].split(",")[1]))
    assert NAMES["b"] in list(selection.itertext())
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_the_page_in_a_browser(report, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("needs Chromium")
    Path("probe.html").write_text(PROBE)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    command.append((tmp_path / "probe.html").as_uri())
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "<body>3|3|0|0|true|" in shown
    for text in [*NAMES.values(), CELL, "Dimension: 2"]:
        assert escape(text, quote=False) in shown
