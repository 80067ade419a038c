"""Runs the timings, and writes their tables into docs/benchmarks.md."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

_PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
#: Tuning uses the first few seeds, so the page takes a later one.
_SEED = "57"
_SWEEP = ["benches.sweep", "--seed", _SEED]
_AVX2 = {"DATAPITH_SIMD": "avx2"}
_ALL_THREADS = ["--threads", str(os.cpu_count() or 1)]
#: The command and the environment behind each marked part of the page.
_PARTS: dict[str, tuple[list[str], dict[str, str]]] = {
    "jobs": (["benches", "--threads", "1"], {}),
    "sweep": ([*_SWEEP, "--below", "2"], {}),
    "sweep-threads": ([*_SWEEP, *_ALL_THREADS, "--below", "1"], {}),
    "sweep-avx2": ([*_SWEEP, "--below", "1"], _AVX2),
    "large": (["benches.large_data"], {}),
    "limits": (["benches.limits"], {}),
    "limits-avx2": (["benches.limits"], _AVX2),
}

parser = argparse.ArgumentParser(prog="python -m benches.page", description=__doc__)
parser.add_argument("parts", nargs="*", help=f"some of {', '.join(_PARTS)} (default: all)")
for part in parser.parse_args().parts or _PARTS:
    command, settings = _PARTS[part]
    done = subprocess.run(
        [sys.executable, "-m", *command], env=os.environ | settings, stdout=subprocess.PIPE
    )
    before, _, after = re.split(f"<!-- /?{part} -->", _PAGE.read_text("utf-8"))
    table = done.stdout.decode().strip()
    _PAGE.write_text(f"{before}<!-- {part} -->\n{table}\n<!-- /{part} -->{after}", "utf-8")
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed, so check that part of the page")
