"""What each subcommand computes."""

import dataclasses
import inspect
from typing import Any

import datapith as dp

from .._input.table import Table, frame_or_none, frame_sources
from .._input.times import own_times
from ._columns import match_columns
from ._job import Job, remark
from ._options import METHODS
from ._places import coordinates, is_lonlat, read_window
from ._rows import representatives as representatives
from ._rows import split as split

Flags = dict[str, Any]


def dimension(flags: Flags) -> None:
    accepted = inspect.signature(getattr(dp, METHODS[flags["method"]])).parameters
    options = {name: flags[name] for name in ("scales", "q") if flags[name] is not None}
    for name in options.keys() - accepted:
        raise ValueError(f"--{name} does not apply to --method {flags['method']}")
    if flags["raw_units"]:
        if "standardize" not in accepted:
            raise ValueError(f"--raw-units does not apply to --method {flags['method']}")
        options["standardize"] = False
    job = Job(flags)
    estimate, target = job.function(METHODS[flags["method"]]), job.column("target")
    if flags["method"] == "image":
        if job.pixels is not None:
            return job.finish(estimate(job.pixels, **options, **job.options), None)
        data = job.table(asked=job.chosen(target), is_mixed=False)
        del job.options["nan_policy"]
        result = estimate(data.table.values, **options, **job.options)
        job.finish(dataclasses.replace(result, notes=data.table.notes + result.notes), data)
    else:
        data = job.table(unused=target, is_mixed="kinds" in accepted)
        if "times" in accepted:
            options["times"] = _times(job)
        job.finish(estimate(data.table, **options, **job.options), data)


def summarize(flags: Flags) -> None:
    job = Job(flags)
    data = job.table(job.column("target"))
    options = {"size": flags["size"], "n_features": flags["count"], "y_kind": flags["target_kind"]}
    result = job.function("summarize")(data, standardize=job.standardize, **options, **job.options)
    job.finish(result, data, result.representatives, result.kept_columns(with_labels=True))


def features(flags: Flags) -> None:
    job = Job(flags)
    target = job.column("target")
    data = job.table(target, is_mixed=flags["scales"] is None)
    options = {"method": flags["method"], "scales": flags["scales"], "n_features": flags["count"]}
    options["min_explained"] = flags["min_explained"]
    options["keep"] = match_columns(flags["keep"], job.names, "--keep")
    y = data.target if flags["method"] in (None, "relevance") else None
    result = job.function("select_features")(
        data.table, y, y_kind=flags["target_kind"], **options, **job.options
    )
    labels = job.identifiers + ([] if target is None else [target])
    job.finish(result, data, None, result.selected.tolist() + labels)


def nmf(flags: Flags) -> None:
    job = Job(flags)
    data = job.table(unused=job.column("target"), is_mixed=False)
    options, rank = {"loss": flags["loss"], **job.options}, flags["components"]
    if rank is None or flags["runs"] is None:
        most = flags["max_components"]
        result = job.function("nmf")(data.table, rank, max_components=most, **options)
        rank = result.n_components
    if flags["runs"] is not None:
        chosen = result.notes if flags["components"] is None and not result.reliable else None
        result = job.function("consensus_nmf")(data.table, rank, flags["runs"], **options)
        if chosen is not None:
            notes = tuple(dict.fromkeys(chosen + result.notes))
            result = dataclasses.replace(result, notes=notes, reliable=False)
    job.finish(result, data, None, range(len(job.names)), ("component", result.weights))


def cmeans(flags: Flags) -> None:
    job = Job(flags)
    data = job.table(unused=job.column("target"), is_mixed=False)
    options = {"fuzziness": flags["fuzziness"], **job.options}
    result = job.function("fuzzy_cmeans")(data.table, flags["clusters"], **options)
    job.finish(result, data, None, range(len(job.names)), ("cluster", result.memberships))


def spatial(flags: Flags) -> None:
    window = None if flags["window"] is None else read_window(flags["window"])
    job = Job(flags)
    target = job.column("target")
    axes = coordinates(job, target)
    data = job.table(target, asked=axes, is_mixed=False)
    options = {"order": flags["order"], "scales": flags["scales"], "window": window, **job.options}
    if is_lonlat(job, axes):
        options["lonlat"] = True
        remark("Put longitude and latitude on an equal-area map; lengths are in kilometres.")
    if data.target is None:
        job.finish(job.function("morisita_index")(data.table, **options), data)
    else:
        job.finish(job.function("functional_morisita")(data.table, data.target, **options), data)


def _times(job: Job) -> Table | None:
    """The file's column of dates, unless it is excluded. It need not be among --columns."""
    excluded = match_columns(job.flags["exclude"], job.names, "--exclude")
    frame = job.sheet.frame.drop(columns=[job.names[j] for j in excluded])
    return own_times(frame_sources(frame_or_none(frame)))[1]
