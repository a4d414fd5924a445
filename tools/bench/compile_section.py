"""The compilers in one process: compile.c says how they are timed."""

from __future__ import annotations

import argparse
from operator import truediv
from statistics import geometric_mean, median
from typing import Any

import measure
import toolchain
from measure import PEERS, TIMED
from toolchain import Target, our_tool

Files = dict[str, dict[str, Any]]


def time_files(options: argparse.Namespace, target: Target) -> Files:
    paths = measure.application_modules(options, target)
    files: list[dict[str, Any]] = [{name: [] for name in [*TIMED, "gputd-O0"]} for _ in paths]
    output = toolchain.run([our_tool("bench-compile"), target.mcpu, target.mattr,
                            str(options.rounds), *paths.values()], timeout=None)
    for compiler, number, instructions, seconds in map(str.split, output.splitlines()):
        files[int(number)][compiler].append(float(seconds))
        files[int(number)]["ir_instructions"] = int(instructions)
    return dict(zip(paths, files))


def report(files: Files, worst: int) -> None:
    instructions = sum(file["ir_instructions"] for file in files.values())
    totals = {compiler: [sum(times) for times in zip(*(file[compiler] for file in files.values()))]
              for compiler in TIMED}
    ratios = {peer: {name: median(file[peer]) / median(file["gputd"])
                     for name, file in files.items()} for peer in PEERS}
    titles = [f"LLVM {level}" for level in PEERS.values()]
    print(f"  {len(files)} files, {instructions} IR instructions")
    measure.table(
        ["", "gputd", *titles],
        ["milliseconds", *(f"{median(totals[c]) * 1e3:.1f}" for c in TIMED)],
        ["microseconds per IR instruction",
         *(f"{median(totals[c]) * 1e6 / instructions:.2f}" for c in TIMED)])
    measure.table(
        ["speed-up over", *titles],
        ["geometric mean of the files",
         *(f"{geometric_mean(ratios[peer].values()):.1f}x" for peer in PEERS)],
        ["the median file", *(measure.spread(ratios[peer].values()) for peer in PEERS)],
        ["in total, over the rounds",
         *(measure.spread(map(truediv, totals[peer], totals["gputd"])) for peer in PEERS)])
    quick = [median(file["gputd"]) / median(file["gputd-O0"]) for file in files.values()]
    print(f"  gputd -O0 is {geometric_mean(quick):.2f} times as fast as gputd\n")
    measure.table(["worst files", "IR instructions", *(f"{c} ms" for c in TIMED), "over -O2"], *(
        [name, files[name]["ir_instructions"],
         *(f"{median(files[name][c]) * 1e3:.2f}" for c in TIMED), f"{ratios['llc'][name]:.1f}x"]
        for name in sorted(files, key=ratios["llc"].__getitem__)[:worst]))


def run(options: argparse.Namespace) -> dict[str, Files]:
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: from a parsed module to object bytes, on one thread")
        figures[str(target)] = time_files(options, target)
        report(figures[str(target)], options.worst)
    return figures
