"""The subcommands that choose rows."""

import json
from contextlib import ExitStack
from typing import Any

from .._presentation.words.rows import split_in_words
from .._prose import counted
from ..io._stored import source_name
from ..io._write import FORMATS, write_table
from ._files import destination
from ._job import Job, remark, remark_notes

Flags = dict[str, Any]


def representatives(flags: Flags) -> None:
    job = Job(flags)
    # A row without a label is as good as any, and may be the one to label.
    job.set_aside("target", "keep", "weights")
    data, options = job.table(), _options(job)
    if (marks := job.values("keep")) is not None:
        is_flag = marks.dtype.kind == "b"
        options["keep"] = (marks.fillna(False) if is_flag else marks.notna()).to_numpy(bool)
    options |= {"target": job.values("target"), "sample_weight": job.values("weights")}
    choose = job.function("select_representatives")
    result = choose(data.table, flags["clusters"], size=flags["size"], **options)
    job.finish(result, data, result, range(len(job.names)))


def split(flags: Flags) -> None:
    job = Job(flags | {"plot": None, "report": None})
    sets = {
        name: destination(f"--{name}", flags[name], FORMATS, job.files)
        for name in ("train", "test")
    }
    if sets["train"] is not None and sets["train"] == sets["test"]:
        raise ValueError("--train and --test are one file; give each its own")
    result = job.function("split_rows")(job.table().table, flags["test_size"], **_options(job))
    remark_notes(result)
    print(json.dumps(result.to_dict()) if flags["json"] else split_in_words(result))
    changes, columns = [], range(len(job.names))
    with ExitStack() as files:
        for name, to in sets.items():
            if to is not None:
                file = files.enter_context(to.open())
                changes += write_table(
                    job.sheet, getattr(result, name), columns, {}, to.format, file
                )
    for change in dict.fromkeys(changes):
        remark(f"Note: {change}")
    for name in filter(flags.get, sets):
        remark(f"Wrote {source_name(flags[name])}: {counted(len(getattr(result, name)), 'row')}.")


def _options(job: Job) -> Flags:
    options = {"objective": job.flags["objective"], "stratify": job.values("stratify")}
    return options | {"standardize": job.standardize} | job.options
