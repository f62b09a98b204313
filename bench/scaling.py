"""Runs the commands on a job and on ten times that job, in each dimension of each format."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

ROW = 10 << 20
FORMATS = {".csv": "CSV", ".jsonl": "JSON", ".json": "JSON", ".zip": "zip", ".parquet": "Parquet", ".arrows": "IPC"}
FEATURE = '{"type":"Feature","properties":{"id":%d},"geometry":{"type":"Point","coordinates":[10.%d,59.5]}}'


def write_text(kind: str, n: int, path: Path) -> None:
    match kind:
        case "rows":
            lines = ["id,text,x", *(f"{i},t{i},{i}.5" for i in range(n))]
        case "files":
            path.mkdir()
            for i in range(n):
                write_text("rows", 100, path / f"{i}.csv")
            return
        case "members":
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for i in range(n):
                    archive.writestr(f"{i}.csv", "id,text\n" + "".join(f"{row},t{i}\n" for row in range(100)))
            return
        case "payloads":
            lines = [f'{{"id":{i},"user":{{"name":"u{i % 100}"}},"k{i}":[{i},"x"]}}' for i in range(n)]
        case "records":
            lines = ["{" + ",".join(f'"{name}":{row}' for name in names(n)) + "}" for row in range(100)]
        case "features":
            features = ",\n".join(FEATURE % (i, i) for i in range(n))
            lines = ['{"type":"FeatureCollection","features":[', features, "]}"]
        case "vertices":
            vertices = ", ".join(f"10.{i} 59.{i}" for i in range(n))
            lines = ["id,g", *(f'{row},"LINESTRING ({vertices})"' for row in range(20))]
        case "columns":
            lines = [",".join(names(n)), *(",".join([str(row)] * n) for row in range(200))]
        case "keys":
            lines = [f'{{"id":{i},"k{i % n}":{i}}}' for i in range(100_000)]
        case "maps":
            lines = [f'{{"id":{i},"m":{{"k{i % n}":{i}}}}}' for i in range(10 * n)]
        case "objects":
            lines = ['{"a":' * n + str(i) + "}" * n for i in range(20_000)]
        case "long":
            lines = ["id,text", *(f"{i},{os.urandom(ROW // 2).hex()}" for i in range(n))]
    path.write_text("\n".join(lines) + "\n")


def write(kind: str, n: int, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def numbers(rows: int) -> pa.Table:
        column = pa.array(range(rows), pa.int64())
        return pa.table({"id": column, "text": column.cast(pa.string()), "x": column.cast(pa.float64())})

    options: dict[str, object] = {}
    batches: list[pa.RecordBatch] = []
    match kind:
        case "rows":
            table = numbers(n)
        case "files":
            path.mkdir()
            for i in range(n):
                pq.write_table(numbers(100), path / f"{i}.parquet")
            return
        case "keys":
            table = pa.table({"key": [i % n for i in range(100 * n)], "id": range(100 * n)})
        case "columns":
            table = pa.table(dict.fromkeys((f"c{i}" for i in range(n)), pa.array(range(200))))
        case "fields":
            names = [f"c{i}" for i in range(n)]
            table = pa.table({"s": pa.StructArray.from_arrays([pa.array(range(200))] * n, names)})
        case "groups":
            table, options = numbers(100 * n), {"row_group_size": 100}
            batches = table.to_batches(100)
        case "pages":
            table, options = numbers(10 * n), {"max_rows_per_page": 10, "write_page_index": True}
        case "structs" | "lists":
            column, offsets = pa.array(range(20_000)), pa.array(range(20_001), pa.int32())
            for _ in range(n):
                if kind == "lists":
                    column = pa.ListArray.from_arrays(offsets, column)
                else:
                    column = pa.StructArray.from_arrays([column], ["a"])
            table, options = pa.table({"a": column}), {"store_schema": False}
        case "deltas" | "ordered" | "replaced":
            words = numbers(100 * n)["text"].chunk(0)
            for at in range(0, 100 * n, 100):
                first = at if kind == "replaced" else 0
                indices = pa.array(range(at - first, at - first + 100), pa.int32())
                column = pa.DictionaryArray.from_arrays(indices, words[first : at + 100], ordered=kind == "ordered")
                batches.append(pa.record_batch({"word": column}))
            table = pa.Table.from_batches(batches)
            options = {"row_group_size": 100}
        case "long":
            table = pa.table({"id": range(n), "blob": [os.urandom(ROW) for _ in range(n)]})
            options, batches = {"write_batch_size": 1}, table.to_batches(1)
    if path.suffix == ".parquet":
        pq.write_table(table, path, **options)
        return
    with pa.ipc.new_stream(path, table.schema, options=pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)) as out:
        for batch in batches or table.to_batches():
            out.write(batch)


def names(n: int, form: str = "c{}") -> list[str]:
    return [form.format(i) for i in reversed(range(n))]


def repeated(flag: str, items: list[str]) -> list[str]:
    """One argument may have at most 128 KiB."""
    return [word for at in range(0, len(items), 5000) for word in (flag, ",".join(items[at : at + 5000]))]


def no_flags(_: int) -> list[str]:
    return []


def flags_of(text: str) -> Callable[[int], list[str]]:
    return lambda _: text.split()


# The job, its usual size, its input, its command, and its flags for a size. INPUT stands for the input, and KEYS for
# a file of keys.
JOBS: list[tuple[str, int, str, str, Callable[[int], list[str]]]] = [
    ("rows", 500_000, "rows.csv", "csv2pq", no_flags),
    ("files", 300, "files.csv", "csv2pq", no_flags),
    ("columns", 2000, "columns.csv", "csv2pq", no_flags),
    ("--type", 2000, "columns.csv", "csv2pq", lambda n: [f"--type={name}=int32" for name in names(n)]),
    ("sparse top-level keys", 1000, "keys.jsonl", "csv2pq", no_flags),
    ("rows and keys of a map", 10_000, "maps.jsonl", "csv2pq", no_flags),
    ("nested objects", 19, "objects.jsonl", "csv2pq", no_flags),
    ("rows of 10 MiB", 4, "long.csv", "csv2pq", no_flags),
    ("rows", 500_000, "rows.parquet", "pq2arrow", no_flags),
    ("rows", 500_000, "rows.parquet", "csv2pq", no_flags),
    ("rows", 500_000, "rows.parquet", "csv2pq", lambda _: ["--sort-by", "text", "--memory", "128MiB"]),
    ("files", 300, "files.parquet", "pq2arrow", no_flags),
    ("distinct keys", 200, "keys.parquet", "csv2pq", lambda _: ["--partition-by", "key"]),
    ("columns", 2000, "columns.parquet", "pq2arrow", no_flags),
    ("columns", 2000, "columns.parquet", "csv2pq", no_flags),
    ("columns", 2000, "columns.arrows", "csv2pq", no_flags),
    ("columns", 2000, "columns.parquet", "pqtool verify", no_flags),
    ("columns", 2000, "columns.parquet", "pqtool inspect", no_flags),
    ("columns", 2000, "columns.parquet", "pqtool cat", no_flags),
    ("fields of a struct", 2000, "fields.parquet", "pq2arrow", no_flags),
    ("fields of a struct", 2000, "fields.arrows", "csv2pq", no_flags),
    ("--columns", 2000, "columns.parquet", "pq2arrow", lambda n: repeated("--columns", names(n))),
    ("--columns", 2000, "columns.arrows", "csv2pq", lambda n: repeated("--columns", names(n))),
    ("--columns of a struct", 2000, "fields.parquet", "pq2arrow", lambda n: repeated("--columns", names(n, "s.c{}"))),
    ("--columns", 2000, "columns.parquet", "pqtool inspect", lambda n: repeated("--columns", names(n))),
    ("--bloom", 2000, "columns.parquet", "csv2pq", lambda n: repeated("--bloom", names(n))),
    ("--where terms", 2000, "columns.parquet", "pq2arrow", lambda n: ["--where", " AND ".join(names(n // 4, "c{}>1"))]),
    ("row groups", 1000, "groups.parquet", "pq2arrow", no_flags),
    ("row groups", 1000, "groups.parquet", "csv2pq", lambda _: ["--row-group-rows", "100"]),
    ("row groups", 1000, "groups.parquet", "pqtool verify", no_flags),
    ("row groups", 1000, "groups.parquet", "pqtool inspect", no_flags),
    (
        "row groups and IN values",
        1000,
        "groups.parquet",
        "pq2arrow",
        lambda n: ["--where", f"id IN ({','.join(names(n, '{}07'))})"],
    ),
    ("pages", 10_000, "pages.parquet", "pq2arrow", no_flags),
    ("pages", 10_000, "pages.parquet", "csv2pq", lambda _: ["--page-rows", "10"]),
    ("pages", 10_000, "pages.parquet", "pqtool verify", no_flags),
    (
        "pages and IN values",
        10_000,
        "pages.parquet",
        "pq2arrow",
        lambda n: ["--where", f"id IN ({','.join(names(n // 10, '{}07'))})"],
    ),
    ("nested structs", 90, "structs.parquet", "csv2pq", no_flags),
    ("nested lists", 45, "lists.parquet", "csv2pq", no_flags),
    ("batches", 1000, "groups.arrows", "csv2pq", no_flags),
    ("dictionary deltas", 1000, "deltas.arrows", "csv2pq", no_flags),
    ("ordered dictionary deltas", 1000, "ordered.arrows", "csv2pq", no_flags),
    ("replaced dictionaries", 1000, "replaced.arrows", "csv2pq", no_flags),
    ("unified dictionaries", 1000, "groups.parquet", "pq2arrow", lambda _: ["--strings", "dictionary"]),
    ("rows of 10 MiB", 4, "long.parquet", "pq2arrow", no_flags),
    ("rows of 10 MiB", 4, "long.arrows", "csv2pq", no_flags),
    ("members", 300, "members.zip", "csv2pq", no_flags),
    ("reshaped rows", 500_000, "rows.parquet", "csv2pq", flags_of("--set t=md5(text) --where id%3>0")),
    ("--set", 200, "columns.parquet", "csv2pq", lambda n: [f"--set={name}={name}+1" for name in names(n)]),
    ("--rename", 2000, "columns.parquet", "csv2pq", lambda n: [f"--rename={name}=new_{name}" for name in names(n)]),
    ("printed rows", 500_000, "rows.parquet", "pqtool cat", no_flags),
    ("profiled rows", 500_000, "rows.parquet", "pqtool profile", no_flags),
    ("compared rows", 500_000, "rows.parquet", "pqtool diff", flags_of("INPUT --key text --memory 128MiB")),
    ("upserted rows", 500_000, "rows.parquet", "csv2pq", flags_of("--mode upsert --key id --memory 128MiB")),
    ("encrypted rows", 500_000, "rows.csv", "csv2pq", flags_of("--keys KEYS --encrypt main")),
    ("encrypted columns", 2000, "columns.parquet", "csv2pq", flags_of("--keys KEYS --encrypt main")),
    ("Variants, each with a new key", 100_000, "payloads.jsonl", "csv2pq", flags_of("--as-variant v")),
    ("keys of a Variant", 2000, "records.jsonl", "csv2pq", flags_of("--as-variant v")),
    ("GeoJSON features", 100_000, "features.json", "csv2pq", flags_of("--records features --type geometry=geometry")),
    ("vertices of WKT", 20_000, "vertices.csv", "csv2pq", flags_of("--type g=geometry")),
]


def measure(command: list[str]) -> tuple[float, float]:
    """Returns the CPU seconds and the peak resident MiB."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[:3]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder for the inputs")
    parser.add_argument("--bin", type=Path, required=True, help="the folder that holds the commands")
    parser.add_argument("--only", default="", help="run the jobs whose names hold this")
    args, extra = parser.parse_known_args()
    args.data.mkdir(parents=True, exist_ok=True)
    keys = args.data / "keys.txt"
    keys.write_text(f"main={os.urandom(32).hex()}\n")
    print("| Grows | Input | Command | Sizes | CPU, s | Peak, MiB |\n|---|---|---|---|---|---|")
    for name, usual, source, command, flags in JOBS:
        if args.only not in name:
            continue
        program, *words = command.split()
        kind, results = FORMATS[Path(source).suffix], []
        for n in (usual, 10 * usual):
            path = args.data / f"{n}-{source}"
            if not path.exists():
                # In a child, since a command's peak counts the memory of the process that starts it.
                target = write if kind in ("Parquet", "IPC") else write_text
                writer = multiprocessing.Process(target=target, args=(Path(source).stem, n, path))
                writer.start()
                writer.join()
            paths = {"INPUT": str(path), "KEYS": str(keys)}
            line = [str(args.bin / program), *words, str(path), *(paths.get(word, word) for word in flags(n)), *extra]
            with tempfile.TemporaryDirectory(dir=args.data) as folder:
                if "upsert" in line:
                    subprocess.run([args.bin / "csv2pq", path, "--delta", "-o", folder], check=True)
                if not words:
                    line += ["-o", folder if "--partition-by" in line or "upsert" in line else "-"]
                results.append(measure(line))
        (cpu, peak), (cpu10, peak10) = results
        command = " ".join([command, *(word.split("=")[0] for word in flags(1) if word.startswith("--"))])
        print(
            f"| {name} | {kind} | `{command}` | {usual:,}, {10 * usual:,} | {cpu:.2f}, {cpu10:.2f} "
            f"| {peak:.0f}, {peak10:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
