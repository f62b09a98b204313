"""geopandas, DuckDB, pyarrow and Polars read our geometries, and we read theirs."""

import csv
import io
import json
import subprocess
import unittest

import duckdb
import geopandas as gpd
import polars as pl
import pyarrow.parquet as pq
import pyproj
import shapely
from common import Case

SHAPES = ["POINT (0.1 59)", "LINESTRING Z (0 0 1, 12 41 2)", "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)))", "POINT EMPTY"]
DEFINED_CODES = 215


class Geometry(Case):
    def ours(self, *command):
        done = subprocess.run(command, cwd=self.dir, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def convert(self, spelled, name="out.parquet"):
        (self.dir / "in.csv").write_text("id,g\n" + "".join(f'1,"{shape}"\n' for shape in SHAPES))
        self.ours("csv2pq", "in.csv", "--type", "g=" + spelled, "-o", name)
        return self.dir / name

    def printed(self, name):
        return [row["g"] for row in csv.DictReader(io.StringIO(self.ours("pqtool", "cat", name)))]

    def test_they_read_ours(self):
        for i, spelled in enumerate(["", "(3857)", f"({pyproj.CRS(2263).to_json()})", "(2263)"]):
            out = self.convert(f"geometry{spelled}", f"{i}.parquet")
            self.assertEqual(list(gpd.read_parquet(out).g.to_wkt(rounding_precision=-1)), SHAPES)
            self.assertEqual([text for (text,) in duckdb.sql(f"select st_astext(g) from '{out}'").fetchall()], SHAPES)
        self.assertEqual(gpd.read_parquet(self.dir / "2.parquet").crs.to_epsg(), 2263)
        self.assertEqual(pl.read_parquet(self.dir / "1.parquet").height, len(SHAPES))
        box = pq.read_metadata(self.dir / "3.parquet").row_group(0).column(1).geo_statistics
        self.assertEqual((box.xmax, box.ymax, box.zmin, box.geospatial_types), (12, 59, 1, [1, 6, 1002]))

    def test_every_definition_is_that_of_the_registry(self):
        codes = pyproj.get_codes("EPSG", "CRS", allow_deprecated=True)
        definitions = {}
        for start in range(0, len(codes), 1000):
            some = codes[start : start + 1000]
            (self.dir / "in.csv").write_text(",".join("c" + code for code in some) + "\n")
            self.ours("csv2pq", "in.csv", "-o", f"{start}.parquet", *(f"--type=c{c}=geometry({c})" for c in some))
            geo = json.loads(pq.read_metadata(self.dir / f"{start}.parquet").metadata[b"geo"])
            definitions |= {name[1:]: column["crs"] for name, column in geo["columns"].items() if column["crs"]}
        self.assertEqual(len(definitions), DEFINED_CODES)
        for code, definition in definitions.items():
            with self.subTest(code):
                theirs = pyproj.CRS(int(code))
                self.assertEqual(pyproj.CRS(definition).to_epsg(), int(code))
                del definition["id"]  # so that only the parameters can make them equal
                self.assertTrue(pyproj.CRS(definition).equals(theirs))

    def test_we_read_theirs(self):
        gpd.GeoDataFrame({"g": shapely.from_wkt(SHAPES)}, geometry="g").to_parquet(self.dir / "pandas.parquet")
        for version in ["V1", "V2"]:
            out = self.dir / f"{version}.parquet"
            duckdb.sql(f"copy (select unnest({SHAPES})::geometry g) to '{out}' (geoparquet_version '{version}')")
        for name in ["pandas.parquet", "V1.parquet", "V2.parquet"]:
            self.assertEqual(self.printed(name), SHAPES)
            self.assertIn("ok", self.ours("pqtool", "verify", name))


if __name__ == "__main__":
    unittest.main()
