#!/usr/bin/env python3
"""Runs the functions of LLVM's own tests from our code and from llc's, and compares memory.

A function that is no kernel is called by a kernel that llc compiled. Each is launched on eight
kinds of generated values, and counts if llc's code ends in one launch. Memory must be equal in all
of those, unless a rule shows that LLVM allows the difference.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import corpus
import harness
import llvm_callers
import llvm_files
import llvm_freedoms
from harness import Workspace
from llvm_files import TestFile
from llvm_text import Module
from toolchain import BUILD, TRIPLE, Command, Failure, Target, llvm_tool, run

AGREES, SILENT = "agree", "end in both, and leave nothing to compare"
UNRUNNABLE = "llc's code does not run"
NAN_PATTERNS = [(64, 0x7ff << 52), (32, 0x7f800000), (16, 0x7c00), (16, 0x7f80)]
NAN_TYPES = {0x7ff << 52: "double", 0x7f800000: "float", 0x7c00: "half", 0x7f80: "bfloat"}


@dataclass(frozen=True)
class Launch:
    recipe: str
    verdict: str  # As launch_both.c spells it.
    details: list[str]
    command: Command

    @property
    def words(self) -> list[tuple[int, int]]:
        """Those that differ: llc's and ours."""
        return [(int(fields[-2], 16), int(fields[-1], 16))
                for fields in map(str.split, self.details)]


def equal_but_for_nans(theirs: int, ours: int, code: str) -> bool:
    for bits, infinity in NAN_PATTERNS:
        for shift in range(0, 64, bits) if re.search(rf"\b{NAN_TYPES[infinity]}\b", code) else []:
            magnitude = (1 << bits - 1) - 1
            if all(word >> shift & magnitude > infinity for word in (theirs, ours)):
                theirs, ours = (word | (1 << bits) - 1 << shift for word in (theirs, ours))
    return theirs == ours


def cached_text(text: str, target: Target) -> TestFile:
    name = f"derived/{corpus.digest(text)[:24]}"
    path = llvm_files.cache_folder(target) / f"{name}.ll"
    if not path.exists():
        corpus.write_whole(path, text.encode())
    return TestFile(name, path)


def as_printed(file: TestFile) -> Module:
    output = corpus.CACHE / "llvm-suite" / "printed" / f"{file.name}.ll"
    return Module(corpus.make(output, file.path, lambda output: [
        llvm_tool("opt"), "-S", "-strip-debug", f"-mtriple={TRIPLE}", file.path, "-o", output
    ]).read_text(errors="replace"))


class Unrunnable(Exception):
    """llc's side cannot be built."""


class FileCheck:
    def __init__(self, file: TestFile, target: Target, work: Workspace):
        self.file, self.target, self.work = file, target, work
        self.module = as_printed(file)
        self.names = [name for name, function in self.module.functions.items()
                      if function.is_visible or function.is_kernel and function.is_defined]
        self.companion, self.callers = llvm_callers.companion_of(self.module, [
            self.module.functions[name] for name in self.names
            if not self.module.functions[name].is_kernel])

    def llc_object(self, file: TestFile, what: str) -> Path:
        if output := llvm_files.llc_object(file, self.target):
            return output
        raise Unrunnable(f"llc does not compile {what}")

    def linked(self, program: Path, output: Path) -> Path:
        if not self.companion:
            return program
        companion = self.llc_object(cached_text(self.companion, self.target), "its caller")
        run([llvm_tool("ld.lld"), "-shared", "--threads=1", program, companion, "-o", output])
        return output

    def programs(self, file: TestFile, label: str) -> list[Path]:
        try:
            theirs = self.linked(self.llc_object(file, "it"), self.work / f"{label}.llc.hsaco")
        except Failure:
            raise Unrunnable("it does not link") from None
        ours = self.work / f"{label}.gputd.o"
        run(llvm_files.command_for("gputd", self.target, file.path, ours))
        return [theirs, self.linked(ours, ours.with_suffix(".hsaco"))]

    def launch(self, file: TestFile, label: str, names: list[str]) -> dict[str, list[Launch]]:
        start: Command = [BUILD / "test/bin/drivers-launch_both", *self.programs(file, label)]
        requests = {}
        for name in names:
            symbol = self.module.functions[name].symbol
            requests[(self.callers[name], symbol) if name in self.callers else (symbol, "-")] = name
        launches: dict[str, list[Launch]] = defaultdict(list)
        for line in run([*start, *(word for pair in requests for word in pair)]).splitlines():
            kernel, function, recipe, verdict, *details = line.split("\t")
            launches[requests[kernel, function]].append(
                Launch(recipe, verdict, details, [*start, kernel, function]))
        return launches

    def judge(self, name: str, launches: list[Launch]) -> str | Failure:
        verdicts = {launch.verdict for launch in launches}
        if verdicts == {"unrunnable"}:
            return f"{UNRUNNABLE}: {why_unrunnable(launches[0].details[0])}"
        code = self.module.code_of(name)
        for launch in launches:
            if launch.verdict == "stops":
                return Failure(f"{launch.recipe}: {launch.details[0]}", launch.command)
            if launch.verdict == "differs":
                for detail, words in zip(launch.details, launch.words):
                    if not equal_but_for_nans(*words, code):
                        return Failure(f"{launch.recipe}: wrong result: {detail}", launch.command)
        if "differs" in verdicts:
            return "differ, as allowed: the sign or payload of a NaN"
        return AGREES if "agrees" in verdicts else SILENT

    def judge_all(self, file: TestFile, label: str, names: list[str]) -> dict[str, str | Failure]:
        return {name: self.judge(name, launches)
                for name, launches in self.launch(file, label, names).items()}

    def lacks_an_address(self, name: str, outcome: str) -> bool:
        return outcome.startswith(UNRUNNABLE) and bool(
            llvm_freedoms.UNDEFINED_ADDRESS.search(self.module.functions[name].text))

    def explain(self, outcomes: dict[str, str | Failure]) -> None:
        """Both compilers get the functions that differ again, with one freedom after another
        taken away."""
        module = self.module
        for stage, (freedom, pin) in enumerate(llvm_freedoms.PINS.items()):
            names = [name for name, outcome in outcomes.items()
                     if isinstance(outcome, Failure) or self.lacks_an_address(name, outcome)]
            if not names:
                return
            before = module.only(names)
            module = Module(pin(before.text))
            names = [name for name in names if module.code_of(name) != before.code_of(name)]
            if not names:
                continue
            file = cached_text(module.only(names).text, self.target)
            try:
                again = self.judge_all(file, f"pinned{stage}", names)
            except Unrunnable:
                continue
            for name, outcome in again.items():
                if isinstance(outcome, Failure):
                    outcomes[name] = outcome
                elif isinstance(outcomes[name], Failure):
                    outcomes[name] = f"differ, as allowed: {freedom}"
                elif not outcome.startswith(UNRUNNABLE):
                    outcomes[name] = f"{outcome}, once an undefined address is pinned"

    def check(self) -> dict[str, str | Failure]:
        try:
            outcomes = self.judge_all(self.file, "plain", self.names) if self.names else {}
        except Unrunnable as reason:
            return dict.fromkeys(self.names, f"{UNRUNNABLE}: {reason}")
        except Failure as failure:
            if not str(failure).startswith("gputd-llc: error"):
                raise
            return dict.fromkeys(self.names, "are in a file that gputd refuses")
        self.explain(outcomes)
        self.work.failed = any(isinstance(outcome, Failure) for outcome in outcomes.values())
        return outcomes


def why_unrunnable(message: str) -> str:
    reasons = {"step limit": "it does not end", "undefined|never written": "an undefined value",
               "no buffer|null|out of bounds|read-only": "a bad address", "trap": "a trap",
               "not support|not provide": "the simulator lacks what it uses",
               "hazard|is missing": "it misses a wait or breaks a hazard"}
    return next((reason for pattern, reason in reasons.items() if re.search(pattern, message)),
                harness.kind_of(Failure(message.rpartition("0,0,0 ")[2])))


def check_file(file: TestFile, target: Target) -> dict[str, str | Failure]:
    if not llvm_files.llc_object(file, target):
        return {}
    with Workspace("llvm_results", target, file.name.replace("/", "-")) as work:
        return FileCheck(file, target, work).check()


def check_target(files: list[TestFile], target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("llvm_results", target, "gputd", options.verbose)
    counts: Counter[str] = Counter()
    for file, result in harness.run_all(lambda file: check_file(file, target), files, options.jobs):
        for name, outcome in [("", result)] if isinstance(result, Failure) else result.items():
            if isinstance(outcome, Failure):
                tally.add(f"{file.name}: {name}", outcome)
            elif outcome.startswith((UNRUNNABLE, "are in")):
                tally.add(name, outcome)
            else:
                tally.add(name, None)
                counts[outcome] += 1
    passed = tally.report("functions")
    for outcome, count in counts.most_common():
        print(f"  {count:5} {outcome}")
    return passed and counts[AGREES] > 0


def main() -> int:
    options, files = llvm_files.parse_options(__doc__)
    return int(not all([check_target(files, target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
