#!/usr/bin/env python3
"""Runs seeded random GLSL kernels in the simulator, and compares their buffers with lavapipe's.

Each is compiled as glslang writes it, at -O2 and at -O0, and as spirv-opt -O leaves it. Every bit
must agree. Where all of gputd's results agree with each other and not with lavapipe's, the other
release of lavapipe, or the same at another vector width, may still side with gputd.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Iterator

import dispatches
import harness
from dispatches import Buffers, Dispatch, Simulation, Tools, first_difference, on_lavapipe
from generators.random_glsl import FEATURES, WORKGROUPS, kernel_of
from harness import Workspace
from random_kernels import seed_range, shares
from toolchain import Failure, Target


def other_opinions(forms: list[Dispatch], tools: Tools, work: Workspace) -> Iterator[Buffers]:
    for each in dict.fromkeys([tools, Tools(are_installed=True)]):
        for form in forms:
            try:
                yield on_lavapipe(form, work, each.lavapipe())
            except Failure:
                pass


def check_forms(plain: Dispatch, optimised: Dispatch, target: Target, tools: Tools,
                work: Workspace) -> str | None:
    def fail(name: str, difference: str) -> Failure:
        return runs[name].failure(f"wrong result from {name}: {difference}")

    try:
        expected = on_lavapipe(plain, work, tools.lavapipe())
    except Failure as failure:
        if "killed by signal" not in str(failure):
            raise
        return "lavapipe crashes on it"
    if expected == plain.buffers:
        raise Failure("lavapipe writes nothing")
    runs = {"-O0": Simulation(plain, target, work, "O0", ["-O0"]),
            "-O2": Simulation(plain, target, work, "O2"),
            "spirv-opt's module": Simulation(optimised, target, work, "opt")}
    unoptimised, ours, after_opt = (each.run() for each in runs.values())
    if ours != unoptimised and unoptimised == expected:
        raise fail("-O2", f"{first_difference(ours, expected)}")
    if ours != unoptimised:
        raise fail("-O0", f"{first_difference(unoptimised, expected)}")
    if ours != expected:
        if ours not in other_opinions([plain, optimised], tools, work):
            raise fail("-O2", f"{first_difference(ours, expected)}, as at -O0")
        return "lavapipe disagrees with itself, and one of its results is ours"
    if after_opt != expected:
        if after_opt not in other_opinions([optimised], tools, work):
            raise fail("spirv-opt's module", f"{first_difference(after_opt, expected)}")
        return "spirv-opt changes its result, on lavapipe too"
    return None


def check_seed(seed: int, target: Target, options: argparse.Namespace) -> Failure | str | None:
    kernel = kernel_of(seed, frozenset(options.without))
    with Workspace("spirv-random", target, seed) as work:
        plain = Dispatch(options.tools.translate(kernel.source, work), (WORKGROUPS,),
                         {f"0.{index}": data for index, data in enumerate(kernel.buffers)},
                         kernel.push, kernel.constants)
        optimised = replace(plain, module=options.tools.optimise(plain.module, work))
        return check_forms(plain, optimised, target, options.tools, work)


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
