"""Runs Vulkan programs on Mesa 25.0 with no GPU: on lavapipe, or on RADV, which only compiles."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

import debian
from corpus import write_whole
from toolchain import Command

RELEASE = "bookworm-backports"
# What RADV calls a chip of each target.
FAMILIES = {"gfx803": "polaris10", "gfx900": "vega10", "gfx1010": "navi10", "gfx1030": "navi21",
            "gfx1100": "navi31"}


@cache
def library_folder() -> Path:
    """The libraries that the drivers need besides come with Debian 12's own Mesa."""
    root = debian.files("mesa-25", RELEASE, "mesa-vulkan-drivers", "libdrm2", "libdrm-amdgpu1")
    return root / debian.LIBRARY_FOLDER


@cache
def manifest(driver: str) -> Path:
    library = library_folder() / f"libvulkan_{driver}.so"
    path = library.with_suffix(".json")
    write_whole(path, json.dumps({
        "file_format_version": "1.0.0",
        "ICD": {"library_path": str(library), "api_version": "1.3.0"}}).encode())
    return path


def environment(driver: str) -> dict[str, str]:
    return {"VK_ICD_FILENAMES": str(manifest(driver)), "VK_LOADER_LAYERS_DISABLE": "*",
            "LD_LIBRARY_PATH": str(library_folder()), "MESA_SHADER_CACHE_DISABLE": "true"}


def lavapipe_environment() -> dict[str, str]:
    return environment("lvp")


def radv_environment(family: str = "navi31") -> dict[str, str]:
    return {**environment("radeon"), "RADV_FORCE_FAMILY": family, "RADV_DEBUG": "nocache"}


def prefix(variables: dict[str, str]) -> Command:
    return ["env", *(f"{name}={value}" for name, value in variables.items())]


def lavapipe() -> Command:
    """What goes before a command."""
    return prefix(lavapipe_environment())


def radv(family: str = "navi31") -> Command:
    """What goes before a command."""
    return prefix(radv_environment(family))
