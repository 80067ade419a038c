"""The report: one HTML page that needs nothing else, and runs nothing."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from ... import _native
from ..._input.raw import Raw
from ..html import Html, bullets, explanation, joined, table, tag
from ..words import class_names
from ..words.finding import Description, Finding
from . import columns, dimension, fields, rows
from .subject import Subject, subject_of

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(
    result: Any,
    description: Description,
    data: Raw | None,
    title: str,
    *,
    remarks: Sequence[str] = (),
    pictures: Sequence[Html] = (),
    n_jobs: int | None = None,
) -> str:
    """The page of any result that has a wording. Without `data` it shows no cells.

    `remarks` are about the file, and `pictures` serve a result that the page cannot draw itself.
    """
    is_summary = "Summary" in class_names(result)
    subject = subject_of(result, description, data, n_jobs)
    sections = _of_summary(subject) if is_summary else _of_one(subject, description, pictures)
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title}: datapith"),
        tag("style", Html(files(__name__).joinpath("style.css").read_text("utf-8"))),
    ]
    notes = bullets(description.footnotes)
    body = [
        tag("h1", title),
        (tag("p.quiet", remark) for remark in remarks),
        (_answer(found, is_summary) for found in sorted(description.findings, key=_is_last)),
        None if is_summary else notes,
        sections,
        tag(
            "footer",
            joined(tag("h2", "How this was found"), notes) if is_summary and notes else None,
            tag("p", f"Made by datapith {_native.__version__}."),
        ),
    ]
    return f"<!doctype html>\n{tag('html', tag('head', head), tag('body', body), lang='en')}\n"


def _is_last(found: Finding) -> bool:
    """The dimension goes last, since a reader can act on the other two answers directly."""
    return found.title == "Dimension"


def _answer(found: Finding, is_linked: bool) -> Html:
    title = tag("b", found.title)
    if is_linked and found.part is not None:
        title = tag("a", found.title, href=f"#{found.title.lower()}")
    return tag(
        "div.answer", title, tag("div", tag("p.headline", found.headline), explanation(found))
    )


def _section(name: str, title: str, content: Html) -> Html:
    return tag("section", tag("h2", title), content, id=name) if content else Html()


def _of_summary(subject: Subject) -> list[Html]:
    """A summary's sections. The list of all columns is for reference, and comes last."""
    return [
        _section("columns", columns.title(subject), columns.section(subject)),
        _section("rows", "What kinds of row there are", rows.section(subject)),
        _section("dimension", "The dimension", dimension.section(subject)),
        _section("fields", "Every column, and what became of it", fields.section(subject)),
    ]


def _of_one(subject: Subject, description: Description, pictures: Sequence[Html]) -> list[Html]:
    if subject.rows is not None:
        return [rows.section(subject)]
    own = [columns.section(subject), dimension.section(subject), tag("div.panels.maps", pictures)]
    return own + [table(found.table) for found in description.findings]
