#!/usr/bin/env python3
"""Makes compute shaders in SPIR-V from Debian's packages, and caches them beside the corpus.

Run as a program, this prints the path of each module.
"""

from __future__ import annotations

import argparse
import fcntl
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import ggml_shaders
import harness
import khronos_shaders
from corpus import CACHE

FOLDER = CACHE / "spirv"
# Each fills an empty folder with modules.
SUITES: dict[str, Callable[[Path], None]] = {
    "ggml": ggml_shaders.write_modules,
    "ggml-real": ggml_shaders.write_pipelines,
    "glslang": khronos_shaders.write_glslang_tests,
    "spirv-cross": khronos_shaders.write_spirv_cross_tests,
}


@dataclass(frozen=True)
class Shader:
    name: str  # SUITE/FILE, without .spv.
    path: Path
    wave_size: int  # What its host requires, or 0.


def suite_folder(suite: str) -> Path:
    folder = FOLDER / suite
    FOLDER.mkdir(parents=True, exist_ok=True)
    with open(FOLDER / f".{suite}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Making the shaders of {suite}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
                modules = Path(scratch) / suite
                modules.mkdir()
                SUITES[suite](modules)
                modules.rename(folder)
    return folder


def required_wave_size(path: Path) -> int:
    found = re.search(r"\.w(\d+)$", path.stem)
    return int(found[1]) if found else 0


def shaders(suite: str) -> list[Shader]:
    return [Shader(f"{suite}/{path.stem}", path, required_wave_size(path))
            for path in sorted(suite_folder(suite).glob("*.spv"))]


def chosen(suite: str, name_filter: str = "", every: int = 1) -> list[Shader]:
    return [shader for shader in shaders(suite) if re.search(name_filter, shader.name)][::every]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suite", action="append", choices=SUITES,
                        help="may be repeated (default: all that apply)")
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the shaders whose name it matches")
    harness.add_every_option(parser)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    options = parser.parse_args()
    for suite in options.suite or SUITES:
        for shader in chosen(suite, options.filter, options.every):
            print(shader.path)
    return 0


if __name__ == "__main__":
    harness.run_main(main)
