"""The Spark driver gives what one csv2pq does, Spark reads our output, and we read Spark's."""

import datetime as dt
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from decimal import Decimal
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

DRIVER = Path(__file__).resolve().parents[5] / "spark" / "chevron_spark.py"
HOME = Path(pyspark.__file__).parent
SETTINGS = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false", "spark.log.level": "ERROR"}
os.environ.update(
    SPARK_HOME=str(HOME),
    SPARK_SCALA_VERSION="2.13",
    SPARK_LOCAL_IP="127.0.0.1",
    SPARK_LOCAL_HOSTNAME="localhost",
    PYSPARK_PYTHON=sys.executable,
    TZ="UTC",
)
time.tzset()

# Stands in for csv2pq. The first conversion by shard 2 does all its work and then dies, as a lost executor would.
FLAKY = """#!/bin/sh
{real} "$@" || exit
case "$*" in *--shard=2/*--report*) echo >>{log}; mkdir {once} 2>/dev/null && kill -9 $$;; esac
exit 0
"""


def ours(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rows(path):
    return [json.loads(line) for line in ours("pqtool", "cat", path, "--to", "jsonl").splitlines()]


class Case(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, text):
        (self.dir / name).parent.mkdir(exist_ok=True)
        (self.dir / name).write_text(text)
        return self.dir / name


class Driver(Case):
    def submit(self, *arguments):
        folder = self.dir / "bin"
        paths = {"real": shutil.which("csv2pq"), "log": self.dir / "attempts", "once": self.dir / "failed"}
        self.write("bin/csv2pq", FLAKY.format(**{k: shlex.quote(str(v)) for k, v in paths.items()})).chmod(0o755)
        (folder / "pqtool").symlink_to(shutil.which("pqtool"))
        command = [HOME / "bin" / "spark-submit", "--master", "local-cluster[2,1,1024]"]
        for key, value in (SETTINGS | {"spark.scheduler.minRegisteredResourcesRatio": "1"}).items():
            command += ["--conf", f"{key}={value}"]
        command += [DRIVER, "--shards", "4", "--bin", folder, "--", *arguments]
        return subprocess.run(command, cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def assert_like_one_machine(self, done, inputs, output, *flags):
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(len((self.dir / "attempts").read_text().splitlines()), 2)
        ours("csv2pq", inputs, "-o", self.dir / "one", *flags)
        for name in [output, "one"]:  # as Arrow files, they are equal only if all types and values are
            ours("csv2pq", self.dir / name, "-o", self.dir / f"{name}.parquet", "--sort-by", "id")
            ours("pq2arrow", self.dir / f"{name}.parquet")
        self.assertEqual(len(rows(self.dir / output)), 4000)
        self.assertTrue((self.dir / f"{output}.arrow").read_bytes() == (self.dir / "one.arrow").read_bytes())

    def test_json_lines_to_a_dataset(self):
        records = [{"id": i, "kind": f"k{i % 3}", "n": i, "user": {"tags": []}} for i in range(4000)]
        records[1500]["n"], records[3900]["user"] = 0.5, {"tags": ["a"], "born": "2001-02-03"}
        name = "it's $(a) file; *.jsonl"
        source = self.write(name, "".join(json.dumps(record) + "\n" for record in records))
        done = self.submit(name, "-o", "many", "--partition-by", "kind")
        self.assert_like_one_machine(done, source, "many", "--partition-by", "kind")
        self.assertEqual([path.name for path in (self.dir / "many").glob("_*")], ["_SUCCESS"])

    def test_csv_to_one_delta_commit(self):
        for part in range(8):
            lines = [f"{i},{i % 50},05/06/2024\n" for i in range(part * 500, part * 500 + 499)]
            last = f"{part * 500 + 499}," + ("007,25/12/2024\n" if part == 7 else "7,01/01/2024\n")
            self.write(f"in/{part}.csv", "id,code,day\n" + "".join(lines) + last)
        done = self.submit("in", "-o", "many", "--delta")
        self.assert_like_one_machine(done, self.dir / "in", "many", "--delta")
        self.assertEqual(len(list((self.dir / "many" / "_delta_log").glob("*.json"))), 1)
        self.assertIn('column code is text because of "007"', done.stdout)

    def test_flags_that_cannot_work_are_refused_before_any_task(self):
        for flags, want in [
            (["--report", "r.json"], "--report cannot come after --"),
            (["--job-id=monday"], "--job-id cannot come after --"),
            (["--keys", "-"], "--keys must name a file"),
        ]:
            command = [sys.executable, DRIVER, "--shards", "2", "--", "in.csv", "-o", "many", *flags]
            done = subprocess.run(command, cwd=self.dir, capture_output=True, text=True)
            self.assertEqual(done.returncode, 2)
            self.assertIn(want, done.stderr)

    def test_a_bad_record_ends_the_job_with_its_message(self):
        done = self.submit(self.write("bad.csv", "a,b\n1,2\n3,4,5\n"), "-o", "many")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"chevron: csv2pq: \S*bad.csv: line 3")
        self.assertFalse((self.dir / "many").exists())


MOMENT = dt.datetime(2024, 3, 1, 17, 45, 0, 250000)
RARE_KEYS = [f"k{i}" for i in range(300)]
# For each inferred type: the JSON that gives it, its name in Spark, and the value that Spark should see.
INFERRED = {
    "bool": ("true", "boolean", True),
    "int": ("-9223372036854775808", "bigint", -(2**63)),
    "double": ("0.1", "double", 0.1),
    "whole": ("123456789012345678901234567890", "decimal(38,0)", Decimal("123456789012345678901234567890")),
    "decimal": ("-12345678901234567890.125", "decimal(38,3)", Decimal("-12345678901234567890.125")),
    "date": ('"1500-02-03"', "date", dt.date(1500, 2, 3)),
    "local": ('"2024-03-01T17:45:00.25"', "timestamp_ntz", MOMENT),
    "zoned": ('"2024-03-01T18:45:00.25+01:00"', "timestamp", MOMENT),
    "text": ('"é"', "string", "é"),
    "nothing": ("null", "string", None),
    "raw": ("{}", "string", "{}"),
    "list": ("[[1, null], [], null]", "array<array<bigint>>", [[1, None], [], None]),
    "struct": (
        '{"a": [{"b": "x"}], "c": null}',
        "struct<a:array<struct<b:string>>,c:string>",
        {"a": [{"b": "x"}], "c": None},
    ),
}
KEYS = [None, "a/b", "..", "x=y", "100%", "007", "é", "a b+c"]

EARLY_TIMES = [
    "-0044-03-15 12:00:00",
    "0001-01-01 00:00:00",
    "1000-02-28 23:59:59.999",
    "1000-03-01 00:00:00",
    "1582-10-04 23:30:00",
    "1582-10-15 00:30:00",
    "1883-11-18 12:01:00",
    "1899-12-31 12:00:00",
    "2024-03-01 17:45:00.25",
]
LEGACY_SESSIONS = [
    ("UTC", "INT96"),
    ("America/Los_Angeles", "TIMESTAMP_MICROS"),
    ("Asia/Kolkata", "TIMESTAMP_MILLIS"),
    ("Europe/Paris", "INT96"),
    ("+08:00", "TIMESTAMP_MICROS"),
    ("GMT-03:30", "TIMESTAMP_MICROS"),
    ("JST", "INT96"),
]


class Files(Case):
    @classmethod
    def setUpClass(cls):
        scratch = cls.enterClassContext(tempfile.TemporaryDirectory())
        settings = SETTINGS | {"spark.sql.warehouse.dir": scratch, "spark.sql.shuffle.partitions": "1"}
        cls.spark = cls.enterClassContext(SparkSession.builder.master("local[1]").config(map=settings).getOrCreate())

    def test_the_driver_rewrites_part_of_an_encrypted_table(self):
        """It borrows this session, since a cluster is slow to start."""
        keys = ["--keys", str(self.write("the keys", f"main={bytes(range(16)).hex()}\n")), "--aad-prefix=it's"]
        table = self.dir / "table"
        ours("csv2pq", self.write("old.csv", "id,v\n1,a\n2,b\n"), "-o", table, "--delta", "--encrypt", "main", *keys)
        arguments = [str(self.write("new.csv", "id,v\n2,c\n3,d\n")), "-o", str(table), "--delta", *keys]
        arguments += ["--mode", "overwrite", "--replace-where", "id > 1"]
        driver = runpy.run_path(str(DRIVER))
        job = driver["Job"](arguments, 2, "monday", str(self.dir))
        driver["convert"](self.spark.sparkContext, job, shutil.which("csv2pq"), "pqtool", self.dir)
        self.assertEqual(sorted(ours("pqtool", "cat", table, "--no-header", *keys).split()), ["1,a", "2,c", "3,d"])
        self.assertEqual({path.read_bytes()[:4] for path in table.glob("part-*.parquet")}, {b"PARE"})

    def test_spark_reads_every_inferred_type(self):
        first = "{" + ", ".join(f'"{name}": {text}' for name, (text, _, _) in INFERRED.items()) + "}\n"
        source = self.write("in.jsonl", first + "".join(f'{{"map": {{"{key}": 1}}}}\n' for key in RARE_KEYS))
        ours("csv2pq", source)
        frame = self.spark.read.parquet(str(self.dir / "in.parquet"))
        self.assertEqual(dict(frame.dtypes), {k: v[1] for k, v in INFERRED.items()} | {"map": "map<string,bigint>"})
        want = [{k: v[2] for k, v in INFERRED.items()} | {"map": None}]
        want += [dict.fromkeys(INFERRED) | {"map": {key: 1}} for key in RARE_KEYS]
        self.assertEqual([row.asDict(recursive=True) for row in frame.collect()], want)

    def test_spark_reads_the_variants_that_we_build(self):
        usual = [{"id": i, "items": [{"price": i / 4}], "user": {"é": "x", f"rare{i}": [i]}} for i in range(100)]
        odd = [None, "text", {}, {"id": 2**70, "items": [None, {"price": 1e-7}], "user": []}]
        lines = [json.dumps(record) for record in [{"v": value} for value in usual + odd] + [{}]]
        for name in ["always", "never"]:
            ours("csv2pq", self.write(f"{name}.jsonl", "\n".join(lines)), "--type", "v=variant", "--shred", name)
            frame = self.spark.read.parquet(str(self.dir / f"{name}.parquet"))
            self.assertEqual(frame.dtypes, [("v", "variant")])
            texts = [text for (text,) in frame.selectExpr("to_json(v)").collect()]
            self.assertEqual([{"v": json.loads(text)} if text else {} for text in texts], [*map(json.loads, lines)])

    def test_spark_reads_our_partitions_and_shards(self):
        want = [{"id": i, "key": key, "year": 2000 + i % 2} for i, key in enumerate(KEYS * 3)]
        source = self.write("in.jsonl", "".join(json.dumps(row) + "\n" for row in want))
        for flags in [["-o", self.dir / "one"], *(["-o", self.dir / "two", "--shard", f"{i}/2"] for i in (1, 2))]:
            ours("csv2pq", source, "--partition-by", "key,year", *flags)
        for name in ["one", "two"]:
            frame = self.spark.read.parquet(str(self.dir / name))
            self.assertEqual([row.asDict() for row in frame.orderBy("id").collect()], want)

    def test_variants_of_different_shredding_are_merged(self):
        parts = [[{"a": 1, "l": [1, None]}, {"a": 2, "o": {"s": "é"}}, None], [{"a": "x"}, {"a": "y", "d": 1.5}, 7]]
        for number, part in enumerate(parts):
            frame = self.spark.createDataFrame([[json.dumps(value)] for value in part], "text string")
            columns = ["parse_json(text) v", "array(parse_json(text)) l"]
            frame.selectExpr(*columns).coalesce(1).write.parquet(str(self.dir / f"in{number}"))
        inputs = [self.dir / "in0", self.dir / "in1"]
        self.assertIn("typed_value", ours("pqtool", "schema", *inputs[0].glob("*.parquet")))
        want = [{"v": value, "l": [value]} for part in parts for value in part]
        self.assertEqual(rows(inputs[0]) + rows(inputs[1]), want)
        for name, sources, count in [("merged.parquet", inputs, 6), ("rewritten.parquet", inputs[:1], 3)]:
            ours("csv2pq", *sources, "-o", self.dir / name)
            frame = self.spark.read.parquet(str(self.dir / name))
            self.assertEqual(frame.dtypes, [("v", "variant"), ("l", "array<variant>")])
            texts = frame.selectExpr("to_json(v) v", "to_json(l) l").collect()
            self.assertEqual([{"v": json.loads(v), "l": json.loads(items)} for v, items in texts], want[:count])
            self.assertEqual(texts[0]["v"], '{"a":1,"l":[1,null]}')
        ours("csv2pq", inputs[0], "-o", self.dir / "part.parquet", "--drop", "v.typed_value")
        self.assertRegex(dict(self.spark.read.parquet(str(self.dir / "part.parquet")).dtypes)["v"], "^struct")

    def test_variants_of_duckdb_survive_a_rewrite(self):
        folder = DRIVER.parents[1] / "cmd" / "internal" / "pqtool" / "testdata" / "files"
        whole = ['{"a":1,"z":"last"}', '{"a":2}', '["2024-03-01"]']
        for names, want in [
            (["whole"], whole),
            (["whole", "fractional"], [*whole, '{"a":1.0,"z":"last"}', '{"a":2.5}']),
        ]:
            ours("csv2pq", *[folder / f"{name}.parquet" for name in names], "-o", self.dir / f"{len(names)}.parquet")
            frame = self.spark.read.parquet(str(self.dir / f"{len(names)}.parquet"))
            self.assertEqual([text for (text,) in frame.selectExpr("to_json(v)").collect()], want)

    def test_we_read_what_spark_writes(self):
        names = "id long, tiny byte, amount decimal(9,2), large decimal(30,2), day date, at timestamp, "
        names += "local timestamp_ntz, nested struct<l:array<int>,m:map<string,double>>, key string"
        values = (-5, Decimal("1.25"), Decimal("-7.5"), MOMENT.date(), MOMENT, MOMENT, ([1, None], {"k": 0.5}))
        frame = self.spark.createDataFrame([(i, *values, key) for i, key in enumerate(KEYS)], names)
        frame.coalesce(1).write.partitionBy("key").parquet(str(self.dir / "theirs"))
        got = sorted(rows(self.dir / "theirs"), key=lambda row: row["id"])
        for row in got:
            row["at"], row["local"] = (dt.datetime.fromisoformat(row[name]) for name in ["at", "local"])
        same = {"tiny": -5, "amount": 1.25, "large": -7.5, "day": "2024-03-01", "at": MOMENT, "local": MOMENT}
        same["nested"] = {"l": [1, None], "m": {"k": 0.5}}
        self.assertEqual(got, [{"id": i, "key": key} | same for i, key in enumerate(KEYS)])

    def saved(self, name, query, *partitions):
        self.spark.sql(query).coalesce(1).write.partitionBy(*partitions).parquet(str(self.dir / name))
        return self.dir / name

    def rewritten(self, *arguments):
        output = Path(tempfile.mkdtemp(dir=self.dir)) / "out.parquet"
        ours("csv2pq", *arguments, "-o", output)
        return self.spark.read.parquet(str(output))

    def assert_rows(self, frame, *want):
        self.assertEqual([row.asDict(recursive=True) for row in frame.collect()], list(want))

    def test_spark_sees_the_columns_of_a_merge(self):
        first = self.saved("first", "select 1 id, 'DE' country", "country")
        second = self.saved("second", "select 5000000000 id, 'new' note")
        self.assert_rows(self.rewritten(first), {"id": 1, "country": "DE"})
        self.assert_rows(
            self.rewritten(*first.glob("*/*.parquet"), *second.glob("*.parquet")),
            {"id": 1, "note": None},
            {"id": 5000000000, "note": "new"},
        )
        ours("csv2pq", second, "-o", self.dir / "parts", "--partition-by", "note")
        self.assert_rows(self.spark.read.parquet(str(self.dir / "parts/note=new")), {"id": 5000000000})

    def test_spark_sees_reshaped_columns(self):
        day = dt.timedelta(days=1)
        query = f"select 1 id, timestamp '{MOMENT}' at, named_struct('wait', interval 1 day, 'n', 2) s, array(7, 8) l"
        source = self.saved("in", query)
        row = {"id": 1, "at": MOMENT, "s": {"wait": day, "n": 2}, "l": [7, 8]}
        for flags, *want in [
            ("--sort-by id --where id=1", row),
            ("--drop at,l,s.n", {"id": 1, "s": {"wait": day}}),
            ("--rename id=at --rename at=id --columns id,at", {"id": MOMENT, "at": 1}),
            ("--rename s.wait=pause --columns s", {"s": {"pause": day, "n": 2}}),
            ("--set id=id/2 --set more=s.n", row | {"id": 0.5, "more": 2}),
            ("--type id=string --type l=list<double>", row | {"id": "1", "l": [7.0, 8.0]}),
            ("--explode l", row | {"l": 7}, row | {"l": 8}),
            ("--flatten --columns s", {"s_wait": day, "s_n": 2}),
        ]:
            with self.subTest(flags):
                self.assert_rows(self.rewritten(source, *flags.split()), *want)

    def spark_sees(self, path):
        columns = ["id", "unix_date(day)", "unix_micros(at)", "cast(local as string)", "unix_date(days[0])"]
        return self.spark.read.parquet(str(path)).selectExpr(*columns).orderBy("id").collect()

    def test_the_legacy_calendar_survives_a_rewrite(self):
        modes = [f"spark.sql.parquet.{kind}RebaseModeInWrite" for kind in ["datetime", "int96"]]
        zone_key, type_key = "spark.sql.session.timeZone", "spark.sql.parquet.outputTimestampType"
        for key in [*modes, zone_key, type_key]:
            self.addCleanup(self.spark.conf.unset, key)
        for key in modes:
            self.spark.conf.set(key, "LEGACY")
        values = ", ".join(f"({i}, '{text}')" for i, text in enumerate(EARLY_TIMES))
        query = "select id, date(t) day, timestamp(t) at, cast(t as timestamp_ntz) local, array(date(t)) days "
        query += f"from values {values} as v(id, t)"
        for number, (zone, stored) in enumerate(LEGACY_SESSIONS):
            with self.subTest(zone=zone, stored=stored):
                self.spark.conf.set(zone_key, zone)
                self.spark.conf.set(type_key, stored)
                theirs, rewritten = self.dir / f"{number}", self.dir / f"{number}.parquet"
                self.spark.sql(query).coalesce(1).write.parquet(str(theirs))
                want = self.spark_sees(theirs)
                self.assertEqual([row["day"] for row in rows(theirs)[1:]], [text[:10] for text in EARLY_TIMES[1:]])
                self.assertEqual(ours("pqtool", "count", theirs, "--where", "day = '0001-01-01'").strip(), "1")
                ours("pqtool", "verify", theirs)
                ours("csv2pq", theirs, "-o", rewritten)
                self.assertEqual(self.spark_sees(rewritten), want)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
