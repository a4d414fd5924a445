#!/usr/bin/env python3
"""Runs other people's OpenCL programs and test suites under `gputd exec`.

A test fails if it says so or draws a finding. One that takes too long is counted as not run.
PoCL runs piglit's tests too, and each that it passes must pass here.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator

import corpus
import debian
import harness
from toolchain import BUILD, COMPILERS, Command, Failure, Target, llvm_tool, our_tool, run

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
SYSTEM_PYTHON = "/usr/bin/python3"  # The one that has Debian's modules.
PYTEST = [SYSTEM_PYTHON, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
PASSWORD = "gpu7"


@dataclass(frozen=True)
class Test:
    name: str
    command: Command
    # Reads the output of a run. None is a pass, and a string says why the test does not apply.
    judge: Callable[[str], Failure | str | None]
    environment: dict[str, str] = field(default_factory=dict)


def last_line(output: str, pattern: str = r"\S") -> str:
    return next((line.strip()[:200] for line in reversed(output.splitlines())
                 if re.search(pattern, line)), "it does not say why")


def installed(program: str, package: str) -> Path:
    if path := shutil.which(program):
        return Path(path)
    raise Failure(f"{program} is missing; install {package}")


# ---- The suites ----

def judge_piglit(output: str) -> Failure | str | None:
    results = re.findall(r'^PIGLIT: {"result": "(\w+)"', output, re.M)
    if results == ["pass"]:
        return None
    if results == ["skip"]:
        return "the test skips itself"
    return Failure(last_line(output, "(?i)^(?!PIGLIT).*(fail|error|expect)"))


def piglit_tests() -> Iterator[Test]:
    def fill(scratch: Path) -> Path:
        corpus.unpack("piglit", "usr/lib/*/piglit", ["/bin/cl-*", "/lib/libpiglitutil*"],
                      scratch / "tree")
        return scratch / "tree"

    root = debian.cached_folder("piglit-programs", fill)
    for path in sorted((root / "bin").iterdir()):
        if re.match("cl-(api|custom|program)-(?!tester)", path.name):
            yield Test(path.name, [path], judge_piglit, {"LD_LIBRARY_PATH": str(root / "lib")})


def judge_clinfo(output: str) -> Failure | None:
    """It puts an error where the value would be, in angle brackets."""
    if found := re.search(r"<.*>|(?i:\berror\b(?! correction)).*", output):
        return Failure(found[0])
    wanted = ["Platform Name +gputd", "Number of devices +1", r"size multiple \(kernel\) +\d+",
              "Device Extensions +cl_", r"CL_DEVICE_TYPE_GPU\) +Success"]
    lacking = [pattern for pattern in wanted if not re.search(pattern, output)]
    return Failure(f"nothing matches '{lacking[0]}'") if lacking else None


def clinfo_tests() -> Iterator[Test]:
    yield Test("clinfo", [installed("clinfo", "clinfo")], judge_clinfo)


def hashcat_tests() -> Iterator[Test]:
    digest = hashlib.md5(PASSWORD.encode()).hexdigest()

    def judge(output: str) -> Failure | None:
        return None if f"{digest}:{PASSWORD}" in output else Failure(last_line(output))

    # Left to tune itself, it would size its work for a real card.
    # It would prefer HIP, where it needs hipRTC.
    common: Command = [installed("hashcat", "hashcat"), "--quiet", "--potfile-disable", "--force",
                       "--hwmon-disable", "--backend-ignore-hip", "-n1", "-u8", "-T64", "-m0",
                       "-a3"]
    for kind, options in (("optimized", ["-O"]), ("pure", [])):
        yield Test(f"md5-{kind}", [*common, *options, f"--session={kind}", digest, "?l?l?l?d"],
                   judge)


def judge_pytest(output: str) -> Failure | str | None:
    totals = last_line(output, r" in [\d.]+s")
    if re.match(r"1 (passed|xpassed)", totals):
        return None
    if re.match(r"1 (skipped|xfailed)", totals):
        return "the test skips itself"
    first = re.search(r"^E +(\S.*)", output, re.M)
    return Failure(first[1][:200] if first else last_line(output))


def pyopencl_tests(launcher: Command) -> Iterator[Test]:
    """Their names depend on the device."""
    folder = corpus.package_folder("python-pyopencl-doc", "usr/share/doc/*/examples")
    pytest: Command = [*PYTEST, f"--rootdir={folder}"]
    listing = run([*launcher, *pytest, "--collect-only", *sorted(folder.glob("test_*.py"))])
    for name in re.findall(r"^test_\w+\.py::.*", listing, re.M):
        shown = re.sub(r"<context factory for <.*?>>-?", "", name).removesuffix("[]")
        yield Test(shown, [*pytest, f"{folder}/{name}"], judge_pytest)


def judge_clblast(output: str) -> Failure | None:
    """A program tests one routine in each precision."""
    totals = re.findall(r"Starting tests for the '(\w+)'.*?(\d+) test\(s\) passed.*?"
                        r"(\d+) test\(s\) failed", output, re.S)
    if wrong := [routine for routine, _, failed in totals if int(failed)]:
        return Failure(f"wrong results in {' and '.join(wrong)}")
    return None if any(int(passed) for _, passed, _ in totals) else Failure(last_line(output))


def clblast_tests() -> Iterator[Test]:
    folder = installed("clblast_test_xaxpy", "clblast-tests").parent
    for path in sorted(folder.glob("clblast_test_x*")):
        yield Test(path.name.removeprefix("clblast_test_"), [path], judge_clblast)


SUITES: dict[str, Callable[[Command], Iterator[Test]]] = {
    "piglit": lambda _: piglit_tests(),
    "clinfo": lambda _: clinfo_tests(),
    "hashcat": lambda _: hashcat_tests(),
    "pyopencl": pyopencl_tests,
    "clblast": lambda _: clblast_tests(),
}


# ---- Running ----

def plant_miscompile(folder: Path) -> Path:
    """A copy of gputd whose compiler stores 0 in place of each 32-bit number."""
    shutil.copytree(BUILD / "lib" / "gputd", folder / "lib" / "gputd")
    (folder / "bin").mkdir()
    compiler = folder / "bin" / "gputd-llc"
    compiler.write_text(f"#!/bin/sh\n{shlex.quote(str(llvm_tool('llvm-dis')))} |\n"
                        "  sed -E 's/store (i32|float) [^,]*,/store i32 0,/' |\n"
                        f'  {shlex.quote(str(our_tool("gputd-llc")))} "$@"\n')
    compiler.chmod(0o755)
    return Path(shutil.copy(our_tool("gputd"), folder / "bin"))


class Runner:
    def __init__(self, options: argparse.Namespace, target: Target, folder: Path):
        self.seconds = options.time_limit
        self.folder = folder
        self.launcher: Command = [
            plant_miscompile(folder / "planted") if options.plant else our_tool("gputd"), "exec",
            f"--target={target.mcpu}", *target.flags[1:], f"--compiler={options.compiler}",
            *["--threads=1"] * (options.jobs > 1)]
        # The suites keep binaries, which must not outlive the compiler that made them.
        self.environment = {"XDG_CACHE_HOME": str(folder), "XDG_DATA_HOME": str(folder),
                            "HOME": str(folder), "OPENBLAS_NUM_THREADS": "1"}
        if options.device_library:
            self.environment["HIP_DEVICE_LIB_PATH"] = str(options.device_library)

    def attempt(self, test: Test, launcher: Command) -> Failure | str | None:
        settings = [f"{name}={value}" for name, value in test.environment.items()]
        command: Command = ["env", *settings, *launcher, *test.command]
        with subprocess.Popen(command, cwd=self.folder, env=os.environ | self.environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, start_new_session=True) as process:
            try:
                output = process.communicate(timeout=self.seconds)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                return f"NOT RUN, as it takes over {self.seconds} s: {test.name}"
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        outcome = test.judge(re.sub(r"\033\[[\d;]*m", "", output))
        if isinstance(outcome, Failure):
            return Failure(str(outcome), command)
        return Failure(f"status {process.returncode}", command) if process.returncode else outcome

    def on_gputd(self, test: Test) -> Failure | str | None:
        report = self.folder / f"{hashlib.sha256(test.name.encode()).hexdigest()}.json"
        outcome = self.attempt(test, [*self.launcher, f"--report={report}", "--"])
        if not isinstance(outcome, Failure) or not report.exists():
            return outcome
        result = json.loads(report.read_text())
        if not result["findings"]:
            return outcome
        kinds = sorted({f"{each['finding']} in {each['kernel'] or each['message']}"
                        for each in result["findings"]})
        verdict = outcome if result["program_status"] else "it passes"
        return Failure(f"{verdict}, with findings: {'; '.join(kinds)}", *outcome.commands)

    def on_pocl(self, test: Test) -> Failure | str | None:
        return self.attempt(test, ["env", f"OCL_ICD_VENDORS={POCL}"])


def compare_with_pocl(runner: Runner, tests: list[Test], passed: set[str], jobs: int) -> bool:
    if not POCL.exists():
        raise Failure("PoCL is missing; install pocl-opencl-icd")
    theirs = {test.name for test, outcome in harness.run_all(runner.on_pocl, tests, jobs)
              if outcome is None}
    print(f"  PoCL passes {len(theirs)} of the {len(tests)} that suit the chip")
    for name in sorted(theirs - passed):
        print(f"  FAILED: only PoCL passes {name}")
    return bool(theirs) and theirs <= passed


def run_suite(suite: str, target: Target, runner: Runner, options: argparse.Namespace) -> bool:
    tests = [test for test in SUITES[suite]([*runner.launcher, "--"])
             if re.search(options.filter, test.name)][::options.every]
    tally = harness.Tally(f"opencl-{suite}", target, options.compiler, options.verbose)
    passed = set()
    for test, outcome in harness.run_all(runner.on_gputd, tests, options.jobs):
        tally.add(test.name, outcome)
        if outcome is None:
            passed.add(test.name)
    is_good = tally.report("tests")
    if suite == "piglit":
        suited = [test for test in tests if "image" not in test.name or target.has("image-insts")]
        is_good &= compare_with_pocl(runner, suited, passed, options.jobs)
    return is_good


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False, default_targets=["gfx1100"])
    parser.add_argument("--suite", action="append", choices=SUITES,
                        help="may be repeated (default: all)")
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the tests whose name it matches")
    parser.add_argument("--compiler", choices=COMPILERS, default="gputd")
    parser.add_argument("--time-limit", type=harness.positive_number, default=600,
                        metavar="SECONDS", help="for each test (default: 600)")
    parser.add_argument("--plant", action="store_true",
                        help="miscompile on purpose, so that a suite must fail")
    harness.add_every_option(parser)
    harness.add_device_library_option(parser)
    options = harness.parse_options(parser)
    results = []
    for target in options.targets:
        with harness.Workspace("opencl_suites", os.getpid()) as workspace:
            runner = Runner(options, target, workspace.folder)
            results += [run_suite(suite, target, runner, options)
                        for suite in options.suite or SUITES]
    return int(not all(results))


if __name__ == "__main__":
    harness.run_main(main)
