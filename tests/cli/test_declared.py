"""The flags for kinds and missing values."""

import json

import numpy as np
import pytest


@pytest.fixture
def coded(frame, tmp_path):
    frame.loc[:29, "a"] = -999
    frame.loc[:9, "b"] = -1
    frame.assign(floor=np.arange(len(frame)) % 5).to_csv(tmp_path / "coded.csv", index=False)
    return "coded.csv"


def fields(run, *arguments):
    status, out, err = run("summarize", *arguments, "--json")
    assert status == 0, err
    return {field["name"]: field for field in json.loads(out)["fields"]}


@pytest.mark.parametrize(
    ("flags", "gaps"),
    [
        ((), [30, 0, 0]),
        (("--keep-codes",), [0, 0, 0]),
        (("--missing", "-1,n3"), [0, 10, 214]),
        (("--missing", "b=-1"), [30, 10, 0]),
        (("--missing", "b=-1", "--missing", "a="), [0, 10, 0]),
    ],
)
def test_codes_are_found_declared_or_refused(run, coded, flags, gaps):
    found = fields(run, coded, *flags)
    assert [found[name]["n_missing"] for name in ("a", "b", "name")] == gaps


def test_kinds_and_a_count_are_heeded(run, coded):
    found = fields(run, coded, "--kind", "floor=category", "--kind", "name=text", "--count", "2")
    assert [found[name]["kind"] for name in ("floor", "name")] == ["category", "text"]
    assert sum(field["role"] == "kept" for field in found.values()) == 2
    status, _, err = run("summarize", coded, "--kind", "floor=colour")
    assert (status, "the kinds are number, category" in err) == (2, True)


def test_a_method_for_numbers_gets_the_complete_rows_of_them(run, coded):
    _, out, err = run("dimension", coded, "--method", "two-nn", "--json")
    assert json.loads(out)["n_samples"] == 1470
    assert 'Left out category column "name"' in err
    assert "pass --keep-codes if it is real" in err
