#!/usr/bin/env python3
"""Calls every amdgcn intrinsic that the manual lists, and holds the code against llc's.

Whatever llc compiles must compile, and llvm-mc must make the same object of it. Both compilers'
code must then leave the same memory. Where the simulator cannot run llc's, or the answer depends
on the code itself, ours must have the same special instructions.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import struct

import harness
import manual
from applications import check_outputs
from harness import Workspace
from intrinsic_calls import ROW_BYTES, ROWS, SLOT_BYTES, Signature, kernel_for, signatures
from toolchain import Command, Failure, Target, compile_command, launch_command, run

UNREPEATABLE = (r"s\.(mem|getpc|setreg|sendmsg|sethalt)|.*\.ptr$|image|endpgm|ds\.gws|"
                r"s\.barrier\.|s\.get\.barrier")
SPECIAL = r"^\s*((?:image_|ds_gws|s_(?:mem|getpc|sethalt|sendmsg|\w*barrier)|\w+_ordered_).*)"


def descriptor_flags(target: Target) -> int:
    """Four channels in their order, each a float. Later chips say how to check the range."""
    channels = 0xfac
    if target.has("gfx11-insts"):
        return channels | 63 << 12 | 3 << 28
    if target.has("gfx10-insts"):
        return channels | 77 << 12 | 1 << 24 | 3 << 28
    return channels | 7 << 12 | 14 << 15


def write_input(work: Workspace) -> None:
    """Each dword is a moderate number as a float, as the top of a double, and as two halves."""
    choose = random.Random(1).getrandbits
    (work / "input").write_bytes(struct.pack(f"<{ROWS * ROW_BYTES // 4}I", *(
        choose(32) & 0x807f8fff | 0x3f803000 + (choose(1) << 23)
        for _ in range(ROWS * ROW_BYTES // 4))))


def launch(work: Workspace, compiler: str, program: str, lanes: int) -> Command:
    return launch_command(
        work / program, "test", [lanes], [lanes],
        [f"zeros:{ROWS * ROW_BYTES}", f"file:{work / 'input'}", f"file:{work / 'input'}"],
        {0: work / f"{compiler}.out", 2: work / f"{compiler}.memory"}, compiler)


def special_instructions(listing: str) -> set[str]:
    """Without their registers, and the offset that could be in M0 too."""
    return {re.sub(r"\[?[vs]\[?\d[\dvs:, \[\]]*|off(set:\d+|\b)|\s+", "", line)
            for line in re.findall(SPECIAL, listing, re.M) if "DEALLOC" not in line}


def compare_listings(work: Workspace, target: Target, ours: Command) -> None:
    theirs = compile_command("llc", target, work / "test.ll", work / "llc.s")
    work.run(theirs)
    missing = (special_instructions((work / "llc.s").read_text())
               - special_instructions((work / "ours.s").read_text()))
    if missing:
        raise work.failure(f"it lacks llc's {min(missing)}", ours, theirs)


def compare_memory(work: Workspace, *commands: Command) -> None:
    for suffix in ("out", "memory"):
        ours, theirs = ((work / f"{each}.{suffix}").read_bytes() for each in ("gputd", "llc"))
        if ours != theirs:
            at = next(i for i, byte in enumerate(ours) if byte != theirs[i]) // 4 * 4
            raise work.failure(
                f"row {at // ROW_BYTES}, lane {at % ROW_BYTES // SLOT_BYTES} of {suffix} has "
                f"0x{ours[at:at + 4][::-1].hex()}, not 0x{theirs[at:at + 4][::-1].hex()}",
                *commands)


def check_call(name: str, signature: Signature, target: Target) -> str | None:
    lanes = 64 if target.is_wave64 else 32
    with Workspace("intrinsics", target, signature.name) as work:
        source = work / "test.ll"
        source.write_text(kernel_for(name, signature, lanes, descriptor_flags(target)))
        theirs = compile_command("llc", target, source, work / "llc.o")
        try:
            run(theirs)
        except Failure as failure:
            if re.search(r"test.ll:\d|module is broken", str(failure)):
                raise work.failure(str(failure), theirs) from None
            return "llc does not compile it"
        ours = {suffix: compile_command("gputd", target, source, work / f"ours{suffix}")
                for suffix in (".o", ".s", ".hsaco")}
        check_outputs(work, target, ours)
        if not re.match(UNREPEATABLE, name):
            write_input(work)
            runs = [launch(work, "llc", "llc.o", lanes), launch(work, "gputd", "ours.o", lanes)]
            try:
                run(runs[0])
            except Failure as failure:
                if "simulat" not in str(failure):
                    raise work.failure(f"llc's code: {failure}", theirs, runs[0]) from None
            else:
                work.run(runs[1], ours[".o"])
                compare_memory(work, theirs, ours[".o"], *runs)
                return None
        compare_listings(work, target, ours[".s"])
    return None


def check_target(target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("intrinsics", target, "gputd", options.verbose)
    # llc writes image instructions even for a chip that has none.
    names = [name for name in manual.amdgcn_names() if re.search(options.filter, name)
             and (target.has("image-insts") or not name.startswith("image."))]
    calls = [(name, signature) for name in names
             for signature in signatures(name, 64 if target.is_wave64 else 32)][::options.every]
    for (_, signature), outcome in harness.run_all(lambda call: check_call(*call, target), calls,
                                                   options.jobs):
        tally.add(signature.name.removeprefix("llvm.amdgcn."), outcome)
    return tally.report("calls")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the intrinsics whose name it matches")
    harness.add_every_option(parser)
    options = harness.parse_options(parser)
    os.environ["LLVM_DISABLE_SYMBOLIZATION"] = "1"  # llc aborts on what a chip lacks.
    return int(not all([check_target(target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
