#!/usr/bin/env python3
"""Compiles the corpus of SPIR-V.

gputd must compile each of ggml's shaders that RADV compiles for gfx1100, and 95% of the tests of
glslang and of SPIRV-Cross. It must refuse the others by name.
"""

from __future__ import annotations

import argparse
import re
from collections import defaultdict

import harness
import radv
import spirv_corpus
from harness import Workspace
from refusals import run_compiler
from spirv_corpus import Shader
from toolchain import Command, Failure, Target, our_tool

REQUIRED_SHARES = {"ggml": 1.0, "ggml-real": 1.0, "glslang": 0.95, "spirv-cross": 0.95}
NAMES_SHOWN = 3
ERROR = "gputd compile: error: "


def target_for(shader: Shader, target: Target) -> Target:
    """With the wave size that the shader's host requires, if the chip has a choice."""
    if not shader.wave_size or target.is_modelled or Target(target.mcpu).is_wave64:
        return target
    features = [each for each in target.mattr.split(",") if each and "wavefrontsize" not in each]
    return Target(target.mcpu, ",".join([*features, f"+wavefrontsize{shader.wave_size}"]))


def refusal_of(shader: Shader, target: Target, work: Workspace) -> str | None:
    """None if it compiles. Anything but a clean refusal is a failure."""
    command: Command = [our_tool("gputd"), "compile", *target.flags, "--verify", shader.path,
                        "-o", work / f"shader{target.program_suffix}"]
    message = run_compiler(command, work, ERROR)
    return message and message.removeprefix(ERROR).removeprefix(f"{shader.path}: ")


def kind_of(refusal: str) -> str:
    """The numbers of capabilities and opcodes tell causes apart, and other numbers do not."""
    return re.sub(r"(?<!capability )(?<!opcode )\b(0x[0-9a-f]+|\d+)\b", "N", refusal)[:160]


class Report:
    """One suite, on one target."""

    def __init__(self, suite: str, target: Target, options: argparse.Namespace):
        self.suite, self.target, self.options = suite, target, options
        self.tally = harness.Tally("spirv_suite", target, suite, options.verbose)
        self.refused: dict[Shader, str] = {}

    def compile(self, shader: Shader) -> str | None:
        with Workspace("spirv_suite", self.target, shader.name.replace("/", "-")) as work:
            return refusal_of(shader, target_for(shader, self.target), work)

    def leave_out(self, shaders: list[Shader], reason: str) -> None:
        for shader in shaders:
            del self.refused[shader]
            self.tally.add(shader.name, reason)

    def excuse(self) -> None:
        """Only a refusal is excused: no shader may crash the compiler."""
        if self.suite.startswith("ggml"):
            theirs = radv.recorded(list(self.refused), self.options.jobs)
            self.leave_out([shader for shader in self.refused if "failure" in theirs[shader.name]],
                           "RADV does not compile it either")

    def print_refusals(self) -> None:
        names = defaultdict(list)
        for shader, refusal in self.refused.items():
            names[kind_of(refusal)].append(shader.path.stem)
        for kind, alike in sorted(names.items(), key=lambda item: -len(item[1])):
            print(f"  {len(alike):5} refused: {kind}")
            print("       ", *(alike if self.options.verbose else alike[:NAMES_SHOWN]))

    def finish(self) -> bool:
        tally, required = self.tally, REQUIRED_SHARES[self.suite]
        counted = tally.applicable + len(self.refused)
        share = tally.passed / max(1, counted)
        print(f"{tally.title}: {tally.passed} of {counted} shaders compile, {share:.1%}")
        for label, counts in (("FAILED", tally.failed), ("left out", tally.skipped)):
            for reason, count in counts.most_common():
                print(f"  {count:5} {label}: {reason}")
        self.print_refusals()
        if share < required:
            print(f"  FAILED: at least {required:.0%} must compile")
        return share >= required and not tally.failed


def check_suite(suite: str, shaders: list[Shader], target: Target,
                options: argparse.Namespace) -> bool:
    report = Report(suite, target, options)
    for shader, result in harness.run_all(report.compile, shaders, options.jobs):
        if isinstance(result, str):
            report.refused[shader] = result
        else:
            report.tally.add(shader.name, result)
    report.excuse()
    return report.finish()


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False, default_targets=["gfx1100"])
    spirv_corpus.add_options(parser)
    options = harness.parse_options(parser)
    suites = {suite: spirv_corpus.chosen(suite, options.filter, options.every)
              for suite in options.suite or spirv_corpus.SUITES}
    passed = [check_suite(suite, shaders, target, options) for target in options.targets
              for suite, shaders in suites.items() if shaders or not options.filter]
    if not passed:
        raise Failure("nothing is selected")
    return int(not all(passed))


if __name__ == "__main__":
    harness.run_main(main)
