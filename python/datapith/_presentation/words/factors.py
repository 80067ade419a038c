"""Factorisations and fuzzy clusters in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..._prose import counted, listed, printable
from .finding import MOST_TABLE_ROWS, Finding, verdict_of

if TYPE_CHECKING:
    from ..._results.factorization import ConsensusFactorization, Factorization
    from ..._results.fuzzy import FuzzyClusters


def components(result: Factorization | ConsensusFactorization) -> Finding:
    stability = getattr(result, "stability", None)
    table = [["component", *["stability"] * (stability is not None), "largest in"]]
    for number, entries in enumerate(result.components[:MOST_TABLE_ROWS]):
        largest = [j for j in np.argsort(-entries, kind="stable")[:5] if entries[j] > 0]
        names = listed([printable(result.names[j] if result.names else j, 16) for j in largest])
        table.append(
            [str(number), *([] if stability is None else [f"{stability[number]:.2f}"]), names]
        )
    headline = counted(result.n_components, "component") + verdict_of(result)
    return Finding("Parts", headline, f"Relative error: {result.relative_error:.3g}.", table)


def fuzzy(result: FuzzyClusters) -> Finding:
    count = counted(result.n_clusters, "cluster") + " (a guess)" * result.count_is_guess
    detail = f"Fuzziness: {result.fuzziness:g}. "
    detail += f"Partition coefficient: {result.partition_coefficient:.2f}."
    table = [["cluster", "rows"]]
    if isinstance(result.labels, np.ndarray):
        sizes = np.bincount(result.labels[result.labels >= 0], minlength=result.n_clusters)
        table += [[str(c), f"{size:,}"] for c, size in enumerate(sizes[:MOST_TABLE_ROWS])]
    return Finding("Clusters", count + verdict_of(result), detail, table if table[1:] else ())
