#!/usr/bin/env python3
"""Compiles real kernels with -g, and holds the DWARF against LLVM's tools.

The code must be that of the stripped module. llvm-dwarfdump must accept every form of output, and
llvm-symbolizer must find the same frames in each. Each of our stores, atomics and barriers must
have the frames of one in the IR, and most must have frames that llc gives to an instruction.
"""

from __future__ import annotations

import argparse
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import corpus
import harness
import modules
from code_object import CodeObject, byte_differences
from harness import Workspace
from toolchain import TRIPLE, Command, Failure, Target, compile_command, llvm_tool, run

Frame = tuple[str, str, int, int]  # The function, the file, the line and the column.
Stack = tuple[Frame, ...]  # From the innermost.
Listing = dict[tuple[str, int], tuple[str, Stack]]  # By symbol and offset: the mnemonic.

# Both compilers keep these where the IR has them.
LANDMARK = re.compile(r"s_barrier|(global|flat|image)_(store|atomic)|ds_(write|store)")
PADDING = ("s_nop", "s_code_end")
# Where it joins neighbouring stores, llc keeps the last one's line or none, and gputd the first's.
LEAST_SHARE_OF_LANDMARKS = 0.8


def frame_of(found: dict[str, Any]) -> Frame:
    """A row of line 0 keeps the file, and in llc's objects the column, of the row before."""
    if not found["Line"]:
        return found["FunctionName"], "", 0, 0
    return found["FunctionName"], found["FileName"], found["Line"], found["Column"]


def symbolize(work: Workspace, loadable: Path) -> Listing:
    instructions, symbol, start = [], "", 0
    for line in run([llvm_tool("llvm-objdump"), "-d", loadable]).splitlines():
        if label := re.fullmatch(r"([0-9a-f]+) <(.*)>:", line):
            symbol, start = label[2], int(label[1], 16)
        elif (found := re.match(r"\t(\w+).*// ([0-9A-F]+):", line)) and found[1] not in PADDING:
            instructions.append((symbol, start, int(found[2], 16), found[1]))
    addresses = work / "addresses"
    addresses.write_text("".join(f"{address:#x}\n" for _, _, address, _ in instructions))
    answers = run(["sh", "-c", '"$0" --inlines --no-demangle --output-style=JSON -e "$1" <"$2"',
                   llvm_tool("llvm-symbolizer"), loadable, addresses]).splitlines()
    stacks = [tuple(map(frame_of, json.loads(answer)["Symbol"])) for answer in answers]
    return {(symbol, address - start): (mnemonic, stack)
            for (symbol, start, address, mnemonic), stack in zip(instructions, stacks, strict=True)}


def rows_of(relocatable: Path) -> list[str]:
    table = run([llvm_tool("llvm-dwarfdump"), "--debug-line", relocatable])
    return sorted(re.findall(r"^0x.*", table, re.M))


def link(work: Workspace, relocatable: Path) -> Path:
    loadable = work / f"{relocatable.stem}-linked.hsaco"
    work.run([llvm_tool("ld.lld"), "-shared", "--fatal-warnings", relocatable, "-o", loadable])
    return loadable


def check_code(work: Workspace, module: Path, target: Target, ours: Command) -> None:
    strip: Command = [llvm_tool("opt"), "-strip-debug", module, "-o", work / "plain.bc"]
    plain = compile_command("gputd", target, work / "plain.bc", work / "plain.o", verify=False)
    work.run(strip)
    work.run(plain, strip)
    with_lines, without = CodeObject(work / "ours.o"), CodeObject(work / "plain.o")
    for name in sorted(with_lines.loaded_sections().keys() | without.loaded_sections().keys()):
        for difference in byte_differences(name, with_lines.section(name).data,
                                           without.section(name).data):
            raise work.failure(f"without debug information, {difference}", ours, strip, plain)


def check_forms(work: Workspace, target: Target, commands: list[Command]) -> Listing:
    """Returns the frames, once all forms have agreed on them."""
    assemble: Command = [llvm_tool("llvm-mc"), f"-triple={TRIPLE}", *target.flags, "-filetype=obj",
                         "--fatal-warnings", work / "ours.s", "-o", work / "mc.o"]
    work.run(assemble, *commands)
    linked = [link(work, work / "ours.o"), link(work, work / "mc.o")]
    work.run([llvm_tool("llvm-dwarfdump"), "--verify", work / "ours.o", work / "mc.o",
              work / "ours.hsaco", *linked], *commands, assemble)
    if rows_of(work / "ours.o") != rows_of(work / "mc.o"):
        raise work.failure("llvm-mc makes other rows of the assembly", *commands, assemble)
    ours = symbolize(work, work / "ours.hsaco")
    for path in linked:
        # A loadable object leaves out the hidden functions that nothing calls.
        if not ours or not ours.items() <= symbolize(work, path).items():
            raise work.failure(f"{path.name} has other frames than ours.hsaco", *commands, assemble)
    return ours


def positions_in_ir(text: str) -> set[tuple[tuple[int, int], ...]]:
    """The lines and columns of each instruction that may be a landmark, out to any frame."""
    nodes = dict(re.findall(r"^(!\d+) = (?:distinct )?!DILocation\((.*)\)", text, re.M))
    found = set()
    for node in set(re.findall(r" (?:store|atomicrmw|cmpxchg|call) .*!dbg (!\d+)", text)):
        positions: list[tuple[int, int]] = []
        while node:
            fields = dict(re.findall(r"(\w+): ([!\w]+)", nodes[node]))
            line = int(fields["line"])
            positions.append((line, int(fields.get("column", 0)) if line else 0))
            found.add(tuple(positions))
            node = fields.get("inlinedAt")
    return found


def check_landmarks(work: Workspace, text: str, stacks: set[Stack]) -> None:
    """A store that has no location in the IR takes a neighbour's, so nothing can be said."""
    if re.search(r"^  store (?!.*!dbg).*, ptr addrspace\([13]\) ", text, re.M):
        return
    in_ir = positions_in_ir(text)
    for stack in sorted(stacks):
        if tuple(frame[2:] for frame in stack) not in in_ir:
            raise work.failure(f"no store, atomic or call of the IR is at {stack}")


def count_landmarks(work: Workspace, module: Path, target: Target,
                    ours: Listing) -> tuple[int, int]:
    """Those that llc agrees on, and all. LLVM inlines every call, so its stacks may be longer."""
    inlined = modules.with_calls_inlined(module)
    stacks = {stack for mnemonic, stack in ours.values() if LANDMARK.match(mnemonic)}
    check_landmarks(work, modules.text_of(inlined), stacks)
    theirs = symbolize(work, link(work, corpus.reference_object(inlined, target)))
    known = {stack[:length] for _, stack in theirs.values() for length in range(1, len(stack) + 1)}
    return len(stacks & known), len(stacks)


def check_module(work: Workspace, module: Path, target: Target) -> tuple[int, int]:
    commands = [compile_command("gputd", target, module, work / f"ours{suffix}", verify=False)
                for suffix in (".o", ".s", ".hsaco")]
    for command in commands:
        work.run(command)
    check_code(work, module, target, commands[0])
    return count_landmarks(work, module, target, check_forms(work, target, commands))


def check_source(source: corpus.Source, target: Target,
                 options: argparse.Namespace) -> tuple[int, int] | str:
    flag = "-gline-tables-only" if options.line_tables_only else "-g"
    source = replace(source, name=f"debug{flag}/{source.name}", options=[*source.options, flag])
    module = modules.load(source, target, options.device_library)
    if not module.kernels:
        return "the target can run none of its kernels"
    with Workspace("debug_info", target, source.name.replace("/", "-")) as work:
        return check_module(work, module.path, target)


def check_target(sources: list[corpus.Source], target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("debug_info", target, "gputd", options.verbose)
    agreed = total = 0
    for source, result in harness.run_all(lambda source: check_source(source, target, options),
                                          sources, options.jobs):
        if isinstance(result, tuple):
            agreed, total = agreed + result[0], total + result[1]
            if options.verbose and result[0] < result[1]:
                print(f"{source.name}: llc agrees on {result[0]} of {result[1]} landmarks")
        tally.add(source.name, None if isinstance(result, tuple) else result)
    if not total or agreed < LEAST_SHARE_OF_LANDMARKS * total:
        tally.add("all", Failure("too few landmarks have llc's frames"))
    print(f"{agreed} of {total} stores, atomics and barriers have llc's frames")
    return tally.report("modules")


def main() -> int:
    parser = harness.argument_parser(__doc__)
    corpus.add_suite_option(parser, list(corpus.SUITES))
    harness.add_every_option(parser)
    parser.add_argument("--line-tables-only", action="store_true", help="instead of -g")
    options = harness.parse_options(parser)
    sources = corpus.sources(options.suite or corpus.APPLICATIONS, options.filter)[::options.every]
    return int(not all([check_target(sources, target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
