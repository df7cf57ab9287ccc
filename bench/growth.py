#!/usr/bin/env python3
"""Times kerf on each of shapes.py at one size and at ten times that.

The time should grow no faster than the bytes that are read and written.
"""
import argparse
import subprocess

import shapes
from measure import KERF, WORK, measure, print_row, print_titles, require

BY_KERNEL, BY_SOURCE = "split --by kernel", "split --by source"
OFFSET = "opt -passes=globaloffset"
WRITING = ("split", "opt", "post-link", "module-split", "fmt", "graph")
WITH_LLVM_SYNTAX = ("opt", "post-link", "module-split")

# Every command that reads a module, and its smaller size. SIZE in a command stands for the size.
EVERY_COMMAND = [
    (200, BY_KERNEL),
    (3000, BY_SOURCE),
    (3000, "post-link -split=auto -symbols -properties"),
    (3000, "module-split -split=source"),
    (3000, "info"),
    (3000, "info --json --html report.html"),
    (3000, "why kernel0 helperSIZE"),
    (3000, "graph"),
    (3000, "fmt"),
    (3000, "verify"),
    (3000, OFFSET),
]

# A shape, its smaller size, and a command.
CASES = [
    (shapes.kernels, 3000, BY_KERNEL),
    (shapes.chain, 10000, BY_KERNEL),
    (shapes.shared_graph, 200, BY_KERNEL),
    (shapes.shared_graph, 3000, BY_SOURCE),
    (shapes.indirect_calls, 200, BY_KERNEL),
    (shapes.indirect_calls, 3000, BY_SOURCE),
    (shapes.annotations, 3000, BY_KERNEL),
    (shapes.device_globals, 3000, BY_KERNEL),
    (shapes.debug_info, 3000, BY_KERNEL + " --prune-debug-info"),
    (shapes.kernels, 3000, OFFSET),
    (shapes.chain, 10000, OFFSET),
    (shapes.shared_graph, 3000, OFFSET),
    (shapes.indirect_calls, 3000, OFFSET),
    (shapes.annotations, 3000, OFFSET),
    (shapes.device_globals, 3000, OFFSET),
    (shapes.debug_info, 3000, OFFSET),
    *((shape, *case) for shape in (shapes.shared_helpers, shapes.call_table) for case in EVERY_COMMAND),
]


def cost(shape, size, command, is_bitcode):
    """Seconds, and megabytes read and written."""
    path = WORK / "shape.ll"
    path.write_text(shapes.PRELUDE + "\n".join(shape(size)) + "\n")
    if is_bitcode:
        subprocess.check_call([KERF, "fmt", path, "-o", path.with_suffix(".bc")])
        path = path.with_suffix(".bc")
    name, *options = command.replace("SIZE", str(size)).split()
    if name in WITH_LLVM_SYNTAX and not is_bitcode:
        options.append("-S")
    if name in WRITING:
        options += ["-o", "out" + (path.suffix if name == "fmt" else "")]
    result = measure([KERF, name, path, *options], WORK / "kerf", runs=3)
    return result.seconds, (path.stat().st_size + result.written) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bitcode", action="store_true", help="read and write bitcode, not text")
    parser.add_argument("--scale", type=float, default=1, help="multiply every size by this")
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help="time only these, such as call_table")
    args = parser.parse_args()
    for unknown in set(args.shapes) - {case[0].__name__ for case in CASES}:
        parser.error(f"there is no shape '{unknown}'")
    require()
    WORK.mkdir(parents=True, exist_ok=True)

    print_titles("Shape, and command", "Size", "Seconds", "At 10 times", "Time grows", "Bytes grow")
    for shape, size, command in CASES:
        if args.shapes and shape.__name__ not in args.shapes:
            continue
        size = max(1, round(size * args.scale))
        (time, data), (more_time, more_data) = (cost(shape, it, command, args.bitcode) for it in (size, 10 * size))
        print_row(f"{shape.__name__.replace('_', ' ')}, `{command}`", f"{size:,}", f"{time:.3f}", f"{more_time:.3f}",
                  f"{more_time / time:.1f}", f"{more_data / data:.1f}")


main()
