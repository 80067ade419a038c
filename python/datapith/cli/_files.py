"""The files that the command writes: never over the input, and whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from .._prose import listed, printable


class Destination(NamedTuple):
    path: Path
    #: The ending of the name, in lower case.
    format: str

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """A file that takes the destination's place once the block has ended well."""
        partial = self.path.with_name(f".datapith-{secrets.token_hex(6)}.partial")
        try:
            with partial.open("xb") as file:
                if self.path.exists():
                    shutil.copymode(self.path, partial)
                yield file
            partial.replace(self.path)
        except OSError as error:
            raise OSError(error.errno, error.strerror or str(error), str(self.path)) from None
        finally:
            partial.unlink(missing_ok=True)


def destination(
    flag: str, name: str | None, formats: Sequence[str], sources: Sequence[Path]
) -> Destination | None:
    """Checks a path before the work starts."""
    if name is None:
        return None
    path, shown = Path(name).expanduser().resolve(), printable(name, 200)
    if path.exists() and any(_is_source(path, source) for source in sources):
        raise ValueError(f"{flag} {shown} is the input; choose another name")
    format = next((ending for ending in formats if name.lower().endswith(ending)), None)
    if format is None:
        endings = listed(formats, most=len(formats), last="or")
        raise ValueError(f"{flag} {shown} must end in {endings}")
    if path.exists() and not path.is_file():
        raise ValueError(f"{flag} {shown} is not a regular file; choose another name")
    if not path.parent.is_dir():
        raise ValueError(f"{flag} {shown}: its folder does not exist; create it first")
    return Destination(path, format)


def _is_source(path: Path, source: Path) -> bool:
    read = os.fstat(sys.stdin.fileno()) if str(source) == "-" else source.stat()
    return os.path.samestat(read, path.stat())
