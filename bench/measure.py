"""What both benchmarks share: the binary, and timing one command."""
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "bench"
KERF = Path(os.environ.get("KERF", ROOT / "target" / "release" / "kerf"))


class Cost(NamedTuple):
    seconds: float
    peak_mib: float
    written: int


def require(*programs):
    for program in (KERF, "/usr/bin/time", *programs):
        if not shutil.which(program):
            sys.exit(f"{program} is missing; see docs/performance.md")


def run_once(command, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    # GNU time, since a child of this process would count Python's memory as its own.
    command = ["/usr/bin/time", "-f", "%M", *command]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
    written = len(done.stdout) + sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024, written)


def measure(command, folder, runs):
    """The median cost of running a command in an empty folder."""
    return Cost(*map(statistics.median, zip(*(run_once(command, folder) for _ in range(runs)))))


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def print_titles(*titles):
    print_row(*titles)
    print("|---" + "|---:" * (len(titles) - 1) + "|")
