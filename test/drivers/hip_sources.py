#!/usr/bin/env python3
"""Gets ggml's HIP kernels and ROCm's headers, and compiles HIP with -g to cached bitcode.

Debian 12's ROCm is too old for them, so the headers come from later suites, and the device library
from conda-forge. Run as a program, this prints the path of each module.
"""

from __future__ import annotations

import argparse
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Iterator

import corpus
import debian
import harness
from corpus import Source
from toolchain import Command, Failure, Target, llvm_tool, run

TARGETS = ["gfx942", "gfx1100"]
OWN_SOURCES = Path(__file__).with_name("hip")
HEADER_PACKAGES = ["libamdhip64-dev", "librocprim-dev", "libhipblas-dev", "libhipblas-common-dev"]
DEVICE_LIBRARY = "rocm-device-libs=6.4.3"
CACHE_TYPES = ["F16", "BF16", "F8_E4M3", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0"]
CLANG_TIMEOUT_SECONDS = 3600


@cache
def device_library() -> Path:
    def fill(scratch: Path) -> Path:
        if not shutil.which("micromamba"):
            raise Failure("installing a current device library needs micromamba")
        run(["micromamba", "create", "--yes", "--no-deps", "--prefix", scratch / "prefix",
             "--channel", "conda-forge", DEVICE_LIBRARY])
        return scratch / "prefix/lib/amdgcn/bitcode"

    return debian.cached_folder(DEVICE_LIBRARY.replace("=", "-"), fill)


def ggml_sources() -> Iterator[Source]:
    tree = debian.source_folder("trixie-backports", "ggml", "include", "src/*.h", "src/ggml-cuda")
    options = ["-DGGML_USE_HIP", "-DNDEBUG", f"-I{tree}/include", f"-I{tree}/src"]
    # Its build tells the files that choose an attention kernel which pairs of types there are.
    pairs = [f"-DGGML_CUDA_FA_{key}_{value}=1" for key in CACHE_TYPES for value in CACHE_TYPES]
    for path in sorted((tree / "src/ggml-cuda").rglob("*.cu")):
        chooses = "GGML_CUDA_FA_" in path.read_text()
        yield Source(f"ggml/{path.stem}", path, options + pairs * chooses)


def every_source() -> list[Source]:
    return [Source("rocprim/algorithms", OWN_SOURCES / "rocprim.hip", []), *ggml_sources()]


def sources(options: argparse.Namespace) -> list[Source]:
    return [source for source in every_source() if re.search(options.filter, source.name)]


def clang_command(source: Source, target: Target) -> Command:
    """For the device alone, lacking only the output."""
    wave_size = 64 if target.is_wave64 else 32
    return [
        llvm_tool("clang"), "-x", "hip", "-std=c++17", "-O3", "-w", "--cuda-device-only",
        "--no-gpu-bundle-output", f"--offload-arch={target.mcpu}",
        *["-mwavefrontsize64"] * target.is_wave64, "-D__HIP_PLATFORM_AMD__",
        f"-D__AMDGCN_WAVEFRONT_SIZE={wave_size}", f"-D__AMDGCN_WAVEFRONT_SIZE__={wave_size}",
        f"-I{debian.headers('rocm-headers', 'sid', *HEADER_PACKAGES)}", "--rocm-path=/usr",
        "--hip-version=6.4.0", f"--rocm-device-lib-path={device_library()}", *source.options,
        "-c", source.path]


def bitcode(source: Source, target: Target, has_lines: bool = True) -> Path:
    clang = [*clang_command(source, target), "-emit-llvm", *["-g"] * has_lines]
    path = corpus.bitcode_folder(target, None) / f"{source.name}{'-g' * has_lines}.bc"
    return corpus.make(path, source.path,
                       lambda output: [*clang, "-o", output], timeout=CLANG_TIMEOUT_SECONDS)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = harness.argument_parser(description, reads_corpus=False, default_targets=TARGETS)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the files whose name it matches")
    return parser


def main() -> int:
    options = harness.parse_options(argument_parser(__doc__))
    cases = [(source, target) for source in sources(options) for target in options.targets]
    failed = False
    for (source, target), result in harness.run_all(lambda case: bitcode(*case), cases,
                                                    options.jobs):
        if isinstance(result, Path):
            print(result, flush=True)
        else:
            harness.print_failure(f"{source.name} {target}", result)
            failed = True
    return int(failed)


if __name__ == "__main__":
    harness.run_main(main)
