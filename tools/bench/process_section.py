"""Both compilers as programs, one file at a time, from bitcode to an object file."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from statistics import median

import measure
from harness import Workspace
from toolchain import COMPILERS, compile_command

Costs = dict[str, list[measure.ProcessCost]]


def report(costs: Costs) -> None:
    totals = {compiler: [sum(times) for times in zip(*(cost.seconds for cost in costs[compiler]))]
              for compiler in COMPILERS}
    peaks = {compiler: [cost.peak_megabytes for cost in costs[compiler]] for compiler in COMPILERS}
    shares = [ours / theirs for ours, theirs in zip(peaks["gputd"], peaks["llc"])]
    measure.table(
        ["", "gputd-llc", "llc -O2", ""],
        ["seconds for all files", *(f"{median(totals[c]):.2f}" for c in COMPILERS),
         measure.spread(theirs / ours for ours, theirs in zip(totals["gputd"], totals["llc"]))],
        ["peak MiB, median file", *(f"{median(peaks[c]):.1f}" for c in COMPILERS),
         f"{median(shares):.0%} of llc's"],
        ["peak MiB, largest", *(f"{max(peaks[c]):.1f}" for c in COMPILERS),
         f"at worst {max(shares):.0%}"])


def run(options: argparse.Namespace) -> object:
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: the whole process, one file at a time")
        paths = measure.application_modules(options, target)
        costs: Costs = {compiler: [] for compiler in COMPILERS}
        with Workspace("bench") as work:
            for path in paths.values():
                for compiler in COMPILERS:
                    command = compile_command(compiler, target, path, work / "out.o", verify=False)
                    costs[compiler].append(measure.process(command, options.rounds))
        report(costs)
        figures[str(target)] = {compiler: dict(zip(paths, map(asdict, costs[compiler])))
                                for compiler in COMPILERS}
    return figures
