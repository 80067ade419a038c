"""The report: one HTML page that needs nothing else, and runs nothing."""

import base64
import io
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from .. import __version__
from .._input.raw import Raw
from .._presentation import html as _html
from .._presentation.text import Finding
from .._prose import quoted
from .._results.representatives import Representatives
from ..io._sheet import Sheet
from ..plot._figures import save

_MOST_ROWS, _MOST_COLUMNS = 50, 30
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #202124; background: #fff;
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin-bottom: 0 }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid #dadce0 }
p { margin: .4rem 0 }
img { max-width: 100%; height: auto }
table { border-collapse: collapse; font-size: .85rem; white-space: nowrap; margin: .5rem 0;
  font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: left; border-bottom: 1px solid #e8eaed }
.answers { background: #f1f6fc; border-radius: 6px; padding: .6rem 1rem; margin-top: 1rem }
.quiet, .notes { color: #5f6368; font-size: .9rem }
"""


def page(
    name: str,
    description: str,
    sheet: Sheet,
    data: Raw | None,
    parts: Sequence[tuple[Finding, Any]],
    notes: Sequence[str],
) -> str:
    """`parts` pairs each finding with its result, which is None where there is no answer."""
    answers = "".join(_html.answer(found._replace(detail="")) for found, _ in parts)
    target = data and getattr(data.target, "name", None)
    body = [
        _html.element("h1", name),
        _html.element("p", description, 'class="quiet"'),
        _html.element("p", f"The target is {quoted(target)}.", 'class="quiet"') if target else "",
        f'<div class="answers">{answers}</div>',
        *(_section(found, result, sheet, data) for found, result in parts if result is not None),
        "<h2>Notes</h2>" * bool(notes) + _html.notes(notes),
        _html.element("p", f"Made by datapith {__version__}.", 'class="quiet"'),
    ]
    head = [
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        _html.element("title", f"{name}: datapith"),
        f"<style>{_STYLE}</style>",
    ]
    lines = ['<!doctype html><html lang="en"><head>', *head, "</head><body>", *body]
    return "\n".join([*lines, "</body></html>\n"])


def _section(found: Finding, result: Any, sheet: Sheet, data: Raw | None) -> str:
    picture = io.BytesIO()
    save([result], data and data.table, picture, "svg")
    source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
    has_rows = isinstance(result, Representatives)
    return "".join(
        [
            _html.element("h2", found.title),
            _html.element("p", found.detail),
            f'<img alt="{escape(f"{found.title}: {found.headline}")}" src="{source}">',
            "" if has_rows and result.weights is not None else _html.table(found.table),
            _rows(sheet, result) if has_rows else "",
        ]
    )


def _rows(sheet: Sheet, result: Representatives) -> str:
    """The cells of the rows that stand for most, or of each cluster's most typical."""
    if result.weights is None:
        each = max(1, _MOST_ROWS // result.n_clusters)
        chosen = np.concatenate([rows[:each] for rows in result.by_cluster])[:_MOST_ROWS]
        title, marks = "cluster", result.labels[chosen]
    else:
        order = np.argsort(-result.weights, kind="stable")[:_MOST_ROWS]
        title, chosen, marks = "stands for", result.indices[order], result.weights[order]
    frame = sheet.frame.iloc[chosen, :_MOST_COLUMNS]
    rows = [[frame.index.name or "row", title, *frame.columns]]
    for mark, (label, *cells) in zip(marks, frame.itertuples(name=None), strict=True):
        rows.append([label, mark, *map(_cell, cells)])
    n_rows, n_columns = len(result.indices), sheet.frame.shape[1]
    cut = f"Shown: {len(frame)} of {n_rows:,} rows, and {frame.shape[1]} of {n_columns:,} columns."
    whole = frame.shape == (n_rows, n_columns)
    return _html.table(rows) + ("" if whole else _html.element("p", cut, 'class="quiet"'))


def _cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.0f}" if 1e6 <= value < 1e16 else f"{value:.6g}"
    return str(value)[:80]
