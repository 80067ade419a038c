"""A description as text for a terminal."""

import textwrap
from collections.abc import Sequence

from .._prose import counted
from .words.finding import Description, Finding

_WIDTH, _MARGIN, _TABLE_MARGIN = 100, 11, "  "
#: Beside other answers, a table has so many rows.
_SCREEN_ROWS = 10


def as_text(description: Description, *, verbose: bool = False, hint: str = "") -> str:
    """The answers. `verbose` adds the footnotes, and otherwise the `hint` says how to see them."""
    findings, footnotes = description
    lines = [line for found in findings for line in _block(found, len(findings) == 1 or verbose)]
    if verbose:
        lines += _titled("Notes", [line for note in footnotes for line in _wrapped(note, "- ")])
    elif footnotes and hint:
        lines += _titled("Notes", [f"For how this was found, {hint}."])
    return "\n".join(lines)


def _block(found: Finding, is_whole: bool) -> list[str]:
    lines = _wrapped(found.headline) + _wrapped(found.paragraph)
    lines += [line for caveat in found.caveats for line in _wrapped(caveat, "! ")]
    shown = found.table if is_whole else found.table[: _SCREEN_ROWS + 1]
    table = _table(shown, is_whole)
    if n_hidden := len(found.table) - len(shown):
        table.append(f"and {counted(n_hidden, 'more group')}")
    return _titled(found.title, lines) + [_TABLE_MARGIN + line for line in table]


def _wrapped(text: str, mark: str = "") -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH - _MARGIN,
        initial_indent=mark,
        subsequent_indent=" " * len(mark),
        break_on_hyphens=False,
    )


def _titled(title: str, lines: list[str]) -> list[str]:
    return [(title * (i == 0)).ljust(_MARGIN) + line for i, line in enumerate(lines)]


def _table(rows: Sequence[Sequence[str]], is_whole: bool) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return lines if is_whole else [*map(_fitted, lines)]


def _fitted(line: str) -> str:
    """A line that would wrap loses its last phrases."""
    while len(line) > _WIDTH - len(_TABLE_MARGIN) and "; " in line:
        line = line.rpartition("; ")[0]
    return line
