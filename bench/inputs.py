"""The names of the inputs. It imports no peer, so that the race's own process stays small."""

from pathlib import Path

WORKLOADS = ["flights.csv", "lineitem.csv", "trips.csv", "wide.csv", "events.jsonl"]

# Shapes of input that leave a converter's fast path.
CLIFFS = [
    "quoted.csv",
    "crlf.csv",
    "non-ascii.csv",
    "nulls.csv",
    "gzip.csv.gz",
    "shuffled.jsonl",
    "sparse.jsonl",
    "array.json",
    "duckdb-zstd.parquet",
    "duckdb-v2.parquet",
    "polars-zstd.parquet",
    "delta.parquet",
]


def stem(path: Path) -> str:
    return path.name.split(".")[0]


def twin(path: Path) -> Path:
    """The Parquet file that holds an input's rows."""
    return path.with_name(stem(path) + ".parquet")


def chosen(folder: Path, names: list[str], only: str | None) -> list[Path]:
    return [folder / name for name in names if not only or stem(Path(name)) in only.split(",")]
