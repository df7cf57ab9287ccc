#!/usr/bin/env python3
"""Times kerf on 100 and on 1,000 fat objects, apart and in an archive.

Each has one kernel and its helper. Time and memory should grow no faster than their number.
"""
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import shapes
from measure import KERF, WORK, measure, print_row, print_titles, require

FOLDER = WORK / "objects"
COUNTS = (100, 1000)
SECTION = "__CLANG_OFFLOAD_BUNDLE__sycl-nvptx64-nvidia-cuda"


def make_object(number):
    module, path = FOLDER / f"{number}.bc", FOLDER / f"{number}.o"
    text = shapes.PRELUDE + shapes.leaf("helper") + "\n" + shapes.kernel(number, ["@helper"])
    subprocess.run([KERF, "fmt", "-", "-o", module], input=text.encode(), check=True)
    subprocess.check_call(["objcopy", f"--add-section={SECTION}={module}", FOLDER / "host.o", path])
    return path


def main():
    require("as", "ar", "objcopy")
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir(parents=True)
    subprocess.run(["as", "-o", FOLDER / "host.o"], input=b".text\n.zero 20000\n", check=True)
    with ThreadPoolExecutor() as pool:
        objects = list(pool.map(make_object, range(max(COUNTS))))

    print_titles("Input of `kerf link`", "Objects", "Seconds", "Peak MiB")
    for count in COUNTS:
        archive = FOLDER / f"{count}.a"
        subprocess.check_call(["ar", "qcS", archive, *objects[:count]])
        for title, inputs in (("objects", objects[:count]), ("an archive", [archive])):
            cost = measure([KERF, "link", *inputs, "-o", "out.bc"], WORK / "kerf", runs=3)
            print_row(title, f"{count:,}", f"{cost.seconds:.3f}", f"{cost.peak_mib:.0f}")


main()
