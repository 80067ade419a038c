"""What each subcommand computes."""

import inspect
from typing import Any

import datapith as dp

from ._commands import METHODS
from ._job import Job

Flags = dict[str, Any]


def dimension(flags: Flags) -> None:
    estimate = getattr(dp, METHODS[flags["method"]])
    accepted = inspect.signature(estimate).parameters
    options = {name: flags[name] for name in ("scales", "q") if flags[name] is not None}
    for name in options.keys() - accepted:
        raise ValueError(f"--{name} does not apply to --method {flags['method']}")
    if flags["raw_units"]:
        if "standardize" not in accepted:
            raise ValueError(f"--raw-units does not apply to --method {flags['method']}")
        options["standardize"] = False
    job = Job(flags)
    data = job.tidy(job.column("target"))
    result = estimate(data.table, **options, **job.options)
    job.finish(result, data)
