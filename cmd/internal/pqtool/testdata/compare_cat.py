"""Checks the values that pqtool cat writes against pyarrow's. Arguments are pairs: an input, and its rows as Arrow."""

import base64
import csv
import io
import json
import math
import re
import struct
import subprocess
import sys
from datetime import date
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

import pyarrow as pa
import shapely

PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
MOMENT = re.compile(r"(?:(-?\d{4,})-(\d\d)-(\d\d)T?)?(?:(\d\d):(\d\d):([\d.]+))?(Z?)")
t = pa.types


class Pairs(list):
    """A JSON object, whose keys may repeat."""


def parse(text):
    return json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=Pairs)


def seconds(text, zoned):
    year, month, day, hour, minute, second, zone = MOMENT.fullmatch(text).groups()
    assert bool(zone) == zoned, text
    total = int(hour or 0) * 3600 + int(minute or 0) * 60 + Fraction(second or 0)
    if year:
        cycles, year = divmod(int(year) - 2000, 400)
        total += ((date(2000 + year, int(month), int(day)) - date(1970, 1, 1)).days + cycles * 146097) * 86400
    return total


def same_float(got, want, width):
    if math.isnan(want):
        return got == "NaN"
    code = "d" if width == 64 else "f"
    return struct.pack(code, float(got)) == struct.pack(code, want)


def same(got, want):
    """Compares JSON, or a CSV cell, with a scalar."""
    kind = want.type
    if not want.is_valid:
        return got is None
    if isinstance(kind, pa.UuidType):
        return UUID(got) == want.as_py()
    if isinstance(kind, pa.JsonType):
        return got == want.as_py() or got == parse(want.as_py())
    if t.is_dictionary(kind) or t.is_run_end_encoded(kind) or hasattr(kind, "storage_type"):
        return same(got, want.value)
    if (t.is_nested(kind) or t.is_interval(kind)) and isinstance(got, str):
        got = parse(got)
    if t.is_struct(kind):
        return [key for key, _ in got] == [f.name for f in kind] and all(
            same(v, want[i]) for i, (_, v) in enumerate(got)
        )
    if t.is_map(kind):
        return all(same(k, entry[0]) and same(v, entry[1]) for (k, v), entry in zip(got, want.values, strict=True))
    if t.is_nested(kind):
        return all(same(item, wanted) for item, wanted in zip(got, want.values, strict=True))
    if t.is_date(kind):
        return seconds(got, False) == (want.value * 86400 if t.is_date32(kind) else Fraction(want.value, 1000))
    if t.is_time(kind) or t.is_timestamp(kind):
        return seconds(got, bool(getattr(kind, "tz", None))) * PER_SECOND[kind.unit] == want.value
    if t.is_duration(kind):
        return int(got) == want.value
    value = want.as_py()
    if t.is_interval(kind):
        return tuple(int(part) for _, part in got) == tuple(value)
    if t.is_floating(kind):
        return same_float(got, value, kind.bit_width)
    if isinstance(value, bool):
        return got in (value, str(value).lower())
    if isinstance(value, bytes) and " " in got:  # WKT has a space, and Base64 has none
        return shapely.equals_identical(shapely.from_wkt(got), shapely.from_wkb(value))
    if isinstance(value, bytes):
        return base64.b64decode(got, validate=True) == value
    if isinstance(value, (int, Decimal)):
        return Decimal(got) == value
    return got == value


def cat(path, form):
    return subprocess.run(["pqtool", "cat", path, "--to", form], stdout=subprocess.PIPE, check=True).stdout.decode()


def compare(path, expected):
    table = pa.ipc.open_file(expected).read_all()
    objects = [parse(line) for line in cat(path, "jsonl").split("\n")[:-1]]
    header, *records = csv.reader(io.StringIO(cat(path, "csv"), newline=""))
    assert header == table.column_names and len(objects) == len(records) == table.num_rows, path
    for c, column in enumerate(table.columns):
        for row, want in enumerate(column):
            (name, value), cell = objects[row][c], (records[row] or [""])[c]
            # Python's reader does not tell null from the empty string.
            if name != header[c] or not same(value, want) or not (cell == "" if value is None else same(cell, want)):
                sys.exit(f"{path}, row {row}, column {name}: {value!r} and {cell!r} are not {want!r}")
    return table.num_rows * table.num_columns


csv.field_size_limit(1 << 30)
print(sum(map(compare, sys.argv[1::2], sys.argv[2::2])), "values agree")
