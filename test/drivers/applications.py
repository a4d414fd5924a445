#!/usr/bin/env python3
"""Compiles real kernels, and holds the output against llvm-mc, ld.lld and llc.

llvm-mc must assemble our assembly to our object. ld.lld must link that object, to what we write as
a loadable one. The metadata that a runtime launches a kernel by must be llc's.
A modelled target's listing must pass the rule checker.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Iterator

import corpus
import harness
import modules
from code_object import (CodeObject, Metadata, link_differences, read_kernels,
                         relocatable_differences)
from harness import Workspace
from toolchain import TRIPLE, Command, Failure, Target, compile_command, llvm_tool

LAUNCH_KEYS = [".symbol", ".kernarg_segment_size", ".kernarg_segment_align", ".language",
               ".language_version", ".max_flat_workgroup_size", ".reqd_workgroup_size",
               ".uniform_work_group_size", ".wavefront_size", ".workgroup_processor_mode"]


def kernel_differences(ours: Metadata, theirs: Metadata) -> Iterator[str]:
    for our_arg, their_arg in zip(ours[".args"], theirs[".args"]):
        for key in sorted(our_arg.keys() | their_arg.keys(), reverse=True):
            if our_arg.get(key) != their_arg.get(key):
                yield f"an argument's {key} is {our_arg.get(key)}, not {their_arg.get(key)}"
    if len(ours[".args"]) != len(theirs[".args"]):
        yield f"{len(ours['.args'])} arguments, not {len(theirs['.args'])}"
    for key in LAUNCH_KEYS:
        if ours.get(key) != theirs.get(key):
            yield f"{key} is {ours.get(key)}, not {theirs.get(key)}"


def metadata_differences(our_object: Path, their_object: Path) -> Iterator[str]:
    ours, theirs = read_kernels(our_object), read_kernels(their_object)
    for name in sorted(ours.keys() ^ theirs.keys()):
        yield f"only one has kernel '{name}'"
    for name in sorted(ours.keys() & theirs.keys()):
        for difference in kernel_differences(ours[name], theirs[name]):
            yield f"kernel '{name}': {difference}"


def check_outputs(work: Workspace, target: Target, commands: dict[str, Command]) -> None:
    """`commands` write ours.s, ours.o and ours.hsaco."""
    def expect_none(what: str, differences: Iterator[str], *shown: Command) -> None:
        if difference := next(differences, None):
            raise work.failure(f"{what}: {difference}", *shown)

    assemble: Command = [llvm_tool("llvm-mc"), f"-triple={TRIPLE}", *target.flags, "-filetype=obj",
                         "--fatal-warnings", work / "ours.s", "-o", work / "mc.o"]
    link: Command = [llvm_tool("ld.lld"), "-shared", "--fatal-warnings", "--no-undefined",
                     work / "ours.o", "-o", work / "lld.hsaco"]
    for command in commands.values():
        work.run(command)
    work.run(assemble, commands[".s"])
    work.run(link, commands[".o"])
    ours, assembled, loadable, linked = (
        CodeObject(work / name) for name in ("ours.o", "mc.o", "ours.hsaco", "lld.hsaco"))
    expect_none("against llvm-mc", relocatable_differences(ours, assembled),
                commands[".s"], assemble, commands[".o"])
    expect_none("after ld.lld", link_differences(linked, ours), commands[".o"], link)
    expect_none("the loadable object", link_differences(loadable, ours),
                commands[".o"], commands[".hsaco"])
    if loadable.named_symbols(".dynsym") != linked.named_symbols(".dynsym"):
        raise work.failure("the loadable object exports other symbols than ld.lld's",
                           commands[".hsaco"], link)


def check_module(work: Workspace, module: Path, target: Target) -> None:
    if target.is_modelled:
        work.run(compile_command("gputd", target, module, work / "ours.s"))
        return
    commands = {suffix: compile_command("gputd", target, module, work / f"ours{suffix}")
                for suffix in (".o", ".s", ".hsaco")}
    check_outputs(work, target, commands)
    theirs = corpus.reference_object(module, target)
    if difference := next(metadata_differences(work / "ours.o", theirs), None):
        raise work.failure(f"against llc's metadata: {difference}", commands[".o"],
                           [llvm_tool("llvm-readelf"), "--notes", work / "ours.o", theirs])


def check_source(source: corpus.Source, target: Target,
                 library: Path | None) -> tuple[modules.Module, Failure | None]:
    module = modules.load(source, target, library)
    try:
        if module.kernels:
            with Workspace("applications", target, source.name.replace("/", "-")) as work:
                check_module(work, module.path, target)
    except Failure as failure:
        return module, failure
    return module, None


def check_target(sources: list[corpus.Source], target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("applications", target, "gputd", options.verbose)
    for source, result in harness.run_all(
            lambda source: check_source(source, target, options.device_library),
            sources, options.jobs):
        if isinstance(result, Failure):
            tally.add(source.name, result)
            continue
        module, failure = result
        tally.add(source.name, failure, len(module.kernels))
        for reason in module.left_out.values():
            tally.add(source.name, reason)
    return tally.report("kernels")


def main() -> int:
    parser = harness.argument_parser(__doc__)
    corpus.add_suite_option(parser, list(corpus.SUITES))
    harness.add_every_option(parser)
    options = harness.parse_options(parser)
    sources = corpus.sources(options.suite or corpus.APPLICATIONS, options.filter)[::options.every]
    return int(not all([check_target(sources, target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
