"""Findings and notes as HTML. Every piece of text is escaped here."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from .text import Finding, findings


def element(tag: str, text: object, attributes: str = "") -> str:
    return f"<{tag}{' ' * bool(attributes)}{attributes}>{escape(str(text))}</{tag}>"


def table(rows: Sequence[Sequence[object]]) -> str:
    """The first row holds the titles."""
    lines = (
        f"<tr>{''.join(element('td' if i else 'th', cell) for cell in row)}</tr>"
        for i, row in enumerate(rows)
    )
    return f'<div style="overflow-x:auto"><table>{"".join(lines)}</table></div>' if rows else ""


def notes(items: Iterable[object]) -> str:
    lines = "".join(element("li", item) for item in items)
    return f'<ul class="notes">{lines}</ul>' if lines else ""


def answer(found: Finding) -> str:
    headline = f"<p>{element('b', found.title + ':')} {escape(found.headline)}</p>"
    return headline + (element("p", found.detail) if found.detail else "")


def for_notebook(result: Any) -> str:
    parts = findings(result)
    body = "".join(answer(found) + table(found.table) * (len(parts) == 1) for found, _ in parts)
    body = (body or element("code", repr(result))) + notes(getattr(result, "notes", ()))
    # The classes stop Jupyter from reading dollar signs in names as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
