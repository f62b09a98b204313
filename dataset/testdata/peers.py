"""Checks datasets against pyarrow and DuckDB, both ways: peers.py BIN FOLDER"""

import datetime
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

BIN, FOLDER = map(Path, sys.argv[1:])
VALUES = [None, "a/b", "..", "x=y", "100%", "007", "é", "a b+c", "%41", "it's"]
ROWS = 6000
TABLE = pa.table(
    {
        "id": range(ROWS),
        "f": [i / 7 if i % 5 else None for i in range(ROWS)],
        "tags": [[str(i)] * (i % 3) for i in range(ROWS)],
        "k": [VALUES[i % len(VALUES)] for i in range(ROWS)],
        "day": [datetime.date(2024, 1, 1 + i % 3) for i in range(ROWS)],
    }
)
KEYS = ds.partitioning(TABLE.select(["k", "day"]).schema, flavor="hive")


def run(command, *args):
    return subprocess.check_output([BIN / command, *map(str, args)], cwd=FOLDER)


def same(what, table):
    assert table.select(TABLE.column_names).sort_by("id").to_pylist() == TABLE.to_pylist(), what


def peers_read(name):
    same(f"pyarrow reads {name}", ds.dataset(FOLDER / name, partitioning=KEYS).to_table())
    same(f"DuckDB reads {name}", duckdb.sql(f"from '{FOLDER / name}/**/*.parquet'").to_arrow_table())


def we_read(name):
    same(f"we read {name}", pa.ipc.open_stream(run("pq2arrow", name, "-o", "-")).read_all())
    for value in VALUES[1:]:
        condition = "k = '{}'".format(value.replace("'", "''"))
        assert int(run("pqtool", "count", name, "--where", condition)) == ROWS // len(VALUES), (name, value)


pq.write_table(TABLE, FOLDER / "all.parquet")
run("csv2pq", "all.parquet", "-o", "ours", "--partition-by", "k,day", "--sort-by", "f:desc")
run("csv2pq", "all.parquet", "-o", "buckets", "--partition-by", "k,day", "--bucket-by", "id", "--buckets", 2)
for name in "ours", "buckets":
    peers_read(name)
    we_read(name)
assert pq.read_metadata(next(FOLDER.glob("ours/*/*/*"))).row_group(0).sorting_columns == (pq.SortingColumn(1, True),)

ds.write_dataset(TABLE, FOLDER / "pyarrow", format="parquet", partitioning=KEYS)
duckdb.sql(f"copy (from '{FOLDER}/all.parquet') to '{FOLDER}/duckdb' (format parquet, partition_by (k, day))")
for name in "pyarrow", "duckdb":
    we_read(name)
    run("pqtool", "compact", name, "-o", f"{name}-compacted")
    peers_read(f"{name}-compacted")

# Row groups that others wrote, copied as they are.
for i, options in enumerate([{"write_page_index": True}, {"write_page_index": True, "data_page_version": "2.0"}, {}]):
    table = TABLE if options else TABLE.drop_columns("tags")
    pq.write_table(table, FOLDER / "groups.parquet", row_group_size=1500, compression="zstd", **options)
    flags = ["-o", f"copied{i}", "--row-group-rows", 2000, "--report", "-"]
    assert json.loads(run("pqtool", "compact", "groups.parquet", *flags))["row_groups_copied"] == 4, options
    run("pqtool", "verify", f"copied{i}")
    assert pq.read_table(FOLDER / f"copied{i}").to_pylist() == table.to_pylist()
    assert duckdb.sql(f"from '{FOLDER}/copied{i}/*.parquet'").to_arrow_table().to_pylist() == table.to_pylist()
