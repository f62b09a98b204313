"""Seeded random jobs cross the inputs, the reshaping flags and the outputs, and must give the rows that DuckDB does.

CHEVRON_SEEDS=100:400 runs other jobs. CHEVRON_BUCKET is the address of a mock of S3, without which all files are local.
"""

import base64
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import unittest
import uuid
from collections import Counter
from random import Random
from urllib.parse import quote, unquote, unquote_plus
from urllib.request import Request, urlopen
from xml.etree import ElementTree

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from common import Case, read_ipc
from crossing import FORMATS, SECRET, draw_reshaping, draw_rows, draw_strings, point_as_wkb, write_input
from deltalake import DeltaTable, QueryBuilder

SEEDS = range(*map(int, os.environ.get("CHEVRON_SEEDS", "3:14").split(":")))
BUCKET = os.environ.get("CHEVRON_BUCKET")
KEY = bytes(range(32))


def upload(path, key):
    data = path.read_bytes()
    digest = base64.b64encode(hashlib.md5(data).digest())
    urlopen(Request(f"{BUCKET}/{quote(key)}", data, {"Content-MD5": digest}, method="PUT")).close()


def download(prefix, folder):
    """Copies the objects whose keys have a prefix into a folder, under those keys."""
    query = f"{BUCKET}?list-type=2&delimiter=/&prefix={quote(prefix)}"
    token = ""
    while token is not None:
        with urlopen(query + (token and f"&continuation-token={quote(token)}")) as response:
            page = ElementTree.parse(response)
        for key in (unquote_plus(element.text) for element in page.findall(".//{*}Key")):
            path = folder / key
            path.parent.mkdir(parents=True, exist_ok=True)
            with urlopen(f"{BUCKET}/{quote(key)}") as response:
                path.write_bytes(response.read())
        for inner in page.findall("{*}CommonPrefixes/{*}Prefix"):
            download(unquote_plus(inner.text), folder)
        token = page.findtext("{*}NextContinuationToken") or None


def actions(table):
    for commit in sorted(table.glob("_delta_log/*.json")):
        yield from map(json.loads, commit.read_text().splitlines())


def latest(table, kind):
    return [action[kind] for action in actions(table) if kind in action][-1]


def turn_on_features(table):
    """Commits what another engine might, and returns whether the table's Variants may now be shredded."""
    protocol, metadata = latest(table, "protocol"), latest(table, "metaData")
    settings = {"delta.checkpointInterval": "1", "delta.checkpoint.writeStatsAsStruct": "true"}
    if "writerFeatures" in protocol:
        protocol["writerFeatures"].append("changeDataFeed")
        settings["delta.enableChangeDataFeed"] = "true"
    has_variant = "variantType" in protocol.get("readerFeatures", [])
    if has_variant:
        protocol["readerFeatures"].append("variantShredding")
        protocol["writerFeatures"].append("variantShredding")
        settings["delta.enableVariantShredding"] = "true"
    metadata["configuration"] |= settings
    commit = f"{json.dumps({'protocol': protocol})}\n{json.dumps({'metaData': metadata})}\n"
    (table / f"_delta_log/{1:020}.json").write_text(commit)
    return has_variant


class Job:
    """Makes the same choices for the same seed, and runs them on some number of threads."""

    def __init__(self, case, seed, threads, inputs):
        self.case = case
        self.inputs = inputs  # by the seed of each load; shared, since deltalake names its files at random
        self.r = r = Random(seed)
        self.name = uuid.uuid4().hex
        self.dir = case.dir / self.name
        self.dir.mkdir()
        self.commands = []
        self.db = duckdb.connect(config={"threads": 1})
        self.form = r.choice(FORMATS)
        self.shape = draw_reshaping(r, self.form)
        self.names = self.shape.names
        self.kind = r.choice(["file", "arrow", "dataset", "dataset", "delta", "delta", "delta"])
        self.is_remote = r.random() < 0.25 and BUCKET is not None
        self.is_encrypted = r.random() < 0.25 and self.kind != "arrow"
        self.common = ["--threads", threads]
        self.padding = 8
        if r.random() < 0.3:
            self.common += ["--memory", r.choice(["8MiB", "16MiB", "32MiB"]), "--temp-dir", self.dir]
            self.padding = r.choice([8, 6000])
        if self.is_encrypted or self.form == "encrypted":
            (self.dir / "keys").write_text(f"main={KEY.hex()}\nfooter={KEY.hex()}\nsecond={KEY[16:].hex()}\n")
            self.common += ["--keys", self.dir / "keys"]
        self.local = self.dir / {"file": "out.parquet", "arrow": "out.arrow"}.get(self.kind, "out")
        self.output = self.place(self.local) + ("" if self.local.suffix else "/")
        self.partitions = []
        self.order = []
        self.may_shred = False
        if self.kind == "arrow":
            self.layout = r.choice([[], ["--variant-extension"], ["--batch-rows", 33, "--compression", "zstd"]])
        else:
            self.layout = self.draw_layout()

    def place(self, path):
        return f"s3://bucket/{path.relative_to(self.case.dir)}" if self.is_remote else str(path)

    def draw_layout(self):
        r = self.r
        keys = [self.names[name] for name in ["k", "n", "day"] if name in self.names]
        flags = ["--compression", r.choice(["none", "snappy", "zstd"])]
        if r.random() < 0.5:
            flags += ["--row-group-rows", r.choice([50, 300]), "--page-rows", r.choice([7, 40]), "--bloom", "id"]
        flags += r.choice([[], [], ["--optimize", "size"], ["--page-version", 2], ["--dictionary-size", "1k"]])
        if self.kind != "file" and r.random() < 0.2:
            flags += ["--file-size", "64k"]
        if self.kind != "file" and r.random() < 0.5:
            self.partitions = [keys.pop(r.randrange(len(keys))) for _ in range(r.choice([1, len(keys) - 1]))]
            flags += ["--partition-by", ",".join(self.partitions)]
        if self.kind == "dataset" and r.random() < 0.3:
            flags += ["--bucket-by", "id", "--buckets", 3]
        if r.random() < 0.4:
            self.order = [r.choice(keys), "id"]
            flags += ["--sort-by", f"{self.order[0]},id"]
        elif r.random() < 0.2:
            flags += ["--z-order", f"id,{r.choice(keys)}"]
        if self.is_encrypted:
            flags += ["--encrypt", "main", "--plain-partitions", *r.choice([[], ["--plain-footer"]])]
            if "note" in self.names and r.random() < 0.5:
                flags += ["--encrypt-column", "note=second", "--cipher", r.choice(["gcm", "gcm-ctr"])]
        return flags + (["--delta"] if self.kind == "delta" else [])

    def call(self, *command):
        command = [str(word) for word in command]
        self.commands.append(shlex.join(command))
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        self.case.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def write_inputs(self, seed, first):
        """Returns the names of one load's inputs, and their rows."""
        r = Random(seed)
        folder = self.dir / f"in{seed}"
        folder.mkdir()
        extension = {"shredded": "parquet", "encrypted": "parquet"}.get(self.form, self.form)
        has_null_v = r.random() < 0.3 and self.form != "shredded"  # DuckDB cannot shred those
        paths, tables = [], []
        for part in range(r.randint(1, 3)):
            ids = range(first, first + r.choice([20, 150, 600] * 6 + [5000]))
            first = ids.stop
            rows = draw_rows(r, ids, is_flat=self.form == "csv", padding=self.padding, has_null_v=has_null_v)
            if part and self.form != "delta" and r.random() < 0.3:  # a feed that drifts
                rows = rows.select(r.sample(rows.column_names, rows.num_columns))
                rows = rows.drop_columns(r.choice(["x", "k", "seen", "g"]))
            tables.append(rows)
            paths.append(folder if self.form == "delta" else folder / f"{part}.{extension}")
            write_input(r, rows, self.form, paths[-1], KEY)
        for path in folder.rglob("*"):
            if self.is_remote and path.is_file():
                upload(path, str(path.relative_to(self.case.dir)))
        return [self.place(path) for path in dict.fromkeys(paths)], pa.concat_tables(tables, promote_options="default")

    def load(self, first, *mode):
        """Converts new inputs, whose ids start at first. Their reshaped rows become the table `loaded`."""
        seed = self.r.randrange(10**9)
        if seed not in self.inputs:
            self.inputs[seed] = self.write_inputs(seed, first)
        inputs, rows = self.inputs[seed]
        self.db.register("source", rows)
        self.db.sql(f"create or replace table loaded as {self.shape.query}")
        program = "pq2arrow" if self.kind == "arrow" else "csv2pq"
        if self.kind == "arrow" and self.form in ("csv", "jsonl", "jsonl.gz", "arrow", "arrows"):
            self.call("csv2pq", *inputs, *self.shape.flags, *self.common, "-o", self.dir / "between.parquet")
            self.call(program, self.dir / "between.parquet", *self.common, *self.layout, "-o", self.output)
            return
        reading = [program, *inputs, *self.shape.flags, *self.common]
        writing = [*self.layout, *mode, "-o", self.output]
        if self.kind in ("file", "arrow") or self.r.random() < 0.65:
            self.call(*reading, *writing)
            return
        shards = [["--shard", f"{i}/3"] for i in (1, 2, 3)]
        if self.form in ("csv", "jsonl", "jsonl.gz") and not self.is_encrypted:
            findings = self.dir / "findings"
            findings.write_text("".join(self.call(*reading, *writing, *shard, "--print-findings") for shard in shards))
            reading += ["--findings", findings]
        reports = [self.dir / f"{i}.json" for i in range(len(shards))]
        name = f"job{len(self.commands)}"
        for shard, report in zip(shards, reports, strict=True):
            self.call(*reading, *writing, *shard, "--job-id", name, "--report", report)
        self.call("pqtool", "publish", self.output, *reports, *self.common)

    def change(self, step):
        """Does one more thing to a dataset or a Delta table, and to the table `want`."""
        choices = ["append", "upsert", "upsert", "delete", "optimize", "replace"]
        action = self.r.choice(choices) if self.kind == "delta" else "append"
        if action == "delete":
            flag, sql = self.shape.condition(self.r)
            self.call("pqtool", "delete", self.output, "--where", flag, *self.common)
            self.db.sql(f"delete from want where {sql}")
        elif action == "optimize":
            self.call("pqtool", "optimize", self.output, *self.common)
            self.order = []
        elif action == "replace":
            self.load(100, "--mode", "overwrite", "--replace-where", "id >= 100")
            self.db.sql("delete from want where id >= 100; insert into want from loaded")
        elif action == "upsert" and not self.shape.is_exploded:
            self.load(self.r.randrange(200), "--mode", "upsert", "--key", "id")
            self.db.sql("delete from want where id in (select id from loaded); insert into want from loaded")
        else:
            self.load(step * 20_000, "--mode", "append")
            self.db.sql("insert into want from loaded")

    def run(self):
        """Returns the digests of the data files."""
        self.load(0)
        self.db.sql("create table want as from loaded")
        if self.kind == "delta" and not self.is_remote and self.r.random() < 0.5:
            self.may_shred = turn_on_features(self.local)
        for step in range(self.r.randint(0, {"delta": 3, "dataset": 1}.get(self.kind, 0))):
            self.change(step + 1)
        if self.is_remote:
            download(f"{self.name}/out", self.case.dir)
        files = [self.local] if self.local.suffix else list(self.local.rglob("*part-*.parquet"))
        self.check(files)
        return sorted(hashlib.md5(path.read_bytes()).hexdigest() for path in files if not self.is_encrypted)

    def check(self, files):
        # Our own reader, with a filter that may skip.
        flag, sql = self.shape.condition(self.r)
        export = self.dir / "export.parquet"
        is_empty = not self.db.sql("from want limit 1").fetchall()
        if is_empty and self.kind == "dataset":
            return
        self.call("csv2pq", self.output, "--where", flag, *draw_strings(self.r), *self.common, "-o", export)
        self.compare(self.read([export]), f"from want where {sql}")
        has_variant = "v" in self.names
        if self.is_encrypted:
            for path in [path for path in self.local.rglob("*") if path.is_file()] + files:
                self.case.assertNotIn(SECRET[:20].encode(), path.read_bytes(), path)
        elif self.kind == "delta" and not has_variant:
            rows = QueryBuilder().register("t", DeltaTable(self.local)).execute("select * from t").read_all()
            self.db.register("rows", rows)
            self.compare(self.db.sql("from rows"), "from want")
        elif self.kind == "delta":
            self.check_variant_table()
        elif self.kind == "arrow" and not has_variant:
            self.compare(self.db.from_arrow(read_ipc(self.local)), "from want")
        elif self.kind in ("file", "dataset"):
            self.compare(self.read(files), "from want")
            self.check_order(files)

    def check_variant_table(self):
        """Replays the log, since deltalake refuses such a table."""
        v = self.names["v"]
        protocol = latest(self.local, "protocol")
        self.case.assertIn("variantType", set(protocol["readerFeatures"]) & set(protocol["writerFeatures"]))
        live = {}
        for action in actions(self.local):
            if "add" in action:
                live[self.local / unquote(action["add"]["path"])] = json.loads(action["add"]["stats"])
            elif "remove" in action:
                del live[self.local / unquote(action["remove"]["path"])]
        for path, stats in live.items():
            column = pq.ParquetFile(path).read([v])[v]
            self.case.assertEqual(stats["nullCount"][v], column.null_count, path)
            self.case.assertNotIn(v, stats.get("minValues", {}))
            if not self.may_shred:
                self.case.assertEqual([field.name for field in column.type], ["metadata", "value"])
        if live:
            self.compare(self.read(list(live)), "from want")

    def read(self, files):
        want = self.db.table("want")
        types = {
            name: str(kind) for name, kind in zip(want.columns, want.types, strict=True) if name in self.partitions
        }
        hive = f"hive_types = {types}" if types and self.local in files[0].parents else "hive_partitioning = false"
        names = [str(path) for path in files]
        # Each file may have its own shredding.
        v = self.names.get("v")
        select = f"* replace ({v}::json as {v})" if v else "*"
        return self.db.sql(
            " union all by name ".join(f"select {select} from read_parquet('{n}', {hive})" for n in names)
        )

    def check_order(self, files):
        for path in files if self.order else []:
            rows = pq.ParquetFile(path).read(self.order).to_pylist()
            keys = [[(row[name] is None, row[name]) for name in self.order] for row in rows]
            self.case.assertEqual(keys, sorted(keys), path)

    def compare(self, got, query):
        got, want = self.count(got), self.count(self.db.sql(query))
        extra, missing = list(got - want), list(want - got)
        message = f"{len(extra)} rows are extra and {len(missing)} missing:\n{sorted(extra)[:1]}\n{sorted(missing)[:1]}"
        self.case.assertTrue(got == want, re.sub(r"\w{99,}", "…", message))

    def count(self, relation):
        rows = [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]
        v, g = self.names.get("v"), self.names.get("g")
        for row in rows:
            if v:
                row[v] = json.loads(row[v] or "null")
            if g and isinstance(row[g], str):
                row[g] = point_as_wkb(row[g])
        return Counter(json.dumps(row, sort_keys=True, default=repr) for row in rows)


class Crossing(Case):
    def test_random_jobs(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                inputs = {}
                alone, parallel = Job(self, seed, 1, inputs), Job(self, seed, 4, inputs)
                try:
                    self.assertEqual(alone.run(), parallel.run(), "the bytes depend on the threads")
                except Exception as error:
                    error.add_note("\n".join(parallel.commands or alone.commands))
                    raise


if __name__ == "__main__":
    passed = unittest.main(exit=False).result.wasSuccessful()
    sys.stdout.flush()
    os._exit(0 if passed else 1)  # deltalake's threads can abort an orderly exit
