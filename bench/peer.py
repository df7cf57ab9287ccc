#!/usr/bin/env python3
"""Times kerf beside LLVM 22's opt and llvm-split, on libraries compiled from kernel_library.cpp."""
import argparse
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import NamedTuple

from measure import KERF, ROOT, WORK, measure, print_row, print_titles, require

KERNELS_PER_UNIT = 100


class Case(NamedTuple):
    job: str
    kernels: int
    debug: bool = False
    large: bool = False


CASES = [
    Case("fmt", 3000),
    Case("fmt", 1000, debug=True),
    Case("source", 3000),
    Case("kernel", 300),
    Case("kernel", 100, debug=True),
    Case("kernel", 3000, large=True),
    Case("kernel", 1000, debug=True, large=True),
]


def compile_unit(number, debug):
    path = WORK / f"unit-{number}{'-g' * debug}.ll"
    if not path.exists():
        flags = ["-O0", "-g"] if debug else ["-O2"]
        command = ["clang++-22", "-std=c++17", "-fsycl", "-fsycl-device-only", "-S", "-emit-llvm", *flags,
                   f"-DUNIT={number}", "-DVARIANTS=2", "kernel_library.cpp", "-o", "-"]
        text = subprocess.check_output(command, cwd=ROOT / "bench", text=True)
        # DPC++ records a kernel's source file, and stock clang does not. The two tools read different keys.
        source = " ".join(f'"{key}"="unit{number}.cpp"' for key in ("sycl-module-id", "module-id"))
        path.write_text(re.sub(r"^define [^@]*spir_kernel .*\)[a-z_ ]* #\d+", rf"\g<0> {source}", text, flags=re.M))
    return path


def library(case, suffix):
    path = WORK / f"library-{case.kernels}{'-g' * case.debug}{suffix}"
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(cpu_count()) as pool:
            units = pool.map(lambda number: compile_unit(number, case.debug), range(case.kernels // KERNELS_PER_UNIT))
        subprocess.check_call(["llvm-link-22", *units, *["-S"] * (suffix == ".ll"), "-o", path])
    return path


def commands(case, suffix):
    """kerf's and the peer's."""
    source, text = library(case, suffix), ["-S"] * (suffix == ".ll")
    if case.job == "fmt":
        files = [source, "-o", f"out{suffix}"]
        return [KERF, "fmt", *files], ["opt-22", "-disable-verify", *text, *files]
    files, category = [*text, source, "-o", "out"], "module-id" if case.job == "source" else "kernel"
    return [KERF, "module-split", f"-split={case.job}", *files], ["llvm-split-22", f"--split-by-category={category}", *files]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bitcode", action="store_true", help="read and write bitcode, not text")
    parser.add_argument("--large", action="store_true", help="add the cases on which LLVM takes minutes")
    args = parser.parse_args()
    require("clang++-22", "llvm-link-22", "opt-22", "llvm-split-22")
    suffix = ".bc" if args.bitcode else ".ll"

    print_titles("Job", "kerf s", "One thread", "LLVM s", "Ratio", "Copy s", "kerf MiB", "LLVM MiB")
    for case in (case for case in CASES if args.large or not case.large):
        our_command, their_command = commands(case, suffix)
        ours = measure(our_command, WORK / "kerf", runs=5)
        alone = measure([*our_command, "-j1"], WORK / "kerf", runs=5)
        copy = measure(["cp", "-r", WORK / "kerf", "."], WORK / "copy", runs=5)
        theirs = measure(their_command, WORK / "llvm", runs=1 if case.large else 3)
        if len(list((WORK / "kerf").glob(f"*{suffix}"))) != len(list((WORK / "llvm").glob(f"*{suffix}"))):
            raise SystemExit(f"{case}: the two wrote different numbers of images")
        job = "reprint" if case.job == "fmt" else f"split by {case.job}"
        print_row(f"{job}, {case.kernels:,} kernels{' with `-g`' * case.debug}", f"{ours.seconds:.3f}",
                  f"{alone.seconds:.3f}", f"{theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.1f}",
                  f"{copy.seconds:.3f}", f"{ours.peak_mib:.0f}", f"{theirs.peak_mib:.0f}")


main()
