"""The functions. Each hands a chunked table to its namesake, and adds the outputs per row."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import dask
import dask.array as da
import numpy as np

import datapith as dp

from .. import _native
from .._input.mixed import as_mixed_table
from .._input.raw import Raw, as_raw_table, is_column
from .._input.rows import as_weights
from .._input.table import Table
from .._types import Array, Fields
from ._blocks import Blocks, as_blocks, repeatable_order, row_parts, with_side
from ._chunks import Chunks
from ._mixed import count_gaps, header_of, in_blocks, sample_of

__all__ = [
    "box_counting_dimension",
    "consensus_nmf",
    "correlation_dimension",
    "fuzzy_cmeans",
    "intrinsic_dimension",
    "levina_bickel_dimension",
    "morisita_dimension",
    "morisita_index",
    "nmf",
    "renyi_dimension",
    "renyi_spectrum",
    "select_features",
    "select_representatives",
    "split_rows",
    "summarize",
    "two_nn_dimension",
]

P = ParamSpec("P")
R = TypeVar("R")
Factors = TypeVar("Factors", dp.Factorization, dp.ConsensusFactorization)
_DECLARED = ("kinds", "missing_values")


def _on_chunks(
    function: Callable[P, R],
    side: str | None = None,
    finish: Callable[[R, Chunks, Fields], R] | None = None,
    gathered: tuple[str, ...] = (),
    takes_codes: bool = False,
) -> Callable[P, R]:
    """`side` is the option that has a value per row, and `finish` completes the result.

    The `gathered` options have a value per row too, but are needed in this process. A function that
    `takes_codes` makes gaps of the missing-value codes that it finds, under the Euclidean metric.
    """
    signature = inspect.signature(function)
    first = next(iter(signature.parameters))

    @functools.wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def on_chunks(*arguments: P.args, **keywords: P.kwargs) -> R:
        options = dict(signature.bind(*arguments, **keywords).arguments)
        X = options.pop(first)
        if not (dask.is_dask_collection(X) or isinstance(X, Blocks)):
            return function(*arguments, **keywords)
        with repeatable_order():
            if per_row := {name: options[name] for name in gathered if name in options}:
                options |= dask.compute(per_row)[0]
            header = None
            if "kinds" in signature.parameters:
                header = _mixed_header(X, first, options, takes_codes)
            if side is None or options.get(side) is None or isinstance(X, Blocks):
                blocks = as_blocks(X, first, header)
            else:
                blocks, target = with_side(X, first, options[side], side, header)
                options[side] = target if side == "y" else None
        if side is None or side not in options or (side == "y" and options[side] is None):
            blocks = blocks._replace(sides=None)
        chunks = Chunks(blocks, side if blocks.sides else None, options.get("n_jobs"))
        result = chunks.call(function, **options)
        shared = {"nan_policy": options.get("nan_policy"), "n_jobs": chunks.n_jobs}
        return result if finish is None else finish(result, chunks, options | {"shared": shared})

    return on_chunks


def _mixed_header(X: Any, name: str, options: Fields, takes_codes: bool) -> Table | None:
    """The kinds and codes of the table, unless it is to be taken as numbers."""
    declared = {key: options[key] for key in _DECLARED if options.get(key) is not None}
    if takes_codes and options.get("metric", "euclidean") == "euclidean":
        declared.setdefault("missing_values", "auto")
    is_bare = isinstance(X, Blocks) or (isinstance(X, da.Array) and not declared)
    if is_bare or options.get("scales") is not None:
        return None
    return header_of(as_mixed_table(sample_of(X, name), name, **declared))


@functools.wraps(dp.summarize, assigned=("__doc__",))
def summarize(table: Any, target: Any = None, **options: Any) -> dp.Summary:
    if dask.is_dask_collection(table):
        with repeatable_order():
            table = _raw_blocks(table, target, {key: options.get(key) for key in _DECLARED})
    if not (isinstance(table, Raw) and isinstance(blocks := table.table, Blocks)):
        return dp.summarize(table, target, **options)
    chunks = Chunks(blocks, "y" if blocks.sides else None, options.get("n_jobs"))
    found = chunks.call(
        lambda own, **rest: dp.summarize(table._replace(table=own), **rest), **options
    )
    if found.representatives is None:
        return found
    shared = {"nan_policy": options.get("nan_policy", "use"), "n_jobs": chunks.n_jobs}
    asked = {"size": len(found.representatives.indices), "shared": shared}
    rows = _with_assignments(found.representatives, chunks, asked)
    return dataclasses.replace(found, representatives=rows)


def _raw_blocks(X: Any, target: Any, declared: Fields) -> Raw:
    sample = sample_of(X, "the table")
    keys = list(getattr(sample, "columns", ()))
    if target is None or is_column(target, keys):
        return in_blocks(as_raw_table(sample, target, **declared), *row_parts(X, "the table"))
    name = getattr(target, "name", None)
    raw = as_raw_table(sample, name if name in keys else None, **declared)
    blocks, values = with_side(X, "the table", target, "target", header_of(raw.table))
    n_missing = 0 if raw.target_column is None else count_gaps(blocks.sides)
    return Raw(blocks, values, raw.target_column, n_missing)  # type: ignore[arg-type]


def _with_memberships(fit: dp.FuzzyClusters, chunks: Chunks, options: Fields) -> dp.FuzzyClusters:
    settings = {"centers": fit.centers, "fuzziness": fit.fuzziness, **options["shared"]}
    lazy = chunks.per_row(
        functools.partial(_memberships, **settings),
        memberships=np.full(len(fit.centers), np.nan, chunks.dtype),
        labels=np.array(-1),
    )
    return dataclasses.replace(fit, **lazy)


def _memberships(table: Table, centers: Array, **options: Any) -> Fields:
    return _native.fuzzy_memberships(table, centers, **options)


def _with_weights(fit: Factors, chunks: Chunks, _: Fields) -> Factors:
    if len(fit.weights):
        return dataclasses.replace(fit, weights=da.from_array(fit.weights, name=False))
    return dataclasses.replace(fit, weights=chunks.states(len(fit.components)))


def _with_assignments(
    found: dp.Representatives, chunks: Chunks, options: Fields
) -> dp.Representatives:
    blanks = {
        "labels": np.array(-1),
        "posteriors": np.full(found.n_clusters, np.nan),
        "ambiguity": np.array(np.nan),
        "is_outlier": np.array(False),
        "is_representative": np.array(False),
    }
    is_sampled, has_size = len(found.labels) == 0, options.get("size") is not None
    if chunks.blocks.header.names is not None:
        found = dataclasses.replace(found, index=chunks.take(found.indices)[1])
    if not is_sampled:
        whole = {name: getattr(found, name) for name in [*blanks, *["stand_ins"] * has_size]}
        lazy = {name: da.from_array(values, name=False) for name, values in whole.items()}
        return dataclasses.replace(found, **lazy)
    settings = {"model": found._model, **options["shared"]}
    lazy = chunks.per_row(functools.partial(_assignments, **settings), **blanks)
    if has_size:
        nearest = functools.partial(_stand_ins, **settings)
        slots = chunks.per_row(nearest, slots=np.array(-1))["slots"]
        weights = options.get("sample_weight")
        if weights is not None:
            weights = da.from_array(as_weights(weights, None), slots.chunks, name=False)
        totals = da.bincount(slots + 1, weights, minlength=len(found.indices) + 1)
        lazy["weights"] = totals.compute()[1:]
        lazy["stand_ins"] = slots.map_blocks(np.append(found.indices, -1).take, dtype=np.intp)
    return dataclasses.replace(found, **lazy)


def _assignments(table: Table, model: bytes, **options: Any) -> Fields:
    return _native.assign_clusters(table, model, **options)


def _stand_ins(table: Table, model: bytes, **options: Any) -> Fields:
    return {"slots": _native.stand_ins(table, model, **options)}


morisita_dimension = _on_chunks(dp.morisita_dimension)
box_counting_dimension = _on_chunks(dp.box_counting_dimension)
renyi_dimension = _on_chunks(dp.renyi_dimension)
renyi_spectrum = _on_chunks(dp.renyi_spectrum)
morisita_index = _on_chunks(dp.morisita_index)
intrinsic_dimension = _on_chunks(dp.intrinsic_dimension)
levina_bickel_dimension = _on_chunks(dp.levina_bickel_dimension)
two_nn_dimension = _on_chunks(dp.two_nn_dimension)
correlation_dimension = _on_chunks(dp.correlation_dimension)
select_features = _on_chunks(dp.select_features, "y")
fuzzy_cmeans = _on_chunks(dp.fuzzy_cmeans, "sample_weight", _with_memberships)
nmf = _on_chunks(dp.nmf, finish=_with_weights)
consensus_nmf = _on_chunks(dp.consensus_nmf, finish=_with_weights)
select_representatives = _on_chunks(
    dp.select_representatives,
    finish=_with_assignments,
    gathered=("keep", "stratify", "sample_weight", "target"),
    takes_codes=True,
)
split_rows = _on_chunks(dp.split_rows, gathered=("stratify",), takes_codes=True)
