"""A table's files as parts, which are read all at once or a piece at a time."""

import functools
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from .._extras import needs_extra
from .._prose import counted, listed, named_columns
from ._arrays import read_npy
from ._cells import Cells
from ._column_types import as_sheet, without_empty_columns
from ._join import joined, renumbered, stacked
from ._memory import free_memory, require_memory
from ._plain import read_plain
from ._sheet import Hints, NoRowsError, Options, Sheet
from ._stored import Format, Source, Stored, find_stored, naming, source_name
from ._text import Span, Text, bytes_per_byte, open_text

if TYPE_CHECKING:
    from ._parquet import Parquet

#: The most memory that reading one piece should take.
PIECE_BYTES = 256 << 20
#: Analysing a table takes this many times the memory of reading it.
_ROOM = 2


class Piece(NamedTuple):
    """Some rows of a table, which another process can read."""

    name: str
    read: Callable[[Hints], Sheet]


class Parts:
    """The files that a source stands for."""

    def __init__(self, source: Source, options: Options) -> None:
        options.check()
        self.files, self.name, self._options = find_stored(source), source_name(source), options
        self._root = None
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            # A pattern's folders count from its first wildcard.
            self._root = next((p for p in (path, *path.parents) if p.is_dir()), None)
            self._root = None if path.is_file() else self._root

    def paths(self) -> list[Path]:
        return [file.content for file in self.files if isinstance(file.content, Path)]

    def fit_in_memory(self) -> bool:
        """Whether the table can be read and analysed at once, or else cannot be streamed."""
        is_held = len(self.paths()) < len(self.files)
        return is_held or not self._can_stream() or _ROOM * self._cost < free_memory()

    def read(self) -> Sheet:
        remedy = "read fewer rows"
        if self._can_stream():
            remedy = "the command streams such a table from a file, and so does datapith.dask"
        if any(file.is_packed for file in self.files):
            remedy = "unpack it, so that the command can stream it"
        require_memory(self._cost, self.name, remedy)
        with needs_extra("cli"):
            sheets = [*self._sheets()]
        if not sheets:
            raise ValueError(f"cannot read {self.name}: its files are empty")
        sheet = sheets[0][1] if len(sheets) == 1 else renumbered(joined(sheets), 0)
        pa.default_memory_pool().release_unused()
        return self.finished(sheet)

    def finished(self, sheet: Sheet) -> Sheet:
        """The last steps, which need rows from all parts."""
        if len(self.files) > 1:
            sheet = sheet._replace(form=[counted(len(self.files), "file"), *sheet.form])
        if self.files[0].format in (Format.TEXT, Format.WORKBOOK):
            sheet = without_empty_columns(sheet)
            sheet = sheet._replace(doubts=[*sheet.doubts, *self._unread_partitions(sheet)])
        if not len(sheet.frame):
            has_header = " a header but" * bool(sheet.found.header)
            causes = "".join(f". {doubt}" for doubt in sheet.doubts)
            raise ValueError(f"cannot read {self.name}: it has{has_header} no rows{causes}")
        return sheet

    def pieces(self, n_threads: int) -> list[Piece]:
        """Pieces so small that `n_threads` of them can be analysed at once."""
        budget = max(1, min(PIECE_BYTES, free_memory() // (4 * _ROOM * n_threads)))
        pieces = [piece for text in self._texts() for piece in self._cut(text, budget)]
        if self._of(Format.PARQUET):
            for run in self._parquet.pieces(budget):
                (groups,) = run.files
                require_memory(groups.cost, groups.name, "save it with smaller row groups")
                pieces.append(Piece(groups.name, functools.partial(_unhinted, run.read)))
        for file in self._others():
            read = functools.partial(_read_other, file, self._options)
            pieces.append(Piece(file.name, functools.partial(_unhinted, read)))
        if not pieces:
            raise ValueError(f"cannot read {self.name}: it has no rows")
        return pieces

    def _unread_partitions(self, sheet: Sheet) -> list[str]:
        if self._root is None:
            return []
        below = (path.parent.parts[len(self._root.absolute().parts) :] for path in self.paths())
        keys = dict.fromkeys(name.split("=")[0] for names in below for name in names if "=" in name)
        lost = [key for key in keys if key not in sheet.frame]
        return [
            f"The names of the folders hold {named_columns(lost)}, which only Parquet files get "
            "from there; save the table as Parquet, or with every column in its files."
        ] * bool(lost)

    def _of(self, *formats: Format) -> list[Stored]:
        return [file for file in self.files if file.format in formats]

    def _others(self) -> list[Stored]:
        return self._of(Format.NPY, Format.WORKBOOK, Format.PICTURE)

    def _can_stream(self) -> bool:
        return len(self.files) > 1 or not (self._others() or self.files[0].is_packed)

    @functools.cached_property
    def _parquet(self) -> "Parquet":
        from ._parquet import open_parquet

        return open_parquet([file.unpacked() for file in self._of(Format.PARQUET)], self._root)

    @functools.cached_property
    def _cost(self) -> int:
        """The memory that reading takes. Counting stops once it is more than there is."""
        cost, free = 0, free_memory()
        for file in self.files:
            if cost <= free and (file.format is Format.TEXT or file.is_packed):
                cost += _file_cost(file, free)
        if cost <= free and self._of(Format.PARQUET):
            cost += sum(file.cost for file in self._parquet.files)
        return cost

    def _texts(self) -> Iterator[Text]:
        first = None
        for file in self._of(Format.TEXT):
            with naming(file.name):
                try:
                    text = open_text(file, self._options, first)
                except NoRowsError:
                    if len(self.files) == 1:
                        raise
                    continue
            first = first or (text if text.layout.block.numeric else None)
            yield text

    def _sheets(self) -> Iterator[tuple[str, Sheet]]:
        """The cells of text files are typed together, as long as they have one separator."""
        for _, run in itertools.groupby(self._texts(), lambda text: text.layout.dialect):
            parts = [(text, None) for text in run]
            yield (
                parts[0][0].stored.name,
                _read_text(parts, len(self.files) > 1, self._options, Hints()),
            )
        if self._of(Format.PARQUET):
            yield self._parquet.files[0].name, self._parquet.read()
        yield from ((file.name, _read_other(file, self._options)) for file in self._others())

    def _cut(self, text: Text, budget: int) -> Iterator[Piece]:
        # The pieces are read side by side.
        file, options = text.stored, self._options._replace(jobs=1)
        cost = _file_cost(file, free_memory())
        if file.is_packed:
            require_memory(cost, file.name, "unpack it, so that it can be read in pieces")
        with naming(file.name):
            is_whole = file.is_packed or cost <= budget
            spans = [None] if is_whole else text.spans(int(budget / bytes_per_byte(file)) + 1)
        for span in spans:
            name = file.name if span is None else f"{file.name} from line {span.line}"
            read = functools.partial(_read_text, [(text, span)], len(self.files) > 1, options)
            yield Piece(name, read)


def _file_cost(file: Stored, enough: int) -> int:
    with naming(file.name):
        rate = bytes_per_byte(file) if file.format is Format.TEXT else 2
        return int(rate * file.size(int(enough / rate) + (1 << 20)))


def _unhinted(read: Callable[[], Sheet], hints: Hints) -> Sheet:
    return read()


def _read_text(
    parts: Sequence[tuple[Text, Span | None]],
    is_one_of_many: bool,
    options: Options,
    hints: Hints,
) -> Sheet:
    def read() -> Cells:
        cells = []
        for text, span in parts:
            with naming(text.stored.name):
                cells.append((text.stored.name, text.cells(span)))
        return stacked(cells) if is_one_of_many else cells[0][1]

    name = listed([text.stored.name for text, _ in parts], most=1)
    if len(parts) == 1:
        with naming(name):
            plain = read_plain(*parts[0], read, options, hints)
        if plain is not None:
            return plain._replace(account=plain.account.of_file(name)) if is_one_of_many else plain
    cells = read()
    with naming(name):
        sheet = as_sheet(cells, read, options, hints)
    return renumbered(sheet, 0) if len(parts) > 1 else sheet


def _read_other(file: Stored, options: Options) -> Sheet:
    with naming(file.name):
        if file.format is Format.PICTURE:
            raise ValueError("it is a picture, which only datapith dimension --method image reads")
        if file.format is Format.NPY:
            return read_npy(file.unpacked())
        from ._workbook import read_workbook

        cells = read_workbook(file.unpacked(), options)
        return as_sheet(cells._replace(columns=[*cells.columns]), lambda: cells, options, Hints())
