"""Every example in the manual runs, and its links and reference are whole."""

import doctest
import importlib
import pkgutil
import re

import datapith as dp
import matplotlib.pyplot as plt
import pytest
from support import allow_unreliable

from scripts.examples import PAGES, ROOT, run

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
MODULES = [
    module.name
    for module in pkgutil.walk_packages(dp.__path__, "datapith.")
    if not module.name.endswith(("__main__", "_native"))
]


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@allow_unreliable
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_print_what_the_page_shows(page):
    for example, printed in run(page):
        if example["output"] is not None:
            assert words(printed) == words(example["output"]), "run scripts/examples.py"
            # The last digits may differ between processors.
            assert numbers(printed) == pytest.approx(numbers(example["output"]), rel=0.05, abs=0.02)


def words(text):
    return NUMBER.sub("", text).split()


def numbers(text):
    return [float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@allow_unreliable
@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    public = [name for name, value in vars(dp).items() if name[0] != "_" and callable(value)]
    assert [name for name in public if not re.search(rf"`{name}\b", reference)] == []
