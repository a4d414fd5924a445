#!/usr/bin/env python3
"""Runs the functions of LLVM's own tests from our code and from llc's, and compares memory.

A function that is no kernel is called by a kernel that llc compiled. Each is launched on nine
kinds of generated values, and counts if llc's code ends in one launch. Memory must be equal in all
of those, unless a rule shows that LLVM allows the difference.
"""

from __future__ import annotations

import argparse
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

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
UNRUNNABLE, REFUSED = "llc's code does not run", "gputd refuses the file"
ALLOWED = "differ, as allowed"
# llc's optimisations have faults, and its v_mad_mix loses denormals and the signs of zeros. A result
# stands if llc gives it without those, by either of its instruction selectors.
PLAIN = ["-O0", "-mattr=-mad-mix-insts"]
OTHER_LLCS = {"llc gives our result at -O0": PLAIN,
              "llc gives our result with GlobalISel": [*PLAIN, "-global-isel"]}

Outcomes = dict[str, str | Failure]


@dataclass(frozen=True)
class Launch:
    recipe: str
    verdict: str  # As launch_both.c spells it.
    details: list[str]
    command: Command

    @property
    def differences(self) -> list[list[str]]:
        """Each is a place, an offset, llc's word and ours."""
        return [text.rsplit(" ", 3) for text in self.details if self.verdict == "differs"]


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
            if not self.module.functions[name].is_kernel], target)

    def llc_object(self, file: TestFile, what: str, flags: Sequence[str] = ("-O2",)) -> Path:
        if output := llvm_files.llc_object(file, self.target, flags):
            return output
        raise Unrunnable(f"llc does not compile {what}")

    def linked(self, program: Path, output: Path) -> Path:
        if not self.companion:
            return program
        companion = self.llc_object(cached_text(self.companion, self.target), "its caller")
        run([llvm_tool("ld.lld"), "-shared", "--threads=1", program, companion, "-o", output])
        return output

    def programs(self, file: TestFile, flags: Sequence[str]) -> list[Path]:
        theirs = self.llc_object(file, "it", flags)
        try:
            theirs = self.linked(theirs, self.work / f"{theirs.stem}.llc.hsaco")
        except Failure:
            raise Unrunnable("it does not link") from None
        ours = self.work / f"{file.path.stem}.gputd.o"
        run(llvm_files.command_for("gputd", self.target, file.path, ours))
        return [theirs, self.linked(ours, ours.with_suffix(".hsaco"))]

    def compare(self, file: TestFile, names: list[str], module: Module,
                flags: Sequence[str] = ("-O2",)) -> Outcomes:
        start: Command = [BUILD / "test/bin/drivers-launch_both", *self.programs(file, flags)]
        requests = {}
        for name in names:
            symbol = module.functions[name].symbol
            requests[(self.callers[name], symbol) if name in self.callers else (symbol, "-")] = name
        launches: dict[str, list[Launch]] = defaultdict(list)
        for line in run([*start, *(word for pair in requests for word in pair)]).splitlines():
            kernel, function, recipe, verdict, *details = line.split("\t")
            launches[requests[kernel, function]].append(
                Launch(recipe, verdict, details, [*start, kernel, function]))
        return {name: judge(launches[name], module, name) for name in names}

    def compare_again(self, module: Module, names: list[str],
                      flags: Sequence[str] = ("-O2",)) -> Outcomes:
        if not names:
            return {}
        try:
            return self.compare(cached_text(module.only(names).text, self.target), names, module,
                                flags)
        except Unrunnable:
            return {}

    def lacks_an_address(self, name: str, outcome: str) -> bool:
        return outcome.startswith(UNRUNNABLE) and bool(
            llvm_freedoms.UNDEFINED_ADDRESS.search(self.module.functions[name].text))

    def take_freedoms_away(self, outcomes: Outcomes) -> Module:
        """Both compilers get the functions that differ again, after each pin that changes them."""
        module = self.module
        for freedom, pin in llvm_freedoms.PINS.items():
            retries = pin is llvm_freedoms.pin_undefined
            names = [name for name, outcome in outcomes.items()
                     if isinstance(outcome, Failure) or retries and self.lacks_an_address(name, outcome)]
            before, module = module, Module(pin(module.text))
            names = [name for name in names if module.code_of(name) != before.code_of(name)]
            for name, outcome in self.compare_again(module, names).items():
                if isinstance(outcome, Failure):
                    outcomes[name] = outcome
                elif isinstance(outcomes[name], Failure):
                    outcomes[name] = f"{ALLOWED}: {freedom}"
                elif not outcome.startswith(UNRUNNABLE):
                    outcomes[name] = f"{outcome}, once an undefined address is pinned"
        return module

    def ask_llc_again(self, outcomes: Outcomes, module: Module) -> None:
        for reason, flags in OTHER_LLCS.items():
            names = [name for name, outcome in outcomes.items() if isinstance(outcome, Failure)]
            for name, outcome in self.compare_again(module, names, flags).items():
                if isinstance(outcome, str) and outcome.startswith((AGREES, ALLOWED)):
                    outcomes[name] = f"{ALLOWED}: {reason}"

    def check(self) -> Outcomes:
        try:
            outcomes = self.compare(self.file, self.names, self.module) if self.names else {}
        except Unrunnable as reason:
            return dict.fromkeys(self.names, f"{UNRUNNABLE}: {reason}")
        except Failure as failure:
            if not str(failure).startswith("gputd-llc: error"):
                raise
            return dict.fromkeys(self.names, REFUSED)
        self.ask_llc_again(outcomes, self.take_freedoms_away(outcomes))
        self.work.failed = any(isinstance(outcome, Failure) for outcome in outcomes.values())
        return outcomes


def judge(launches: list[Launch], module: Module, name: str) -> str | Failure:
    verdicts = {launch.verdict for launch in launches}
    if verdicts == {"unrunnable"}:
        return f"{UNRUNNABLE}: {why_unrunnable(launches[0].details[0])}"
    code = module.code_of(name) if "differs" in verdicts else ""
    excuses = []
    for launch in launches:
        if launch.verdict == "stops":
            return Failure(f"{launch.recipe}: {launch.details[0]}", launch.command)
        for place, offset, theirs, ours in launch.differences:
            if not (excuse := llvm_freedoms.excuse_for(int(theirs, 16), int(ours, 16), code)):
                return Failure(f"{launch.recipe}: wrong result: {place} at byte {offset} is "
                               f"0x{ours}, and 0x{theirs} from llc's code", launch.command)
            excuses.append(excuse)
    if excuses:
        return f"{ALLOWED}: {max(excuses)}"
    return AGREES if "agrees" in verdicts else SILENT


def why_unrunnable(message: str) -> str:
    reasons = {"step limit": "it does not end", "undefined|never written": "an undefined value",
               "no buffer|null|out of bounds|read-only": "a bad address", "trap": "a trap",
               "not support|not provide": "the simulator lacks what it uses",
               "hazard|is missing": "it misses a wait or breaks a hazard"}
    return next((reason for pattern, reason in reasons.items() if re.search(pattern, message)),
                harness.kind_of(Failure(message.rpartition("0,0,0 ")[2])))


def check_file(file: TestFile, target: Target) -> Outcomes:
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
            elif outcome.startswith((UNRUNNABLE, REFUSED)):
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
