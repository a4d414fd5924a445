#!/usr/bin/env python3
"""Runs seeded random GLSL kernels in the simulator, and compares their buffers with lavapipe's.

Each is compiled as glslang writes it, at -O2 and at -O0, and as spirv-opt -O leaves it. Every bit
must agree. Where -O2 and -O0 agree with each other and not with lavapipe, its other release, or
another form of the module, may still side with gputd. The kernel is then left out.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Iterator

import dispatches
import harness
from dispatches import Buffers, Dispatch, Simulation, Tools, first_difference, on_lavapipe
from generators.random_glsl import FEATURES, WORKGROUPS, Kernel, kernel_of
from harness import Workspace
from random_kernels import seed_range, shares
from toolchain import Failure, Target


def other_opinions(dispatch: Dispatch, tools: Tools, work: Workspace) -> Iterator[Buffers]:
    forms = [dispatch, replace(dispatch, module=tools.optimise(dispatch.module, work))]
    for each in dict.fromkeys([tools, Tools(are_installed=True)]):
        for form in forms:
            try:
                yield on_lavapipe(form, work, each.lavapipe())
            except Failure:
                pass


def dispatch_of(kernel: Kernel, module: Path) -> Dispatch:
    buffers = {f"0.{index}": data for index, data in enumerate(kernel.buffers)}
    return Dispatch(module, (WORKGROUPS,), buffers, kernel.push, kernel.constants)


def check_kernel(kernel: Kernel, target: Target, tools: Tools, work: Workspace) -> str | None:
    # lavapipe would forward a store to a load even outside the buffer, where the load must give 0.
    volatile = kernel.source.replace("buffer Own_", "volatile buffer Own_")
    judged = dispatch_of(kernel, tools.translate(volatile, work, "volatile"))
    try:
        expected = on_lavapipe(judged, work, tools.lavapipe())
    except Failure as failure:
        if "killed by signal" not in str(failure):
            raise
        return "lavapipe crashes on it"
    if expected == judged.buffers:
        return "it returns before it writes anything"
    plain = dispatch_of(kernel, tools.translate(kernel.source, work))
    optimised = dispatch_of(kernel, tools.optimise(plain.module, work))
    runs = {"-O0": Simulation(plain, target, work, "O0", ["-O0"]),
            "-O2": Simulation(plain, target, work, "O2"),
            "spirv-opt's module": Simulation(optimised, target, work, "opt")}
    results = {name: each.run() for name, each in runs.items()}
    wrong = [name for name, result in results.items() if result != expected]
    if not wrong:
        return None
    if results["-O0"] == results["-O2"]:
        opinions = list(other_opinions(judged, tools, work))
        if all(result in opinions for result in results.values()):
            return "lavapipe's results differ among themselves, and ours are among them"
    raise runs[wrong[0]].failure(f"wrong result from {' and '.join(wrong)}: "
                                 f"{first_difference(results[wrong[0]], expected)}")


def check_seed(seed: int, target: Target, options: argparse.Namespace) -> str | None:
    kernel = kernel_of(seed, frozenset(options.without))
    with Workspace("spirv-random", target, seed) as work:
        return check_kernel(kernel, target, options.tools, work)


def check_target(target: Target, seeds: range, options: argparse.Namespace) -> bool:
    tally = harness.Tally("spirv_random", target, "gputd", options.verbose)
    for seed, outcome in harness.run_all(lambda seed: check_seed(seed, target, options), seeds,
                                         options.jobs):
        tally.add(f"seed {seed}", outcome)
    return tally.report("kernels")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False)
    parser.add_argument("--seeds", type=seed_range, default=range(100), metavar="FIRST[-LAST]",
                        help="default: 0-99")
    parser.add_argument("--without", action="append", default=[], choices=FEATURES,
                        help="may be repeated")
    parser.add_argument("--share", action="store_true",
                        help="give each target its own part of the seeds")
    dispatches.add_tools_option(parser)
    options = harness.parse_options(parser)
    count = len(options.targets)
    seeds = shares(options.seeds, count) if options.share else [options.seeds] * count
    return int(not all([check_target(*pair, options) for pair in zip(options.targets, seeds)]))


if __name__ == "__main__":
    harness.run_main(main)
