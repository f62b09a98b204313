"""Times reading one hour of trips, from the file as Chevron writes it: hour.py DATA

Every engine is timed inside its process, warm, and opens the file each time.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Sized
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.parquet as pq

HERE = Path(__file__).resolve().parent


def time_chevron(data: Path) -> tuple[float, int]:
    command = ["go", "test", "-run", "^$", "-bench", "^BenchmarkHour$"]
    printed = subprocess.check_output(
        command, cwd=HERE, env=os.environ | {"CHEVRON_DATA": str(data)}, text=True
    ).split()
    return float(printed[printed.index("ns/op") - 1]) / 1e9, int(float(printed[printed.index("rows") - 1]))


def peers(path: str) -> dict[str, Callable[[], Sized]]:
    start = datetime(2024, 1, 1) + timedelta(seconds=pq.read_metadata(path).num_rows)  # as in BenchmarkHour
    end, db = start + timedelta(hours=1), duckdb.connect()
    query = "from read_parquet(?) where pickup >= ? and pickup < ?"
    return {
        "duckdb": lambda: db.execute(query, [path, start, end]).to_arrow_table(),
        "polars": lambda: pl.scan_parquet(path).filter(pl.col("pickup") >= start, pl.col("pickup") < end).collect(),
        "pyarrow": lambda: pq.read_table(path, filters=[("pickup", ">=", start), ("pickup", "<", end)]),
    }


def main(data: Path) -> None:
    ours, rows = time_chevron(data)
    print(f"{'chevron':8}{ours * 1000:8.2f} ms for {rows} rows")
    with tempfile.TemporaryDirectory() as scratch:
        path = str(Path(scratch, "trips.parquet"))
        subprocess.run(["go", "run", "./cmd/csv2pq", data / "trips.csv", "-q", "-o", path], cwd=HERE.parent, check=True)
        for name, read in peers(path).items():
            if len(read()) != rows:
                sys.exit(f"{name} finds {len(read())} rows")
            seconds = statistics.median(timeit.repeat(read, number=1, repeat=9))
            print(f"{name:8}{seconds * 1000:8.2f} ms, {seconds / ours:.1f} times as long")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
