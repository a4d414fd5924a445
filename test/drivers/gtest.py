"""Runs the tests of a GoogleTest program under `gputd exec`, each with a time limit.

One process runs as many as it can, since loading a program's kernels may take longer than a test.
After a test that crashes or is stopped, another goes on with the next.
"""

from __future__ import annotations

import os
import re
import select
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from toolchain import Command, Failure, run

TOO_LONG = "not run: too long to simulate"
NO_TIME_LEFT = "not run: its program's time was up"
SKIPPED = "not run: it skips itself"
POLL_SECONDS = 0.1
IDLE_SECONDS = 60  # A program that uses no processor time for this long has hung.

MARK = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED) +\] ([^\s,]+)")
FINDING = re.compile(r"^gputd: ([a-z ]+?)(?: in .*(?:\n  .*)*|: .*)", re.M)


@dataclass(frozen=True)
class Finding:
    kind: str
    test: str  # The first in its process to meet it.
    failure: Failure


@dataclass
class Results:
    """An outcome is as harness.Tally takes it."""
    outcomes: dict[str, Failure | str | None] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    seconds: float = 0


def list_tests(command: Command) -> list[str]:
    tests, suite = [], ""
    for line in run([*command, "--gtest_list_tests"]).splitlines():
        if match := re.match(r"(\S+\.)( |$)", line):
            suite = match[1]
        elif suite and line.startswith("  "):
            tests.append(suite + line.split()[0])
    return [test for test in tests if "DISABLED_" not in test]


class Process:
    """One run of the program, which adds to `results`."""

    def __init__(self, command: Command, flags: str, results: Results):
        self.command, self.results = command, results
        self.process = subprocess.Popen([*command, f"--gtest_flagfile={flags}"], bufsize=0,
                                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                        stdin=subprocess.DEVNULL, start_new_session=True)
        self.test: str | None = None
        self.lines: list[str] = []
        self.seconds = self.test_start = 0.0
        self.last_progress = time.monotonic()

    def measure(self) -> None:
        """The program is the one child of `gputd exec`, and either may have just ended."""
        pid = self.process.pid
        with suppress(OSError, IndexError):
            child = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0]
            fields = Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()
            seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
            if seconds > self.seconds:
                self.seconds, self.last_progress = seconds, time.monotonic()

    def failure(self, message: str) -> Failure:
        return Failure(message, [*self.command, f"--gtest_filter={self.test or '*'}"])

    def end_test(self, outcome: Failure | str | None) -> None:
        test = self.test or "(outside the tests)"
        if self.test or outcome:
            self.results.outcomes[test] = outcome
        for match in FINDING.finditer("\n".join(self.lines)):
            message = " ".join(match[0].split()[1:])
            if all(str(known.failure) != message for known in self.results.findings):
                self.results.findings.append(Finding(match[1], test, self.failure(message)))
        self.test, self.lines, self.test_start = None, [], self.seconds

    def complaint(self) -> str:
        """GoogleTest's first, or else the last words of a program that gave up."""
        start = next((n for n, line in enumerate(self.lines) if line.endswith("Failure")), -3)
        return " ".join(" ".join(self.lines[start:][:7]).split())[:400]

    def read_line(self, line: str) -> None:
        mark = MARK.search(line)
        if mark and mark[1] == "RUN":
            self.end_test(None)
            self.test = mark[2]
        elif mark and mark[2] == self.test:
            self.end_test({"OK": None, "SKIPPED": SKIPPED,
                           "FAILED": self.failure(self.complaint())}[mark[1]])
        else:
            self.lines.append(line)

    def overrun(self, test_seconds: float, seconds_left: float) -> Failure | str | None:
        if self.seconds - self.test_start > test_seconds and self.test:
            return TOO_LONG
        if self.seconds > seconds_left:
            return NO_TIME_LEFT
        if time.monotonic() - self.last_progress > IDLE_SECONDS:
            return self.failure("it hangs")
        return None

    def ending(self) -> Failure | None:
        """Status 1 is that of a failed test or a finding, which are counted already."""
        status = self.process.wait()
        if status in (0, 1) and not self.test:
            return None
        return self.failure(f"it ends with status {status}: {self.complaint()}")

    def follow(self, test_seconds: float, seconds_left: float) -> Failure | str | None:
        """Returns the outcome of the test that is under way at the end."""
        assert self.process.stdout
        rest = b""
        while not (overrun := self.overrun(test_seconds, seconds_left)):
            has_output = select.select([self.process.stdout], [], [], POLL_SECONDS)[0]
            self.measure()
            if has_output:
                if not (data := self.process.stdout.read(1 << 16)):
                    return self.ending()
                *lines, rest = (rest + data).split(b"\n")
                for line in lines:
                    self.read_line(line.decode(errors="replace"))
        return overrun

    def run(self, test_seconds: float, seconds_left: float) -> None:
        with self.process:
            try:
                outcome = self.follow(test_seconds, seconds_left)
            finally:
                if self.process.poll() is None:
                    os.killpg(self.process.pid, signal.SIGKILL)
        self.end_test(outcome if self.test or isinstance(outcome, Failure) else None)
        self.results.seconds += self.seconds


def variant_of(test: str) -> str:
    """Its suite, which includes any type, and its parameter."""
    return re.sub(r"\.[^/]*", "", test)


def likeliest_to_end(tests: list[str], results: Results) -> list[str]:
    """So that a program's time is not all spent on the tests of one slow variant."""
    overruns = Counter(variant_of(test) for test, outcome in results.outcomes.items()
                       if outcome == TOO_LONG)
    fewest = min(overruns[variant_of(test)] for test in tests)
    return [test for test in tests if overruns[variant_of(test)] == fewest]


def run_tests(command: Command, tests: list[str], test_seconds: float,
              program_seconds: float) -> Results:
    """The limits are of processor time, so a busy machine changes little."""
    results = Results()
    while tests and results.seconds < program_seconds:
        with tempfile.NamedTemporaryFile("w") as flags:
            print(f"--gtest_filter={':'.join(likeliest_to_end(tests, results))}", file=flags,
                  flush=True)
            Process(command, flags.name, results).run(test_seconds,
                                                      program_seconds - results.seconds)
        left = [test for test in tests if test not in results.outcomes]
        if left == tests and results.seconds < program_seconds:
            raise Failure("it runs none of the tests that it lists", command)
        tests = left
    results.outcomes.update(dict.fromkeys(tests, NO_TIME_LEFT))
    return results
