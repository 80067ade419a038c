"""Cost follows a file's content, and what cannot fit is streamed or refused at once."""

import gzip
import sys

import numpy as np
import openpyxl
import pytest
from datapith.io import _memory
from support import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets limits as Linux counts them")

CAPPED = """
import resource, sys, time, psutil
from datapith.cli import _analyses, _stream, main
used = psutil.Process().memory_info().data
resource.setrlimit(resource.RLIMIT_DATA, (used + ({megabytes} << 20), -1))
resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + {seconds}, -1))
sys.stderr = sys.stdout
try:
    main(["dimension", {path!r}, "--jobs", "1", *{flags!r}])
except SystemExit as stop:
    print("status", stop.code)
"""


def capped(path, *flags, megabytes=400, seconds=10):
    """What the command says, with that much memory and processor time beyond its imports."""
    limits = {"megabytes": megabytes, "seconds": seconds}
    return run_python(CAPPED.format(path=str(path), flags=flags, **limits))


def test_a_stray_cell_in_the_last_corner(tmp_path):
    book = openpyxl.Workbook()
    for row in np.random.default_rng(0).uniform(size=(3000, 3)).tolist():
        book.active.append(row)
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    said = capped(tmp_path / "a.xlsx")
    assert said.endswith("status 0")
    assert "3,000 rows and 3 columns" in said
    assert "skipped cell XFD1048576" in said


def test_digits_that_do_not_fit_under_the_limit_are_streamed(tmp_path):
    text = np.full((2_500_000, 20), ord(","), np.uint8)
    text[:, ::2] = np.random.default_rng(0).integers(48, 58, (len(text), 10), np.uint8)
    text[:, -1] = ord("\n")
    text.tofile(tmp_path / "a.csv")
    flags = "-c", "1..3", "--method", "morisita", "--scales", "2,5"
    said = capped(tmp_path / "a.csv", *flags, seconds=40)
    assert said.endswith("status 0")
    assert "Streaming" in said
    assert "2,500,000 rows and 10 columns" in said


def test_a_small_archive_of_a_huge_table_is_refused(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,2,3,4\n" * 500_000) * 100)
    assert "MB are free; unpack it" in capped(tmp_path / "a.csv.gz")


def test_one_endless_line_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("1," * 3_000_000)
    said = capped(tmp_path / "a.csv")
    assert "line 1 has 3,000,001 fields, and the limit for text is 500,000" in said


def test_the_cap_of_a_container_counts(tmp_path, monkeypatch):
    (tmp_path / "cgroup").write_text("0::/job/step\n")
    (tmp_path / "job/step").mkdir(parents=True)
    files = {"step/memory.max": "max", "memory.max": 9000, "memory.current": 5000}
    for name, content in (files | {"memory.stat": "inactive_file 500\n"}).items():
        (tmp_path / "job" / name).write_text(str(content))
    monkeypatch.setattr(_memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(_memory, "_GROUPS", tmp_path)
    assert _memory.free_memory() == 4500
