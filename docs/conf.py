"""Builds the site from the README, the manual and the docstrings: `make docs`."""

import re

import datapith
from sphinx.application import Sphinx

project = "datapith"
release = datapith.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*.rst"]
root_doc = "README"
myst_heading_anchors = 4
default_role = "literal"
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "member-order": "bysource"}
napoleon_use_ivar = True
html_theme = "furo"
html_show_copyright = False


def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """Each row of the README's table of pages is a part of the side bar."""
    if page != root_doc:
        return
    manual = source[0].partition("## Manual")[2]
    parts = [(row.split("|")[1], re.findall(r"\]\((\S+\.md)\)", row)) for row in _rows(manual)]
    for caption, pages in [*parts, ("Docstrings", ["docs/docstrings.rst"])]:
        if pages:
            entries = "\n".join(pages)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n{entries}\n```\n"


def _rows(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.startswith("|")]


def skip_routing(app: Sphinx, what: str, name: str, *_: object) -> bool | None:
    """scikit-learn adds these methods to every estimator, with links into its own manual."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("autodoc-skip-member", skip_routing)
