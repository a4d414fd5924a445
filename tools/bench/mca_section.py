"""The timing model against llvm-mca: one wave through each kernel of llc's that has no branch.

llvm-mca knows no addresses and has no cache, so the model runs without one too.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from statistics import median

import corpus
import measure
from code_object import read_kernels
from differential import Recipe
from harness import Workspace
from timed_runs import is_branch, mca_cycles, timed_run
from toolchain import Failure, Target
from workloads import recipe_launch

ONE_WAVE = Recipe((32, 1), (0.75,), "index", (32, 1), (1, 1))
MAX_STEPS = 100_000
TOLERANCE = 0.1


def compare_file(name: str, module: Path, target: Target) -> dict[str, tuple[int, int]]:
    program = corpus.llc_object(module, target)
    found = {}
    with Workspace("mca", target, name.replace("/", "-")) as work:
        for kernel_name, kernel in read_kernels(program).items():
            try:
                report = timed_run(program, kernel_name, recipe_launch(kernel, ONE_WAVE, MAX_STEPS),
                                   "--set", "l1-bytes=0")
            except Failure:
                continue
            if report["waves"] == 1 and not any(map(is_branch, report["listing"])):
                theirs, = mca_cycles([report["listing"]], target, work / "kernel.s")
                found[f"{name}: {kernel_name}"] = report["cycles"], theirs
    return found


def run(options: argparse.Namespace) -> object:
    figures = {}
    # For GCN, llvm-mca counts in steps of four cycles, and guesses at most rates.
    for target in (target for target in options.targets if not target.is_wave64):
        measure.heading(f"{target}: one wave's cycles in straight-line code, over llvm-mca's")
        pairs = measure.every_kernel(compare_file, options, target)
        figures[str(target)] = pairs
        ratios = {name: ours / theirs for name, (ours, theirs) in pairs.items()}
        values = list(ratios.values())
        if not values:
            continue
        measure.table(["kernels", f"within {TOLERANCE:.0%}", "median", "least", "most"],
                      [len(ratios), sum(abs(ratio - 1) <= TOLERANCE for ratio in ratios.values()),
                       *(f"{ratio:.3f}x" for ratio in (median(values), min(values), max(values)))])
        furthest = sorted(ratios, key=lambda name: -abs(ratios[name] - 1))[:options.worst]
        measure.table(["furthest apart", "gputd", "llvm-mca"],
                      *([name, *pairs[name]] for name in furthest))
    return figures
