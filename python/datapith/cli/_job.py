"""What every subcommand does around its analysis: read, screen, print and write."""

import importlib
import json
import sys
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

import datapith

from .._extras import needs_extra
from .._input.raw import Raw, as_raw_table
from .._notes import UnreliableWarning
from .._presentation.text import as_text
from .._presentation.words import describe
from .._prose import counted, named_columns, row_labels
from .._results.representatives import Representatives
from .._types import Standardize
from ._columns import match_columns
from ._declared import kinds_option, missing_values_option
from ._files import destination
from ._numbers import only_numbers
from ._wording import with_flags

with needs_extra("cli"):
    import pandas as pd

    from ..io._arrays import read_picture
    from ..io._parts import Parts
    from ..io._sheet import Options, Sheet
    from ..io._stored import Format, naming, source_name
    from ..io._write import FORMATS, write_table

if TYPE_CHECKING:
    from ._stream import Stream


class Job:
    """One run of a subcommand, from its flags."""

    def __init__(self, flags: dict[str, Any]) -> None:
        parts = Parts(flags["file"], Options(*(flags[name] for name in Options._fields)))
        self.flags, self.name = flags, parts.name
        files = [Path("-")] if flags["file"] == "-" else parts.paths()
        #: The files that the table comes from, which nothing may overwrite.
        self.files = files
        self._set_aside: list[int | None] = []
        self.output = destination("--output", flags.get("output"), FORMATS, files)
        self.plot = destination("--plot", flags["plot"], (".png", ".svg", ".pdf"), files)
        self.report = destination("--report", flags["report"], (".html", ".htm"), files)
        #: Options that every function takes.
        self.options: dict[str, Any] = {
            "n_jobs": flags["jobs"],
            "progress": sys.stderr.isatty(),
        }
        #: The positions of the identifiers in the `table`.
        self.identifiers: list[int] = []
        #: The module whose functions analyse the table.
        self._functions: Any = datapith
        #: The table, if it is streamed. Then `sheet` holds only some rows of each piece.
        self._stream: Stream | None = None
        #: The picture, if the file is one. Then `sheet` is empty.
        self.pixels = None
        if flags.get("method") == "image" and [f.format for f in parts.files] == [Format.PICTURE]:
            with needs_extra("cli"), naming(self.name):
                self.pixels, self.description = read_picture(parts.files[0])
            self.sheet = Sheet(pd.DataFrame(), [], pd.DataFrame)
        elif flags["scheduler"] is not None or not parts.fit_in_memory():
            self._stream = self._start_stream(parts)
            self.sheet = self._stream.sample
            self.description = self.sheet.description(self._stream.n_rows)
        else:
            self.sheet = parts.read()
            self.description = self.sheet.description()
        remark(f"Read {self.name}, {self.description}.")
        for doubt in self.sheet.doubts:
            remark(f"Note: {doubt}")
        self.names: list[str] = list(self.sheet.frame.columns)
        # The notes are printed, and the plots still come out with a letter missing.
        warnings.simplefilter("ignore", UnreliableWarning)
        warnings.filterwarnings("ignore", "Glyph .* missing from")

    def _start_stream(self, parts: Parts) -> "Stream":
        if self.flags["file"] == "-":
            raise ValueError("--scheduler needs files for the workers, not standard input")
        # Only the subcommands that choose rows have a size, and their plots show the table.
        for flag in ("output", "train", "test", "report", *["plot"] * ("size" in self.flags)):
            if self.flags.get(flag):
                raise ValueError(f"--{flag} needs the table in memory; use --json instead")
        from ._stream import connected, open_stream

        if (address := self.flags["scheduler"]) is not None:
            click.get_current_context().with_resource(connected(address))
        self._functions = importlib.import_module("datapith.dask")
        return open_stream(
            parts, lambda n: remark(f"Streaming {self.name} in {counted(n, 'piece')}.")
        )

    def function(self, name: str) -> Any:
        """The package's function of this name, or its twin on Dask if the table is streamed."""
        if not hasattr(self._functions, name):
            raise ValueError(f"{name} needs the table in memory; pass fewer rows, on one machine")
        return getattr(self._functions, name)

    @property
    def standardize(self) -> Standardize:
        return False if self.flags["raw_units"] else "auto"

    def column(self, flag: str) -> int | None:
        """The position of the one column that a flag names."""
        if self.flags.get(flag) is None:
            return None
        found = match_columns([self.flags[flag]], self.names, f"--{flag}")
        if len(found) > 1:
            raise ValueError(f"--{flag} takes one column, not {len(found)}")
        return found[0]

    def set_aside(self, *flags: str) -> None:
        """Leaves the columns that these flags name out of the table."""
        self._set_aside += map(self.column, flags)

    def values(self, flag: str) -> Any:
        """Every cell of the column that a flag names, if it is given."""
        if (j := self.column(flag)) is None:
            return None
        return self.sheet.frame.iloc[:, j] if self._stream is None else self._stream.column(j)

    def chosen(self, *unused: int | None) -> list[int]:
        """The positions of the columns that the flags leave."""
        asked = match_columns(self.flags["columns"], self.names, "--columns")
        excluded = {*unused, *self._set_aside}
        excluded.update(match_columns(self.flags["exclude"], self.names, "--exclude"))
        chosen = [j for j in asked or range(len(self.names)) if j not in excluded]
        if not chosen:
            raise ValueError("the flags leave no column to analyse")
        return chosen

    def table(
        self,
        target: int | None = None,
        unused: int | None = None,
        asked: list[int] | None = None,
        is_mixed: bool = True,
    ) -> Raw:
        """The table to analyse: all of it if the method takes one that `is_mixed`, and else its
        complete rows of numbers. Numbers that were asked for by name are taken as they are."""
        frame, names = self.sheet.frame, self.names
        chosen = asked or self.chosen(target, unused)
        is_picked, is_sample = bool(asked or self.flags["columns"]), self._stream is not None
        # The NumPy kinds of column that count as numbers, whatever they look like.
        numeric, dtypes = "iuf" * is_picked + "b" * (not is_mixed), frame.dtypes.tolist()
        kinds = {names[j]: "number" for j in chosen if dtypes[j].kind in numeric}
        data = as_raw_table(
            frame,
            None if target is None else names[target],
            kinds=kinds | kinds_option(self.flags["kind"], names) or None,
            missing_values=missing_values_option(
                self.flags["missing"], self.flags["keep_codes"], names
            ),
            chosen=chosen,
            is_sample=is_sample,
            n_jobs=self.flags["jobs"],
        )
        self.identifiers = [
            at
            for at, own in data.table.fields().items()
            if data.table.kind(own.start) == "identifier"
        ]
        self.options["nan_policy"] = "use" if is_mixed else "omit"
        if not is_mixed:
            numbers = only_numbers(data.table, keeps_sparse=is_picked, is_sample=is_sample)
            data = data._replace(table=numbers)
        return data if self._stream is None else self._stream.whole(data)

    def finish(
        self,
        result: Any,
        data: Raw | None,
        rows: Representatives | None = None,
        columns: Sequence[int] = (),
        shares: tuple[str, Any] | None = None,
    ) -> None:
        """Prints the result and writes the files. `rows` and `columns` are the reduced table's.

        `shares` are more columns for it: what each is called, and an array with a row per row.
        """
        description = describe(result, with_flags)
        # A summary has its notes beside its answers.
        if self.flags["json"] or "verbose" not in self.flags:
            remark_notes(result)
        if self.flags["json"]:
            print(json.dumps(result.to_dict(), allow_nan=False))
        elif "verbose" in self.flags:
            _print(as_text(description, verbose=self.flags["verbose"], hint="pass --verbose"))
        else:
            _print(as_text(description))
        held = ""
        with ExitStack() as files:
            if self.output:
                file = files.enter_context(self.output.open())
                held = self._write_output(file, rows, columns, shares)
            if self.plot:
                from ..plot._draw import panels_of
                from ..plot._figures import save

                table = None if self._stream or data is None else data.table
                file = files.enter_context(self.plot.open())
                save(panels_of(result), table, file, self.plot.format)
            if self.report:
                from ._report import report

                remarks = [f"{self.description}.", *map(with_flags, self.sheet.doubts)]
                html = report(result, description, data, self.name, remarks, self.flags["jobs"])
                files.enter_context(self.report.open()).write(html.encode(errors="replace"))
        for flag in ("output", "plot", "report"):
            if self.flags.get(flag):
                remark(f"Wrote {source_name(self.flags[flag])}{held * (flag == 'output')}.")

    def _write_output(
        self,
        file: Any,
        rows: Representatives | None,
        columns: Sequence[int],
        shares: tuple[str, Any] | None,
    ) -> str:
        """Returns what the file holds."""
        assert self.output is not None
        if not columns:
            raise ValueError("--output has nothing to write, since no column was kept")
        frame, columns, added = self.sheet.frame, sorted(columns), {}
        order = np.arange(len(frame)) if rows is None else np.argsort(rows.indices)
        if rows is not None and rows.objective == "cover":
            order = np.arange(len(order))
        positions = order if rows is None else rows.indices[order]
        if self.flags["numbered"]:
            unit, labels = row_labels(frame.index, positions)
            added[unit] = labels
            if rows is not None and rows.weights is not None:
                added["stands for"] = rows.weights[order].tolist()
        if shares is not None:
            added |= {f"{shares[0]} {j}": column for j, column in enumerate(shares[1].T)}
        chosen = None if rows is None else positions
        for change in write_table(self.sheet, chosen, columns, added, self.output.format, file):
            remark(f"Note: {change}")
        names = named_columns(self.names[j] for j in columns)
        names = "all columns" if len(columns) == len(self.names) else names
        return f": {counted(len(positions), 'row')} of {names}"


def remark(text: str) -> None:
    print(text, file=sys.stderr)


def remark_notes(result: Any) -> None:
    for note in result.notes:
        remark(f"Note: {with_flags(note.message)}")


def _print(text: str) -> None:
    """A name that the terminal's encoding lacks must not lose the result."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
