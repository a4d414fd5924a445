"""Both compilers in one process: compile.c says how they are timed."""

from __future__ import annotations

import argparse
from statistics import geometric_mean, median
from typing import Any

import measure
import toolchain
from toolchain import COMPILERS, Target, our_tool

Files = dict[str, dict[str, Any]]


def time_files(options: argparse.Namespace, target: Target) -> Files:
    paths = measure.application_modules(options, target)
    files: list[dict[str, Any]] = [{compiler: [] for compiler in COMPILERS} for _ in paths]
    output = toolchain.run([our_tool("bench-compile"), target.mcpu, target.mattr,
                            str(options.rounds), *paths.values()], timeout=None)
    for compiler, number, instructions, seconds in map(str.split, output.splitlines()):
        files[int(number)][compiler].append(float(seconds))
        files[int(number)]["ir_instructions"] = int(instructions)
    return dict(zip(paths, files))


def report(files: Files, worst: int) -> None:
    instructions = sum(file["ir_instructions"] for file in files.values())
    totals = {compiler: [sum(times) for times in zip(*(file[compiler] for file in files.values()))]
              for compiler in COMPILERS}
    ratios = {name: median(file["llc"]) / median(file["gputd"]) for name, file in files.items()}
    print(f"  {len(files)} files, {instructions} IR instructions")
    measure.table(
        ["", "gputd", "LLVM -O2"],
        ["milliseconds", *(f"{median(totals[c]) * 1e3:.1f}" for c in COMPILERS)],
        ["microseconds per IR instruction",
         *(f"{median(totals[c]) * 1e6 / instructions:.2f}" for c in COMPILERS)])
    measure.table(
        ["speed-up in total, over the rounds",
         measure.spread(theirs / ours for ours, theirs in zip(totals["gputd"], totals["llc"]))],
        ["speed-up, geometric mean of the files", f"{geometric_mean(ratios.values()):.1f}x"],
        ["speed-up of the median file", measure.spread(ratios.values())])
    measure.table(["worst files", "IR instructions", "gputd ms", "LLVM ms", "speed-up"], *(
        [name, files[name]["ir_instructions"],
         *(f"{median(files[name][c]) * 1e3:.2f}" for c in COMPILERS), f"{ratios[name]:.1f}x"]
        for name in sorted(ratios, key=ratios.__getitem__)[:worst]))


def run(options: argparse.Namespace) -> dict[str, Files]:
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: from a parsed module to object bytes, on one thread")
        figures[str(target)] = time_files(options, target)
        report(figures[str(target)], options.worst)
    return figures
