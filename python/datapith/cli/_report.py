"""The command's report: the page, with plots for the results that it cannot draw itself."""

import base64
import io
import os
from collections.abc import Sequence
from typing import Any

from .._input.raw import Raw
from .._presentation.html import Html, tag
from .._presentation.page import page
from .._presentation.words import class_names
from .._presentation.words.finding import Description


def report(
    result: Any,
    description: Description,
    data: Raw | None,
    name: str,
    remarks: Sequence[str],
    n_jobs: int | None,
) -> str:
    is_drawn = bool({"Summary", "Representatives"} & set(class_names(result)))
    is_drawn |= getattr(result, "score_name", None) == "explained"
    pictures = [] if is_drawn else _plots(result, description, data)
    title = os.path.basename(name)
    return page(result, description, data, title, remarks=remarks, pictures=pictures, n_jobs=n_jobs)


def _plots(result: Any, description: Description, data: Raw | None) -> list[Html]:
    # Importing matplotlib takes longer than most analyses.
    from ..plot._draw import panels_of
    from ..plot._figures import save

    pictures = []
    for panel in panels_of(result):
        save([panel], data and data.table, file := io.BytesIO(), "svg")
        source = f"data:image/svg+xml;base64,{base64.b64encode(file.getvalue()).decode()}"
        pictures.append(tag("img", src=source, alt=description.findings[0].headline))
    return pictures
