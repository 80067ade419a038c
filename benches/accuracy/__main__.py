"""Measure accuracy beside scikit-dimension, and rewrite the tables of ``docs/accuracy.md``."""

import argparse
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import datapith as dp
import joblib
import numpy as np
import pandas as pd
import skdim
from datapith._types import Array

from ..job import Unavailable
from .sets import BENCHMARK, FAMILIES, PUBLISHED, RANDOM, Case, real_tables

_ROOT = Path(__file__).parents[2]
_PAGE = _ROOT / "docs" / "accuracy.md"
_OURS = ("intrinsic_dimension", "correlation_dimension", "morisita_dimension")
_PEERS = ("TwoNN", "MLE", "DANCo")
_ALL = _OURS + _PEERS


@joblib.Memory(_ROOT / "target" / "accuracy", verbose=0).cache
def _peer(name: str, version: str, rows: Array) -> float:
    """Kept on disk for each version of scikit-dimension, since DANCo takes seconds a set."""
    # It refuses a single column, so that gets a constant one beside it.
    rows = np.pad(rows, ((0, 0), (0, int(rows.shape[1] == 1))))
    options = {"random_state": 0} if name == "DANCo" else {}
    return float(getattr(skdim.id, name)(**options).fit(rows).dimension_)


def _estimates(family: str, case: Case, peers: Iterable[str]) -> Iterator[dict[str, Any]]:
    for name in _OURS:
        result = getattr(dp, name)(case.rows)
        low, high = result.interval
        yield {
            "by": name,
            "estimate": result.dimension,
            "low": low,
            "high": high,
            "reliable": result.reliable,
        }
    for name in peers:
        if name != "DANCo" or (family == BENCHMARK and case.draw == 0):
            yield {"by": name, "estimate": _peer(name, skdim.__version__, case.rows)}


def _runs(peers: Iterable[str]) -> pd.DataFrame:
    runs = pd.DataFrame(
        dict(family=family, name=case.name, truth=case.truth, **estimate)
        for family, cases in FAMILIES.items()
        for case in cases()
        for estimate in _estimates(family, case, peers)
    )
    error = (100 * (runs.estimate / runs.truth - 1).abs()).fillna(100).round(9)
    return runs.assign(error=error, reliable=runs.reliable.eq(True))


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = [f"`{name}`" if name in _OURS else name for name in header]
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def _errors(runs: pd.DataFrame, page: str) -> str:
    """The cells of an estimator that did not run stay as they are on the page."""
    lines = (line.strip("|").split("|") for line in page.split("<!-- errors -->")[1].splitlines())
    on_page = {cells[0].strip(): cells[1:] for cells in lines if len(cells) == len(_ALL) + 1}
    groups = dict(list(runs.groupby("family", sort=False)))
    benchmark = groups[BENCHMARK]
    groups["Benchmark, the 15 published sets"] = benchmark[benchmark.name.str.startswith(PUBLISHED)]
    groups["All of dimension up to 5"] = runs[runs.truth <= 5]
    rows = []
    for family, group in groups.items():
        if group.family.nunique() > 1:
            group = group[group.by != "DANCo"]
        means = group.groupby("by").error.mean()
        kept = dict(zip(_ALL, on_page.get(family, []), strict=False))
        cells = (f"{means[by]:.1f}" if by in means else kept.get(by, "").strip() for by in _ALL)
        rows.append([family, *cells])
    return _table(["Sets", *_ALL], rows)


def _verdicts(runs: pd.DataFrame) -> str:
    def share(flags: pd.Series) -> str:
        return f"{100 * flags.mean():.0f}% of {len(flags)}"

    rows = []
    for sets, part in (
        ("Named", runs[runs.family != RANDOM]),
        ("Random", runs[runs.family == RANDOM]),
    ):
        for by in _OURS:
            own = part[part.by == by]
            sure = own[own.reliable]
            cells = [
                share((sure.low <= sure.truth) & (sure.truth <= sure.high)),
                f"{100 * ((sure.high - sure.low) / sure.estimate).median():.0f}%",
                f"{sure.error.mean():.1f}",
                share(~own.reliable[own.error > 20]),
                share(~own.reliable[own.error <= 10]),
            ]
            rows.append([sets, f"`{by}`", *cells])
    header = ["Sets", "Estimator", "Reliable runs that cover the truth", "Their median width"]
    return _table(
        [*header, "Their error", "Flagged if over 20% wrong", "Flagged if within 10%"], rows
    )


def _failures(runs: pd.DataFrame) -> str:
    own = runs[(runs.by == _OURS[0]) & (runs.family != RANDOM)]
    rows = []
    for (family, name), draws in own.groupby(["family", "name"], sort=False):
        if draws.error.max() > 10:
            answers = (
                f"{run.estimate:.3g}{'' if run.reliable else ' !'}" for run in draws.itertuples()
            )
            rows.append([family, name, f"{draws.truth.iloc[0]:.3g}", ", ".join(answers)])
    return _table(["Sets", "Set", "Truth", "Answer in each draw"], rows)


def _real() -> str:
    def shown(result: dp.Dimension) -> str:
        low, high = result.interval
        return f"{result.dimension:.1f} ({low:.1f}–{high:.1f}){'' if result.reliable else ' !'}"

    rows = (
        [name, "{:,} × {}".format(*table.shape), *(shown(getattr(dp, by)(table)) for by in _OURS)]
        for name, table in real_tables()
    )
    return _table(["Table", "Shape", *_OURS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.accuracy", description=__doc__)
    parser.add_argument("--no-peers", action="store_true", help="keep the peers' figures")
    peers = () if parser.parse_args().no_peers else _PEERS
    page = _PAGE.read_text(encoding="utf-8")
    warnings.simplefilter("ignore")
    try:
        real, runs = _real(), _runs(peers)
    except Unavailable as reason:
        sys.exit(f"The accuracy run {reason}.")
    tables = {
        "errors": _errors(runs, page),
        "verdicts": _verdicts(runs),
        "failures": _failures(runs),
        "real": real,
    }
    page = re.sub(r"(<!-- (\w+) -->\n)(\|.*\n)*", lambda found: found[1] + tables[found[2]], page)
    _PAGE.write_text(page, encoding="utf-8")
    print(*tables.values(), sep="\n")


main()
