"""LLVM's own tests of AMDGPU code generation, and what llc makes of each, which is cached."""

from __future__ import annotations

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

import corpus
import debian
import harness
from toolchain import TRIPLE, Command, Failure, Target, compile_command, run

GRAPHICS_STAGE = re.compile(r"^\s*define\s[^@]*\bamdgpu_([vpcghel]s|gfx)(_\w+)?\s", re.M)
LLC_SECONDS = 300


@dataclass(frozen=True)
class TestFile:
    name: str  # Below CodeGen/AMDGPU, without a suffix.
    path: Path

    @property
    def text(self) -> str:
        return self.path.read_text(errors="replace")


def compute_files(name_filter: str) -> list[TestFile]:
    """Those that define no function of a graphics calling convention."""
    folder = debian.llvm_tests() / "CodeGen" / "AMDGPU"
    files = [TestFile(str(path.relative_to(folder).with_suffix("")), path)
             for path in sorted(folder.rglob("*.ll"))]
    return [file for file in files
            if re.search(name_filter, file.name) and not GRAPHICS_STAGE.search(file.text)]


def parse_options(description: str | None) -> tuple[argparse.Namespace, list[TestFile]]:
    parser = harness.argument_parser(description, reads_corpus=False)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the files whose name it matches")
    harness.add_every_option(parser)
    options = harness.parse_options(parser)
    return options, compute_files(options.filter)[::options.every]


def command_for(compiler: str, target: Target, module: Path, output: Path,
                level: str = "-O2") -> Command:
    return [*compile_command(compiler, target, module, output, level=level), f"-mtriple={TRIPLE}"]


def cache_folder(target: Target) -> Path:
    return corpus.CACHE / "llvm-suite" / f"{target}-{corpus.digest(corpus.llvm_version())[:8]}"


def llc_object(file: TestFile, target: Target, flags: Sequence[str] = ("-O2",)) -> Path | None:
    """None if llc does not compile the file. The first flag is the level."""
    variant = "".join(flags).removeprefix("-O2")
    output = cache_folder(target) / f"{file.name}{variant}.o"
    refusal = output.with_suffix(".refused")
    if not output.exists() and not refusal.exists():
        partial = corpus.partial_file(output)
        try:
            run([*command_for("llc", target, file.path, partial, flags[0]), *flags[1:]],
                timeout=LLC_SECONDS)
            partial.rename(output)
        except Failure as failure:
            if str(failure).startswith("cannot run"):
                raise
            partial.unlink(missing_ok=True)
            corpus.write_whole(refusal, f"{failure}\n".encode())
    return output if output.exists() else None
