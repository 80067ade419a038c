"""The ``datapith`` command. Heavy libraries load only once a subcommand runs."""

import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .._extras import MissingExtraError, needs_extra
from ._wording import with_flags

_USAGE_ERROR, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command and exit. An error is one line on stderr, with status 2."""
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _BROKEN_PIPE
    except OSError as error:
        status = _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError as error:
        status = _fail(str(error) or "out of memory; try a sample of the rows")
    except (ValueError, TypeError, MissingExtraError) as error:
        status = _fail(str(error))
    sys.exit(status)


def _run(arguments: Sequence[str] | None) -> int:
    with needs_extra("cli"):
        import click
    from ._commands import datapith

    try:
        # On Windows, click would expand a pattern of columns against the names of files.
        how: dict[str, Any] = {"standalone_mode": False, "windows_expand_args": False}
        return int(datapith.main(arguments, "datapith", **how) or 0)
    except SystemExit as stop:
        # click raises its errors, but for a broken pipe, on which it exits with status 1.
        if stop.code == 1:
            return _BROKEN_PIPE
        raise
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.ClickException as error:
        return _fail(error.format_message())
    except click.Abort:
        return _INTERRUPTED


def _fail(message: str) -> int:
    # A library that failed halfway may fail again as its objects are collected.
    sys.unraisablehook = lambda _: None
    print("datapith: error:", with_flags(" ".join(message.split())), file=sys.stderr)
    return _USAGE_ERROR
