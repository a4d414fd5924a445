#!/usr/bin/env python3
"""Runs the benchmark's HIP, rocPRIM and ggml kernels from our code and from llc's.

Every rounding is pinned, so memory must end the same in each bit. A difference is excused only if
the generated launch races in llc's code too. A kernel that adds floats atomically is left out.
"""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path

import corpus
import harness
import modules
import workloads
from code_object import Metadata, read_kernels
from harness import Workspace
from toolchain import Failure, Target, compile_command, run
from workloads import Launch, Maker, Workload

SUITES = ["hip", "rocprim", "ggml"]
Outcome = tuple[str, Failure | str | None]

# Any NaN may stand for any other.
QUIET_NAN = 0x7FC00000


def without_nan_bits(data: bytes) -> list[int]:
    words = memoryview(data + bytes(-len(data) % 4)).cast("I")
    return [QUIET_NAN if word & QUIET_NAN == QUIET_NAN and word >> 16 != 0xFFFF else word
            for word in words]


def memory_after(program: Path, kernel: str, launch: Launch, work: Workspace,
                 slowness: int) -> list[list[int]]:
    saved = {index: work / f"{program.stem}.{index}" for index, argument in
             enumerate(launch.arguments) if re.match("seeded|file|zeros", argument)}
    run([*launch.command(program, kernel, slowness), "--threads", "1",
         *(word for index, path in saved.items() for word in ("--save", f"{index}:{path}"))])
    return [without_nan_bits(path.read_bytes()) for path in saved.values()]


def has_race(program: Path, kernel: str, launch: Launch) -> bool:
    command = launch.command(program, kernel, 2)
    at = command.index("races")
    try:
        run([*command[:at - 1], *command[at + 1:]])
    except Failure as failure:
        return str(failure).endswith("a race")
    return False


def check_kernel(module: Path, kernel: Metadata, workload: Workload, target: Target,
                 work: Workspace) -> Failure | str | None:
    name, reference = kernel[".name"], corpus.llc_object(module, target, "-O3")
    for launch in workload.launches(kernel):
        try:
            theirs = memory_after(reference, name, launch, work, 2)
        except Failure:
            continue
        try:
            if memory_after(work / "ours.o", name, launch, work, 10) == theirs:
                return None
        except Failure as failure:
            return work.failure(str(failure), *failure.commands)
        if not has_race(reference, name, launch):
            return work.failure("wrong result", launch.command(work / "ours.o", name))
    return "no launch suits the kernel"


def check_workload(workload: Workload, target: Target) -> list[Outcome]:
    if "atomicrmw fadd" in modules.text_of(workload.module):
        return [(workload.name, "the order of its atomic sums is free")]
    module = modules.without_float_freedom(workload.module)
    with Workspace("workload-results", target, module.stem) as work:
        work.run(compile_command("gputd", target, module, work / "ours.o"))
        return [(f"{workload.name}: {name}", check_kernel(module, kernel, workload, target, work))
                for name, kernel in read_kernels(corpus.llc_object(module, target, "-O3")).items()]


def check_file(target: Target, named: tuple[str, Maker]) -> list[Outcome]:
    return [outcome for workload in named[1]() for outcome in check_workload(workload, target)]


def main() -> int:
    parser = harness.argument_parser(__doc__)
    corpus.add_suite_option(parser, SUITES)
    options = harness.parse_options(parser)
    passed = True
    for target in options.targets:
        tally = harness.Tally("workload_results", target, "gputd", options.verbose)
        files = [each for suite in options.suite or SUITES
                 for each in workloads.makers(suite, target, options.device_library)
                 if re.search(options.filter or "", each[0])]
        for (file, _), result in harness.run_all(partial(check_file, target), files, options.jobs):
            for name, outcome in [(file, result)] if isinstance(result, Failure) else result:
                tally.add(name, outcome)
        passed &= tally.report("kernels")
    return int(not passed)


if __name__ == "__main__":
    harness.run_main(main)
