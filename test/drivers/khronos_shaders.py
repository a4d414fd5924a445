"""The compute tests of glslang and SPIRV-Cross, as far as they are valid shaders for Vulkan."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path
from typing import Iterator

import debian
import harness
import spirv_modules
from toolchain import Command, Failure, run

RELEASE = "trixie"  # Debian 12's glslang knows no cooperative matrices of Khronos.
ENVIRONMENT = "vulkan1.3"
# A test is compiled for the first of these that takes it, so the corpus has old and new forms.
GLSL_ENVIRONMENTS = ["vulkan1.1", "vulkan1.3"]
ASSEMBLY_ENVIRONMENTS = ["spv1.3", "spv1.4", "spv1.6"]


@cache
def tool(name: str) -> tuple[str | Path, ...]:
    root = debian.files(f"glslang-{RELEASE}", RELEASE, "glslang-tools", "spirv-tools")
    return (*debian.loader(RELEASE), root / "usr/bin" / name)


def entry_options(text: str) -> list[str]:
    """In HLSL the entry point has any name."""
    found = re.search(r"numthreads.*?\bvoid\s+(\w+)\s*\(", text, re.S | re.I)
    return ["-D", "-e", found[1] if found else "main"]


def translations(source: Path) -> Iterator[Command]:
    """The commands that may make SPIR-V of the source, lacking only the output."""
    text = source.read_text(errors="replace")
    if ".asm." in source.name or re.search(r"^\s*OpMemoryModel", text, re.M):
        for environment in ASSEMBLY_ENVIRONMENTS:
            yield [*tool("spirv-as"), "--target-env", environment, source]
        return
    language = entry_options(text) if "hlsl." in source.name and "#version" not in text else []
    for environment in GLSL_ENVIRONMENTS[bool(re.search(r"\.spv1[4-6]\.", source.name)):]:
        yield [*tool("glslang"), "-V", "--target-env", environment, "--auto-map-bindings",
               "--auto-map-locations", *language, source]


def make_valid(command: Command, output: Path) -> bool:
    """Leaves no output unless it is a compute shader that Vulkan allows."""
    try:
        run([*command, "-o", output])
        run([*tool("spirv-val"), "--target-env", ENVIRONMENT, "--scalar-block-layout",
             "--workgroup-scalar-block-layout", output])
        if spirv_modules.has_one_compute_shader(output.read_bytes()):
            return True
    except Failure:
        pass  # Many of the tests are invalid on purpose, or are for OpenGL.
    output.unlink(missing_ok=True)
    return False


def write_test(source: Path, output: Path) -> None:
    if any(make_valid(command, output) for command in translations(source)):
        make_valid([*tool("spirv-opt"), "-O", "--skip-validation", output],
                   output.with_suffix(".opt.spv"))


def write_tests(root: Path, folder: Path) -> None:
    """SPIRV-Cross has many of its tests once for each language that it writes."""
    sources: dict[bytes, Path] = {}
    for path in sorted(root.rglob("*.comp")):
        sources.setdefault(path.read_bytes(), path)

    def work(source: Path) -> None:
        name = "-".join(source.relative_to(root).with_suffix("").parts)
        write_test(source, folder / f"{name}.spv")

    list(harness.run_all(work, list(sources.values()), os.cpu_count() or 1))
    if not any(folder.iterdir()):
        raise Failure(f"no test in {root} gives a valid shader")


def write_glslang_tests(folder: Path) -> None:
    write_tests(debian.source_folder(RELEASE, "glslang", "Test") / "Test", folder)


def write_spirv_cross_tests(folder: Path) -> None:
    write_tests(debian.source_folder(RELEASE, "spirv-cross", "shaders*"), folder)
