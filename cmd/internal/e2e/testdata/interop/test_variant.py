"""DuckDB reads the Variants that we merge and rewrite, and we read its own."""

import json
import subprocess
import unittest

import duckdb
import pyarrow.parquet as pq
from common import Case, read_ipc

# Each value in DuckDB's SQL, and the JSON that we print for it.
WHOLE = {
    "{'z': 'last', 'a': 1::bigint, 'l': [1::bigint, null]}": '{"a":1,"l":[1,null],"z":"last"}',
    "{'a': 'text', 'o': {'y': true, 'b': 1.5::double}}": '{"a":"text","o":{"b":1.5,"y":true}}',
    "[date '2024-03-01']": '["2024-03-01"]',
}
FRACTIONAL = {"{'a': 1.5::double}": '{"a":1.5}', "'alone'": '"alone"'}


def ours(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def printed(*inputs):
    return [line[len('{"v":') : -1] for line in ours("pqtool", "cat", *inputs, "--to", "jsonl").splitlines()]


def read_by_duckdb(path):
    return [json.loads(text) for (text,) in duckdb.connect().sql(f"select v::json from '{path}'").fetchall()]


class Variants(Case):
    def setUp(self):
        super().setUp()
        self.whole = self.write("whole.parquet", WHOLE, "struct(a bigint, l bigint[])")
        self.fractional = self.write("fractional.parquet", FRACTIONAL, "struct(a double)")

    def write(self, name, values, shredding):
        rows = ", ".join(f"(({value})::variant)" for value in values)
        duckdb.connect().sql(
            f"copy (from (values {rows}) t(v)) to '{self.dir / name}' (shredding {{v: '{shredding}'}})"
        )
        return self.dir / name

    def test_merging_keeps_each_value_and_its_type(self):
        want = [*WHOLE.values(), *FRACTIONAL.values()]
        merged = self.convert(self.whole, "merged.parquet", self.fractional)
        self.assertEqual(printed(self.whole, self.fractional), want)
        self.assertEqual(printed(merged), want)
        self.assertEqual(repr(read_by_duckdb(merged)), repr([json.loads(text) for text in want]))

    def test_a_rewrite_keeps_the_shredding_with_required_groups(self):
        rewritten = self.convert(self.whole, "rewritten.parquet")
        shredded = pq.read_schema(rewritten).field("v").type.field("typed_value").type
        self.assertEqual({field.name: field.nullable for field in shredded}, {"a": False, "l": False})
        self.assertEqual(read_by_duckdb(rewritten), read_by_duckdb(self.whole))
        ours("pqtool", "diff", self.whole, rewritten)

    def test_a_date_differs_from_its_string(self):
        self.convert(self.whole, "json.parquet", "--type", "v=json")
        strings = self.convert(self.dir / "json.parquet", "strings.parquet", "--type", "v=variant")
        ours("pqtool", "diff", self.whole, self.dir / "json.parquet")
        with self.assertRaises(subprocess.CalledProcessError) as caught:
            ours("pqtool", "diff", self.whole, strings)
        self.assertIn('[{"::date":"2024-03-01"}]', caught.exception.stdout)

    def test_a_dataset_takes_any_shredding(self):
        for source in [self.whole, self.fractional, self.whole]:
            ours("csv2pq", source, "-o", f"{self.dir}/table/", "--mode", "append")
        ours("pqtool", "compact", self.dir / "table", "-o", self.dir / "compact")
        want = [*WHOLE.values(), *FRACTIONAL.values(), *WHOLE.values()]
        for folder in ["table", "compact"]:
            self.assertCountEqual(printed(self.dir / folder), want)
            self.assertCountEqual(read_by_duckdb(self.dir / folder / "*.parquet"), map(json.loads, want))

    def test_pyarrow_finds_the_extension(self):
        path = self.convert(self.whole, "out.arrow", "--variant-extension")
        field = read_ipc(path).schema.field("v")
        name = getattr(field.type, "extension_name", None) or field.metadata[b"ARROW:extension:name"].decode()
        self.assertEqual(name, "arrow.parquet.variant")
        self.assertEqual(printed(path), list(WHOLE.values()))


if __name__ == "__main__":
    unittest.main()
