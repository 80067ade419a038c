"""A choice of columns in words."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..._prose import called, counted, listed, named_columns, number, printable
from .finding import MOST_NAMES, MOST_TABLE_ROWS, Finding

if TYPE_CHECKING:
    from ..._results.features import FeatureSelection
    from ..._results.summary import Field, Summary

SCORE_NAMES = {
    "dimension": "dimension so far",
    "dissimilarity": "target's unexplained dimension",
    "explained": "share explained so far",
    "none": "score",
}
#: Below this share, the columns say little of a target.
_WEAK = 0.2
_HELD_OUT = "It was tested on unseen rows."
#: What follows from a leak, for a choice of columns by itself and for a summary.
_LEAK_IS_KEPT = (
    "this answer ignores it. An exported table would keep it in place of the columns above, unless "
    "you exclude it."
)
_LEAK_IS_LEFT_OUT = "this answer, the groups of rows and the reduced table leave it out."


def names_of(result: FeatureSelection) -> dict[int, str | int]:
    """The name of the column at each position, in the order of the ranking."""
    positions = result.ranking.tolist()
    return dict(zip(positions, result.ranking_names or positions, strict=True))


def named(columns: Iterable[object], most: int = MOST_NAMES) -> str:
    """Such as "age and sex", or "columns 1 and 4"."""
    names = [printable(column, 40) for column in columns]
    if len(names) > 1 and all(map(str.isdecimal, names)):
        return f"columns {listed(names, most=most)}"
    return listed([*map(called, names)], most=most)


def reported(result: FeatureSelection) -> FeatureSelection:
    """The choice without the leaks, unless nothing else predicts the target."""
    rest = result.without_leaks
    return rest if rest is not None and len(rest.selected) else result


def target_name(name: object) -> str:
    return "the target" if name is None else called(name)


def why_unused(field: Field) -> str:
    return {"identifier": "an identifier", "text": "free text"}.get(field.kind, "nearly empty")


def selection(
    result: FeatureSelection, target: object = None, on_leaks: str = _LEAK_IS_KEPT
) -> Finding:
    names = names_of(result)
    roles = result.roles or ["kept"] * len(names)
    n_columns = len(roles) - roles.count("unused")
    if result.score_name == "none":
        found = Finding("Columns", "The columns could not be judged.")
    elif result.method == "relevance":
        found = _for_target(result, n_columns, target_name(target), on_leaks)
    else:
        found = _for_table(result, n_columns)
    if not result.reliable:
        found = found._replace(trust=f"Unreliable. {found.trust}".strip())
    shown = zip(range(MOST_TABLE_ROWS), names.values(), result.reasons().values(), strict=False)
    table = [["column", SCORE_NAMES[result.score_name], "why"]] + [
        [printable(name, 40), number(result.scores[i]), printable(reason, 100)]
        for i, name, reason in shown
    ]
    return found._replace(table=table)


def _kept(result: FeatureSelection) -> str:
    return named(list(names_of(result).values())[: len(result.selected)])


def _for_target(whole: FeatureSelection, n_columns: int, target: str, on_leaks: str) -> Finding:
    result, n_leaks = reported(whole), len(whole.leaks)
    n_kept, n_columns = len(result.selected), n_columns - n_leaks * (result is not whole)
    columns = f"the {counted(n_columns, 'usable column')}"
    if not n_kept:
        return Finding("Columns", f"None of {columns} predicts {target}.")
    suffice = "is enough" if n_kept == 1 else "are enough"
    headline = f"{n_kept:,} of {columns} {suffice} to predict {target}: {_kept(result)}."
    caveats = []
    if n_leaks:
        names = names_of(whole)
        leaks = named_columns(names[at] for at in whole.leaks.tolist())
        gives = f"The {leaks} {'gives' if n_leaks == 1 else 'each give'} the target away"
        caveats = [f"{gives}. If that is recorded after the fact, nothing predicts it."]
        if result is not whole:
            caveats = [f"{gives}, so {on_leaks}"]
    if result.score is None or result.score_all is None:
        return Finding("Columns", headline, caveats=tuple(caveats))
    detail = f"That explains {'only ' * (result.score < _WEAK)}{result.score:.0%} of its variation"
    if n_kept == n_columns:
        detail += "."
    elif round(100 * result.score_all) > round(100 * result.score):
        detail += f", against {result.score_all:.0%} with all columns."
    else:
        detail += ", as much as all columns do."
    return Finding("Columns", headline, detail, trust=_HELD_OUT, caveats=tuple(caveats))


def _for_table(result: FeatureSelection, n_columns: int) -> Finding:
    n_kept, roles = len(result.selected), result.roles or ()
    if n_kept == n_columns:
        headline = f"All {n_kept:,} columns are needed." if n_kept > 1 else "There is one column."
        is_tested = n_kept > 1 and result.reliable
        detail = "None can be rebuilt well enough from the others." if is_tested else ""
        return Finding("Columns", headline, detail)
    is_lossy, columns = "cut" in roles, f"of the {counted(n_columns, 'column')}"
    if not n_kept:
        return Finding("Columns", f"None {columns} carries anything.")
    one, several = ("is kept", "are kept") if is_lossy else ("carries the table", "carry the table")
    headline = f"{n_kept:,} {columns} {several if n_kept > 1 else one}"
    if result.score is None:
        return Finding("Columns", f"{headline}: {_kept(result)}.")
    detail = f"That rebuilds {result.score:.0%} of the table's variation."
    dropped = [
        name for at, name in names_of(result).items() if roles[at] in ("redundant", "constant")
    ]
    if is_lossy:
        lost = counted(roles.count("cut"), "column")
        detail += f" The rest is lost, since {lost} cannot be rebuilt in full."
    elif len(dropped) < n_kept:
        headline = f"{headline}, so {named(dropped)} can go."
        return Finding("Columns", headline, detail, trust=_HELD_OUT)
    else:
        detail += " The other columns can go."
    return Finding("Columns", f"{headline}: {_kept(result)}.", detail, trust=_HELD_OUT)


def of_table(result: FeatureSelection, summary: Summary) -> Finding:
    """The choice as the second answer of a summary, beside the dimension and the unused columns."""
    rows = summary.representatives
    targets = (own.name for own in summary.fields if own.role == "target")
    found = selection(result, next(targets, rows and rows.traits.target_name), _LEAK_IS_LEFT_OUT)
    asides = [_against_dimension(result, summary)]
    if unused := [own for own in summary.fields if own.role == "unused"]:
        each = [f"{called(own.name)} ({why_unused(own)})" for own in unused[:4]]
        asides.append(f"Not analysed: {listed(each, len(unused))}.")
    return found._replace(aside=" ".join(filter(None, asides)), table=())


def _against_dimension(result: FeatureSelection, summary: Summary) -> str:
    """Why the kept columns are not as many as the dimension and the categories together."""
    dimension = summary.dimension
    if dimension is None or not dimension.dimension > 0 or not result.reliable:
        return ""
    if result.method == "relevance" or "cut" in (result.roles or ()):
        return ""
    aside = set(dimension.categories.tolist())
    n_numeric = sum(at not in aside for at in reported(result).selected.tolist())
    if n_numeric > dimension.interval[1] + 0.5:
        return (
            f"The {n_numeric:,} numeric ones outnumber the quantities, since a column only "
            "goes if the others rebuild nearly all of it, noise included."
        )
    if n_numeric < dimension.interval[0] - 0.5:
        return "Fewer numeric ones than quantities suffice, since the rest need not be exact."
    return ""
