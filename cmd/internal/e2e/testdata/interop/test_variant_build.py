"""DuckDB reads the Variants that we build, shredded or not."""

import json
import random
import unittest
from decimal import Decimal

import duckdb
import pyarrow.parquet as pq
from common import Case

ODD = [None, "text", [], {}, [[1], {"a": None}], 2**70, -0.5, 1e-7, {"id": "x", "user": 3, "items": [None, 1, {}]}]


def events(count):
    r = random.Random(1)
    for i in range(count):
        items = [{"price": r.randrange(1, 9999) / 100, "sale": r.random() < 0.5} for _ in range(r.randrange(3))]
        user = {"name": "é" * r.randrange(50), "score": r.uniform(1, 9), f"rare{r.randrange(2000)}": r.choice(ODD)}
        yield r.choice(ODD) if r.random() < 0.03 else {"id": i**3, "items": items, "user": user, "odd": r.choice(ODD)}


def exact(text):
    return json.loads(text or "null", parse_float=Decimal)


class Built(Case):
    def check(self, records):
        """Returns whether the output is shredded."""
        lines = [json.dumps(record) for record in records]
        (self.dir / "in.jsonl").write_text("\n".join(lines))
        output = self.convert(self.dir / "in.jsonl", "out.parquet", "--type", "v=variant")
        got = duckdb.connect().execute("select v::json from read_parquet($1)", [str(output)]).fetchall()
        self.assertEqual(len(got), len(lines))
        for (text,), line in zip(got, lines, strict=True):
            self.assertEqual(exact(text), exact(line).get("v"))
        return any("typed_value" in column.path for column in pq.ParquetFile(output).schema)

    def test_shredded_with_strays(self):
        self.assertTrue(self.check({"v": event} for event in events(5000)))

    def test_a_missing_row_early_or_late(self):
        for missing in [0, 4500]:
            self.assertFalse(self.check({} if i == missing else {"v": {"a": i}} for i in range(5000)))


if __name__ == "__main__":
    unittest.main()
