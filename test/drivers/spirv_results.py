#!/usr/bin/env python3
"""Runs real shaders on lavapipe and in the simulator, on the same inputs, and compares buffers.

A shader counts if some launch changes a buffer, and lavapipe gives the same at two subgroup sizes.
Integers must then be equal, and floats close; see spirv_contents.Comparison. A launch that differs
is dropped only if the simulator finds a race, or if the difference goes once undefined values are
zeros.
"""

from __future__ import annotations

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import Callable, Iterator

import dispatches
import harness
import spirv_corpus
import spirv_patches
from dispatches import Buffers, Dispatch, Simulation, on_lavapipe
from harness import Workspace
from spirv_contents import Comparison
from spirv_corpus import Shader
from spirv_launches import Launch, launches
from spirv_layouts import ADDRESS, Reflection
from toolchain import Failure, Target

SUITES = ["ggml-real", "glslang", "spirv-cross"]  # ggml's own default constants are not usable.
TARGETS = ["gfx900", "gfx1030", "gfx1100", "gfx1201"]
REQUIRED = 300  # Of the whole corpus.
ENOUGH_LAUNCHES = 2
MAX_STEPS = 2_000_000
TOLERANCE, HALF_TOLERANCE = 1e-4, 2e-2
FLOAT16, SHADER_CLOCK, COOPERATIVE_MATRICES = 9, 5055, {5357, 6022}
SUBGROUPS = set(range(61, 69))
RACE = "a race$|scalar cache may be stale"
# What a shader may do when its inputs are made up.
BAD_INPUTS = {"step limit": "it runs too long", "outside|out of bounds|which has": "it leaves its "
              "memory", "barrier": "its barriers diverge"}

Outcome = Failure | str | None


class Judge:
    """What lavapipe makes of a launch."""

    def __init__(self, launch: Launch, work: Workspace, options: argparse.Namespace):
        self.launch, self.work, self.options = launch, work, options
        module = launch.dispatch.module.read_bytes()
        tolerance = HALF_TOLERANCE if FLOAT16 in spirv_patches.capabilities(module) else TOLERANCE
        self.comparisons = {
            name: Comparison(launch.views[name], launch.dispatch.buffers[name], after, tolerance)
            for name, after in on_lavapipe(launch.dispatch, work, options.tools.lavapipe()).items()}

    def difference(self, results: Buffers) -> str | None:
        return next((f"in {name}, {found}" for name, comparison in self.comparisons.items()
                     if (found := comparison.difference(results[name]))), None)

    def objection(self) -> str | None:
        if not any(comparison.is_telling for comparison in self.comparisons.values()):
            return "it writes nothing, or only zeros"
        narrow = [*self.options.tools.lavapipe(), "LP_NATIVE_VECTOR_WIDTH=128"]
        if self.difference(on_lavapipe(self.launch.dispatch, self.work, narrow)):
            return "lavapipe's result changes with the subgroup size: it depends on that, or races"
        return None

    def patched(self, patch: Callable[[bytes], bytes]) -> Dispatch:
        dispatch, path = self.launch.dispatch, self.work / f"{patch.__name__}.spv"
        path.write_bytes(patch(dispatch.module.read_bytes()))
        return replace(dispatch, module=path)

    def compare(self, target: Target, *allowed: str) -> Failure | None:
        dispatch = self.launch.dispatch
        if self.options.plant_fault:
            dispatch = self.patched(spirv_patches.with_fault)
        simulation = Simulation(dispatch, target, self.work, str(target))
        try:
            results = simulation.run(f"--max-steps={MAX_STEPS}",
                                     *(f"--allow={check}" for check in allowed))
        except Failure as failure:
            return failure
        difference = self.difference(results)
        return simulation.failure(f"wrong result: {difference}") if difference else None

    def check(self, target: Target) -> Outcome:
        failure = self.compare(target)
        if re.search(RACE, str(failure)):
            return "it races" if self.compare(target, "races") else None
        if not failure or str(failure).startswith("gputd compile"):
            return failure
        for pattern, reason in BAD_INPUTS.items():
            if re.search(pattern, str(failure)) and (not self.launch.is_real or "step" in pattern):
                return reason
        return "it uses undefined values" if self.agrees_when_defined(target) else failure

    def agrees_when_defined(self, target: Target) -> bool:
        if self.options.plant_fault:
            return False
        defined = self.patched(spirv_patches.without_undefined_values)
        try:
            return not Judge(replace(self.launch, dispatch=defined), self.work,
                             self.options).compare(target)
        except Failure:
            return False


def reflect(shader: Shader) -> Reflection | str:
    """A string says why the shader cannot be compared."""
    capabilities = spirv_patches.capabilities(shader.path.read_bytes())
    if capabilities & COOPERATIVE_MATRICES:
        return "lavapipe has no cooperative matrices"
    if SHADER_CLOCK in capabilities:
        return "it reads the clock"
    try:
        reflection = Reflection(shader.path)
        blocks = [block for views in reflection.buffers().values() for block in views]
    except (Failure, KeyError):
        return "spirv-cross cannot reflect it"
    if any(field.letter == ADDRESS for block in blocks for field in block.fields + block.element):
        return "its buffers hold addresses"
    return "it binds images" if reflection.has_images else reflection


def judges(shader: Shader, work: Workspace, options: argparse.Namespace) -> Iterator[Judge | str]:
    reflection = reflect(shader)
    if isinstance(reflection, str):
        yield reflection
        return
    for launch in launches(shader, reflection):
        try:
            judge = Judge(launch, work, options)
            yield judge.objection() or judge
        except Failure as failure:
            if not re.search("killed by signal|create_pipeline|cannot reflect", str(failure)):
                raise
            yield "lavapipe refuses it, crashes or takes too long"


def with_wave_size(target: Target, shader: Shader) -> Target | str:
    """Where ggml requires no size, its constants are still made for the 64 lanes of RADV."""
    is_bound = SUBGROUPS & spirv_patches.capabilities(shader.path.read_bytes())
    if not is_bound or not shader.name.startswith("ggml"):
        return target
    if shader.wave_size == 32:
        return "it requires waves of 32" if target.is_wave64 else target
    return target if target.is_wave64 else replace(target, mattr="+wavefrontsize64")


def check_shader(shader: Shader, options: argparse.Namespace) -> list[Outcome]:
    """For each target. All stop at one's failure, so that the files which show it stay."""
    found: list[list[Outcome]] = []
    chips = [with_wave_size(target, shader) for target in options.targets]
    with Workspace("spirv-results", shader.name.replace("/", "-")) as work:
        for judge in judges(shader, work, options):
            found.append([judge if isinstance(judge, str) else
                          chip if isinstance(chip, str) else judge.check(chip) for chip in chips])
            work.failed = any(isinstance(outcome, Failure) for outcome in found[-1])
            enough = 1 if isinstance(judge, Judge) and judge.launch.is_real else ENOUGH_LAUNCHES
            if work.failed or sum(None in row for row in found) >= enough:
                break
    return [outcomes[-1] if isinstance(outcomes[-1], Failure) else
            None if None in outcomes else outcomes[0] for outcomes in zip(*found)]


def chosen_shaders(options: argparse.Namespace) -> list[Shader]:
    if options.modules:
        return [Shader(path.stem, path, 0) for path in options.modules]
    return [shader for suite in options.suite or SUITES
            for shader in spirv_corpus.chosen(suite, options.filter, options.every)]


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False, default_targets=TARGETS)
    parser.add_argument("modules", nargs="*", type=Path, help="instead of the corpus")
    parser.add_argument("--plant-fault", action="store_true",
                        help="change one operation in what gputd gets, so the check must fail")
    spirv_corpus.add_options(parser)
    dispatches.add_tools_option(parser)
    options = harness.parse_options(parser)
    tallies = [harness.Tally("spirv_results", target, "gputd", options.verbose)
               for target in options.targets]
    for shader, result in harness.run_all(lambda shader: check_shader(shader, options),
                                          chosen_shaders(options), options.jobs):
        outcomes: list[Outcome] = [result] * len(tallies) if isinstance(result, Failure) else result
        for tally, outcome in zip(tallies, outcomes):
            tally.add(shader.name, outcome)
        if options.verbose and isinstance(outcomes[0], str):
            print(f"NOT RUN {shader.name}: {outcomes[0]}")
    passed = all([tally.report("shaders") for tally in tallies])
    is_whole = not (options.modules or options.suite or options.filter or options.every > 1)
    if is_whole and min(tally.passed for tally in tallies) < REQUIRED:
        raise Failure(f"at least {REQUIRED} shaders must agree on each target")
    return int(not passed)


if __name__ == "__main__":
    harness.run_main(main)
