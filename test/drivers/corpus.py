#!/usr/bin/env python3
"""Gets real OpenCL kernels from Debian's packages, and compiles them to cached bitcode.

The cache is build/corpus, or $GPUTD_CORPUS_DIR. Several processes may share it.
Run as a program, this prints the path of each module.
"""

from __future__ import annotations

import argparse
import fcntl
import hashlib
import os
import re
import shlex
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Callable, Iterator, Sequence

import harness
import piglit_format
from toolchain import (ROOT, TIMEOUT_SECONDS, Command, Failure, Target, clang_command,
                       compile_command, llvm_tool, run, shell_line)

CACHE = Path(os.environ.get("GPUTD_CORPUS_DIR", ROOT / "build" / "corpus")).resolve()

# The -D values stand in for what each project's host program passes.
UFO_OPTIONS = "-DMEDIAN_BOX_SIZE=3 -DBOXSIZE=3"
SILX_OPTIONS = """-DNIMAGE=1048576 -DWORKGROUP_SIZE=64 -DIMAGE_WIDTH=1024 -DDTYPE=float
    -DIDX_DTYPE=int -DNB_COLOR=1 -DUSED_CONV_MODE=0 -DIMAGE_DIMS=2 -DFILTER_DIMS=2"""
HASHCAT_OPTIONS = """'-DXM2S(x)=#x' '-DM2S(x)=XM2S(x)' -DINCLUDE_PATH=. -DKERNEL_STATIC
    -DVENDOR_ID=16 -DDEVICE_TYPE=4 -DLOCAL_MEM_TYPE=1 -DVECT_SIZE=1 -DDGST_R0=0 -DDGST_R1=3
    -DDGST_R2=2 -DDGST_R3=1 -DDGST_ELEM=4 -DKERN_TYPE=0 -DATTACK_EXEC=11 -DATTACK_KERN=3
    -DATTACK_MODE=3 -DFIXED_LOCAL_SIZE=8 -D_unroll"""
HASHCAT_FILES = """m00000_a3-optimized m00000_a0-pure m00100_a3-optimized m01000_a1-optimized
    m01400_a3-optimized m01700_a3-optimized m03200-pure m06000_a3-optimized m11500_a3-optimized
    m17400_a3-optimized m00400-optimized m14000_a1-pure""".split()
# The host program fills these in before it compiles them.
UFO_TEMPLATES = {"bin-voxels", "ocl-1liner-skel"}


@dataclass(frozen=True)
class Source:
    name: str  # SUITE/FILE, without a suffix.
    path: Path
    options: list[str]
    launch_file: Path | None = None  # Where piglit describes the launches.
    headers: list[Path] = field(default_factory=list)  # Our own, which may change.


def code_of(path: Path) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(errors="replace"), flags=re.S)


def files_with_kernels(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*.cl"))
            if re.search(r"\b(__)?kernel\s", code_of(path))]


def package_folder(package: str, pattern: str, parts: Sequence[str] = ("",)) -> Path:
    """The folder that `pattern` matches in a Debian package, which is unpacked on first use."""
    folder = CACHE / "packages" / package
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f".{package}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            unpack(package, pattern, parts, folder)
    return folder


def unpack(package: str, pattern: str, parts: Sequence[str], folder: Path) -> None:
    """Only those parts of the folder: all of piglit is over a gigabyte."""
    print(f"Downloading the Debian package {package}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        scratch = Path(name)
        run(["apt-get", "download", package], cwd=scratch)
        run(["sh", "-c", 'dpkg-deb --fsys-tarfile *.deb | tar -x --wildcards "$@"', "sh",
             *(f"./{pattern}{part}" for part in parts)], cwd=scratch)
        next(scratch.glob(pattern)).rename(folder)


def ufo_sources() -> Iterator[Source]:
    folders = [package_folder(package, "usr/share/ufo")
               for package in ("ufo-filters-data", "libufo-data")]
    options = shlex.split(UFO_OPTIONS) + [f"-I{folder}" for folder in folders]
    for folder in folders:
        for path in files_with_kernels(folder):
            if path.stem not in UFO_TEMPLATES:
                yield Source(f"ufo/{path.stem}", path, options)


def silx_sources() -> Iterator[Source]:
    folder = package_folder("python3-silx", "usr/lib/python3/*/silx/resources/opencl")
    (folder / "for_eclipse.h").touch()  # Included for an editor's sake, and not shipped.
    for path in files_with_kernels(folder):
        options = shlex.split(SILX_OPTIONS)
        if path.stem == "medfilt":
            options += ["-include", str(folder / "bitonic.cl")]
        yield Source(f"silx/{path.stem}", path, options)


def darktable_sources() -> Iterator[Source]:
    folder = package_folder("darktable", "usr/share/darktable/kernels")
    for path in files_with_kernels(folder):
        yield Source(f"darktable/{path.stem}", path, [f"-I{folder}"])


def hashcat_sources() -> Iterator[Source]:
    folder = package_folder("hashcat-data", "usr/share/hashcat/OpenCL")
    options = shlex.split(HASHCAT_OPTIONS) + [f"-I{folder}"]
    for name in HASHCAT_FILES:
        yield Source(f"hashcat/{name}", folder / f"{name}.cl", options)


def piglit_sources() -> Iterator[Source]:
    root = package_folder("piglit", "usr/lib/*/piglit", ["/tests/cl", "/generated_tests/cl"])
    for folder in (root / "tests/cl/program/execute", root / "generated_tests/cl"):
        for path in sorted(folder.rglob("*")):
            if path.suffix not in (".cl", ".program_test"):
                continue
            config = piglit_format.read_config(path)
            options = shlex.split(config.get("build_options", ""))
            if config.get("clc_version_min") == "20":
                options.append("-cl-std=CL2.0")
            program = path.with_name(config.get("program_source_file", path.name))
            name = path.relative_to(folder).with_suffix("")
            yield Source(f"piglit/{name}", program, options, launch_file=path)


SUITES: dict[str, Callable[[], Iterator[Source]]] = {
    "ufo": ufo_sources,
    "silx": silx_sources,
    "darktable": darktable_sources,
    "hashcat": hashcat_sources,
    "piglit": piglit_sources,
}
APPLICATIONS = ["ufo", "silx", "darktable", "hashcat"]


def add_suite_option(parser: argparse.ArgumentParser, suites: list[str]) -> None:
    parser.add_argument("--suite", action="append", choices=suites,
                        help="may be repeated (default: all that apply)")


def sources(suites: list[str], name_filter: str = "") -> list[Source]:
    return [source for suite in suites for source in SUITES[suite]()
            if re.search(name_filter, source.name)]


@cache
def llvm_version() -> str:
    return run([llvm_tool("clang"), "--version"]).splitlines()[0]


def digest(*parts: str | bytes) -> str:
    data = (part if isinstance(part, bytes) else part.encode() for part in parts)
    return hashlib.sha256(b"\0".join(data)).hexdigest()


def partial_file(output: Path) -> Path:
    """Where to write `output` first, so that no other process reads half of it."""
    output.parent.mkdir(parents=True, exist_ok=True)
    return output.with_name(f".{threading.get_native_id()}.{output.name}")


def write_whole(output: Path, data: bytes) -> None:
    partial = partial_file(output)
    partial.write_bytes(data)
    partial.rename(output)


def make(output: Path, source: Path, command_for: Callable[[Path], Command],
         *headers: Path, timeout: int = TIMEOUT_SECONDS) -> Path:
    """Runs one of LLVM's tools, unless `output` came from the same command and source."""
    recipe = digest(llvm_version(), shell_line(command_for(output)),
                    *map(Path.read_bytes, [source, *headers]))
    stamp = output.with_name(output.name + ".recipe")
    if output.exists() and stamp.exists() and stamp.read_text() == recipe:
        return output
    partial = partial_file(output)
    try:
        run(command_for(partial), timeout=timeout)
    except Failure as failure:
        raise Failure(str(failure), command_for(output)) from None
    partial.rename(output)
    stamp.write_text(recipe)
    return output


def bitcode_folder(target: Target, library: Path | None) -> Path:
    variant = target.mcpu
    if "+wavefrontsize64" in target.mattr:
        variant += "-wave64"
    if library:
        variant += f"-{digest(str(library))[:8]}"
    return CACHE / "bitcode" / variant


def bitcode(source: Source, target: Target, library: Path | None) -> Path:
    """The source's module, as Clang makes it for `target` with that device library."""
    libclc = package_folder("libclc-22", "usr/lib/clc") if target.dialect != "amdgcn" else None
    clang = clang_command(target, libclc or library, source.options)
    return make(bitcode_folder(target, library) / f"{source.name}.bc", source.path,
                lambda output: [*clang, source.path, "-o", output], *source.headers)


def llc_object(module: Path, target: Target, level: str = "-O2") -> Path:
    return make(module.with_suffix(f".llc-{target}{level.replace('-O2', '')}.o"), module,
                lambda output: compile_command("llc", target, module, output, level=level))


def reference_object(module: Path, target: Target) -> Path:
    """llc 22 crashes at -O2 on one of darktable's files for gfx600."""
    try:
        return llc_object(module, target)
    except Failure as failure:
        if "killed by signal" not in str(failure):
            raise
        return llc_object(module, target, "-O0")


def main() -> int:
    parser = harness.argument_parser(__doc__)
    add_suite_option(parser, list(SUITES))
    options = harness.parse_options(parser)
    chosen = sources(options.suite or list(SUITES), options.filter)
    failures = 0
    for target in options.targets:
        for source, result in harness.run_all(
                lambda source: bitcode(source, target.for_clang, options.device_library),
                chosen, options.jobs):
            if isinstance(result, Path):
                print(result)
            else:
                harness.print_failure(f"{source.name} {target}", result)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    harness.run_main(main)
