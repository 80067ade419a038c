"""The library's messages name Python options; the command's name its flags."""

import re

_FLAGS = {
    "standardize=False": "--raw-units",
    'y_kind="classes"': "--target-kind classes",
    'y_kind="numeric"': "--target-kind numeric",
    "missing_values=False": "--keep-codes",
    "missing_values": "--missing",
    "pass kinds": "pass --kind",
    "with kinds": "with --kind",
    'pass nan_policy="omit" to use complete rows alone': "try the complete rows alone",
    "another random_state draws another sample": "the sample is the same each time",
    "n_clusters": "--clusters",
    "n_components": "--components",
    "n_runs": "--runs",
    "max_components": "--max-components",
    "n_features": "--count",
    "min_explained": "--min-explained",
    "sample_weight": "--weights",
    "test_size": "--test-size",
    "n_jobs": "--jobs",
    "skip_rows": "--skip-rows",
    "intrinsic_dimension": "the default method",
    "local_dimension": "local_dimension in Python",
    "image_dimension": "datapith dimension --method image",
    "series_dimension": "datapith dimension --method series",
}
# Quoted text is the user's own.
_OPTION = re.compile(rf'"[^"]*"|(?<![\w/.-])({"|".join(_FLAGS)})(?![\w/-]|\.\w)')


def with_flags(message: str) -> str:
    return _OPTION.sub(lambda match: _FLAGS.get(match[0], match[0]), message)
