"""The flags that subcommands share."""

from collections.abc import Callable
from typing import Any

import click

from .._prose import quoted

Decorator = Callable[[Any], Any]

_SEPARATORS = {"tab": "\t", "\\t": "\t", "blank": " ", "space": " ", "comma": ",", "semicolon": ";"}
MAX_SCALES = 10_000
#: The function behind each ``--method`` of ``dimension``.
METHODS = {
    "auto": "intrinsic_dimension",
    "morisita": "morisita_dimension",
    "box-counting": "box_counting_dimension",
    "renyi": "renyi_dimension",
    "correlation": "correlation_dimension",
    "levina-bickel": "levina_bickel_dimension",
    "two-nn": "two_nn_dimension",
    "pca": "pca_dimension",
    "series": "series_dimension",
    "image": "image_dimension",
}


def _together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _scales(text: str) -> list[int]:
    """Whole numbers from "2,4,8" or "5..25"."""
    scales: list[int] = []
    for part in text.split(","):
        ends = [end.strip() for end in part.split("..")]
        if len(ends) > 2 or not all(map(str.isdecimal, ends)) or int(ends[0]) > int(ends[-1]):
            raise click.BadParameter(
                f"{quoted(part)} is neither a whole number nor a range such as 5..25"
            )
        if len(scales) + int(ends[-1]) - int(ends[0]) >= MAX_SCALES:
            raise click.BadParameter(f"the limit is {MAX_SCALES:,} scales")
        scales += range(int(ends[0]), int(ends[-1]) + 1)
    return scales


def _size(text: str) -> int | float:
    try:
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise click.BadParameter(f"{quoted(text)} is not a size such as 200, 0.05 or 5%") from None


def size(help: str) -> Decorator:
    return click.option("--size", "-n", type=_size, metavar="SIZE", help=help)


def objective(*names: str) -> Decorator:
    help = f"What the rows are chosen for. [default: {names[0]}]"
    return click.option("--objective", type=click.Choice(names), default=names[0], help=help)


def path_option(flag: str, help: str) -> Decorator:
    return click.option(flag, metavar="FILE", help=help)


scales = click.option(
    "--scales", type=_scales, metavar="LIST", help="Cells per axis, as 2,4,8 or 5..25."
)
target = click.option("--target", "-t", metavar="NAME", help="The column to be predicted.")
target_kind = click.option(
    "--target-kind",
    type=click.Choice(["auto", "numeric", "classes"]),
    default="auto",
    metavar="KIND",
    help="numeric or classes. [default: found out]",
)
stratify = click.option("--stratify", metavar="NAME", help="Give each of its labels its share.")
test_size = click.option(
    "--test-size",
    "-n",
    type=_size,
    default="0.2",
    metavar="SIZE",
    help="As 200, 0.2 or 20%. [default: 20%]",
)
raw_units = click.option(
    "--raw-units", is_flag=True, help="Never rescale columns, as suits coordinates."
)
output = _together(
    click.option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the reduced table: .csv, .tsv, .xlsx, .parquet or .npy.",
    ),
    click.option(
        "--numbered",
        is_flag=True,
        help="In the output, start each row with its line in FILE and how many it stands for.",
    ),
)

columns = _together(
    click.argument("file"),
    click.option(
        "--columns",
        "-c",
        metavar="NAMES",
        multiple=True,
        help="Use just these columns: names, numbers from 1, ranges (3..9) or patterns (p*).",
    ),
    click.option(
        "--exclude", "-x", metavar="NAMES", multiple=True, help="Leave these columns out."
    ),
    click.option(
        "--kind",
        metavar="NAMES=KIND",
        multiple=True,
        help="Say what columns hold: number, category, ordered, date, identifier or text.",
    ),
    click.option(
        "--missing",
        metavar="[NAMES=]VALUES",
        multiple=True,
        help="Values that stand for gaps, as -999,unknown or age=99. [default: found out]",
    ),
    click.option("--keep-codes", is_flag=True, help="Take values such as -999 for numbers."),
)

as_json = click.option("--json", is_flag=True, help="Print the result as JSON.")
reading = _together(
    click.option("--jobs", "-j", type=int, metavar="N", help="Threads. [default: all cores]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
    click.option(
        "--separator",
        type=lambda text: _SEPARATORS.get(text, text),
        metavar="CHAR",
        help="The field separator, or tab or blank. [default: found out, as are the next seven]",
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--header/--no-header", default=None, help="Whether a row names the columns."),
    click.option("--skip-rows", type=int, default=0, metavar="N", help="Lines to skip at the top."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1252."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
    click.option("--quotes/--no-quotes", default=None, help="Whether quotes enclose cells."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read 01/02/2024."),
)
common = _together(
    as_json,
    path_option("--plot", "Save a plot: .png, .svg or .pdf."),
    path_option("--report", "Save a self-contained HTML page."),
    reading,
)
