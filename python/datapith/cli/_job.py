"""What every subcommand does around its analysis: read, tidy, print and write."""

import json
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from .._display import as_text, findings
from .._extras import needs_extra
from .._result import UnreliableWarning
from .._tidy import Tidy, tidy
from .._types import Array
from ._columns import find_columns
from ._files import destination
from ._wording import with_flags

with needs_extra("cli"):
    from ..io._read import description, read_sheet, source_name
    from ..io._sheet import Options
    from ..io._write import FORMATS, write_table


class Job:
    """One run of a subcommand, from its flags."""

    def __init__(self, flags: dict[str, Any]) -> None:
        file = flags["file"]
        self.flags = flags
        self.output = destination("--output", flags.get("output"), FORMATS, file)
        self.plot = destination("--plot", flags["plot"], (".png", ".svg", ".pdf"), file)
        self.report = destination("--report", flags["report"], (".html", ".htm"), file)
        #: Options that every function takes.
        self.options: dict[str, Any] = {
            "nan_policy": "omit",
            "n_jobs": flags["jobs"],
            "progress": sys.stderr.isatty(),
        }
        self.sheet = read_sheet(file, Options(*(flags[name] for name in Options._fields)))
        self.name = source_name(file)
        self.names: list[str] = list(self.sheet.frame.columns)
        remark(f"Read {self.name}, {description(self.sheet)}.")
        # The notes are printed, and the plots still come out with a letter missing.
        warnings.simplefilter("ignore", UnreliableWarning)
        warnings.filterwarnings("ignore", "Glyph .* missing from")

    def column(self, flag: str) -> int | None:
        """The position of the one column that a flag names."""
        if self.flags.get(flag) is None:
            return None
        found = find_columns([self.flags[flag]], self.names, f"--{flag}")
        if len(found) > 1:
            raise ValueError(f"--{flag} takes one column, not {len(found)}")
        return found[0]

    def chosen(self, *unused: int | None) -> list[int]:
        """The positions of the columns that the flags leave."""
        asked = find_columns(self.flags["columns"], self.names, "--columns")
        excluded = {*unused, *find_columns(self.flags["exclude"], self.names, "--exclude")}
        chosen = [j for j in asked or range(len(self.names)) if j not in excluded]
        if not chosen:
            raise ValueError("the flags leave no column to analyse")
        return chosen

    def tidy(
        self, target: int | None = None, unused: int | None = None, asked: list[int] | None = None
    ) -> Tidy:
        """The table to analyse. Columns that were asked for by name are never left out."""
        chosen = asked or self.chosen(target, unused)
        return tidy(
            self.sheet.frame,
            None if target is None else self.names[target],
            None if chosen == list(range(len(self.names))) else chosen,
            trusted=bool(asked or self.flags["columns"]),
        )

    def finish(
        self,
        result: Any,
        data: Tidy,
        reduced: tuple[Array | None, Sequence[int]] = (None, ()),
    ) -> None:
        """Prints the result, and writes the files that were asked for."""
        # The tidying has already listed the rows that a function calls missing.
        notes = [with_flags(note.message) for note in result.notes if note.code != "missing"]
        for note in notes:
            remark(f"Note: {note}")
        parts = findings(result)
        if self.flags["json"]:
            print(json.dumps(result.to_dict(), allow_nan=False))
        else:
            _print(as_text(result))
        with ExitStack() as files:
            if self.output:
                self._write_output(files.enter_context(self.output.open()), *reduced)
            if self.plot:
                from ..plot._figures import save

                results = [part for _, part in parts if part is not None]
                save(results, data.table, files.enter_context(self.plot.open()), self.plot.format)
            if self.report:
                from ._report import page

                html = page(os.path.basename(self.name), self.sheet, data, parts, notes)
                files.enter_context(self.report.open()).write(html.encode(errors="replace"))
        for flag in ("output", "plot", "report"):
            if self.flags.get(flag):
                remark(f"Wrote {source_name(self.flags[flag])}.")

    def _write_output(self, file: Any, rows: Array | None, columns: Sequence[int]) -> None:
        assert self.output is not None
        if not columns:
            raise ValueError("--output has nothing to write, since no column was kept")
        if change := write_table(self.sheet, rows, sorted(columns), self.output.format, file):
            remark(f"Note: {change}")


def remark(text: str) -> None:
    print(text, file=sys.stderr)


def _print(text: str) -> None:
    """A name that the terminal's encoding lacks must not lose the result."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
