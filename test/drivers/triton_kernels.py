#!/usr/bin/env python3
"""Compiles the IR that Triton makes of triton_corpus/kernels.py, checks the output as
applications.py does, and runs each kernel against what numpy computes.

micromamba installs conda-forge's Triton and numpy beside the corpus. They need no GPU.
"""

from __future__ import annotations

import argparse
import fcntl
import json
import re
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import corpus
import harness
from applications import check_outputs
from harness import Workspace
from toolchain import Command, Failure, Target, compile_command, launch_command, run

TARGETS = ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]
SOURCES = Path(__file__).with_name("triton_corpus")
TRITON = "3.6.0"


@cache
def helper() -> Command:
    """triton_corpus/main.py in Triton's Python. Without its dependencies, Triton brings no CUDA."""
    folder = corpus.CACHE / "packages" / f"triton-{TRITON}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f".{folder.name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not list(folder.glob("conda-meta/triton-*")):
            if not shutil.which("micromamba"):
                raise Failure("installing Triton needs micromamba")
            print(f"Installing conda-forge's Triton {TRITON}", file=sys.stderr)
            place: Command = ["--yes", "--prefix", folder, "--channel", "conda-forge"]
            run(["micromamba", "create", *place, "python=3.13", "setuptools", "numpy"],
                timeout=None)
            run(["micromamba", "install", *place, "--no-deps", f"triton={TRITON}=cuda129py313*"],
                timeout=None)
    return [folder / "bin/python", "-B", SOURCES / "main.py"]


def prepared_cases(target: Target) -> list[Path]:
    """A folder for each case, with its IR, its inputs and its launch."""
    recipe = corpus.digest(TRITON, *map(Path.read_bytes, sorted(SOURCES.glob("*.py"))))
    folder = corpus.CACHE / "triton" / f"{target.mcpu}-{recipe[:12]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            run(["env", f"TRITON_HOME={scratch}", *helper(), "prepare", target.mcpu,
                 f"{scratch}/cases"], timeout=None)
            Path(scratch, "cases").rename(folder)
    return sorted(folder.iterdir())


def check_case(case: Path, target: Target, compiler: str) -> None:
    launch = json.loads((case / "launch.json").read_text())
    with Workspace("triton", target, compiler, case.name) as work:
        commands = {suffix: compile_command(compiler, target, case / "kernel.ll",
                                            work / f"ours{suffix}")
                    for suffix in (".o", ".s", ".hsaco")}
        if compiler == "gputd":
            check_outputs(work, target, commands)
        else:
            work.run(commands[".o"])
        groups, threads = launch["grid"], launch["threads"]
        command = launch_command(
            work / "ours.o", launch["kernel"], [groups[0] * threads, *groups[1:]],
            [threads, *[1] * len(groups[1:])],
            [each.replace("file:", f"file:{case}/") for each in launch["arguments"]],
            {0: work / "output"}, compiler)
        command += ["--dynamic-lds", str(launch["lds"])]
        # Triton makes half the waves of a large GEMM run one barrier behind the others.
        if "llvm.amdgcn.s.setprio" in (case / "kernel.ll").read_text():
            command += ["--allow", "divergent-barriers"]
        work.run(command, commands[".o"])
        work.run([*helper(), "judge", case, work / "output"], commands[".o"], command)


def check_target(target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("triton_kernels", target, options.compiler, options.verbose)
    chosen = [case for case in prepared_cases(target) if re.search(options.filter, case.name)]
    for case, outcome in harness.run_all(lambda case: check_case(case, target, options.compiler),
                                         chosen, options.jobs):
        tally.add(case.name, outcome)
    return tally.report("kernels")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False, default_targets=TARGETS)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the cases whose name it matches")
    harness.add_compiler_option(parser)
    options = harness.parse_options(parser)
    helper()
    return int(not all([check_target(target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
