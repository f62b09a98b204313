"""Writes the benchmark inputs that a folder lacks. The same scale and seed give the same rows."""

import argparse
import math
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
from inputs import WORKLOADS, chosen, twin

WORDS = (
    "amber anchor basket bridge candle canyon cedar copper dune ember fable fern garnet harbor "
    "indigo jasper kettle lantern maple meadow nectar olive pebble quartz raven saddle timber "
    "umber velvet walnut yarrow zephyr across after beside over under quickly slowly never"
)

# Shaped like TPC-H lineitem: keys, prices, flags, dates and a comment that is sometimes quoted.
LINEITEM = """
select i // 4 * 3 + 1 orderkey, rnd(i, 1, 200000) partkey, rnd(i, 2, 10000) suppkey, i % 4 + 1 linenumber,
  rnd(i, 3, 50) + 1 quantity, ((rnd(i, 4, 10000000) + 90000) / 100)::decimal(12, 2) extendedprice,
  (rnd(i, 5, 11) / 100)::decimal(4, 2) discount, (rnd(i, 6, 9) / 100)::decimal(4, 2) tax,
  pick(i, 7, ['A', 'N', 'R']) returnflag, pick(i, 8, ['O', 'F']) linestatus,
  date '1992-01-01' + rnd(i // 4, 9, 2400)::int + rnd(i, 10, 120)::int shipdate,
  date '1992-01-31' + rnd(i // 4, 9, 2400)::int + rnd(i, 11, 60)::int commitdate,
  date '1992-01-15' + rnd(i // 4, 9, 2400)::int + rnd(i, 12, 140)::int receiptdate,
  pick(i, 13, ['DELIVER IN PERSON', 'COLLECT COD', 'NONE', 'TAKE BACK RETURN']) shipinstruct,
  pick(i, 14, ['AIR', 'FOB', 'MAIL', 'RAIL', 'REG AIR', 'SHIP', 'TRUCK']) shipmode,
  word(i, 15) || pick(i, 16, [' ', ' ', ' ', ' ', ', ']) || word(i, 17) || ' ' || word(i, 18)
    || ' ' || word(i, 19) "comment"
from range({rows}) t(i)
"""

# Shaped like taxi trip records: unique ids, timestamps, long floats and nulls.
TRIPS = """
select md5(rnd(i, 1, 1000000000000)::varchar) trip_id,
  timestamp '2024-01-01' + to_seconds(i * 2 + rnd(i, 2, 60)) pickup,
  timestamp '2024-01-01' + to_seconds(i * 2 + 60 + rnd(i, 3, 3600)) dropoff,
  sparse(i, 4, rnd(i, 5, 6) + 1) passengers, rnd(i, 6, 3000) / 100 distance,
  -74.2 + rnd(i, 7, 1000000007) / 2000000014 longitude, 40.5 + rnd(i, 8, 1000000007) / 2500000017 latitude,
  sparse(i, 9, pick(i, 10, ['card', 'card', 'card', 'cash', 'dispute'])) payment,
  rnd(i, 11, 180) / 2 + 3 fare, sparse(i, 12, rnd(i, 13, 2000) / 100) tip, rnd(i, 14, 50) = 0 shared
from range({rows}) t(i)
"""

# Shaped like an event log: structs, lists, a list of structs, nulls at each depth.
EVENTS = """
select i id, pick(i, 1, ['view', 'view', 'click', 'cart', 'order']) "type",
  timestamp '2024-01-01' + to_seconds(i) created,
  struct_pack(id := rnd(i, 2, 500000), login := word(i, 3) || rnd(i, 4, 1000),
    geo := sparse(i, 5, struct_pack(country := word(i, 6), lat := rnd(i, 7, 180000) / 1000 - 90))) actor,
  sparse(i, 8, [word(i * 8 + k, 9) for k in range(rnd(i, 10, 5))]) tags,
  [struct_pack(sku := 'S' || rnd(i * 8 + k, 11, 20000), qty := rnd(i * 8 + k, 12, 9) + 1,
    price := sparse(i * 8 + k, 13, rnd(i * 8 + k, 14, 50000) / 100)) for k in range(rnd(i, 15, 4))] items,
  word(i, 16) || ' ' || word(i, 17) || pick(i, 18, [' ', ' ', ' ', ' "é" ']) || word(i, 19) message
from range({rows}) t(i)
"""

WIDE = (
    "select "
    + ", ".join((f"rnd(i, {c}, 100000)", f"rnd(i, {c}, 1000000) / 1000")[c % 2] + f" c{c}" for c in range(2000))
    + " from range({rows}) t(i)"
)

GENERATED = {"lineitem": (LINEITEM, 3e6), "trips": (TRIPS, 2e6), "wide": (WIDE, 1e4), "events": (EVENTS, 1e6)}


def real_flights(scratch: Path) -> Path:
    """Three million real US flights (Bureau of Transportation Statistics), from npm's vega-datasets."""
    subprocess.run(["npm", "pack", "--silent", "vega-datasets@3.2.1"], cwd=scratch, check=True, capture_output=True)
    with tarfile.open(scratch / "vega-datasets-3.2.1.tgz") as archive:
        archive.extract("package/data/flights-3m.parquet", scratch, filter="data")
    return scratch / "package/data/flights-3m.parquet"


def connect(seed: int) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.execute(f"create macro rnd(i, salt, n) as (hash(i * 4099 + salt + {seed} * 1000000000000) % n::ubigint)::bigint")
    db.execute("create macro pick(i, salt, choices) as choices[rnd(i, salt, len(choices)) + 1]")
    db.execute(f"create macro word(i, salt) as pick(i, salt, {WORDS.split()})")
    db.execute("create macro sparse(i, salt, v) as case when rnd(i, salt, 10) > 0 then v end")
    return db


def format_of(text: Path) -> str:
    return "csv" if ".csv" in text.suffixes else "json"


def save(db: duckdb.DuckDBPyConnection, query: str, path: Path, options: str = "") -> None:
    db.execute(f"copy ({query}) to ? (format {format_of(path)}{options})", [str(path)])


def save_twin(db: duckdb.DuckDBPyConnection, text: Path) -> None:
    """Every reader gets the same file, written by pyarrow with its defaults. It also holds the expected rows."""
    pq.write_table(db.execute(f"from read_{format_of(text)}(?)", [str(text)]).to_arrow_table(), twin(text))


def write(text: Path, scale: float, seed: int) -> None:
    db = connect(seed)
    if text.stem == "flights":
        with tempfile.TemporaryDirectory() as scratch:
            db.read_parquet(str(real_flights(Path(scratch)))).create_view("flights")
            repeated = " union all ".join(["from flights"] * math.ceil(scale))
            save(db, f"{repeated} limit {int(3e6 * scale)}", text)
    else:
        query, rows = GENERATED[text.stem]
        save(db, query.format(rows=int(rows * scale)), text)
    save_twin(db, text)


def write_missing(names: list[str], write: Callable[[Path, float, int], None]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", help="names without extensions, separated by commas")
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    for path in chosen(args.data, names, args.only):
        if not twin(path).exists():
            write(path, args.scale, args.seed)


if __name__ == "__main__":
    write_missing(WORKLOADS, write)
