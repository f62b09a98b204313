"""Times events as one Variant column against DuckDB: variant.py DATA --bin BIN

Both make a shredded Variant of each whole record. Chevron is timed as a whole process, and DuckDB inside Python.
DuckDB then reads the first rows of both outputs, which must have the values of the input.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
from race import RAM_DISK
from upsert import MEASURED

CHECKED_ROWS = 10_000
COPY = """
import sys, time
import duckdb
duckdb.execute("set enable_progress_bar = false")
start = time.perf_counter()
duckdb.execute("copy (select json::variant as v from read_ndjson_objects($1)) to $2", sys.argv[1:])
print(time.perf_counter() - start)
"""


def has_values_of(output: Path, events: Path) -> bool:
    texts = duckdb.execute(f"select v::json from read_parquet($1) limit {CHECKED_ROWS}", [str(output)]).fetchall()
    with events.open() as lines:
        expected = [json.loads(line) for line in itertools.islice(lines, CHECKED_ROWS)]
    return [json.loads(text) for (text,) in texts] == expected


def race(args: argparse.Namespace, output: Path) -> None:
    events = args.data / "events.jsonl"
    commands = {
        "chevron": [args.bin / "csv2pq", events, "--as-variant", "v", "-o", output],
        "duckdb": [sys.executable, "-c", COPY, events, output],
    }
    best: dict[str, float] = {}
    for engine, command in commands.items():
        runs = [subprocess.check_output([sys.executable, "-c", MEASURED, *command]).split() for _ in range(args.runs)]
        if not has_values_of(output, events):
            sys.exit(f"{engine} wrote other values than expected")
        best[engine] = min(float(seconds) for seconds, _ in runs)
        peak = max(float(peak) for _, peak in runs)
        ratio = best[engine] / best["chevron"]
        size = output.stat().st_size / 1e6
        print(f"{engine:12}{best[engine]:6.2f} s, {ratio:.2f} times as long, {peak:.0f} MiB, {size:.0f} MB", flush=True)
        output.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the race's workloads")
    parser.add_argument("--bin", type=Path, required=True, help="the folder of the commands")
    parser.add_argument("--runs", type=int, default=3, help="of which the fastest counts")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=RAM_DISK) as scratch:
        race(args, Path(scratch) / "events.parquet")


if __name__ == "__main__":
    main()
