"""Draws small random jobs for test_crossing.py: their rows, their input files, and their flags with the same in SQL."""

import gzip
import json
import re
import struct
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from deltalake import write_deltalake
from pyarrow.parquet.encryption import create_encryption_properties

SECRET = "a note that only a key may show"
FLAT = {
    "id": pa.int64(),
    "k": pa.string(),
    "n": pa.int64(),
    "x": pa.float64(),
    "day": pa.date32(),
    "seen": pa.timestamp("us"),
    "note": pa.string(),
    "v": pa.string(),  # JSON, which a job may make a Variant
    "g": pa.string(),  # WKT, which a job may make a geometry
}
NESTED = {
    "tags": pa.list_(pa.string()),
    "who": pa.struct([("name", pa.string()), ("geo", pa.struct([("lat", pa.float64())]))]),
    "items": pa.list_(pa.struct([("sku", pa.string()), ("qty", pa.int64())])),
}
FORMATS = ["csv", "jsonl", "jsonl.gz", "parquet", "shredded", "encrypted", "arrow", "arrows", "delta"]
SHREDDINGS = [
    "struct(l bigint[], s varchar)",
    "struct(a bigint, s varchar)",
    "struct(a double, o struct(b bigint))",
    "varchar",
]

# The SQL holds a Variant as JSON text. A comparison across kinds is unknown, so these give only values of one kind.
NUMBER = "(case when json_type({v}, '$.a') in ('BIGINT', 'UBIGINT', 'DOUBLE') then ({v} ->> '$.a')::double end)"
IN_SQL = {
    "{v}.a": NUMBER,
    "{v}.s": "({v} ->> '$.s')",
    "{v}.o.b": "({v} ->> '$.o.b')::bigint",
    "{v}.l[1]": "({v} ->> '$.l[0]')::bigint",
}
CONDITIONS = [
    "{id} % 3 != 1",
    "{id} between 40 and 700",
    "{n} > 2",
    "not ({n} in (1, 4))",
    "{n} is null",
    "{x} >= 10.25",
    "{k} != 'a/b c'",
    "{k} is null",
    "{k} like '%41'",
    "{day} > date '2024-02-28'",
    "{seen} < timestamp '2024-01-01 00:10:00'",
    "length({note}) < 40",
    "{who}.geo.lat < 0",
    "{who}.name is not null",
    "list_contains({tags}, 'red')",
    "{v}.a > 2",
    "not ({v}.a = 1)",
    "{v}.s = 'red'",
    "{v}.s is null",
    "{v}.o.b <= 3",
    "{v}.l[1] != 2",
]
ASSIGNMENTS = [
    ("twice", "{n} * 2 + {id}"),
    ("label", "upper(coalesce({k}, 'none')) || '!'"),
    ("size", "case when {x} > 20 then 'big' when {n} < 3 then 'small' end"),
    ("yr", "year({day})"),
    ("lat", "{who}.geo.lat"),
    ("first_tag", "{tags}[1]"),
    ("colour", "{v}.s::varchar"),
    ("deep", "{v}.o.b::bigint"),
    ("is_one", "{v}.a = 1"),
]


def draw_rows(r: Random, ids: range, *, is_flat: bool, padding: int, has_null_v: bool) -> pa.Table:
    """The first row has no null, so that text gives every column its type."""

    def row(number: int) -> dict[str, Any]:
        def maybe(value: Any) -> Any:
            return None if number != ids[0] and r.random() < 0.1 else value

        def several(*values: Any) -> list[Any]:
            return [maybe(r.choice(values)) for _ in range(r.randrange(number == ids[0], 4))]

        colour = r.choice(["red", "green", "é"])
        a = r.choice([number % 5] * 30 + [2.5, "text", None, [1], 2**53 + 1])
        keys = {"a": a, "s": colour, "o": {"b": r.randrange(7)}, "l": several(1, 2, 3), f"rare{number % 50}": True}
        document = json.dumps({key: value for key, value in keys.items() if r.random() < 0.9})
        return {
            "id": number,
            "k": maybe(r.choice(["plain", "a/b c", "é=1", "%41"])),
            "n": maybe(r.randrange(7)),
            "x": maybe(r.randrange(200) / 2 + 0.25),
            "day": maybe(date(2024, 2, 27) + timedelta(r.randrange(4))),
            "seen": maybe(datetime(2024, 1, 1) + timedelta(microseconds=number * 1_000_001 + 1)),
            "note": maybe(r.choice([SECRET, 'two\nlines, "quoted"', "n" + r.randbytes(padding).hex()])),
            "v": maybe(document) if has_null_v else document,
            "g": maybe(f"POINT ({r.randrange(180)} {r.randrange(90)}.5)"),
            "tags": maybe(several("red", "green", "")),
            "who": maybe({"name": maybe(colour), "geo": maybe({"lat": maybe(r.randrange(-9, 9) + 0.5)})}),
            "items": maybe(several({"sku": colour, "qty": number}, {"sku": "x", "qty": 0})),
        }

    return pa.Table.from_pylist([row(number) for number in ids], pa.schema(FLAT if is_flat else FLAT | NESTED))


def write_input(r: Random, rows: pa.Table, form: str, path: Path, key: bytes) -> None:
    """Has another engine write the rows in one of FORMATS."""
    group = r.choice([len(rows), len(rows) // 3 + 1])
    if form == "csv":
        pyarrow.csv.write_csv(rows, path)
    elif form.startswith("jsonl"):
        records = (row | {"v": json.loads(row["v"] or "null")} for row in rows.to_pylist())
        text = "".join(json.dumps(record, default=str) + "\n" for record in records).encode()
        path.write_bytes(gzip.compress(text, 1) if form.endswith("gz") else text)
    elif form == "parquet":
        pq.write_table(rows, path, row_group_size=group, write_page_index=True, data_page_size=256, write_batch_size=16)
    elif form == "encrypted":
        pq.write_table(rows, path, row_group_size=group, encryption_properties=create_encryption_properties(key))
    elif form == "shredded":
        shredding = f"shredding {{v: '{r.choice(SHREDDINGS)}'}}"
        duckdb.sql(f"copy (select * replace (v::json::variant as v) from rows) to '{path}' ({shredding})")
    elif form == "delta":
        write_deltalake(path, rows, mode="append", partition_by=["day"])
    else:
        with (pa.ipc.new_file if form == "arrow" else pa.ipc.new_stream)(path, rows.schema) as writer:
            writer.write_table(rows, max_chunksize=group)


def draw_strings(r: Random) -> list[str]:
    return r.choice([[], ["--strings", r.choice(["large", "view", "dictionary"])]])


def point_as_wkb(text: str) -> bytes:
    return struct.pack("<BIdd", 1, 1, *map(float, re.findall(r"[\d.]+", text)))


@dataclass
class Reshaping:
    """Flags that reshape rows, and the query that does the same to the table `source`."""

    flags: list[str]
    query: str
    names: dict[str, str]  # what each column of the input is called now, while it has its shape
    is_exploded: bool = False

    def step(self, flags: list[str], select: str, where: str = "true") -> None:
        self.flags += flags
        self.query = f"select {select} from ({self.query}) where {where}"

    def has_columns_of(self, template: str) -> bool:
        return set(re.findall(r"{(\w+)}", template)) <= self.names.keys()

    def spell(self, template: str) -> tuple[str, str]:
        """Returns an expression as a flag takes it, and in SQL."""
        sql = template
        for path, extraction in IN_SQL.items():
            sql = sql.replace(path, extraction)
        return template.format(**self.names), sql.format(**self.names)

    def condition(self, r: Random) -> tuple[str, str]:
        usable = list(filter(self.has_columns_of, CONDITIONS))
        chosen = r.sample(usable, r.choice([1, 1, 2]))
        return self.spell(r.choice([" and ", " or "]).join(chosen))


def draw_reshaping(r: Random, form: str) -> Reshaping:
    columns = list(FLAT if form == "csv" else FLAT | NESTED)
    job = Reshaping([], "from source", {name: name for name in columns})
    names = job.names
    for old in r.sample(["k", "n", "v", "g", "day"], r.choice([0, 0, 1, 2])):
        names[old] = old + "2"
        job.step(["--rename", f"{old}={old}2"], f"* rename ({old} as {old}2)")
    if form in ("parquet", "shredded", "encrypted", "delta"):
        job.flags += draw_strings(r)
    draw_types(r, job, form)
    if "tags" in names and r.random() < 0.3:
        name = names.pop(r.choice(["tags", "items"]))
        job.step(["--explode", name], f"* replace (unnest(if(len({name}) > 0, {name}, [null])) as {name})")
        job.is_exploded = True
    usable = [(name, template) for name, template in ASSIGNMENTS if job.has_columns_of(template)]
    for name, template in r.sample(usable, r.choice([0, 1, 2])):
        flag, sql = job.spell(template)
        job.step(["--set", f"{name}={flag}"], f"*, {sql} as {name}")
    if r.random() < 0.6:
        flag, sql = job.condition(r)
        job.step(["--where", flag], "*", sql)
    spare = sorted(names.keys() - {"id", "k", "n"})
    if dropped := [names.pop(name) for name in r.sample(spare, r.choice([0, 1, 3]))]:
        job.step(["--drop", ",".join(dropped)], f"* exclude ({', '.join(dropped)})")
    if "who" in names and "items" in names and r.random() < 0.4:
        del names["who"]
        job.step(["--flatten"], "* exclude (who), who.name as who_name, who.geo.lat as who_geo_lat")
    return job


def draw_types(r: Random, job: Reshaping, form: str) -> None:
    """Afterwards v is a Variant and g a geometry, or else they are gone."""
    for column, kind in [("x", "decimal(9,2)"), ("n", "int16")]:
        if r.random() < 0.3:
            name = job.names[column]
            job.step(["--type", f"{name}={kind}"], f"* replace ({name}::{kind} as {name})")
    for column, kind in [("v", "variant"), ("g", "geometry")]:
        name = job.names[column]
        if r.random() < 0.4:
            job.step(["--drop", job.names.pop(column)], f"* exclude ({name})")
        elif column == "g" or form != "shredded" or r.random() < 0.3:
            job.flags += ["--type", f"{name}={kind}"]
