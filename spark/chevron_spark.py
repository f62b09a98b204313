"""Runs one csv2pq job on a Spark cluster:

    spark-submit chevron_spark.py --shards 200 -- s3://logs/2024/ -o s3://lake/events --partition-by day

Spark only places and retries the tasks. No row passes through it.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pyspark import SparkConf, SparkContext, SparkFiles, TaskContext

# The driver gives some of these flags itself, and the others would take the place of a shard's report.
RESERVED_FLAGS = ["--shard", "--job-id", "--report", "--findings", "--print-findings", "--print-schema"]
# Publishing may rewrite files, so it needs these flags of csv2pq too.
PUBLISH_FLAGS = ["--keys", "--aad-prefix", "--threads", "--memory", "--temp-dir"]


class CommandError(Exception):
    """A command failed. The message is its own."""


def run(command: list[str], folder: str | None = None, stdin: bytes = b"") -> bytes:
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=folder, check=False)
    if done.returncode != 0:
        raise CommandError(done.stderr.decode(errors="replace").strip() or f"{command[0]}: status {done.returncode}")
    return done.stdout


def flag_value(arguments: list[str], flag: str) -> str | None:
    """Returns the last value of a flag of csv2pq, or None if the flag is not given."""
    found = None
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if argument == "--":
            break
        name, equals, value = argument.partition("=")
        if name == flag:
            found = value if equals else following
    return found


def publish_flags(arguments: list[str]) -> list[str]:
    values = {flag: flag_value(arguments, flag) for flag in PUBLISH_FLAGS}
    if not os.path.isdir(values["--temp-dir"] or ""):  # it may be a disk that only the executors have
        values["--temp-dir"] = None
    return [f"{flag}={value}" for flag, value in values.items() if value]


def check_arguments(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    for flag in RESERVED_FLAGS:
        if flag_value(arguments, flag) is not None:
            parser.error(f"{flag} cannot come after --, since the driver runs the shards and reads their reports")
    keys = flag_value(arguments, "--keys")
    if keys is not None and not os.path.isfile(keys):
        parser.error("--keys must name a file, not a pipe, and the driver and every executor must have it")


@dataclass(frozen=True)
class Job:
    """What an executor needs to know."""

    arguments: list[str]
    shards: int
    job_id: str
    folder: str  # where relative paths start, if the executors share the driver's files

    def run_shard(self, index: int, *flags: str) -> bytes:
        task = TaskContext.get()
        threads = task.cpus() if task else 1
        command = [SparkFiles.get("csv2pq"), f"--threads={threads}", f"--shard={index}/{self.shards}", *flags]
        return run(command + self.arguments, self.folder if os.path.isdir(self.folder) else None)

    @property
    def has_findings(self) -> bool:
        """Findings quote values, so csv2pq refuses them in a job with keys."""
        return flag_value(self.arguments, "--keys") is None

    def survey(self, index: int) -> bytes:
        return self.run_shard(index, "--print-findings")

    def convert(self, index: int) -> bytes:
        flags = [f"--job-id={self.job_id}", "--report=-"]
        if self.has_findings:
            flags.append(f"--findings={SparkFiles.get('findings')}")
        return self.run_shard(index, *flags)


def convert(spark: SparkContext, job: Job, csv2pq: str, pqtool: str, scratch: Path) -> None:
    def on_each_shard(task: Callable[[int], bytes]) -> list[bytes]:
        return list(spark.parallelize(range(1, job.shards + 1), job.shards).map(task).collect())

    spark.addFile(csv2pq)
    if job.has_findings:
        each, merged = scratch / "each", scratch / "findings"
        each.write_bytes(b"".join(on_each_shard(job.survey)))
        merged.write_bytes(run([csv2pq, f"--findings={each}", "--print-findings"]))
        spark.addFile(str(merged))

    printed = on_each_shard(job.convert)
    reports = [json.loads(report) for report in printed]
    for notice in dict.fromkeys(notice for report in reports for notice in report["notices"]):
        say(notice)
    output = reports[0]["output"]
    run([pqtool, "publish", *publish_flags(job.arguments), "--", output, "-"], stdin=b"".join(printed))
    say(f"wrote {sum(report['rows'] for report in reports)} rows to {output}")


def say(message: str) -> None:
    """Prints a message, whose text may come from the data, with nothing that a terminal would act on."""
    print("chevron:", "".join(c if c.isprintable() or c == "\n" else "?" for c in message), file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shards", type=int, required=True, help="how many tasks share the input")
    parser.add_argument("--bin", metavar="DIR", help="the folder that has csv2pq and pqtool (default: the PATH)")
    parser.add_argument("--job-id", default=uuid.uuid4().hex, help="that of a job that failed, to run it again")
    parser.add_argument("arguments", nargs="+", help="those of csv2pq, after --")
    options = parser.parse_args()
    csv2pq, pqtool = (shutil.which(name, path=options.bin) for name in ("csv2pq", "pqtool"))
    if not csv2pq or not pqtool:
        parser.error("csv2pq and pqtool were not found; --bin names their folder")
    if options.shards < 1:
        parser.error("--shards is at least 1")
    check_arguments(parser, options.arguments)

    job = Job(options.arguments, options.shards, options.job_id, os.getcwd())
    # A second copy of a task could still be writing when the job is published.
    settings = SparkConf().setIfMissing("spark.app.name", "chevron").set("spark.speculation", "false")
    try:
        run([csv2pq, "--version", f"--shard=1/{job.shards}", *job.arguments])  # a wrong flag shows before any task
        with tempfile.TemporaryDirectory() as scratch, SparkContext(conf=settings) as spark:
            convert(spark, job, os.path.abspath(csv2pq), pqtool, Path(scratch))
    except Exception as error:
        # Spark wraps the message of a task's command in its own stack trace.
        _, found, rest = str(error).partition(CommandError.__name__ + ": ")
        say(rest.split("\n\n")[0] if found else str(error))
        say(f"the job failed; --job-id {job.job_id} runs it again over what it has left")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
