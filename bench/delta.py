"""deltalake's half of BenchmarkDeltaPlan: delta.py make|statistics|partition FOLDER

The tables have only a log, since planning opens no data file.
"""

import json
import random
import shutil
import statistics
import sys
import timeit
import uuid
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable
from deltalake.transaction import AddAction

DAYS, FILES_A_DAY, ROWS = 100, 100, 100
COMMITS = 10
AMOUNTS = [f"amount{i}" for i in range(6)]
SCHEMA = pa.schema(
    [("day", pa.int64()), ("id", pa.int64()), ("user", pa.string())] + [(name, pa.float64()) for name in AMOUNTS]
)


def add(n: int) -> AddAction:
    day = str(n // FILES_A_DAY)
    stats = {
        "numRecords": ROWS,
        "minValues": {"id": n * ROWS, "user": f"a{n}"} | {name: random.random() for name in AMOUNTS},
        "maxValues": {"id": (n + 1) * ROWS - 1, "user": f"z{n}"} | {name: 1 + random.random() for name in AMOUNTS},
        "nullCount": dict.fromkeys(SCHEMA.names[1:], 0),
    }
    return AddAction(f"day={day}/part-{uuid.uuid4()}.parquet", 1 << 20, {"day": day}, 0, True, json.dumps(stats))


def make(folder: Path) -> None:
    """Writes the same table as commits alone, and with a checkpoint."""
    table, each = DeltaTable.create(folder / "commits", SCHEMA, partition_by=["day"]), DAYS * FILES_A_DAY // COMMITS
    for first in range(0, DAYS * FILES_A_DAY, each):
        table.create_write_transaction([add(n) for n in range(first, first + each)], "append", SCHEMA, ["day"])
        table.update_incremental()
    shutil.copytree(folder / "commits", folder / "checkpoint")
    DeltaTable(folder / "checkpoint").create_checkpoint()


def by_statistics(folder: Path) -> int:
    """Filters the statistics as a table, which spares making a pyarrow fragment of each file."""
    files = pa.table(DeltaTable(folder).get_add_actions(flatten=True))
    return len(files.filter((pc.field("max.id") >= 500_000) & (pc.field("min.id") < 500_300)))


def by_partition(folder: Path) -> int:
    return len(DeltaTable(folder).file_uris([("day", "=", "50")]))


def nanoseconds(run: Callable[[], object]) -> float:
    return 1e9 * statistics.median(timeit.repeat(run, number=1, repeat=3))


def main(action: str, folder: Path) -> None:
    if action == "make":
        make(folder)
        return
    plan = {"statistics": by_statistics, "partition": by_partition}[action]
    files = plan(folder)
    print(nanoseconds(lambda: plan(folder)), nanoseconds(lambda: DeltaTable(folder)), files)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
