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
]


def cost(shape, size, command, is_bitcode):
    """Seconds, and megabytes read and written."""
    path = WORK / "shape.ll"
    path.write_text(shapes.PRELUDE + "\n".join(shape(size)) + "\n")
    if is_bitcode:
        subprocess.check_call([KERF, "fmt", path, "-o", path.with_suffix(".bc")])
        path = path.with_suffix(".bc")
    form = ["-S"] if command == OFFSET and not is_bitcode else []
    result = measure([KERF, *command.split(), *form, path, "-o", "out"], WORK / "kerf", runs=3)
    return result.seconds, (path.stat().st_size + result.written) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bitcode", action="store_true", help="read and write bitcode, not text")
    args = parser.parse_args()
    require()
    WORK.mkdir(parents=True, exist_ok=True)

    print_titles("Shape, and command", "Size", "Seconds", "At 10 times", "Time grows", "Bytes grow")
    for shape, size, command in CASES:
        (time, data), (more_time, more_data) = (cost(shape, it, command, args.bitcode) for it in (size, 10 * size))
        print_row(f"{shape.__name__.replace('_', ' ')}, `{command}`", f"{size:,}", f"{time:.3f}", f"{more_time:.3f}",
                  f"{more_time / time:.1f}", f"{more_data / data:.1f}")


main()
