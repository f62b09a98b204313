"""pandas, geopandas, pyarrow and Polars are told the truth by the files that we derive from theirs."""

import json
import subprocess
import unittest

import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from common import Case


def entry(path, key):
    return json.loads((pq.read_metadata(path).metadata or {}).get(key.encode(), "null"))


class Metadata(Case):
    def run_ours(self, *command):
        return subprocess.run(command, cwd=self.dir, capture_output=True, text=True)

    def succeed(self, *command):
        done = self.run_ours(*command)
        self.assertEqual(done.returncode, 0, done.stderr)

    def rewrite(self, *arguments):
        self.succeed("csv2pq", *arguments, "-o", "out.parquet")
        return self.dir / "out.parquet"

    def refuse(self, arguments, *words):
        done = self.run_ours("csv2pq", *arguments)
        self.assertEqual(done.returncode, 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)


class Pandas(Metadata):
    def setUp(self):
        super().setUp()
        columns = {"n": pd.array([3, None, 1], "Int64"), "kind": ["a", "b", "a"]}
        self.frame = pd.DataFrame(columns, index=pd.RangeIndex(10, 16, 2, name="row"))
        self.frame.to_parquet(self.dir / "in.parquet")

    def test_a_rewrite_keeps_the_entry(self):
        out = self.rewrite("in.parquet")
        self.assertEqual(entry(out, "pandas"), entry(self.dir / "in.parquet", "pandas"))
        pd.testing.assert_frame_equal(pd.read_parquet(out), self.frame)

    def test_a_range_does_not_label_other_rows(self):
        for flags in [["--sort-by", "n"], ["--where", "n = 1"], ["--limit", "1"], ["in.parquet"]]:
            with self.subTest(flags):
                out = self.rewrite("in.parquet", *flags)
                self.assertEqual(entry(out, "pandas")["index_columns"], [])
                self.assertEqual(pd.read_parquet(out)["n"].dtype, "Int64")

    def test_columns_come_and_go(self):
        self.succeed("csv2pq", "in.parquet", "-o", "parts", "--partition-by", "kind")
        self.succeed("pqtool", "compact", "parts", "-o", "compact")
        for folder in ["parts", "compact"]:
            part = entry(next((self.dir / folder).glob("kind=a/*.parquet")), "pandas")
            self.assertEqual(([c["name"] for c in part["columns"]], part["index_columns"]), (["n"], []))
        self.assertEqual(list(pd.read_parquet(self.rewrite("parts"))["kind"]), ["a", "a", "b"])
        self.succeed("pq2arrow", "in.parquet", "--columns", "kind", "-o", "out.arrow")
        described = pa.ipc.open_file(self.dir / "out.arrow").schema.pandas_metadata["columns"]
        self.assertEqual([c["name"] for c in described], ["kind"])

    def test_a_wider_type_gets_its_own_dtype(self):
        pd.DataFrame({"n": pd.array([1], "Int8")}).to_parquet(self.dir / "a.parquet")
        pd.DataFrame({"n": [0.5]}).to_parquet(self.dir / "b.parquet")
        self.assertEqual(list(pd.read_parquet(self.rewrite("a.parquet", "b.parquet"))["n"]), [1, 0.5])

    def test_labels_that_are_not_text(self):
        (self.dir / "t/k=x").mkdir(parents=True)
        pd.DataFrame({0: [1], 1: [2]}, index=[7]).to_parquet(self.dir / "t/k=x/a.parquet")
        self.assertEqual(pd.read_parquet(self.rewrite("t")).to_dict(), {"0": {7: 1}, "1": {7: 2}, "k": {7: "x"}})

    def test_reshaping(self):
        self.frame.set_index("kind").to_parquet(self.dir / "in.parquet")
        got = pd.read_parquet(self.rewrite("in.parquet", "--rename", "kind=k", "--rename", "n=m"))
        self.assertEqual((got.index.name, got["m"].dtype), ("k", "Int64"))
        self.assertEqual(pd.read_parquet(self.rewrite("in.parquet", "--set", "n=n/2"))["n"].iloc[0], 1.5)
        self.assertEqual(pd.read_parquet(self.rewrite("in.parquet", "--type", "n=string"))["n"].iloc[0], "3")
        pd.DataFrame({"l": [[1, 2], [3]]}, index=pd.RangeIndex(5, 7)).to_parquet(self.dir / "in.parquet")
        described = entry(self.rewrite("in.parquet", "--explode", "l"), "pandas")
        self.assertEqual((described["index_columns"], described["columns"][0]["pandas_type"]), ([], "int64"))


class Geo(Metadata):
    def save(self, name, crs, *shapes):
        frame = gpd.GeoDataFrame({"id": range(len(shapes))}, geometry=list(shapes), crs=crs)
        frame.to_parquet(self.dir / name, write_covering_bbox=True, schema_version="1.1.0")
        return frame

    def setUp(self):
        super().setUp()
        self.frame = self.save("a.parquet", 4326, shapely.Point(1, 2), shapely.Point(3, 4))
        self.save("b.parquet", 4326, shapely.LineString([(-5, 0), (0, 9)]))
        self.save("c.parquet", 3857, shapely.Point(1, 2))

    def test_a_rewrite_stays_version_1(self):
        self.succeed("pq2arrow", "a.parquet")
        for source in ["a.parquet", "a.arrow"]:
            out = self.rewrite(source)
            self.assertEqual(entry(out, "geo"), entry(self.dir / "a.parquet", "geo"))
            self.assertEqual(pq.read_metadata(out).schema.column(1).logical_type.type, "NONE")
            self.assertEqual(pl.read_parquet(out).height, 2)
            self.assertTrue(gpd.read_parquet(out).equals(self.frame))

    def test_a_merge_covers_all_rows(self):
        out = self.rewrite("a.parquet", "b.parquet")
        column = entry(out, "geo")["columns"]["geometry"]
        self.assertEqual((column["bbox"], column["geometry_types"]), ([-5, 0, 3, 9], ["Point", "LineString"]))
        self.assertEqual(len(gpd.read_parquet(out, bbox=(-6, -1, -4, 1))), 1)

    def test_streams_are_measured(self):
        for name in "abc":
            self.succeed("pq2arrow", f"{name}.parquet")
        column = entry(self.rewrite("a.arrow", "b.arrow"), "geo")["columns"]["geometry"]
        self.assertEqual((column.get("bbox"), column["geometry_types"]), ([-5, 0, 3, 9], ["Point", "LineString"]))
        self.refuse(["a.arrow", "c.arrow", "-o", "no.parquet"], "a.arrow", "c.arrow", "EPSG:3857")

    def test_another_crs_is_refused(self):
        self.refuse(["a.parquet", "c.parquet", "-o", "no.parquet"], "a.parquet", "c.parquet", "EPSG:4326", "EPSG:3857")
        self.assertIsNone(entry(self.rewrite("a.parquet", "c.parquet", "--columns", "id"), "geo"))
        self.assertIsNone(entry(self.rewrite("a.parquet", "c.parquet", "--drop", "geometry"), "geo"))
        self.succeed("csv2pq", "a.parquet", "-o", "t/")
        self.succeed("csv2pq", "b.parquet", "-o", "t/", "--mode", "append")
        self.refuse(["c.parquet", "-o", "t/", "--mode", "append"], "EPSG:3857")
        self.assertEqual(len(gpd.read_parquet(self.rewrite("t"))), 3)

    def test_the_box_and_the_covering_follow(self):
        for flags in [["--columns", "geometry,bbox.xmin"], ["--flatten"], ["--set", "bbox=1"], ["--type", "bbox=json"]]:
            self.assertNotIn("covering", entry(self.rewrite("a.parquet", *flags), "geo")["columns"]["geometry"])
        column = entry(self.rewrite("a.parquet", "--where", "id = 1"), "geo")["columns"]["geometry"]
        self.assertEqual(column["bbox"], [3, 4, 3, 4])
        out = self.rewrite("a.parquet", "--rename", "geometry=shape", "--rename", "bbox=box")
        got = gpd.read_parquet(out, bbox=(0, 0, 2, 3))
        self.assertEqual((got.geometry.name, got.crs.to_epsg(), len(got)), ("shape", 4326, 1))
        self.assertEqual(pl.read_parquet(out).height, 2)


class Arrow(Metadata):
    def test_extensions_must_agree(self):
        for name, shape in [("a.parquet", (1, 2, 3)), ("b.parquet", (1, 3, 2))]:
            tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(6).reshape(shape))
            pq.write_table(pa.table({"s": pa.StructArray.from_arrays([tensors], ["t"])}), self.dir / name)
        self.refuse(["a.parquet", "b.parquet", "-o", "no.parquet"], "a.parquet", "b.parquet", "s.t", "[2,3]", "[3,2]")
        self.assertEqual(pq.read_schema(self.rewrite("a.parquet", "a.parquet")).field(0).type[0].type.shape, [2, 3])

    def test_part_of_an_extension_is_plain(self):
        storage = pa.array([{"a": 1, "b": 2}])
        column = pa.ExtensionArray.from_storage(pa.opaque(storage.type, "pair", "vendor"), storage)
        pq.write_table(pa.table({"p": column}), self.dir / "in.parquet")
        field = pq.read_schema(self.rewrite("in.parquet", "--columns", "p.a")).field(0)
        self.assertEqual(field.type, pa.struct([("a", pa.int64())]))

    def test_the_fields_of_an_extension_are_left_alone(self):
        point = pa.struct([("X", pa.float64())])
        field = pa.field("P", point, metadata={"ARROW:extension:name": "vendor.point"})
        pq.write_table(pa.table([[{"X": 1.0}]], pa.schema([field])), self.dir / "in.parquet")
        got = pq.read_schema(self.rewrite("in.parquet", "--clean-names", "--flatten")).field(0)
        self.assertEqual((got.name, got.type, got.metadata[b"ARROW:extension:name"]), ("p", point, b"vendor.point"))

    def test_sorting_columns(self):
        keys = (pq.SortingColumn(0, nulls_first=True), pq.SortingColumn(1, descending=True))

        def claimed(first, *flags):
            table = pa.table({"a": first, "b": [4, 3, 2, 1]})
            pq.write_table(table, self.dir / "in.parquet", row_group_size=2, sorting_columns=keys)
            return pq.read_metadata(self.rewrite("in.parquet", *flags)).row_group(0).sorting_columns

        rising = [None, 1, 2, 3]
        self.assertEqual(claimed(rising), keys)
        self.assertEqual(claimed(rising, "--where", "b > 1", "--rename", "a=c"), keys)
        self.assertEqual(claimed([1, 2, 2, 3]), keys[:1])
        self.assertEqual(claimed(rising, "--rename", "a=b", "--rename", "b=a"), keys)
        self.assertEqual(claimed(rising, "--drop", "b"), keys[:1])
        self.assertEqual(claimed(rising, "--set", "a=-a"), ())
        self.assertEqual(claimed(rising, "--set", "b=-b"), keys[:1])
        self.assertEqual(claimed(rising, "--sort-by", "b"), (pq.SortingColumn(1),))
        self.assertEqual(claimed([1, 3, 2, 4]), ())
        self.assertEqual(claimed([1, 2, None, 4]), ())
        for flags in [["in.parquet"], ["--columns", "b"], ["--z-order", "a,b"], ["--type", "a=string"]]:
            self.assertEqual(claimed(rising, *flags), (), flags)
        self.assertEqual(list(pq.read_metadata(self.rewrite("in.parquet")).metadata), [b"ARROW:schema"])

    def test_a_copied_row_group_keeps_its_page_index(self):
        table = pa.table({"x": np.arange(1000.0), "s": [str(i % 3) for i in range(1000)]})
        pq.write_table(table, self.dir / "in.parquet", write_page_index=True)
        self.succeed("pqtool", "compact", "in.parquet", "-o", "t", "--row-group-rows", "1000")
        out = next((self.dir / "t").glob("*.parquet"))
        before, after = (pq.read_metadata(path).row_group(0) for path in [self.dir / "in.parquet", out])
        for i in range(2):
            self.assertEqual(after.column(i).total_compressed_size, before.column(i).total_compressed_size)
            self.assertTrue(after.column(i).has_column_index)
        self.succeed("pqtool", "verify", out)


if __name__ == "__main__":
    unittest.main()
