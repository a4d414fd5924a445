"""The kernels whose code the benchmark judges, and how each is launched.

A third of them is set aside, by a hash of the name: a file's if others wrote it, since its kernels
are alike, and else the kernel's own. Nothing is tuned on those.
"""

from __future__ import annotations

import json
import math
import re
import struct
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import corpus
import differential
import hip_launches
import hip_sources
import modules
import triton_kernels
from code_object import Metadata
from corpus import Source
from differential import Recipe
from toolchain import Command, Target, launch_command

SUITES = [*corpus.APPLICATIONS, "triton", "hip", "rocprim", "ggml"]
GGML_FILES = """argmax argsort concat conv2d cross-entropy-loss gla im2col mmvf mmvq norm pad pool2d
    quantize rope softmax ssm-conv ssm-scan sumrows unary upscale wkv""".split()
KERNELS_PER_GGML_FILE = 4
LDS_BYTES = 65536


@dataclass(frozen=True)
class Launch:
    workgroups: list[int]
    local_size: list[int]
    arguments: list[str]
    max_steps: int
    options: tuple[str, ...] = ()

    def command(self, program: Path, kernel: str, slowness: int = 1) -> Command:
        size = [math.prod(pair) for pair in zip(self.local_size, [*self.workgroups, 1, 1])]
        return [*launch_command(program, kernel, size, self.local_size, self.arguments, {}, "llc"),
                "--max-steps", str(slowness * self.max_steps), "--allow", "races", *self.options]


@dataclass(frozen=True)
class Workload:
    name: str  # SUITE/NAME
    module: Path
    launches: Callable[[Metadata], Iterator[Launch]]  # For a kernel, the best first.


def suite_of(name: str) -> str:
    return name.partition("/")[0]


def is_set_aside(name: str) -> bool:
    """Takes a workload's name, or that and then ': KERNEL'."""
    return int(corpus.digest(name.partition(": ")[0]), 16) % 3 == 0


# OpenCL

# Launches that fill a unit come first, so that occupancy counts. Long kernels get the small ones.
RECIPES = [
    (Recipe((64, 64, 2, 3, 1), (0.75, 0.3, 1.5, 2.25), "index", (8, 8), (8, 8)), 30_000),
    (Recipe((4096, 5, 3), (1.25, 0.5, 3.0), "index", (64, 1), (64, 1)), 30_000),
    *((recipe, 500_000) for recipe in differential.RECIPES),
]


def recipe_launch(kernel: Metadata, recipe: Recipe, max_steps: int) -> Launch:
    values = differential.Arguments(recipe)
    arguments = [values.spell(index, argument)
                 for index, argument in enumerate(differential.explicit_arguments(kernel))]
    local_size = kernel.get(".reqd_workgroup_size", [*recipe.local_size, 1])
    return Launch(list(recipe.workgroups), local_size, arguments, max_steps)


def opencl_launches(kernel: Metadata) -> Iterator[Launch]:
    return (recipe_launch(kernel, *each) for each in RECIPES)


def opencl_workloads(source: Source, target: Target, library: Path | None) -> list[Workload]:
    module = modules.load(source, target, library)
    return [Workload(source.name, module.path, opencl_launches)] if module.kernels else []


# Triton

def triton_workloads(case: Path) -> list[Workload]:
    spec = json.loads((case / "launch.json").read_text())
    launch = Launch(spec["grid"], [spec["threads"], 1, 1],
                    [each.replace("file:", f"file:{case}/") for each in spec["arguments"]],
                    1_000_000, ("--dynamic-lds", str(spec["lds"]), "--allow", "divergent-barriers"))
    return [Workload(f"triton/{case.name}", case / "kernel.ll", lambda _: iter([launch]))]


# HIP, whose metadata has no types

def parameter_types(text: str, kernel: str) -> list[str]:
    header = re.search(rf"^define .*@{re.escape(kernel)}\((.*)\) .*$", text, re.M)
    assert header
    return [each.split()[0] for each in re.sub(r"\([^()]*\)|<[^<>]*>", "_", header[1]).split(", ")]


def hip_argument(index: int, argument: Metadata, type_name: str, size: int, contents: str) -> str:
    if argument[".value_kind"] != "by_value":
        return f"seeded:{index + 1}:{contents}"
    if type_name == "float":
        return "f32:0.5"
    if argument[".size"] == 12:
        return hip_launches.divisor(size)
    data = struct.pack("<Q", size) if type_name == "i64" else struct.pack("<I", size) * 256
    return "bytes:" + (data if type_name != "i1" else b"\0")[:argument[".size"]].hex()


def hip_launches_of(text: str, kernel: Metadata) -> Iterator[Launch]:
    """Every integer is one size. A kernel that does not bound its workgroup gets 256 threads."""
    types = parameter_types(text, kernel[".name"])
    threads, wave = kernel[".max_flat_workgroup_size"], kernel[".wavefront_size"]
    threads = 256 if threads == 1024 else threads
    has_rows = "workitem.id.y" in modules.kernel_texts(text)[kernel[".name"]] and threads >= wave
    local_size = [wave, threads // wave, 1] if has_rows else [threads, 1, 1]
    has_dynamic_lds = re.search(r"= external .*addrspace\(3\)", text) is not None
    for size, workgroups in ((256, 16), (16, 16), (4, 1)):
        for contents in ("index" if " float" not in text else "f32", "index"):
            arguments = [hip_argument(index, argument, types[index], size, contents) for
                         index, argument in enumerate(differential.explicit_arguments(kernel))]
            yield Launch([workgroups], local_size, arguments, 30_000,
                         ("--dynamic-lds", "8192") * has_dynamic_lds)


def alone(name: str, module: Path, kernel: str) -> Workload:
    part = modules.only(module, [kernel], corpus.digest(kernel)[:8])
    return Workload(name, part, partial(hip_launches_of, modules.text_of(part)))


def kernels_of(module: Path) -> list[str]:
    return re.findall(r"^define .*amdgpu_kernel void @([\w.$]+)\(", modules.text_of(module), re.M)


def own_workloads(suite: str, file: str, target: Target) -> list[Workload]:
    module = hip_sources.bitcode(Source(f"{suite}/{file}", hip_sources.OWN_SOURCES / f"{file}.hip",
                                        []), target, has_lines=False)
    return [alone(f"{suite}/{kernel}", module, kernel) for kernel in kernels_of(module)
            if not kernel.startswith("_Z")]


def sampled_workloads(source: Source, target: Target) -> list[Workload]:
    module = hip_sources.bitcode(source, target, has_lines=False)
    return [alone(source.name, module, kernel)
            for kernel in sorted(kernels_of(module), key=corpus.digest)[:KERNELS_PER_GGML_FILE]]


def written_launch(launch: hip_launches.Launch, kernel: Metadata) -> Iterator[Launch]:
    arguments = []
    for argument in launch.arguments:
        if isinstance(argument, bytes):
            path = corpus.CACHE / "buffers" / corpus.digest(argument)[:16]
            corpus.write_whole(path, argument)
            argument = f"file:{path}"
        arguments.append(argument)
    size = launch.workgroup_size(kernel[".max_flat_workgroup_size"], kernel[".wavefront_size"])
    room = str(LDS_BYTES - kernel[".group_segment_fixed_size"])
    yield Launch([1], [*size, 1, 1][:3], arguments, 1_000_000,
                 ("--dynamic-lds", room) * launch.has_dynamic_lds)


def written_workloads(source: Source, target: Target) -> list[Workload]:
    """Those that hip_launches.py has a launch for."""
    module = hip_sources.bitcode(source, target, has_lines=False)
    found = []
    for index, launch in enumerate(hip_launches.launches()):
        if launch.source == source.name:
            kernel = hip_launches.find_kernel(kernels_of(module), launch.kernel)
            name = source.name + f"-{index}" * (suite_of(source.name) == "rocprim")
            found.append(Workload(name, modules.only(module, [kernel], corpus.digest(kernel)[:8]),
                                  partial(written_launch, launch)))
    return found


Maker = Callable[[], list[Workload]]


def library_makers(suite: str, target: Target) -> Iterator[tuple[str, Maker]]:
    written = {launch.source for launch in hip_launches.launches()}
    for source in hip_sources.every_source():
        if suite_of(source.name) != suite:
            continue
        if source.name in written:
            yield source.name, partial(written_workloads, source, target)
        elif source.path.stem in GGML_FILES:
            yield source.name, partial(sampled_workloads, source, target)


def makers(suite: str, target: Target, library: Path | None) -> Iterator[tuple[str, Maker]]:
    """For each file, its name and what compiles it. Only OpenCL is made for every chip."""
    if suite in corpus.APPLICATIONS:
        for source in corpus.sources([suite]):
            yield source.name, partial(opencl_workloads, source, target, library)
    elif target.mcpu not in triton_kernels.TARGETS:
        return
    elif suite == "triton":
        for case in triton_kernels.prepared_cases(target):
            yield f"triton/{case.name}", partial(triton_workloads, case)
    elif suite == "hip":
        yield "hip/patterns", partial(own_workloads, suite, "patterns", target)
    else:
        yield from library_makers(suite, target)
        if suite == "rocprim":
            yield "rocprim/blocks", partial(own_workloads, suite, "blocks", target)
