"""Two threads against one, on the application file that has the most kernels."""

from __future__ import annotations

import argparse
from statistics import median

import measure
import modules
import toolchain
from harness import Workspace
from toolchain import compile_command, our_tool

# One compilation is so short that a few rounds would mostly measure noise.
REPEATS = 10


def run(options: argparse.Namespace) -> object:
    figures = {}
    for target in options.targets:
        paths = measure.application_modules(options, target)
        counts = {name: modules.text_of(path).count(" amdgpu_kernel void @")
                  for name, path in paths.items()}
        name = max(counts, key=counts.__getitem__)
        measure.heading(f"{target}: {name}, {counts[name]} kernels, on one thread and on two")
        rounds = REPEATS * options.rounds
        output = toolchain.run([our_tool("bench-threads"), target.mcpu, target.mattr, str(rounds),
                                paths[name]])
        pairs = [line.split() for line in output.splitlines()]
        inside = [[float(pair[column]) for pair in pairs] for column in (0, 1)]
        with Workspace("bench") as work:
            command = compile_command("gputd", target, paths[name], work / "out.o", verify=False)
            whole = [measure.process([*command, "-j", n], rounds).seconds for n in "12"]
        times = {"parsed module to object bytes": inside, "whole process": whole}
        measure.table(["", "-j 1, ms", "-j 2, ms", "speed-up"], *(
            [what, f"{median(one) * 1e3:.1f}", f"{median(two) * 1e3:.1f}",
             measure.spread((a / b for a, b in zip(one, two)), digits=2)]
            for what, (one, two) in times.items()))
        figures[str(target)] = times
    return figures
