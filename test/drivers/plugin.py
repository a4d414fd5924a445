#!/usr/bin/env python3
"""Takes real kernels through the LLVM plugin, in strict mode.

As the back end, Clang must go from OpenCL C to a linked code object with the resources that
gputd-llc reports. As the scheduler, llc must pass its own machine verifier.
"""

from __future__ import annotations

import argparse

import corpus
import harness
import modules
from code_object import read_kernels
from harness import Workspace
from toolchain import (SCHEDULER, THROUGH_PLUGIN, Command, Failure, Target, clang_command,
                       compile_command)

KEYS = [".vgpr_count", ".sgpr_count", ".group_segment_fixed_size", ".private_segment_fixed_size"]


def check_backend(work: Workspace, source: corpus.Source, target: Target,
                  options: argparse.Namespace) -> str | None:
    module = modules.load(source, target, options.device_library)
    if module.left_out:
        return "the chip lacks the hardware for some of the file's kernels"
    clang: Command = [
        *clang_command(target, options.device_library, source.options, THROUGH_PLUGIN),
        source.path, "-o", work / "clang.hsaco"]
    alone = compile_command("gputd", target, module.path, work / "alone.o", verify=False)
    work.run(clang)
    work.run(alone)
    linked, expected = ({name: [kernel[key] for key in KEYS] for name, kernel in kernels.items()}
                        for kernels in map(read_kernels, (work / "clang.hsaco", work / "alone.o")))
    if linked != expected:
        raise work.failure("the kernels differ from gputd-llc's", clang, alone)
    return None


def check_scheduler(work: Workspace, source: corpus.Source, target: Target,
                    options: argparse.Namespace) -> str | None:
    module = modules.load(source, target, options.device_library)
    if not module.kernels:
        return "the chip lacks the hardware for all of the file's kernels"
    work.run(compile_command(SCHEDULER, target, module.path, work / "scheduled.o"))
    return None


ROLES = {"backend": check_backend, "scheduler": check_scheduler}


def check_role(role: str, sources: list[corpus.Source], target: Target,
               options: argparse.Namespace) -> bool:
    def check(source: corpus.Source) -> Failure | str | None:
        with Workspace("plugin", target, role, source.name.replace("/", "-")) as work:
            return ROLES[role](work, source, target, options)

    tally = harness.Tally("plugin", target, role, options.verbose)
    for source, outcome in harness.run_all(check, sources, options.jobs):
        tally.add(source.name, outcome)
    return tally.report("files")


def main() -> int:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--role", action="append", choices=ROLES, help="(default: both)")
    corpus.add_suite_option(parser, list(corpus.SUITES))
    harness.add_every_option(parser)
    options = harness.parse_options(parser)
    sources = corpus.sources(options.suite or corpus.APPLICATIONS, options.filter)[::options.every]
    return int(not all([check_role(role, sources, target, options)
                        for role in options.role or ROLES for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
