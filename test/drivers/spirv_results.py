#!/usr/bin/env python3
"""Runs real shaders on lavapipe and in the simulator, on the same inputs, and compares buffers.

A shader counts if some launch changes a buffer, and lavapipe gives the same at two subgroup sizes.
Integers must then be equal, and floats close; see spirv_contents.Comparison. A launch that differs
is dropped only if the simulator finds a race, or if the difference goes once undefined values are
zeros. Where lavapipe cannot judge one of ggml's shaders, -O2 is held against -O0.
"""

from __future__ import annotations

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import Callable

import dispatches
import harness
import spirv_corpus
import spirv_patches
from dispatches import Buffers, Simulation, on_lavapipe
from harness import Workspace
from spirv_contents import Comparison
from spirv_corpus import Shader
from spirv_emulation import emulated_source
from spirv_launches import Launch, launches
from spirv_layouts import ADDRESS, Reflection
from toolchain import Failure, Target

SUITES = ["ggml-real", "glslang", "spirv-cross"]  # ggml's own default constants are not usable.
TARGETS = ["gfx900", "gfx1030", "gfx1100", "gfx1201"]
REQUIRED = 300  # Of the whole corpus.
ENOUGH_LAUNCHES = 2
STEP_LIMIT, SLOW_STEP_LIMIT = "--max-steps=2000000", "--max-steps=20000000"
TOLERANCE, HALF_TOLERANCE = 1e-4, 2e-2
# Capabilities.
HALVES, SUBGROUPS, SHADER_CLOCK = {9, 4433}, set(range(61, 69)), 5055
COOPERATIVE_MATRICES = {5357, 6022}
# In gputd's messages.
RACE = "a race$|scalar cache may be stale"
BAD_INPUTS = "outside|out of bounds|which has|barrier"
BEYOND_THE_CHIP = "step limit|gputd compile.*cooperative"
IDLE = "it writes nothing, or only zeros"

Outcome = Failure | str | None


def patched(launch: Launch, patch: Callable[[bytes], bytes], work: Workspace) -> Launch:
    path = work / f"{patch.__name__}.spv"
    path.write_bytes(patch(launch.dispatch.module.read_bytes()))
    return replace(launch, dispatch=replace(launch.dispatch, module=path))


class Expected:
    """What a judge made of a launch."""

    def __init__(self, launch: Launch, results: Buffers):
        self.launch = launch
        capabilities = spirv_patches.capabilities(launch.dispatch.module.read_bytes())
        tolerance = HALF_TOLERANCE if capabilities & HALVES else TOLERANCE
        self.comparisons = {
            name: Comparison(launch.views[name], launch.dispatch.buffers[name], after, tolerance)
            for name, after in results.items()}
        self.is_telling = any(each.is_telling for each in self.comparisons.values())

    def difference(self, results: Buffers) -> str | None:
        return next((f"in {name}, {found}" for name, comparison in self.comparisons.items()
                     if (found := comparison.difference(results[name]))), None)


class Check:
    """One shader's."""

    def __init__(self, work: Workspace, options: argparse.Namespace):
        self.work, self.options = work, options

    def ask_lavapipe(self, launch: Launch) -> Expected | str:
        if spirv_patches.capabilities(launch.dispatch.module.read_bytes()) & COOPERATIVE_MATRICES:
            return "lavapipe has no cooperative matrices"
        lavapipe = self.options.tools.lavapipe()
        try:
            expected = Expected(launch, on_lavapipe(launch.dispatch, self.work, lavapipe))
            if not expected.is_telling:
                return IDLE
            narrow = on_lavapipe(launch.dispatch, self.work,
                                 [*lavapipe, "LP_NATIVE_VECTOR_WIDTH=128"])
        except Failure as failure:
            if not re.search("killed by signal|create_pipeline|cannot reflect", str(failure)):
                raise
            return "lavapipe refuses it, crashes or takes too long"
        if expected.difference(narrow):
            return "it depends on the subgroup size, or races within a subgroup"
        return expected

    def ask_emulation(self, launch: Launch, lanes: int) -> Expected | None:
        tools = self.options.tools
        try:
            if not (source := emulated_source(launch.dispatch.module, lanes, self.work)):
                return None
            dispatch = replace(launch.dispatch, module=tools.translate(source, self.work))
            expected = Expected(launch, on_lavapipe(dispatch, self.work, tools.lavapipe()))
        except Failure:
            return None
        return expected if expected.is_telling else None

    def compare(self, expected: Expected, target: Target, *more: str) -> Failure | None:
        launch = expected.launch
        if self.options.plant_fault:
            launch = patched(launch, spirv_patches.with_fault, self.work)
        simulation = Simulation(launch.dispatch, target, self.work, str(target))
        try:
            difference = expected.difference(simulation.run(STEP_LIMIT, *more))
        except Failure as failure:
            return failure
        return simulation.failure(f"wrong result: {difference}") if difference else None

    def against_lavapipe(self, expected: Expected, target: Target) -> Outcome:
        failure = self.compare(expected, target)
        if re.search(RACE, str(failure)):
            return "it races" if self.compare(expected, target, "--allow=races") else None
        if not failure or str(failure).startswith("gputd compile"):
            return failure
        if "step limit" in str(failure):
            return "it runs too long"
        if re.search(BAD_INPUTS, str(failure)) and not expected.launch.is_real:
            return "the generated inputs take it out of its memory, or past a barrier"
        return "it uses undefined values" if self.agrees_if_defined(expected, target) else failure

    def agrees_if_defined(self, expected: Expected, target: Target) -> bool:
        if self.options.plant_fault or expected.launch.is_real:
            return False
        defined = self.ask_lavapipe(
            patched(expected.launch, spirv_patches.without_undefined_values, self.work))
        return defined == IDLE or not isinstance(defined, str) and not self.compare(defined, target)

    def against_unoptimised(self, launch: Launch, target: Target, reason: str) -> Outcome:
        """This checks the middle end alone, so agreeing does not count as passing."""
        simulation = Simulation(launch.dispatch, target, self.work, f"{target}-O0", ["-O0"])
        try:
            expected = Expected(launch, simulation.run(SLOW_STEP_LIMIT, "--allow=races"))
        except Failure as failure:
            return reason if re.search(BEYOND_THE_CHIP, str(failure)) else failure
        if not expected.is_telling:
            return reason
        return (self.compare(expected, target, "--allow=races", SLOW_STEP_LIMIT)
                or f"{reason}, but -O2 agrees with -O0")

    def outcome(self, launch: Launch, expected: Expected | str, target: Target | str) -> Outcome:
        if isinstance(target, str):
            return target
        if not isinstance(expected, str):
            return self.against_lavapipe(expected, target)
        if launch.is_real and expected != IDLE:
            return self.against_unoptimised(launch, target, expected)
        return expected


def reflect(shader: Shader, work: Workspace) -> Reflection | str:
    """A string says why the shader cannot be compared."""
    if SHADER_CLOCK in spirv_patches.capabilities(shader.path.read_bytes()):
        return "it reads the clock"
    (work / "reflected.spv").write_bytes(spirv_patches.for_reflection(shader.path.read_bytes()))
    try:
        reflection = Reflection(work / "reflected.spv")
        blocks = [block for views in reflection.buffers().values() for block in views]
    except (Failure, KeyError):
        return "spirv-cross cannot reflect it"
    if any(field.letter == ADDRESS for block in blocks for field in block.fields + block.element):
        return "its buffers hold addresses"
    return "it binds images" if reflection.has_images else reflection


def assumed_lanes(shader: Shader) -> int:
    """Or 0. Where ggml requires no size, its constants are still made for RADV's 64 lanes."""
    has_subgroups = SUBGROUPS & spirv_patches.capabilities(shader.path.read_bytes())
    return shader.wave_size or 64 if has_subgroups and shader.name.startswith("ggml") else 0


def with_lanes(target: Target, lanes: int) -> Target | str:
    if lanes == 32 and target.is_wave64:
        return "it requires waves of 32"
    widens = lanes == 64 and not target.is_wave64
    return replace(target, mattr="+wavefrontsize64") if widens else target


def check_shader(shader: Shader, options: argparse.Namespace) -> list[Outcome]:
    """For each target. All stop at one's failure, so that the files which show it stay."""
    found: list[list[Outcome]] = []
    lanes = assumed_lanes(shader)
    chips = [with_lanes(target, lanes) for target in options.targets]
    with Workspace("spirv-results", shader.name.replace("/", "-")) as work:
        if isinstance(reflection := reflect(shader, work), str):
            return [reflection] * len(chips)
        check = Check(work, options)
        for launch in launches(shader, reflection):
            expected = lanes and check.ask_emulation(launch, lanes) or check.ask_lavapipe(launch)
            found.append([check.outcome(launch, expected, chip) for chip in chips])
            work.failed = any(isinstance(outcome, Failure) for outcome in found[-1])
            is_settled = (expected != IDLE and "it races" not in found[-1] if launch.is_real
                          else sum(None in row for row in found) == ENOUGH_LAUNCHES)
            if work.failed or is_settled or "lavapipe" in str(expected):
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
