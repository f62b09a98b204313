"""Measures what more cores would give ingest, export and scan, on a Linux machine that lacks them.

The command runs with many threads, all on one processor, which the kernel shares evenly among those that can run.
Many times a millisecond this script takes the processor and counts them. CPU time that r threads shared would have
taken 1/r as long with a core each, and the sum of those times is the result. Waiting for locks, for the one thread
that writes and for the process to start all count. A shared memory bus and contended cache lines do not.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from inputs import WORKLOADS, chosen, stem, twin

INTERVAL = 100e-6


class Threads:
    """The threads of a process. Their files stay open, because opening them would take most of the time."""

    def __init__(self, pid: int) -> None:
        self.folder = f"/proc/{pid}/task"
        self.stats: dict[str, int] = {}

    def count_runnable(self) -> int:
        runnable = 0
        for thread in os.listdir(self.folder):
            try:
                if thread not in self.stats:
                    self.stats[thread] = os.open(f"{self.folder}/{thread}/stat", os.O_RDONLY)
                runnable += b") R " in os.pread(self.stats[thread], 64, 0)
            except (FileNotFoundError, ProcessLookupError):  # it has just ended
                continue
        return runnable

    def close(self) -> None:
        for descriptor in self.stats.values():
            os.close(descriptor)


def emulate(command: list[str], cores: int) -> tuple[float, float]:
    """Returns the seconds that the command would take, and in how many of them it would use a single core."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"GOMAXPROCS": str(cores)})
    os.sched_setscheduler(child.pid, os.SCHED_IDLE, os.sched_param(0))  # so that this script never waits
    cpu_clock = ~child.pid << 3 | 2  # as clock_getcpuclockid makes it
    threads, used, runnable, seconds, alone = Threads(child.pid), 0.0, 1, 0.0, 0.0
    while os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        time.sleep(INTERVAL)
        before, were_runnable = used, runnable
        used, runnable = time.clock_gettime(cpu_clock), max(threads.count_runnable(), 1)
        seconds += (used - before) / min((runnable + were_runnable) / 2, cores)
        alone += (used - before) * (runnable == 1)
    threads.close()
    if child.wait():
        raise subprocess.CalledProcessError(child.returncode, command)
    return seconds, alone


def report(label: str, command: list[str], output: Path, counts: list[int], runs: int) -> None:
    def once(cores: int) -> tuple[float, float]:
        output.unlink(missing_ok=True)
        return emulate(command, cores)

    rounds = [{cores: once(cores) for cores in [1, *counts]} for _ in range(runs)]
    one = statistics.median(each[1][0] for each in rounds)
    line = f"{label}{one:7.3f} s on one core"
    for cores in counts:
        line += f"; {one / statistics.median(each[cores][0] for each in rounds):5.1f} times on {cores}"
    print(f"{line}; {statistics.median(each[counts[-1]][1] for each in rounds) / one:5.1%} serial", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of inputs that race.py wrote")
    parser.add_argument("--bin", type=Path, required=True, help="the folder of the commands")
    parser.add_argument("--jobs", default="ingest,export,scan")
    parser.add_argument("--only", default="", help="inputs without their extensions, separated by commas")
    parser.add_argument("--cores", default="2,8,16")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    counts = [int(count) for count in args.cores.split(",")]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        for job in args.jobs.split(","):
            tool, output = ("csv2pq", "out.parquet") if job == "ingest" else ("pq2arrow", "out.arrow")
            for path in chosen(args.data, WORKLOADS, args.only):
                source, target = path if job == "ingest" else twin(path), Path(scratch, output)
                command = [str(args.bin / tool), str(source), "-q", "-o", "-" if job == "scan" else str(target)]
                report(f"{job:7}{stem(path):10}", command, target, counts, args.runs)


if __name__ == "__main__":
    main()
