"""Markup, and a description as HTML. All text is escaped here, and nowhere else."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from .words import describe
from .words.finding import Finding

_VOID = {"br", "img", "meta"}


class Html(str):
    """Markup that `tag` made. Any other string is text."""


def joined(*content: Any) -> Html:
    """Markup, text and iterables of them, one after the other. None is nothing."""
    return Html("".join(map(_markup, content)))


def _markup(item: Any) -> str:
    if isinstance(item, str):
        return item if isinstance(item, Html) else escape(item)
    return "" if item is None else joined(*item)


def tag(spec: str, *content: Any, **attributes: object) -> Html:
    """An element, as ``tag("p.quiet", text, id="top")``. Underscores in attributes are hyphens."""
    name, *classes = spec.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    pairs = (f' {key.replace("_", "-")}="{escape(str(own))}"' for key, own in attributes.items())
    end = "" if name in _VOID else f"{joined(*content)}</{name}>"
    return Html(f"<{name}{''.join(pairs)}>{end}")


def table(rows: Sequence[Sequence[Any]]) -> Html:
    """The first row holds the titles."""
    if not rows:
        return Html()
    titles, *body = (
        tag("tr", (tag("td" if i else "th", cell, style="text-align:left") for cell in row))
        for i, row in enumerate(rows)
    )
    whole = tag("table", tag("thead", titles), tag("tbody", body))
    return tag("div", whole, style="overflow-x:auto")


def bullets(items: Iterable[Any], spec: str = "ul") -> Html:
    lines = [tag("li", item) for item in items]
    return tag(spec, lines) if lines else Html()


def explanation(found: Finding) -> Html:
    """What an answer means, how far to trust it, and what changes its meaning."""
    caveats = (tag("p.caveat", tag("b", "Take care: "), caveat) for caveat in found.caveats)
    return joined(tag("p", found.paragraph) if found.paragraph else None, caveats)


def for_notebook(result: Any) -> str:
    findings, footnotes = describe(result)
    body = [
        joined(
            tag("p", tag("b", own.title, ": "), own.headline), explanation(own), table(own.table)
        )
        for own in findings
    ]
    notes = bullets(footnotes)
    if len(findings) > 1 and footnotes:
        notes = tag("details", tag("summary", "How this was found"), notes)
    # The classes stop Jupyter from reading dollar signs in names as mathematics.
    return str(tag("div.tex2jax_ignore.mathjax_ignore", body or tag("code", repr(result)), notes))
