"""The compute shaders of ggml's Vulkan back end, as they are stored and as its tests use them."""

from __future__ import annotations

import json
import math
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

import debian
import mesa
import spirv_modules
from corpus import digest
from toolchain import BUILD, Failure, run

CAPTURE = BUILD / "test/bin/drivers-vulkan-capture.so"
# Between them, these make ggml choose most of what it has for an RDNA 3 chip.
SETTINGS = [
    [],
    ["GGML_VK_FORCE_MMVQ=1", "GGML_VK_DISABLE_COOPMAT=1"],
    ["GGML_VK_DISABLE_INTEGER_DOT_PRODUCT=1", "GGML_VK_DISABLE_COOPMAT=1",
     "GGML_VK_DISABLE_FUSION=1"],
    ["GGML_VK_DISABLE_F16=1"],
    ["GGML_VK_DISABLE_F16=1", "GGML_VK_DISABLE_INTEGER_DOT_PRODUCT=1"],
    ["GGML_VK_DISABLE_F16=1", "GGML_VK_DISABLE_COOPMAT=1", "GGML_VK_FORCE_MMVQ=1"],
    ["GGML_VK_DISABLE_F16=1", "GGML_VK_DISABLE_COOPMAT=1", "GGML_VK_DISABLE_INTEGER_DOT_PRODUCT=1"],
]
# A module is kept with one set of constants, and one more for every so many that the tests use.
VARIANTS_PER_SAMPLE = 8


@dataclass
class Pipeline:
    module: bytes
    constants: dict[int, bytes]
    wave_size: int
    name: str = ""
    # Each has groups, push (in hexadecimal) and buffers (their sizes, by binding).
    dispatches: list[dict[str, Any]] = field(default_factory=list)


def package_root() -> Path:
    return debian.files("ggml-vulkan", "trixie-backports", "libggml0", "libggml0-backend-vulkan")


def back_end() -> Path:
    return next(package_root().rglob("libggml-vulkan.so"))


def write_modules(folder: Path) -> None:
    """The library is stripped, so each is named by a hash."""
    for module in spirv_modules.embedded_modules(back_end().read_bytes()):
        if spirv_modules.has_one_compute_shader(module):
            (folder / f"{digest(module)[:8]}.spv").write_bytes(module)


def capture(settings: list[str], folder: Path) -> None:
    if not CAPTURE.exists():
        raise Failure(f"{CAPTURE} is not built; it needs libvulkan-dev and spirv-headers")
    root = package_root()
    # The markers name the pipelines. ggml finds its back ends in the working folder.
    run([*mesa.radv(), f"GPUTD_CAPTURE={folder}", "GGML_VK_DEBUG_MARKERS=1",
         "GGML_VK_DISABLE_DESCRIPTOR_REUSE=1", "GGML_NO_BACKTRACE=1", *settings,
         *debian.loader("trixie", root / debian.LIBRARY_FOLDER, mesa.library_folder()),
         "--preload", CAPTURE, next(root.rglob("test-backend-ops")), "-b", "Vulkan0"],
        cwd=back_end().parent)


def read_capture(folder: Path) -> list[Pipeline]:
    pipelines: dict[int, Pipeline] = {}
    for event in map(json.loads, dict.fromkeys((folder / "log").read_text().splitlines())):
        handle = event.pop("pipeline")
        if "module" in event:
            constants = {int(key): bytes.fromhex(text) for key, text in event["constants"].items()}
            pipelines[handle] = Pipeline((folder / f"{event['module']}.spv").read_bytes(),
                                         constants, event["wave_size"])
        elif "name" in event:
            pipelines[handle].name = event["name"]
        else:
            pipelines[handle].dispatches.append(event)
    return list(pipelines.values())


def sampled_pipelines() -> Iterator[Pipeline]:
    """Each module's come from the first settings that use it."""
    seen: set[bytes] = set()
    for settings in SETTINGS:
        variants = defaultdict(list)
        with tempfile.TemporaryDirectory() as scratch:
            capture(settings, Path(scratch))
            for pipeline in read_capture(Path(scratch)):
                variants[pipeline.module].append(pipeline)
        for module, pipelines in variants.items():
            if module not in seen:
                yield from pipelines[::VARIANTS_PER_SAMPLE]
        seen.update(variants)


def smallest(dispatches: list[dict[str, Any]]) -> dict[str, Any] | None:
    return min((each for each in dispatches if all(each["groups"])), default=None,
               key=lambda each: (sum(each["buffers"]), math.prod(each["groups"])))


def write_pipelines(folder: Path) -> None:
    """NAME.wN.spv has the real constants as its defaults, and NAME.wN.json a real dispatch."""
    for pipeline in sampled_pipelines():
        module = spirv_modules.specialized(pipeline.module, pipeline.constants)
        stem = f"{pipeline.name}-{digest(module)[:4]}.w{pipeline.wave_size}"
        (folder / f"{stem}.spv").write_bytes(module)
        if dispatch := smallest(pipeline.dispatches):
            (folder / f"{stem}.json").write_text(json.dumps(dispatch) + "\n")
    if not any(folder.iterdir()):
        raise Failure("test-backend-ops made no pipeline")
