"""The subcommands and their help. The work is in ``_analyses``."""

import gc
from typing import Any

import click

from .. import __version__
from . import _options as option
from ._options import METHODS


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  datapith {line}" for line in lines)


def _analyse(name: str, flags: dict[str, Any]) -> None:
    # Imports make many objects and no garbage, so the collector is spared them, at exit too.
    gc.disable()
    try:
        from . import _analyses
    finally:
        gc.freeze()
        gc.enable()
    getattr(_analyses, name)(flags)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples(
        "summarize table.csv --report report.html",
        "features table.csv --target price --output kept.csv",
        "dimension table.xlsx --exclude age,year --plot curve.png",
    ),
)
@click.version_option(__version__, message="datapith %(version)s")
def datapith() -> None:
    """How many dimensions a table really has, which columns carry them, and which rows
    represent it.

    Each command reads a FILE of CSV, TSV or blank-separated text, Parquet, xlsx or npy, gzipped
    or not; - is standard input. It may be a folder or a quoted pattern of Parquet or CSV files,
    and is streamed if it does not fit in memory. Results go to stdout, and notes to stderr.
    """


@datapith.command(
    epilog=_examples(
        "summarize table.csv",
        "summarize table.xlsx --target price --report report.html",
        "summarize table.parquet --size 5% --output small.csv",
    )
)
@option.columns
@option.target
@option.target_kind
@click.option("--count", type=int, metavar="N", help="Columns to keep. [default: as needed]")
@option.size("Rows to choose: a count, a fraction or a percentage. [default: 10]")
@option.raw_units
@click.option("--verbose", "-v", is_flag=True, help="Also say how the answers were found.")
@option.output
@option.common
def summarize(**flags: Any) -> None:
    """Start here: the dimension, the columns and the rows."""
    _analyse("summarize", flags)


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
@click.option("--q", type=float, metavar="Q", help="The Renyi order. [default: 2; 0 for an image]")
@option.target
@option.raw_units
@option.common
def dimension(**flags: Any) -> None:
    """Estimate the intrinsic dimension.

    Rows are samples. With --method series they are steps in time, and with --method image
    FILE is a PNG, JPEG or TIFF picture, or a table of its pixels.
    """
    _analyse("dimension", flags)


@datapith.command(
    epilog=_examples(
        "features table.csv",
        "features table.csv --target price --output kept.csv",
        "features table.csv --count 5 --plot path.png",
    )
)
@option.columns
@option.target
@option.target_kind
@click.option("--count", "-n", type=int, metavar="N", help="Columns to keep. [default: as needed]")
@click.option(
    "--method",
    "-m",
    type=click.Choice(["redundancy", "relevance", "elimination"]),
    metavar="NAME",
    help="redundancy or elimination; with a target, relevance.",
)
@click.option(
    "--min-explained",
    type=float,
    default=0.8,
    metavar="SHARE",
    help="Drop a column only if the kept ones rebuild this share of it. [default: 0.8]",
)
@click.option("--keep", multiple=True, metavar="COLUMN", help="Keep this column in any case.")
@option.scales
@option.output
@option.common
def features(**flags: Any) -> None:
    """Find the columns that carry the table, or explain a target."""
    _analyse("features", flags)


@datapith.command(
    epilog=_examples(
        "representatives table.csv --clusters 4 --plot clusters.png",
        "representatives table.csv --size 200 --output to-label.xlsx",
        "representatives labelled.xlsx --size 400 --keep label --output round-2.xlsx",
    )
)
@option.columns
@option.size("Rows to choose, the kept ones included: a count, a fraction or a percentage.")
@option.objective("typical", "distribution", "cover")
@click.option("--keep", metavar="NAME", help="Keep the rows in which this column is filled in.")
@option.stratify
@click.option("--weights", metavar="NAME", help="The column of how many rows each counts for.")
@click.option("--clusters", "-k", type=int, metavar="N", help="Clusters. [default: found out]")
@option.target
@option.raw_units
@option.output
@option.common
def representatives(**flags: Any) -> None:
    """Find the rows that represent the table.

    Without --size these are the cores of the clusters, which show what the clusters are. For rows
    to label or train on, give --size. By --objective distribution they are a sample to use without
    weights, and by cover no row is far from one. A --target is summarised for each group.
    """
    _analyse("representatives", flags)


@datapith.command(
    epilog=_examples(
        "split table.csv --train train.csv --test test.csv",
        "split spectra.csv --objective cover --test-size 25% --json",
    )
)
@option.columns
@option.test_size
@option.objective("distribution", "cover")
@option.stratify
@option.raw_units
@option.path_option("--train", "Write the training rows: .csv, .tsv, .xlsx, .parquet or .npy.")
@option.path_option("--test", "Write the test rows.")
@option.as_json
@option.reading
def split(**flags: Any) -> None:
    """Split the rows into a training set and a test set.

    By distribution both sets are like the table. By cover the training set is Kennard and Stone's,
    and holds the extremes.
    """
    _analyse("split", flags)


@datapith.command(
    epilog=_examples(
        "nmf spectra.csv --plot rank.png",
        "nmf counts.csv --loss kullback-leibler --runs 100 --output weights.csv",
    )
)
@option.columns
@click.option("--components", "-k", type=int, metavar="N", help="The rank. [default: found out]")
@click.option("--max-components", type=int, metavar="N", help="The highest to try. [default: 100]")
@click.option("--runs", type=int, metavar="N", help="Take the consensus of so many random starts.")
@click.option(
    "--loss", type=click.Choice(["frobenius", "kullback-leibler"]), metavar="NAME",
    help="frobenius, or kullback-leibler for counts. [default: frobenius]",
)  # fmt: skip
@option.target
@option.output
@option.common
def nmf(**flags: Any) -> None:
    """Split a table without negative cells into parts that add up."""
    _analyse("nmf", flags)


@datapith.command(
    epilog=_examples("cmeans table.csv", "cmeans table.csv --clusters 4 --output shares.csv")
)
@option.columns
@click.option("--clusters", "-k", type=int, metavar="N", help="Clusters. [default: found out]")
@click.option("--fuzziness", type=float, metavar="F", help="Above 1. [default: found out]")
@option.target
@option.output
@option.common
def cmeans(**flags: Any) -> None:
    """Find clusters in which every row has a share.

    The columns are taken as given, so they should share a unit.
    """
    _analyse("cmeans", flags)


@datapith.command(
    epilog=_examples(
        "spatial trees.csv --window 0,1000,0,500",
        "spatial cases.csv --columns east,north --window county.geojson",
        "spatial soil.csv --target lead --plot lead.png",
    )
)
@option.columns
@click.option(
    "--window",
    "-w",
    metavar="AREA",
    help="x_low,x_high,y_low,y_high, or a GeoJSON file. [default: the points' bounding box]",
)
@click.option(
    "--lonlat/--flat",
    default=None,
    help="Whether they are longitude and latitude in degrees. [default: by their names]",
)
@click.option("--target", "-t", metavar="NAME", help="Test whether its high values cluster.")
@click.option("--order", type=int, default=2, metavar="M", help="Points per cell. [default: 2]")
@option.scales
@option.common
def spatial(**flags: Any) -> None:
    """Tell whether points are clustered, random or regular.

    The coordinates are the columns named like x and y or longitude and latitude, or else the two
    or three in --columns.
    """
    _analyse("spatial", flags)
