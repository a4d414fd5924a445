#!/usr/bin/env python3
"""Holds our assembler against llvm-mc, on the instructions in LLVM's tests of its own.

Where llvm-mc takes a line, we must give the same bytes, and must decode them to a text from which
both assemblers give those bytes again. Where it refuses one, so must we.
"""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

import debian
import harness
from round_trip import assemble
from toolchain import BUILD, Command, Failure, Target

# One for each set of instructions.
TARGETS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950",
           "gfx1010", "gfx1030", "gfx1100", "gfx1100,+wavefrontsize64", "gfx1100,+real-true16",
           "gfx1150", "gfx1201", "gfx1201,+wavefrontsize64", "gfx1201,+real-true16"]
# What the tests call the processors of a generation, beside gfxNNN.
CODE_NAMES = {"6": "tahiti|verde", "7": "bonaire|hawaii|kaveri|kabini",
              "8": "tonga|fiji|iceland|stoney|carrizo"}
# In a test's input, or in the output that it expects.
INSTRUCTION = re.compile(r"^(?:[ \t]*|(?://|#) *[A-Z][\w-]*: +)"
                         r"((?:(?:v|s|ds|lds|t?buffer|flat|global|scratch|image)_|exp(?:ort)? )"
                         r".*?)[ \t]*(?:;|//|$)", re.M)


def tests_of(target: Target) -> list[Path]:
    """Those that are run on any processor of the target's generation."""
    generation = target.isa_version[:-2]
    wanted = re.compile(rf"mcpu=(gfx{generation}\w\w|{CODE_NAMES.get(generation, 'none')})\b")
    folder = debian.llvm_tests() / "MC"
    return [path for path in sorted([*folder.glob("AMDGPU/*.s"), *folder.glob("*/AMDGPU/*.txt")])
            if wanted.search(path.read_text(errors="replace"))]


def lines_of(target: Target, pattern: str) -> list[str]:
    lines = {" ".join(line.split()) for path in tests_of(target)
             for line in INSTRUCTION.findall(path.read_text(errors="replace"))}
    return sorted(line for line in lines
                  if re.search(pattern, line) and not re.search(r'{{|\[\[|/\*|["\\]', line))


def ask_ours(target: Target, mode: str, lines: list[str]) -> list[str]:
    command: Command = [BUILD / "test/bin/mc-assemble", target.mcpu, target.mattr, mode]
    result = subprocess.run(command, input="".join(f"{line}\n" for line in lines),
                            capture_output=True, text=True)
    if result.returncode:
        raise Failure(f"mc-assemble ended with status {result.returncode}", command)
    return result.stdout.splitlines()


def ask_llvm(target: Target, lines: list[str]) -> list[str]:
    """Hexadecimal digits with an A for each byte that depends on a symbol, or an error."""
    return [answer if is_error(answer)
            else re.sub(r"0x|[][,]", "", answer.partition("encoding: ")[2])
            for answer in assemble(target, lines)]


def is_error(answer: str) -> bool:
    return answer.startswith("error:")


def reading_outcome(ours: str, theirs: str) -> Failure | str | None:
    if is_error(theirs):
        return None if is_error(ours) else Failure(f"we take it, and llvm-mc gives {theirs}")
    if "A" in theirs:
        return "it names a symbol"
    if is_error(ours):
        return Failure(f"llvm-mc takes it, and we give {ours}")
    return None if ours == theirs else Failure(f"the bytes differ: 0x{ours}, not 0x{theirs}")


def printing_failures(target: Target, codes: list[str]) -> dict[str, Failure]:
    texts = ask_ours(target, "bytes", codes)
    readable = ["s_nop 0" if is_error(text) else text for text in texts]
    again = zip(ask_ours(target, "lines", readable), ask_llvm(target, readable))
    return {code: Failure(f"it is decoded as something else: {text}")
            for code, text, answers in zip(codes, texts, again) if answers != (code, code)}


def outcomes(target: Target, pattern: str, every: int) -> dict[str, Failure | str | None]:
    lines = lines_of(target, pattern)[::every]
    ours, theirs = ask_ours(target, "lines", lines), ask_llvm(target, lines)
    misprinted = printing_failures(
        target, sorted({code for code, other in zip(ours, theirs)
                        if code == other and not is_error(code)}))
    return {line: reading_outcome(code, other) or misprinted.get(code)
            for line, code, other in zip(lines, ours, theirs)}


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False, default_targets=TARGETS)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the lines that it matches")
    harness.add_every_option(parser)
    options = harness.parse_options(parser)
    passed = True
    for target, result in harness.run_all(
            lambda target: outcomes(target, options.filter, options.every), options.targets,
            options.jobs):
        tally = harness.Tally("assembler", target, "gputd", options.verbose)
        for line, outcome in {"a batch": result}.items() if isinstance(result, Failure) \
                else result.items():
            tally.add(line, outcome)
        passed &= tally.report("lines")
    return int(not passed)


if __name__ == "__main__":
    harness.run_main(main)
