"""The compute shaders of ggml's Vulkan back end."""

from __future__ import annotations

from pathlib import Path

import debian
import spirv_modules
from corpus import digest


def package_root() -> Path:
    return debian.files("ggml-vulkan", "trixie-backports", "libggml0", "libggml0-backend-vulkan")


def back_end() -> Path:
    return next(package_root().rglob("libggml-vulkan.so"))


def write_modules(folder: Path) -> None:
    """The library is stripped, so each is named by a hash."""
    for module in spirv_modules.embedded_modules(back_end().read_bytes()):
        if spirv_modules.has_one_compute_shader(module):
            (folder / f"{digest(module)[:8]}.spv").write_bytes(module)
