"""Writes the inputs that leave a converter's fast path, at a third of the workloads' rows."""

import json
import random
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from inputs import CLIFFS, stem
from workloads import EVENTS, LINEITEM, TRIPS, connect, save, save_twin, write_missing

NON_ASCII = "select * replace (translate(comment, 'aeiou', 'äéイо語') as comment) from ({})"
MOSTLY_NULL = ", ".join(
    f"case when rnd(i, {c}, 20) = 0 then {value} end c{c}"
    for c, value in enumerate(["rnd(i, 100, 99999)", "rnd(i, 101, 9999) / 100", "word(i, 102)"] * 15)
)


def rewrite_records(path: Path, seed: int, keep: float, shuffle: bool) -> None:
    r, lines = random.Random(seed), []
    for line in path.read_text().splitlines():
        items = [item for item in json.loads(line).items() if item[0] == "id" or r.random() < keep]
        if shuffle:
            r.shuffle(items)
        lines.append(json.dumps(dict(items), ensure_ascii=False, separators=(",", ":")) + "\n")
    path.write_text("".join(lines))


def write_delta(table: pa.Table, path: Path) -> None:
    encodings = {"int64": "DELTA_BINARY_PACKED", "date32[day]": "DELTA_BINARY_PACKED", "string": "DELTA_BYTE_ARRAY"}
    chosen = {field.name: encodings.get(str(field.type), "PLAIN") for field in table.schema}
    pq.write_table(table, path, use_dictionary=False, column_encoding=chosen, data_page_version="2.0")


def write(path: Path, scale: float, seed: int) -> None:
    db, rows = connect(seed), int(1e6 * scale)
    lineitem, trips, events = (
        LINEITEM.format(rows=rows),
        TRIPS.format(rows=rows * 2 // 3),
        EVENTS.format(rows=rows // 3),
    )
    match stem(path):
        case "quoted":
            save(db, lineitem, path, ", force_quote *")
        case "crlf":
            save(db, lineitem, path, ", new_line e'\\r\\n'")
        case "non-ascii":
            save(db, NON_ASCII.format(lineitem), path)
        case "nulls":
            save(db, f"select i, {MOSTLY_NULL} from range({rows}) t(i)", path)
        case "gzip":
            save(db, lineitem, path, ", compression gzip")
        case "shuffled" | "sparse" as kind:
            save(db, events, path)
            rewrite_records(path, seed, keep=0.4 if kind == "sparse" else 1, shuffle=kind == "shuffled")
        case "array":
            save(db, events, path, ", array true")
        case "duckdb-zstd":
            db.execute(f"copy ({lineitem}) to ? (format parquet, compression zstd)", [str(path)])
        case "duckdb-v2":
            db.execute(f"copy ({trips}) to ? (format parquet, parquet_version v2)", [str(path)])
        case "polars-zstd":
            pl.DataFrame(db.sql(trips).to_arrow_table()).write_parquet(path)
        case "delta":
            write_delta(db.sql(lineitem).to_arrow_table(), path)
    if path.suffix != ".parquet":
        save_twin(db, path)


if __name__ == "__main__":
    write_missing(CLIFFS, write)
