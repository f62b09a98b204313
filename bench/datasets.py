"""Times datasets against DuckDB, Polars and pyarrow: datasets.py DATA --bin BIN

Chevron is timed as a whole process, and the peers inside Python. Output goes to a RAM disk if there is one, as in the
race, because only Chevron syncs its files.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pyarrow.dataset as ds
import pyarrow.parquet as pq
from peers import IMPORTS, PEERS, TIMED
from race import RAM_DISK

FILES = 1024


@dataclass
class Job:
    ours: list[str]  # the command, without its input and output
    peers: dict[str, str]
    many_files: bool = False


def partition(column: str) -> Job:
    options = f"format parquet, partition_by ({column})"
    return Job(
        ["csv2pq", "--partition-by", column],
        {
            "duckdb": f"db.execute(f\"copy (from read_parquet('{{src}}')) to '{{dst}}' ({options})\")",
            "polars": f"pl.read_parquet(src).write_parquet(dst, compression='snappy', partition_by='{column}')",
            "polars stream": f"pl.scan_parquet(src).sink_parquet(pl.PartitionBy(dst, key='{column}',"
            " include_key=False), compression='snappy', mkdir=True)",
            "pyarrow": f"pq.write_to_dataset(pq.read_table(src), dst, ['{column}'], max_partitions=100_000)",
        },
    )


SORT = """db.execute(f"set memory_limit = '256MiB'; set temp_directory = '{dst}.tmp'")
db.execute(f"copy (from read_parquet('{src}') order by shipdate, partkey) to '{dst}' (format parquet)")"""
JOBS = {
    "partition-few": partition("shipmode"),
    "partition-many": partition("shipdate"),
    "read": Job(["pq2arrow"], PEERS["export"], many_files=True),
    "sort": Job(["csv2pq", "--sort-by", "shipdate,partkey", "--memory", "256MiB"], {"duckdb": SORT}),
}


def split(source: Path, folder: Path) -> Path:
    table = pq.read_table(source)
    folder.mkdir()
    for i in range(FILES):
        start, end = len(table) * i // FILES, len(table) * (i + 1) // FILES
        pq.write_table(table[start:end], folder / f"{i:04}.parquet")
    return folder


def time_once(command: list[str], output: Path, form: str, rows: int) -> float | None:
    """Returns None if a peer fails."""
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        print(done.stderr.splitlines()[-1], file=sys.stderr)
    elif (found := ds.dataset(output, format=form).count_rows()) != rows:
        sys.exit(f"{command} wrote {found} rows of {rows}")
    if output.is_dir():
        shutil.rmtree(output)
    output.unlink(missing_ok=True)
    return None if done.returncode != 0 else float(done.stdout or seconds)


def race(name: str, args: argparse.Namespace, scratch: Path) -> None:
    job, source, output = JOBS[name], args.data / "lineitem.parquet", scratch / "out"
    rows = pq.read_metadata(source).num_rows
    if job.many_files:
        source = split(source, scratch / "files")
    commands = {"chevron": [str(args.bin / job.ours[0]), str(source), "-o", str(output), *job.ours[1:]]}
    for peer, body in job.peers.items():
        if not args.peers or peer in args.peers:
            program = IMPORTS[peer.split()[0]] + "\n" + TIMED.format(body)
            commands[peer] = [sys.executable, "-c", program, str(source), str(output)]
    ours = None
    for engine, command in commands.items():
        times = [time_once(command, output, "ipc" if job.many_files else "parquet", rows) for _ in range(args.runs)]
        best = min((seconds for seconds in times if seconds is not None), default=None)
        ours = ours or best or sys.exit("chevron failed")
        result = f"{best:6.2f} s, {best / ours:.2f} times as long" if best else "failed"
        print(f"{name:16}{engine:16}{result}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the race's workloads")
    parser.add_argument("--bin", type=Path, required=True, help="the folder of the commands")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--peers", nargs="+", help="only these")
    parser.add_argument("--runs", type=int, default=3, help="of which the fastest counts")
    args = parser.parse_args()
    for name in args.jobs:
        with tempfile.TemporaryDirectory(dir=RAM_DISK) as scratch:
            race(name, args, Path(scratch))


if __name__ == "__main__":
    main()
