"""Writes the Variant files beside it with DuckDB. They shred one key as two types."""

from pathlib import Path

import duckdb

here = Path(__file__).parent
files = {
    "whole": (["{'z': 'last', 'a': 1::bigint}", "{'a': 2::bigint}", "[date '2024-03-01']"], "struct(a bigint)"),
    "fractional": (["{'a': 1::double, 'z': 'last'}", "{'a': 2.5::double}"], "struct(a double)"),
}
for name, (values, shredding) in files.items():
    rows = ", ".join(f"(({value})::variant)" for value in values)
    duckdb.sql(f"copy (from (values {rows}) t(v)) to '{here / name}.parquet' (shredding {{v: '{shredding}'}})")
