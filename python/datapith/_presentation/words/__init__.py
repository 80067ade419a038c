"""Results in plain words."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import columns, dimension, factors, rows, spatial
from .finding import NO_ANSWER, Description, Finding

if TYPE_CHECKING:
    from ..._notes import Note
    from ..._results.summary import Summary

#: Spells the options in a note as the reader would give them.
Rewording = Callable[[str], str]

_WORDINGS: dict[str, Callable[[Any], Finding]] = {
    "Dimension": dimension.estimate,
    "FeatureSelection": columns.selection,
    "Representatives": rows.choice,
    "Factorization": factors.components,
    "ConsensusFactorization": factors.components,
    "FuzzyClusters": factors.fuzzy,
    "MorisitaIndex": spatial.index,
    "FunctionalMorisita": spatial.functional,
}
_OF_THE_TABLE = {
    "constant_columns",
    "identifier_columns",
    "sparse_columns",
    "text_columns",
    "y_kind",
}
#: Notes on how an answer was found, or on what it says itself. Any other stands beside its answer.
_FOOTNOTES = _OF_THE_TABLE | {
    *("sampled", "standardized", "duplicates", "near_duplicates", "missing_target"),
    *("categories", "derived_columns", "unrelated_columns", "noise_floor", "quantised", "no_gap"),
    *("scale_dependent", "noise_columns", "theiler_window", "outliers", "label_columns", "knee"),
}
_ABSENT = {"no_dimension": 0, "no_features": 1, "no_representatives": 2}


def class_names(result: object) -> list[str]:
    """The names of a result's class and its bases, since results import this package."""
    return [kind.__name__ for kind in type(result).__mro__]


def describe(result: Any, reword: Rewording = str) -> Description:
    """A result's answers and notes. There are no findings if it has no wording."""
    kinds = class_names(result)
    if "Summary" in kinds:
        return _summary(result, reword)
    found = [word(result)._replace(part=result) for of, word in _WORDINGS.items() if of in kinds]
    return Description(found, [reword(note.message) for note in _notes(result)])


def _notes(result: Any) -> list[Note]:
    """The notes to show. That on a leak is left out, since the answer has it as a caveat."""
    return [note for note in getattr(result, "notes", ()) if note.code != "leak"]


def _summary(summary: Summary, reword: Rewording) -> Description:
    parts = summary.dimension, summary.features, summary.representatives
    found = [
        Finding(title, f"{NO_ANSWER}.".capitalize()) for title in ("Dimension", "Columns", "Rows")
    ]
    if summary.dimension is not None:
        found[0] = dimension.of_table(summary.dimension, summary.fields)
    if summary.features is not None:
        found[1] = columns.of_table(summary.features, summary)
    if summary.representatives is not None:
        found[2] = rows.choice(summary.representatives)
    beside: list[list[str]] = [[], [], []]
    footnotes = [own.method for own in found if own.method]
    for note in _notes(summary):
        loses_no_row = note.code == "missing" and summary.n_samples == summary._shape[0]
        owner, message = _owner(note, parts), reword(note.message)
        if note.code not in _FOOTNOTES and not loses_no_row:
            # What concerns the whole table goes with the columns.
            beside[1 if owner is None else owner].append(message)
        elif owner is None or note.code in _OF_THE_TABLE:
            footnotes.append(message)
        else:
            footnotes.append(
                f"For the {found[owner].title.lower()}: {message[0].lower()}{message[1:]}"
            )
    findings = [
        own._replace(caveats=(*own.caveats, *notes), part=part)
        for own, notes, part in zip(found, beside, parts, strict=True)
    ]
    return Description(findings, footnotes)


def _owner(note: Note, parts: tuple[Any, ...]) -> int | None:
    """The answer that a note is about, if there is just one."""
    owners = [place for place, part in enumerate(parts) if part and note in part.notes]
    return _ABSENT.get(note.code, owners[0] if len(owners) == 1 else None)
