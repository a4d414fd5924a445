#!/usr/bin/env python3
"""Compiles LLVM's own tests of AMDGPU code generation.

A file counts if llc compiles it for the chip, and it defines no graphics stage. gputd must compile
95% of those, and refuse the others by name.
"""

from __future__ import annotations

import argparse
import re
from collections import defaultdict
from pathlib import Path

import harness
import llvm_files
from harness import Workspace
from llvm_files import TestFile
from refusals import run_compiler
from toolchain import Failure, Target

REQUIRED_SHARE = 0.95
NOT_COUNTED = "llc does not compile it"
MOST_CAUSES = 6
SUBJECT = re.compile(r"gputd-llc: error: \S+: (?:(?:function|kernel) '(.*?)'(?:, at \S+)?:? )?")


def refusal_of(module: Path, target: Target, work: Workspace) -> str | None:
    """None if it compiles. Anything but a clean refusal is a failure."""
    command = llvm_files.command_for("gputd", target, module, work / "gputd.o")
    return run_compiler(command, work, "gputd-llc: error: ", SUBJECT)


def cause_of(refusal: str) -> str:
    """An intrinsic keeps its name, less its types."""
    text = re.sub(r"'(?!llvm\.)[^' ]*'", "*", SUBJECT.sub("", refusal))
    return harness.kind_of(Failure(re.sub(r"(\.(v\d+)?(i|b?f|p)\d+)+'", "'", text)))


def without_function(text: str, name: str) -> str:
    """Leaves the function a body that does nothing."""
    return re.sub(rf'^(define [^@]*@"?{re.escape(name)}"?\([^}}]*?\{{)\s*(;[^\n]*)?$.*?^\s*\}}$',
                  r"\1\n  unreachable\n}", text, count=1, flags=re.M | re.S)


def causes_in(file: TestFile, target: Target, work: Workspace) -> list[str]:
    """Why gputd refuses the file. To see past a refusal, it empties the function that is named."""
    causes: list[str] = []
    module, text = file.path, file.text
    while refusal := refusal_of(module, target, work):
        causes.append(cause_of(refusal))
        subject = SUBJECT.match(refusal)
        shorter = without_function(text, subject[1]) if subject and subject[1] else text
        if shorter == text or len(causes) == MOST_CAUSES:
            break
        module, text = work / "shorter.ll", shorter
        module.write_text(text)
    return list(dict.fromkeys(causes))


def check_file(file: TestFile, target: Target) -> list[str] | None:
    if not llvm_files.llc_object(file, target):
        return None
    with Workspace("llvm_suite", target, file.name.replace("/", "-")) as work:
        return causes_in(file, target, work)


def print_refusals(refused: dict[str, list[str]], verbose: bool) -> None:
    blocked: dict[str, list[str]] = defaultdict(list)
    for name, causes in refused.items():
        for cause in causes:
            blocked[cause].append(name)
    for cause, names in sorted(blocked.items(), key=lambda item: -len(item[1])):
        alone = [name for name in names if len(refused[name]) == 1]
        shown = names if verbose else alone
        print(f"  {len(names):5} refused, {len(alone)} for this alone: {cause}")
        if shown:
            print(f"        {' '.join(shown)}")


def check_target(files: list[TestFile], target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("llvm_suite", target, "gputd", options.verbose)
    refused: dict[str, list[str]] = {}
    for file, result in harness.run_all(lambda file: check_file(file, target), files, options.jobs):
        if isinstance(result, Failure):
            tally.add(file.name, result)
        elif result:
            refused[file.name] = result
        else:
            tally.add(file.name, NOT_COUNTED if result is None else None)
    counted = tally.applicable + len(refused)
    share = tally.passed / max(1, counted)
    print(f"{tally.title}: {tally.passed} of {counted} files compile, {share:.1%}; "
          f"llc refuses {tally.skipped[NOT_COUNTED]} more")
    for kind, count in tally.failed.most_common():
        print(f"  {count:5} FAILED: {kind}")
    print_refusals(refused, options.verbose)
    if share < REQUIRED_SHARE:
        print(f"  FAILED: at least {REQUIRED_SHARE:.0%} must compile")
    return share >= REQUIRED_SHARE and not tally.failed


def main() -> int:
    options, files = llvm_files.parse_options(__doc__)
    return int(not all([check_target(files, target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
