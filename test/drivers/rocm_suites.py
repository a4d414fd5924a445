#!/usr/bin/env python3
"""Runs Debian's prebuilt tests of rocRAND, hipRAND and rocPRIM under `gputd exec`.

Each release's programs run on its own C library. A test that passes its time limit is counted as
not run. Any finding fails the run, unless exceptions.toml gives its cause.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import debian
import gtest
import harness
from toolchain import Command, Failure, Target, our_tool

RELEASES = ["trixie", "sid"]  # ROCm 5.7.1 on libamdhip64.so.5, and 6.4.3 on libamdhip64.so.6.
RANDOM_PACKAGES = ["librocrand1", "librocrand1-tests", "libhiprand1", "libhiprand1-tests"]
# Each library's download, the packages in that, and its folder of programs.
LIBRARIES = {"rocrand": ("rocrand-tests", RANDOM_PACKAGES, "librocrand1-tests"),
             "hiprand": ("rocrand-tests", RANDOM_PACKAGES, "libhiprand1-tests"),
             "rocprim": ("rocprim-tests", ["librocprim-tests"], "librocprim-tests")}


@dataclass(frozen=True)
class Program:
    name: str
    command: Command


def programs_of(release: str, library: str, pattern: str) -> list[Program]:
    download, packages, folder = LIBRARIES[library]
    root = debian.files(f"{download}-{release}", release, *packages)
    loader = debian.loader(release, root / debian.LIBRARY_FOLDER)
    return [Program(f"{release}/{path.name}", [*loader, path])
            for path in sorted((root / "usr/libexec/rocm" / folder).glob("test_*"))
            if re.search(pattern, path.name)]


def run_program(program: Program, target: Target, options: argparse.Namespace) -> gtest.Results:
    command: Command = [our_tool("gputd"), "exec", "--target", target.mcpu, "--threads=1",
                        *[f"--mattr={target.mattr}"] * bool(target.mattr), "--", *program.command]
    tests = [test for test in gtest.list_tests(command) if re.search(options.tests, test)]
    return gtest.run_tests(command, tests[::options.every], options.test_seconds,
                           options.program_seconds)


class Report:
    """One library of one release, on one target."""

    def __init__(self, title: str, target: Target, verbose: bool):
        self.tally = harness.Tally("rocm_suites", target, title, verbose)
        self.findings: Counter[tuple[str, str | None]] = Counter()  # By kind and cause.
        self.programs: Counter[str] = Counter()

    def add_finding(self, name: str, finding: gtest.Finding) -> None:
        cause = self.tally.known_cause(name, finding.failure)
        if not cause and (self.tally.verbose
                          or self.findings[finding.kind, None] < harness.EXAMPLES_PER_KIND):
            harness.print_failure(f"{name} on {self.tally.target}", finding.failure)
        self.findings[finding.kind, cause] += 1

    def add(self, program: Program, results: gtest.Results) -> None:
        for test, outcome in results.outcomes.items():
            self.tally.add(f"{program.name}: {test}", outcome)
        for finding in results.findings:
            self.add_finding(f"{program.name}: {finding.test}", finding)
        outcomes = results.outcomes.values()
        if any(isinstance(outcome, Failure) for outcome in outcomes):
            self.programs["with a failure"] += 1
        elif None not in outcomes:
            self.programs["with nothing run"] += 1
        else:
            is_whole = not {gtest.TOO_LONG, gtest.NO_TIME_LEFT} & set(outcomes)
            self.programs["passed whole" if is_whole else "passed as far as they ran"] += 1

    def finish(self) -> bool:
        passed = self.tally.report("tests")
        for (kind, cause), count in self.findings.most_common():
            print(f"  {count:5} " + (f"listed finding: {kind}: {cause}" if cause
                                     else f"FAILED: finding: {kind}"))
        print("  programs:", ", ".join(f"{count} {how}" for how, count in self.programs.items()),
              flush=True)
        return passed and all(cause for _, cause in self.findings)


def run_library(title: str, programs: list[Program], target: Target,
                options: argparse.Namespace) -> bool:
    report = Report(title, target, options.verbose)
    work = partial(run_program, target=target, options=options)
    for program, results in harness.run_all(work, programs, options.jobs):
        if isinstance(results, Failure):
            results = gtest.Results({"(start)": results})
        report.add(program, results)
        if options.log:
            write_log(options.log, target, program, results)
    return report.finish()


def write_log(log: Path, target: Target, program: Program, results: gtest.Results) -> None:
    record = {"target": str(target), "program": program.name, "seconds": results.seconds,
              "tests": {test: outcome and str(outcome) or "passed"
                        for test, outcome in results.outcomes.items()},
              "findings": [[finding.test, str(finding.failure)] for finding in results.findings]}
    with log.open("a") as file:
        print(json.dumps(record), file=file)


def parse_options() -> argparse.Namespace:
    parser = harness.argument_parser(__doc__, reads_corpus=False, default_targets=["gfx1030"])
    parser.add_argument("--release", action="append", choices=RELEASES,
                        help="may be repeated (default: both)")
    parser.add_argument("--library", action="append", choices=LIBRARIES,
                        help="may be repeated (default: rocrand and hiprand; rocprim unpacks to "
                             "over 2 GB)")
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the programs whose name it matches")
    parser.add_argument("--tests", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the tests whose name it matches")
    harness.add_every_option(parser)
    parser.add_argument("--test-seconds", type=float, default=60, metavar="N",
                        help="the processor time for each test (default: 60)")
    parser.add_argument("--program-seconds", type=float, default=float("inf"), metavar="N",
                        help="the same for each program (default: no limit)")
    parser.add_argument("--log", type=Path, metavar="FILE",
                        help="append a line of JSON for each program, with each test's outcome")
    return harness.parse_options(parser)


def main() -> int:
    options = parse_options()
    suites = {f"{release} {library}": programs_of(release, library, options.filter)
              for release in options.release or RELEASES
              for library in options.library or ["rocrand", "hiprand"]}
    passed = [run_library(title, programs, target, options) for target in options.targets
              for title, programs in suites.items() if programs or not options.filter]
    if not passed:
        raise Failure("nothing is selected")
    return int(not all(passed))


if __name__ == "__main__":
    harness.run_main(main)
