"""Results in words, for terminals, notebooks and the report."""

from __future__ import annotations

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._prose import counted, listed, printable, row_labels

if TYPE_CHECKING:
    from .._results.dimension import Dimension
    from .._results.factorization import ConsensusFactorization, Factorization
    from .._results.features import FeatureSelection
    from .._results.fuzzy import FuzzyClusters
    from .._results.representatives import Representatives
    from .._results.spatial import FunctionalMorisita, MorisitaIndex

_WIDTH, _MARGIN = 100, 11
_MOST_NAMES, _MOST_TABLE_ROWS = 12, 30
_NO_ANSWER = "cannot be told from this data"

SCORE_NAMES = {
    "dimension": "dimension so far",
    "dissimilarity": "target's unexplained dimension",
    "explained": "share explained so far",
    "none": "score",
}


class Finding(NamedTuple):
    """One answer."""

    title: str
    headline: str
    detail: str = ""
    #: A row of column titles, and then rows of cells.
    table: Sequence[Sequence[str]] = ()


def kinds_of(result: object) -> list[str]:
    """The names of a result's class and its bases, since results import this module."""
    return [kind.__name__ for kind in type(result).__mro__]


def findings(result: Any) -> list[tuple[Finding, Any]]:
    """The answers in a result, each with the part that gives it. Empty if it has no wording."""
    if "Summary" in kinds_of(result):
        parts = result.dimension, result.features, result.representatives
        found = [
            (Finding(title, _NO_ANSWER), None) if part is None else findings(part)[0]
            for title, part in zip(("Dimension", "Columns", "Rows"), parts, strict=True)
        ]
        if count := result.n_categories:
            categories = f", and {count:,} categor{'y' if count == 1 else 'ies'}"
            found[0] = found[0][0]._replace(headline=found[0][0].headline + categories), parts[0]
        return found
    return [(word(result), result) for kind, word in _WORDINGS.items() if kind in kinds_of(result)]


def as_text(result: Any) -> str:
    """The answers, with their table if there is just one."""
    parts, blocks = findings(result), []
    for found, _ in parts:
        lines = [
            line
            for paragraph in (found.headline, found.detail)
            for line in textwrap.wrap(paragraph, _WIDTH - _MARGIN, break_on_hyphens=False)
        ]
        if found.table and len(parts) == 1:
            widths = [max(map(len, column)) for column in zip(*found.table, strict=True)]
            lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in found.table)]
        indented = textwrap.indent("\n".join(lines), " " * _MARGIN)
        blocks.append(found.title.ljust(_MARGIN) + indented.lstrip())
    return "\n".join(blocks)


def _verdict(result: Any) -> str:
    return "" if result.reliable else ", unreliable"


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:,.0f}" if 1e3 <= value < 1e9 else f"{value:.3g}"


def dimension_in_words(result: Dimension) -> str:
    if math.isnan(result.dimension):
        return _NO_ANSWER
    low, high = map(_number, result.interval)
    span = "" if low == high or "" in (low, high) else f" ({low} to {high})"
    span = f" (at least {low})" if high == "inf" else span
    return f"{_number(result.dimension)}{span}{_verdict(result)}"


def _dimension(result: Any) -> Finding:
    method = result.method.replace("_", " ")
    detail = f"From {counted(result.n_samples, 'point')}, by the {method} method."
    if hasattr(result, "lag"):
        detail += f" The lag is {result.lag} and the Theiler window {result.theiler}."
    return Finding("Dimension", dimension_in_words(result), detail)


def _features(result: FeatureSelection) -> Finding:
    names = [printable(name, 40) for name in result.ranking_names or result.ranking]
    n_kept, scores = len(result.selected), result.scores
    task = "carry the table" if n_kept > 1 else "carries the table"
    if "cut" in (result.roles or ()):
        task = "kept"
    if result.method == "relevance":
        task = "explain the target" if n_kept > 1 else "explains the target"
    unit = f"column{'s' * (n_kept > 1)} " * all(map(str.isdecimal, names))
    chosen = f": {unit}{listed(names[:n_kept], most=_MOST_NAMES)}" * bool(n_kept)
    headline = f"{n_kept or 'none'} of {len(names)} {task}{_verdict(result)}{chosen}"
    detail = ""
    if n_kept and result.score is not None and result.method == "relevance":
        detail = f"That is {result.score:.0%} of it on held-out rows, and the best with all "
        detail += f"columns to choose from is {result.score_all:.0%}."
    elif result.score is not None and 0 < n_kept < len(names):
        detail = f"The rest are rebuilt on held-out rows, for {result.score:.0%} of the table."
    if (rest := result.without_leaks) is not None and rest.score is not None:
        named = dict(zip(result.ranking.tolist(), names, strict=True))
        leaks, others = ([named[at] for at in some] for some in (result.leaks, rest.selected))
        detail += f" Without {listed(leaks)}, which may be a leak: "
        detail += f"{listed(others, most=_MOST_NAMES) or 'no column'}, for {rest.score:.0%}."
    reasons = [printable(reason, 100) for reason in result.reasons().values()]
    table = [["column", SCORE_NAMES[result.score_name], "why"]] + [
        [names[i], _number(scores[i]), reasons[i]] for i in range(min(len(names), _MOST_TABLE_ROWS))
    ]
    return Finding("Columns", headline, detail, table)


def _representatives(result: Representatives) -> Finding:
    def labelled(chosen: Any) -> tuple[str, list[str]]:
        unit, labels = row_labels(result.index, chosen)
        labels = result.indices[chosen].tolist() if result.index is None else labels
        return unit, [printable(label, 24) for label in labels]

    def traits(place: int) -> str:
        group = result.traits[place]
        phrases = [*map(str, group.traits), result.traits.target_phrase(group)]
        return ", ".join(printable(phrase, 80) for phrase in phrases if phrase)

    clusters = counted(result.n_clusters, "cluster") + " (a guess)" * result.count_is_guess
    n_chosen, n_rows = len(result.indices), int((result.labels >= 0).sum())
    if result.weights is None:
        of_chosen = np.asarray(result.labels[result.indices])
        headline = f"{n_chosen:,} of {n_rows:,} are at the cores of {clusters}{_verdict(result)}"
        table = [["cluster", "rows", "at its core", "most typical", "set apart by"]]
        for cluster in range(min(result.n_clusters, _MOST_TABLE_ROWS)):
            core = np.flatnonzero(of_chosen == cluster)
            unit, labels = labelled(core[:5])
            typical = f"{unit}{'s' * (len(labels) > 1)} {listed(labels)}" * bool(labels)
            size = int((result.labels == cluster).sum())
            table.append([str(cluster), f"{size:,}", f"{len(core):,}", typical, traits(cluster)])
        detail = "They show what the clusters are. For rows to label or train on, give a size."
        return Finding("Rows", headline, detail, table)
    order = np.argsort(-result.weights, kind="stable")[:_MOST_TABLE_ROWS]
    unit, labels = labelled(order)
    shown = f"{unit}{'s' * (n_chosen > 1)} {listed(labels, n_chosen, _MOST_NAMES)}"
    headline = f"{n_chosen:,} of {n_rows:,} stand{'s' * (n_chosen == 1)} for the rest: {shown}"
    most, fewest = result.weights.max(), result.weights.min()
    spread = f"{fewest:,} to " * int(fewest < most) + counted(most, "row")
    table = [[unit, "stands for", "set apart by"]] + [
        [label, counted(result.weights[i], "row"), traits(i)]
        for label, i in zip(labels, order, strict=True)
    ]
    guided = "" if result.count_is_guess else f" They come from {clusters}."
    return Finding("Rows", headline, f"Each stands for {spread}.{guided}", table)


def _components(result: Factorization | ConsensusFactorization) -> Finding:
    stability = getattr(result, "stability", None)
    table = [["component", *["stability"] * (stability is not None), "largest in"]]
    for number, entries in enumerate(result.components[:_MOST_TABLE_ROWS]):
        largest = [j for j in np.argsort(-entries, kind="stable")[:5] if entries[j] > 0]
        names = listed([printable(result.names[j] if result.names else j, 16) for j in largest])
        table.append(
            [str(number), *([] if stability is None else [f"{stability[number]:.2f}"]), names]
        )
    headline = counted(result.n_components, "component") + _verdict(result)
    return Finding("Parts", headline, f"Relative error: {result.relative_error:.3g}.", table)


def _fuzzy(result: FuzzyClusters) -> Finding:
    count = counted(result.n_clusters, "cluster") + " (a guess)" * result.count_is_guess
    detail = f"Fuzziness: {result.fuzziness:g}. "
    detail += f"Partition coefficient: {result.partition_coefficient:.2f}."
    table = [["cluster", "rows"]]
    if isinstance(result.labels, np.ndarray):
        sizes = np.bincount(result.labels[result.labels >= 0], minlength=result.n_clusters)
        table += [[str(c), f"{size:,}"] for c, size in enumerate(sizes[:_MOST_TABLE_ROWS])]
    return Finding("Clusters", count + _verdict(result), detail, table if table[1:] else ())


def _evidence(titles: list[str], columns: list[Any], result: Any) -> list[list[str]]:
    rows = zip(np.column_stack(columns), result.low, result.high, result.verdicts, strict=True)
    return [[*titles, "by chance", "verdict"]] + [
        [*map(_number, cells), f"{_number(low)} to {_number(high)}" if low <= high else "", verdict]
        for cells, low, high, verdict in rows
    ]


def _tally(verdicts: Sequence[str], noun: str) -> str:
    counts = [f"{verdict} at {count}" for verdict, count in Counter(verdicts).most_common()]
    return f"{listed(counts)} of {counted(len(verdicts), noun)}"


def _index(result: MorisitaIndex) -> Finding:
    chance = "" if math.isnan(result.p_value) else f" (p = {result.p_value:.2g})"
    detail = f"{counted(result.n_samples, 'point')}: {_tally(result.verdicts, 'scale')}."
    columns = [result.scales, result.cell_diagonal, result.index]
    table = _evidence(["cells per axis", "cell diagonal", "index"], columns, result)
    return Finding("Pattern", f"{result.pattern}{chance}{_verdict(result)}", detail, table)


def _functional(result: FunctionalMorisita) -> Finding:
    headline = f"high values are {_tally(result.verdicts, 'threshold')}{_verdict(result)}"
    detail = f"Against the same values shuffled among the {counted(result.n_samples, 'point')}."
    columns = [result.thresholds, result.counts, result.slopes]
    table = _evidence(["threshold", "points", "slope"], columns, result)
    return Finding("Pattern", headline, detail, table)


_WORDINGS: dict[str, Callable[[Any], Finding]] = {
    "Dimension": _dimension,
    "FeatureSelection": _features,
    "Representatives": _representatives,
    "Factorization": _components,
    "ConsensusFactorization": _components,
    "FuzzyClusters": _fuzzy,
    "MorisitaIndex": _index,
    "FunctionalMorisita": _functional,
}
