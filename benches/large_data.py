"""Morisita and intrinsic_dimension from Parquet, on workers that are held to 1.5 GB.

python -m benches.large_data [--folder DIR] [RUN ...]

A run is METHOD:WORKERS:ROWS, such as morisita:2:2e8 or group-by:2:2e7. The files are written to a
temporary folder, unless --folder names one to keep them in.

The projection in docs/large-data.md rests on these runs, in which a worker took about 0.13 s to
read a chunk, 0.05 s to count its cells at scales 5 to 25, and 0.3 s to search it.
"""

import argparse
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import dask
import dask.dataframe as dd
import datapith.dask as dpd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

FILE_ROWS = 2_000_000
SCALES = range(5, 26)
RUNS = [
    f"{method}:{size}"
    for method in ("morisita", "intrinsic")
    for size in ("2:2e7", "2:2e8", "1:2e8")
] + ["group-by:2:2e7"]


def write(folder: Path, n_rows: int) -> list[Path]:
    """A curved solid of three dimensions in four columns."""
    paths = [folder / f"{i:04}.parquet" for i in range(n_rows // FILE_ROWS)]
    missing = [path for path in paths if not path.exists()]
    if shutil.disk_usage(folder).free < 2 * 32 * FILE_ROWS * len(missing):
        raise SystemExit(f"{folder} has too little room for {len(missing)} files of 64 MB")
    for path in missing:
        a, b, c = np.random.default_rng(int(path.stem)).random((3, FILE_ROWS))
        frame = pd.DataFrame({"a": a, "b": b, "c": c, "d": a * b + c * c})
        frame.to_parquet(path, compression=None, use_dictionary=False)
    return paths


def pairs_by_group_by(frame: dd.DataFrame) -> list[float]:
    """The pairs of rows that share a cell at each scale, from one integer key per cell."""
    low, high = dask.compute(frame.min(), frame.max())

    def keys(part: pd.DataFrame, scale: int) -> pd.DataFrame:
        digits = (((part[j] - low[j]) / (high[j] - low[j]) * scale).astype(int) for j in part)
        return sum(x.clip(upper=scale - 1) * scale**j for j, x in enumerate(digits)).to_frame("key")

    counts = [
        frame.map_partitions(keys, scale, meta={"key": int}).groupby("key").size()
        for scale in SCALES
    ]
    return [float((n * (n - 1.0)).sum() / 2) for n in dask.compute(*counts)]


def by_group_by(frame: dd.DataFrame) -> float:
    return -np.polyfit(np.log(SCALES), np.log(pairs_by_group_by(frame)), 1)[0]


METHODS = {
    "morisita": lambda frame: dpd.morisita_dimension(frame, scales=SCALES).dimension,
    "intrinsic": lambda frame: dpd.intrinsic_dimension(frame).dimension,
    "group-by": by_group_by,
}


def peak_megabytes() -> int:
    """Of this process. Unlike getrusage, it does not count what a parent held."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) // 1000


def measure(method: str, workers: int, paths: list[Path]) -> str:
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "1.5GB"}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        client.run(exec, "import dask.dataframe, pyarrow.parquet, datapith.dask")
        start = time.perf_counter()
        found = METHODS[method](dd.read_parquet(paths))
        seconds, peak = time.perf_counter() - start, max(client.run(peak_megabytes).values())
    n_rows = len(paths) * FILE_ROWS
    return f"| {method} | {n_rows:.0e} | {workers} | {seconds:.1f} | {peak} | {found:.6f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", default=RUNS)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    print("| method | rows | workers | seconds | peak MB per worker | dimension |")
    print("|---|---|---|---|---|---|")
    with ExitStack() as stack:
        folder = arguments.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for method, workers, n_rows in (run.split(":") for run in arguments.runs):
            print(measure(method, int(workers), write(folder, int(float(n_rows)))), flush=True)


if __name__ == "__main__":
    main()
