"""The experiment on how full the ALUs are."""

from __future__ import annotations

from pathlib import Path
from statistics import fmean
from typing import Iterator

import corpus
import differential
import harness
import modules
from code_object import Metadata, read_kernels
from laboratory import Figure, Laboratory, Row
from timed_runs import Report, choose_launch, timed_run
from toolchain import Failure, Target
from workloads import recipe_launch

CHIPS = {"VLIW5": "cypress", "VLIW4": "cayman", "GCN": "gfx600"}
POPULAR_VLIW5_SHARE = 100 * 3.2 / 5
MAX_STEPS = 200_000

Outcome = dict[str, Report] | Failure | str  # Each chip's report, or why there are none.


def row_of(label: str, reports: list[Report], published: float | None) -> Row:
    """Every kernel weighs the same."""
    alus = [report["alu"] for report in reports if report["alu"]["issues"]]
    slots = fmean(alu["slots"] / alu["issues"] for alu in alus)
    lanes = fmean(alu["lanes"] / alu["issues"] / alu["lanes_per_issue"] for alu in alus)
    return Row(label, 100 * slots / alus[0]["slots_per_issue"], published,
               [f"{slots:.2f} of {alus[0]['slots_per_issue']}", f"{lanes:.0%}", str(len(alus))])


def run_shaders(lab: Laboratory, chip: str) -> list[Report]:
    return [lab.run("shaders", kernel, chip, 16, 64, [f"seeded:{seed}:f32" for seed in range(3)])
            for kernel in ("skinning", "lighting", "blending")]


def run_kernel(reference: Path, programs: dict[str, Path], kernel: Metadata) -> Outcome:
    """On all three chips, under the launch that suits llc's code."""
    launch = choose_launch(reference, kernel[".name"], (recipe_launch(kernel, recipe, MAX_STEPS)
                                                        for recipe in differential.RECIPES))
    if not launch:
        return "llc's code ends under no generated launch"
    try:
        return {chip: timed_run(program, kernel[".name"], launch[0], slowness=20)
                for chip, program in programs.items()}
    except Failure as failure:
        return failure


def run_source(lab: Laboratory, source: corpus.Source) -> dict[str, Outcome]:
    library = lab.options.device_library
    reference = corpus.llc_object(modules.load(source, Target("gfx900"), library).path,
                                  Target("gfx900"))
    loaded = {chip: modules.load(source, Target(chip), library) for chip in CHIPS.values()}
    outcomes: dict[str, Outcome] = {name: reason for module in loaded.values()
                                    for name, reason in module.left_out.items()}
    kernels = {name: kernel for name, kernel in read_kernels(reference).items()
               if name not in outcomes}
    if kernels:
        programs = {chip: lab.compile(module.path, chip) for chip, module in loaded.items()}
        outcomes |= {name: run_kernel(reference, programs, kernels[name]) for name in kernels}
    return outcomes


def run_applications(lab: Laboratory) -> list[dict[str, Report]]:
    """Says what it leaves out, and fails if gputd does."""
    tally = harness.Tally("slots", Target("+".join(CHIPS.values())), "gputd", lab.options.verbose)
    kernels = []
    for source, result in harness.run_all(lambda source: run_source(lab, source),
                                          corpus.sources(corpus.APPLICATIONS, lab.options.filter),
                                          lab.options.jobs):
        for name, outcome in [("", result)] if isinstance(result, Failure) else result.items():
            if isinstance(outcome, dict):
                kernels.append(outcome)
            tally.add(f"{source.name}: {name}", None if isinstance(outcome, dict) else outcome)
    if not tally.report("kernels"):
        raise Failure("the applications do not all run")
    return kernels


def utilisation(lab: Laboratory) -> Iterator[Figure]:
    kernels = run_applications(lab)
    rows = [row_of(f"{name}, vec4 shaders", run_shaders(lab, chip),
                   POPULAR_VLIW5_SHARE if name == "VLIW5" else None)
            for name, chip in CHIPS.items()]
    rows += [row_of(f"{name}, applications", [kernel[chip] for kernel in kernels], None)
             for name, chip in CHIPS.items()]
    yield Figure("slots", "How full each ALU issue is", "% of slots", rows,
                 ["slots", "lanes active", "kernels"])
