"""The experiment on how full the ALUs are."""

from __future__ import annotations

from statistics import fmean
from typing import Iterator

import corpus
import differential
import harness
import modules
from code_object import read_kernels
from laboratory import Figure, Laboratory, Row
from timed_runs import Report, choose_launch, timed_run
from toolchain import Failure, Target

CHIPS = {"VLIW5": "cypress", "VLIW4": "cayman", "GCN": "gfx600"}
POPULAR_VLIW5_SHARE = 100 * 3.2 / 5
MAX_STEPS = 200_000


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


def run_source(lab: Laboratory, source: corpus.Source) -> list[dict[str, Report]]:
    """Each kernel that runs on all three chips, under the launch that suits llc's code."""
    library = lab.options.device_library
    reference = corpus.llc_object(modules.load(source, Target("gfx900"), library).path,
                                  Target("gfx900"))
    loaded = {chip: modules.load(source, Target(chip), library) for chip in CHIPS.values()}
    if not all(module.kernels for module in loaded.values()):
        return []
    programs = {chip: lab.compile(module.path, chip) for chip, module in loaded.items()}
    found = []
    for kernel in read_kernels(reference).values():
        launch = choose_launch(reference, kernel,
                               [(recipe, MAX_STEPS) for recipe in differential.RECIPES])
        try:
            if launch:
                found.append({chip: timed_run(program, kernel, launch[0], 20 * MAX_STEPS)
                              for chip, program in programs.items()})
        except Failure:
            continue
    return found


def utilisation(lab: Laboratory) -> Iterator[Figure]:
    sources = corpus.sources(corpus.APPLICATIONS, lab.options.filter)
    kernels = [kernel for _, result in harness.run_all(lambda source: run_source(lab, source),
                                                       sources, lab.options.jobs)
               if not isinstance(result, Failure) for kernel in result]
    rows = [row_of(f"{name}, vec4 shaders", run_shaders(lab, chip),
                   POPULAR_VLIW5_SHARE if name == "VLIW5" else None)
            for name, chip in CHIPS.items()]
    rows += [row_of(f"{name}, applications", [kernel[chip] for kernel in kernels], None)
             for name, chip in CHIPS.items() if kernels]
    yield Figure("slots", "How full each ALU issue is", "% of slots", rows,
                 ["slots", "lanes active", "kernels"])
