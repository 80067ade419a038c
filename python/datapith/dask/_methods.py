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
from .._input.rows import as_weights, declared_for_rows
from .._input.table import Table
from .._types import Array, Fields, Kinds, MissingValues
from ._blocks import Blocks, as_blocks, repeatable_order, row_parts, with_side
from ._chunks import Chunks
from ._mixed import count_gaps, in_blocks, sample_of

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


def _declared(options: Fields) -> Fields | None:
    """The options of `as_mixed_table`, or None to take the numbers alone, as `scales` do."""
    if options.get("scales") is not None:
        return None
    return {name: options.get(name) for name in ("kinds", "missing_values")}


def _declared_for_rows(options: Fields) -> Fields | None:
    return declared_for_rows(options["metric"], options["kinds"], options["missing_values"])


def _on_chunks(
    function: Callable[P, R],
    *,
    declared: Callable[[Fields], Fields | None] | None = None,
    side: str | None = None,
    gathered: tuple[str, ...] = (),
    finish: Callable[[R, Chunks, Fields], R] | None = None,
) -> Callable[P, R]:
    """The `function` for tables in blocks.

    For one that knows kinds of column, `declared` picks from its options how the table is read. The
    option `side` has a value per row, which stays beside its block. The `gathered` options have one
    too, but are needed in this process. `finish` adds the outputs per row to the result.
    """
    signature = inspect.signature(function)
    first = next(iter(signature.parameters))

    @functools.wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def on_chunks(*arguments: P.args, **keywords: P.kwargs) -> R:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        options = dict(bound.arguments)
        X = options.pop(first)
        if not (dask.is_dask_collection(X) or isinstance(X, Blocks)):
            return function(*arguments, **keywords)
        with repeatable_order():
            options |= dask.compute({name: options[name] for name in gathered})[0]
            header = _header(X, first, declared(options) if declared else None)
            blocks = _blocks(X, first, header, side, options)
        chunks = Chunks(blocks, side if blocks.sides else None, options["n_jobs"])
        result = chunks.call(function, **options)
        return result if finish is None else finish(result, chunks, options)

    return on_chunks


def _header(X: Any, name: str, declared: Fields | None) -> Table | None:
    """The kinds and codes of the table, unless it is taken as numbers or they are settled."""
    if declared is None or isinstance(X, Blocks):
        return None
    if isinstance(X, da.Array) and all(option is None for option in declared.values()):
        return None
    return as_mixed_table(sample_of(X, name), name, **declared).header()


def _blocks(X: Any, name: str, header: Table | None, side: str | None, options: Fields) -> Blocks:
    """The blocks of `X`. The values of the option `side` move from the `options` to them."""
    if side is None or options[side] is None:
        return as_blocks(X, name, header)._replace(sides=None)
    if isinstance(X, Blocks):
        return X
    blocks, target = with_side(X, name, options[side], side, header)
    # A target stays as an option without rows, since its classes decide how it is scored.
    options[side] = target if side == "y" else None
    return blocks


def _per_block(chunks: Chunks, options: Fields) -> Fields:
    """The options for the work on each block that follows a fit."""
    return {"nan_policy": options["nan_policy"], "n_jobs": chunks.n_jobs}


@functools.wraps(dp.summarize, assigned=("__doc__",))
def summarize(table: Any, target: Any = None, **options: Any) -> dp.Summary:
    if dask.is_dask_collection(table):
        with repeatable_order():
            table = _raw_blocks(table, target, options.get("kinds"), options.get("missing_values"))
    if not (isinstance(table, Raw) and isinstance(blocks := table.table, Blocks)):
        return dp.summarize(table, target, **options)
    chunks = Chunks(blocks, "y" if blocks.sides else None, options.get("n_jobs"))
    found = chunks.call(
        lambda own, **rest: dp.summarize(table._replace(table=own), **rest), **options
    )
    if found.representatives is None:
        return found
    asked = {
        "size": len(found.representatives.indices),
        "nan_policy": options.get("nan_policy", "use"),
    }
    rows = _with_assignments(found.representatives, chunks, asked)
    return dataclasses.replace(found, representatives=rows)


def _raw_blocks(X: Any, target: Any, kinds: Kinds, missing_values: MissingValues) -> Raw:
    declared: Fields = {"kinds": kinds, "missing_values": missing_values, "is_sample": True}
    sample = sample_of(X, "the table")
    keys = list(getattr(sample, "columns", ()))
    if target is None or is_column(target, keys):
        return in_blocks(as_raw_table(sample, target, **declared), *row_parts(X, "the table"))
    name = getattr(target, "name", None)
    raw = as_raw_table(sample, name if name in keys else None, **declared)
    blocks, values = with_side(X, "the table", target, "target", raw.table.header())
    n_missing = 0 if raw.target_column is None else count_gaps(blocks.sides)
    return Raw(blocks, values, raw.target_column, n_missing)  # type: ignore[arg-type]


def _with_memberships(fit: dp.FuzzyClusters, chunks: Chunks, options: Fields) -> dp.FuzzyClusters:
    settings = {"centers": fit.centers, "fuzziness": fit.fuzziness, **_per_block(chunks, options)}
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
    settings = {"model": found._model, **_per_block(chunks, options)}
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


def _assignments(table: Table, model: _native.Model, **options: Any) -> Fields:
    return _native.assign_clusters(table, model, **options)


def _stand_ins(table: Table, model: _native.Model, **options: Any) -> Fields:
    return {"slots": _native.stand_ins(table, model, **options)}


morisita_dimension = _on_chunks(dp.morisita_dimension)
box_counting_dimension = _on_chunks(dp.box_counting_dimension)
renyi_dimension = _on_chunks(dp.renyi_dimension)
renyi_spectrum = _on_chunks(dp.renyi_spectrum)
morisita_index = _on_chunks(dp.morisita_index)
intrinsic_dimension = _on_chunks(dp.intrinsic_dimension, declared=_declared)
levina_bickel_dimension = _on_chunks(dp.levina_bickel_dimension)
two_nn_dimension = _on_chunks(dp.two_nn_dimension)
correlation_dimension = _on_chunks(dp.correlation_dimension)
select_features = _on_chunks(dp.select_features, declared=_declared, side="y")
fuzzy_cmeans = _on_chunks(dp.fuzzy_cmeans, side="sample_weight", finish=_with_memberships)
nmf = _on_chunks(dp.nmf, finish=_with_weights)
consensus_nmf = _on_chunks(dp.consensus_nmf, finish=_with_weights)
select_representatives = _on_chunks(
    dp.select_representatives,
    finish=_with_assignments,
    gathered=("keep", "stratify", "sample_weight", "target"),
    declared=_declared_for_rows,
)
split_rows = _on_chunks(dp.split_rows, gathered=("stratify",), declared=_declared_for_rows)
