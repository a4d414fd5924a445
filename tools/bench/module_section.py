"""The compilers as programs, on one module of a few hundred kernels."""

from __future__ import annotations

import argparse
import re
from dataclasses import asdict
from pathlib import Path
from statistics import median

import measure
import modules
from harness import Workspace
from measure import PEERS
from toolchain import Target, compile_command, llvm_tool

KERNELS = 310
SUITES = ("darktable/", "ufo/")
# Ours is so short that a few rounds would mostly measure noise.
REPEATS = 5


def choose_files(paths: dict[str, Path]) -> tuple[list[Path], int]:
    """The files that fit, in order, but for those that define a name again."""
    chosen: list[Path] = []
    names: set[str] = set()
    count = 0
    for path in (paths[name] for name in sorted(paths) if name.startswith(SUITES)):
        text = modules.text_of(path)
        own = set(re.findall(r"^define (?!internal|private|linkonce).*?@([\w.]+)", text, re.M))
        kernels = text.count(" amdgpu_kernel void @")
        if not own & names and count + kernels <= KERNELS:
            chosen.append(path)
            names |= own
            count += kernels
    return chosen, count


def costs_of(work: Workspace, target: Target, rounds: int) -> dict[str, measure.ProcessCost]:
    def command(compiler: str, level: str) -> list[str | Path]:
        return list(compile_command(compiler, target, work / "all.bc", work / "all.o",
                                    verify=False, level=level))

    ours = command("gputd", "-O2")
    return ({"gputd": measure.process(ours, REPEATS * rounds),
             "gputd -j 2": measure.process([*ours, "-j", "2"], REPEATS * rounds)}
            | {peer: measure.process(command("llc", level), rounds)
               for peer, level in PEERS.items()})


def run(options: argparse.Namespace) -> object:
    figures = {}
    for target in options.targets:
        files, count = choose_files(measure.application_modules(options, target))
        if not files:
            continue
        measure.heading(f"{target}: the whole process, on one module of {count} kernels")
        with Workspace("bench", "module") as work:
            work.run([llvm_tool("llvm-link"), *files, "-o", work / "all.bc"])
            costs = costs_of(work, target, options.rounds)
        measure.table(["", "milliseconds", "peak MiB", "times gputd's"], *(
            [name, f"{cost.median * 1e3:.0f}", f"{cost.peak_megabytes:.0f}",
             measure.spread((each / median(costs["gputd"].seconds) for each in cost.seconds), 2)]
            for name, cost in costs.items()))
        figures[str(target)] = {"kernels": count} | {
            name: asdict(cost) for name, cost in costs.items()}
    return figures
