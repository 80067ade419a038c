"""Runs the manual's examples, and rewrites what they show: `python scripts/examples.py [PAGE ...]`.

A `text` block straight after a `python` block is its output. A picture straight after either is
the figure that it drew.
"""

import contextlib
import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(
    r"^```python\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?"
    r"(?:\n!\[[^\]]*\]\((?P<picture>[^)]*)\))?",
    re.M | re.S,
)


def run(page: Path) -> Iterator[tuple[re.Match[str], str]]:
    """Each example of a page and what it printed. Later ones see the names of earlier ones."""
    names: dict[str, object] = {}
    for example in EXAMPLE.finditer(page.read_text("utf-8")):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(example["code"], page.name, "exec"), names)
        yield example, printed.getvalue()
        plt.close("all")


def save_figure(path: Path) -> None:
    """In few colours, which keeps the repository small."""
    drawn = io.BytesIO()
    plt.savefig(drawn, dpi=100, bbox_inches="tight")
    Image.open(drawn).convert("RGB").quantize(128).save(path, optimize=True)


def refresh(page: Path) -> None:
    text, outputs = page.read_text("utf-8"), []
    for example, printed in run(page):
        if example["picture"] and plt.get_fignums():
            save_figure(page.parent / example["picture"])
        if example["output"] is not None:
            outputs.append((example.span("output"), printed))
    for (start, end), printed in reversed(outputs):
        text = text[:start] + printed + text[end:]
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    pages = [Path(name).resolve() for name in sys.argv[1:]] or PAGES
    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for page in pages:
            refresh(page)
        os.chdir(ROOT)
