#!/usr/bin/env python3
"""Compiles ggml's HIP kernels and rocPRIM's device algorithms through the plugin, in strict mode.

Each file is compiled with -g and without. The code must be the same, and llvm-dwarfdump must accept
the DWARF. The kernels of hip_launches.py must then give what llc's code gives: floats nearly, and
exactly once every rounding is pinned.
"""

from __future__ import annotations

import argparse
import math
import struct
from pathlib import Path

import corpus
import harness
import hip_sources
import modules
from code_object import CodeObject, byte_differences, read_kernels
from corpus import Source
from harness import Workspace
from hip_launches import Launch, find_kernel, launches
from toolchain import PLUGIN, Command, Target, launch_command, llvm_tool

LDS_BYTES = 65536
# Of the largest result. Some kernels add up in halves, and may fuse a multiplication or not.
TOLERANCE = 1e-2


def plugin_command(target: Target, module: Path, output: Path, verify: bool) -> Command:
    return [llvm_tool("llc"), "-load-pass-plugin", PLUGIN, "-gputd-strict", *target.flags,
            *["-gputd-verify"] * verify, "-filetype=obj", module, "-o", output]


def compile_both_ways(work: Workspace, module: Path, target: Target) -> Path:
    """Returns the module without its debug information."""
    plain = corpus.make(module.with_suffix(".plain.bc"), module,
                        lambda output: [llvm_tool("opt"), "-strip-debug", module, "-o", output])
    commands = [plugin_command(target, plain, work / "plain.o", verify=True),
                plugin_command(target, module, work / "debug.o", verify=False)]
    for command in commands:
        work.run(command)
    work.run([llvm_tool("llvm-dwarfdump"), "--verify", work / "debug.o"], commands[1])
    without, with_lines = CodeObject(work / "plain.o"), CodeObject(work / "debug.o")
    for name in sorted(with_lines.loaded_sections().keys() | without.loaded_sections().keys()):
        for difference in byte_differences(name, with_lines.section(name).data,
                                           without.section(name).data):
            raise work.failure(f"with debug information, {difference}", *commands)
    return plain


def results_of(work: Workspace, program: Path, compiler: str, name: str,
               launch: Launch) -> tuple[list[float], Command]:
    kernel, prefix = read_kernels(program)[name], corpus.digest(name)[:8]
    arguments = []
    for index, argument in enumerate(launch.arguments):
        if isinstance(argument, bytes):
            (work / f"{prefix}.{index}").write_bytes(argument)
            argument = f"file:{work / prefix}.{index}"
        arguments.append(argument)
    size = launch.workgroup_size(kernel[".max_flat_workgroup_size"], kernel[".wavefront_size"])
    output = work / f"{prefix}.{compiler}"
    command = launch_command(program, name, size, size, arguments,
                             {launch.output: output}, compiler)
    if launch.has_dynamic_lds:
        command += ["--dynamic-lds", str(LDS_BYTES - kernel[".group_segment_fixed_size"])]
    work.run(command)
    return [value for value, in struct.iter_unpack(launch.element, output.read_bytes())], command


def compare(work: Workspace, program: Path, reference: Path, name: str, launch: Launch,
            tolerance: float) -> None:
    theirs, their_command = results_of(work, reference, "llc", name, launch)
    if not any(theirs) or not all(map(math.isfinite, theirs)):
        raise work.failure("llc's code gives no useful result", their_command)
    ours, our_command = results_of(work, program, "gputd", name, launch)
    margin = tolerance * max(map(abs, theirs))
    for index, (our, their) in enumerate(zip(ours, theirs, strict=True)):
        if not abs(our - their) <= margin:
            raise work.failure(f"element {index} is {our}, and {their} from llc's code",
                               our_command, their_command)


def check_launch(work: Workspace, module: Path, target: Target, name: str, launch: Launch) -> None:
    alone = modules.only(module, [name], corpus.digest(name)[:8])
    has_floats = launch.element == "f"
    compare(work, work / "plain.o", corpus.llc_object(alone, target), name, launch,
            TOLERANCE if has_floats else 0)
    if has_floats:
        pinned = modules.without_float_freedom(alone)
        work.run(plugin_command(target, pinned, work / "pinned.o", verify=False))
        compare(work, work / "pinned.o", corpus.llc_object(pinned, target), name, launch, 0)


def check_source(source: Source, target: Target, own: list[Launch]) -> int:
    """Returns the number of kernels."""
    module = hip_sources.bitcode(source, target)
    with Workspace("hip_libraries", target, source.name.replace("/", "-")) as work:
        plain = compile_both_ways(work, module, target)
        kernels = list(read_kernels(work / "plain.o"))
        for launch in own:
            check_launch(work, plain, target, find_kernel(kernels, launch.kernel), launch)
        return len(kernels)


def check_target(sources: list[Source], target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("hip_libraries", target, "gputd", options.verbose)
    every = list(launches())
    own = {source.name: [launch for launch in every if launch.source == source.name]
           for source in sources}
    compiled = launched = 0
    for source, result in harness.run_all(
            lambda source: check_source(source, target, own[source.name]), sources, options.jobs):
        if isinstance(result, int):
            compiled, launched = compiled + result, launched + len(own[source.name])
        tally.add(source.name, None if isinstance(result, int) else result)
    print(f"{compiled} kernels compile, and {launched} of them ran and agree with llc's")
    return tally.report("files")


def main() -> int:
    options = harness.parse_options(hip_sources.argument_parser(__doc__))
    sources = hip_sources.sources(options)
    return int(not all([check_target(sources, target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
