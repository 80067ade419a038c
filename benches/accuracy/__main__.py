"""Measure accuracy beside the peers, and rewrite the tables of ``docs/accuracy.md``."""

import argparse
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import datapith as dp
import numpy as np
import pandas as pd
from datapith._types import Array

from ..job import Unavailable
from ..quality.changes import CHANGES
from .sets import BENCHMARK, FAMILIES, Case, real_tables

_PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"
_OURS = "intrinsic_dimension"
#: The peers are slow, so they get the first draws of these sets only, and so do we beside them.
_COMPARED = [name for name in FAMILIES if "families" not in name or "2,000" in name]
_DRAWS_COMPARED = 3


def _skdim(name: str, **options: Any) -> Callable[[Array], float]:
    def estimate(rows: Array) -> float:
        import skdim

        # It refuses a single column, so that gets a constant one beside it.
        rows = np.pad(rows, ((0, 0), (0, int(rows.shape[1] == 1))))
        try:
            return float(np.ravel(getattr(skdim.id, name)(**options).fit(rows).dimension_)[0])
        except (ValueError, ArithmeticError):
            return np.nan

    return estimate


def _parallel_analysis(rows: Array) -> float:
    """Horn's (1965): how many leading eigenvalues beat those of shuffled columns."""
    rows, rng = rows[:, rows.std(0) > 0], np.random.default_rng(0)
    scores = (rows - rows.mean(0)) / rows.std(0)
    own, *shuffled = (
        np.linalg.eigvalsh(z.T @ z)[::-1]
        for z in [scores, *(rng.permuted(scores, axis=0) for _ in range(3))]
    )
    return float(np.argmin(np.append(own > np.max(shuffled, axis=0), False)))


_PEERS = {
    "correlation_dimension": lambda rows: dp.correlation_dimension(rows).dimension,
    "TwoNN": _skdim("TwoNN"),
    "MLE": _skdim("MLE"),
    "GRIDE": _skdim("GRIDE"),
    "Parallel analysis": _parallel_analysis,
    "DANCo": _skdim("DANCo", random_state=0),
}


def _run(family: str, case: Case, peers: Iterable[str]) -> Iterator[dict[str, Any]]:
    result = dp.intrinsic_dimension(case.rows)
    low, high = result.interval
    is_compared = family in _COMPARED and case.draw % 10 < (
        _DRAWS_COMPARED if "families" in family else 1
    )
    yield {
        "by": _OURS,
        "answer": result.dimension,
        "reliable": result.reliable,
        "holds": low <= case.truth <= high,
        "width": (high - low) / result.dimension,
        "is_compared": is_compared,
    }
    for name in peers if is_compared else ():
        if name != "DANCo" or family == BENCHMARK:
            yield {"by": name, "answer": _PEERS[name](case.rows), "is_compared": True}


def _runs(peers: Iterable[str]) -> pd.DataFrame:
    runs = pd.DataFrame(
        dict(family=family, name=case.name, truth=case.truth, **run)
        for family, cases in FAMILIES.items()
        for case in cases()
        for run in _run(family, case, peers)
    )
    error = (100 * (runs.answer / runs.truth - 1).abs()).fillna(100).round(9)
    return runs.assign(error=error, right=error <= 20, reliable=runs.reliable.eq(True))


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = [f"`{name}`" if name.endswith("_dimension") else name for name in header]
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def _scores(own: pd.DataFrame) -> str:
    rows = []
    for family, runs in own.groupby("family", sort=False):
        shares = runs.right, runs.reliable, runs.reliable & ~runs.right, runs.holds.eq(True)
        cells = [*(share.mean() for share in shares), runs.width.median()]
        rows.append(
            [family, str(len(runs)), f"{runs.error.mean():.1f}%", *(f"{x:.1%}" for x in cells)]
        )
    header = ["Sets", "Runs", "Mean error", "Within 20%", "Reliable", "Reliable and wrong"]
    return _table([*header, "Interval holds the truth", "Its median width"], rows)


def _peers(runs: pd.DataFrame, page: str) -> str:
    """The cells of a peer that did not run stay as they are on the page."""
    names = [_OURS, *_PEERS]
    lines = (line.strip("|").split("|") for line in page.split("<!-- peers -->")[1].splitlines())
    on_page = {cells[0].strip(): cells[1:] for cells in lines if len(cells) == len(names) + 1}
    rows = []
    for family, group in runs[runs.is_compared].groupby("family", sort=False):
        cells = dict(zip(names, map(str.strip, on_page.get(family, [])), strict=False))
        for by, own in group.groupby("by"):
            cells[by] = f"{own.right.mean():.0%}; {own.error.mean():.1f}"
        rows.append([family, *(cells.get(by, "") for by in names)])
    return _table(["Sets", *names], rows)


def _failures(own: pd.DataFrame) -> str:
    rows = []
    for (family, name), draws in own.groupby(["family", "name"], sort=False):
        wrong = draws[~draws.right]
        if len(wrong) and len(draws) > 1 and not family.endswith(" 300 rows"):
            answers = (
                f"{run.answer:.3g}{'' if run.reliable else ' !'} for {run.truth:.3g}"
                for run in wrong.itertuples()
            )
            rows.append([family, name, f"{len(wrong)} of {len(draws)}", ", ".join(answers)])
    return _table(["Sets", "Set", "Wrong", "Answers"], rows)


def _real() -> str:
    def follows(table: Array, before: float, change: Callable[..., Any]) -> bool:
        changed, expected = change(table, np.random.default_rng(0))
        off = abs(dp.intrinsic_dimension(changed).dimension - expected(before))
        return bool(off <= max(0.5, 0.1 * expected(before)))

    rows = []
    for name, table in real_tables():
        found = dp.intrinsic_dimension(table)
        answer = "{:.3g} ({:.2g} to {:.2g})".format(found.dimension, *found.interval)
        is_measured = sum(len(np.unique(column)) >= 20 for column in table.T) >= 2
        failed = [
            x.__name__ for x in CHANGES if is_measured and not follows(table, found.dimension, x)
        ]
        shape, missed = "{:,} × {}".format(*table.shape), ", ".join(failed) or "none"
        rows.append([name, shape, answer + " !" * (not found.reliable), missed * is_measured])
    return _table(["Table", "Shape", _OURS, "Changes that it does not follow"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.accuracy", description=__doc__)
    parser.add_argument(
        "--peers", nargs="*", choices=_PEERS, default=_PEERS, help="the others keep their figures"
    )
    page = _PAGE.read_text(encoding="utf-8")
    warnings.simplefilter("ignore")
    runs = _runs(parser.parse_args().peers)
    own = runs[runs.by == _OURS]
    tables = {"scores": _scores(own), "peers": _peers(runs, page), "failures": _failures(own)}
    try:
        tables["real"] = _real()
    except Unavailable as reason:
        print(f"The table of real data stays as it is: it {reason}.")
    page = re.sub(
        r"(<!-- (\w+) -->\n)((\|.*\n)*)", lambda at: at[1] + tables.get(at[2], at[3]), page
    )
    _PAGE.write_text(page, encoding="utf-8")
    print(*tables.values(), sep="\n")


if __name__ == "__main__":
    main()
