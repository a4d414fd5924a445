#!/usr/bin/env python3
"""Holds our encoder, decoder and printer against llvm-mc, on every instruction of a target.

mc-samples prints random instructions with our bytes. llvm-mc must take each text, print it back
the same, and give the same bytes. It must also refuse the instructions that our tables say the
target lacks.
"""

from __future__ import annotations

import re
import subprocess

import harness
from toolchain import BUILD, TRIPLE, Failure, Target, llvm_tool, run

SHOWN_FAILURES = 20
# llvm-mc takes these on gfx6, which lacks them. llc does not use them there.
ONLY_IN_LLVM_MC = {"buffer_load_dwordx3", "buffer_store_dwordx3"}


def normalized(line: str) -> str:
    return " ".join(line.split())


def assemble(target: Target, lines: list[str]) -> list[str]:
    """What llvm-mc makes of each line: its own listing of it, or its error."""
    result = subprocess.run(
        [llvm_tool("llvm-mc"), f"-triple={TRIPLE}", *target.flags, "-show-encoding"],
        input="\n".join(lines), capture_output=True, text=True)
    errors = {int(line): message for line, message
              in re.findall(r"^<stdin>:(\d+):\d+: (error: .*)", result.stderr, re.M)}
    listed = (normalized(line) for line in result.stdout.splitlines() if "encoding:" in line)
    return [errors.get(number) or next(listed, "nothing") for number in range(1, len(lines) + 1)]


def agree(ours: str, theirs: str) -> bool:
    """llvm-mc cannot read its own spelling of a double with a modifier, so ours differs there."""
    if re.search(r"0x[01]\.?[0-9a-f]*p", ours):
        return ours.partition(";")[2] == theirs.partition(";")[2]
    return ours == theirs


def missing_rows(target: Target) -> list[str]:
    absent = set(run([BUILD / "test/bin/mc-absent", target.mcpu, target.mattr]).split())
    names = sorted(absent - ONLY_IN_LLVM_MC)
    return [f"the tables lack {name}" for name, answer in zip(names, assemble(target, names))
            if not re.match("error: (instruction not supported|invalid instruction)", answer)]


def differences(target: Target, samples: int) -> tuple[int, list[str]]:
    ours = run([BUILD / "test/bin/mc-samples", target.mcpu, target.mattr, str(samples)])
    lines = ours.splitlines()
    theirs = assemble(target, [line.split(";")[0] for line in lines])
    wrong = [f"ours    {line}\nllvm-mc {other}"
             for line, other in zip(lines, theirs) if not agree(line, other)]
    return len(lines), wrong + missing_rows(target)


def main() -> int:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--samples", type=int, default=4, help="of each opcode in each format")
    options = harness.parse_options(parser)
    failed = False
    for target, result in harness.run_all(lambda target: differences(target, options.samples),
                                          options.targets, options.jobs):
        if isinstance(result, Failure):
            harness.print_failure(str(target), result)
            failed = True
            continue
        count, wrong = result
        print(*wrong[:SHOWN_FAILURES], f"{target}: {count - len(wrong)} of {count} agree", sep="\n")
        failed |= bool(wrong)
    return int(failed)


if __name__ == "__main__":
    harness.run_main(main)
