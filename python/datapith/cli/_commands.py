"""The subcommands and their help. The work is in ``_analyses``."""

from typing import Any

import click

from .. import __version__
from . import _options as option

METHODS = {
    "auto": "intrinsic_dimension",
    "morisita": "morisita_dimension",
    "box-counting": "box_counting_dimension",
    "renyi": "renyi_dimension",
    "correlation": "correlation_dimension",
    "levina-bickel": "levina_bickel_dimension",
    "two-nn": "two_nn_dimension",
    "pca": "pca_dimension",
}


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  datapith {line}" for line in lines)


def _analyse(name: str, flags: dict[str, Any]) -> None:
    from . import _analyses

    getattr(_analyses, name)(flags)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples(
        "dimension table.xlsx --exclude age,year --plot curve.png",
    ),
)
@click.version_option(__version__, message="datapith %(version)s")
def datapith() -> None:
    """How many dimensions a table really has, which columns carry them, and which rows
    represent it.

    Each command reads a FILE of CSV, TSV or blank-separated text, Parquet, xlsx or npy, gzipped
    or not; - is standard input. Results go to stdout, and notes to stderr.
    """


@datapith.command(
    epilog=_examples(
        "dimension table.csv",
        "dimension table.csv --method morisita --scales 5..25 --json",
        "dimension embeddings.npy --plot profile.png",
    )
)
@option.columns
@click.option(
    "--method", "-m", type=click.Choice(list(METHODS)), default="auto", metavar="NAME",
    help=f"One of {', '.join(METHODS)}. [default: auto]",
)  # fmt: skip
@option.scales
@click.option("--q", type=float, metavar="Q", help="The order of the renyi method. [default: 2]")
@option.target
@option.raw_units
@option.common
def dimension(**flags: Any) -> None:
    """Estimate the intrinsic dimension."""
    _analyse("dimension", flags)
