"""What it costs a HIP program to launch an empty kernel and wait for it, with every check on."""

from __future__ import annotations

import argparse
from statistics import median

import measure
import toolchain
from harness import Workspace
from process_section import EMPTY_KERNEL
from toolchain import compile_command, our_tool


def run(options: argparse.Namespace) -> object:
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: an empty launch through HIP")
        with Workspace("bench") as work:
            (work / "empty.ll").write_text(EMPTY_KERNEL)
            toolchain.run(compile_command("llc", target, work / "empty.ll", work / "empty.o"))
            output = toolchain.run([our_tool("gputd"), "exec", "--target", target.mcpu, "--",
                                    our_tool("bench-hip_launch"), work / "empty.o",
                                    str(options.rounds)])
        figures[str(target)] = times = list(map(float, output.split()))
        measure.table(["", "median", "worst"],
                      ["microseconds", f"{median(times):.1f}", f"{max(times):.1f}"])
    return figures
