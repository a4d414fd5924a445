"""Dispatches for a shader of the corpus: those that its host made, or else generated ones."""

from __future__ import annotations

import json
import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

import debian
import ggml_shaders
from corpus import digest
from dispatches import Dispatch
from spirv_contents import contents
from spirv_corpus import Shader
from spirv_layouts import ADDRESS, Block, Json, Reflection
from spirv_modules import specialized

ELEMENTS = 4096  # Of an array without a length.
MAX_BUFFER_BYTES = 1 << 21
ADDRESSED_BYTES = 1 << 22
RICH_BYTES = 1 << 19
MAX_GROUPS = (2, 2, 2)
REAL_INTEGERS = [range(3), range(16)]  # In ggml's buffers they choose rows and experts.
# The range of the integers in buffers, and of those in push constants.
RECIPES = [(range(1, 9), range(1, 9)), (range(3), range(3)), (range(1, 2), range(16, 17))]


@dataclass(frozen=True)
class Launch:
    dispatch: Dispatch
    views: dict[str, list[Block]]  # Of each buffer.
    is_real: bool


def natural_size(blocks: list[Block]) -> int:
    size = max(block.fixed_size + block.stride * ELEMENTS for block in blocks)
    return min(size + -size % 16 or 16, MAX_BUFFER_BYTES)


def generated_launches(shader: Shader, reflection: Reflection) -> Iterator[Launch]:
    push = reflection.push_constants()
    views = reflection.buffers() | {f"@{field.offset}": [reflection.block(field.pointee)]
                                    for field in push.fields if field.letter == ADDRESS}
    for number, (integers, pushed) in enumerate(RECIPES):
        rng = random.Random(f"{shader.name} {number}")
        buffers = {name: contents(blocks, natural_size(blocks), rng, integers)
                   for name, blocks in views.items()}
        yield Launch(Dispatch(shader.path, (1,), buffers,
                              contents([push], push.fixed_size, rng, pushed)), views, False)


def real_launches(shader: Shader, reflection: Reflection, record: Json) -> Iterator[Launch]:
    """Only the first few workgroups run, and large buffers are cut short."""
    sizes = {f"0.{binding}": min(size + -size % 16 or 16, MAX_BUFFER_BYTES)
             for binding, size in enumerate(record["buffers"])}
    views = reflection.buffers()
    if (push := reflection.push_constants().fields) and push[0].size == 8:
        # im2col writes through the address of a buffer whose size is not recorded.
        views["@0"], sizes["@0"] = [], ADDRESSED_BYTES
    groups = tuple(min(count, most) for count, most in zip(record["groups"], MAX_GROUPS))
    for integers in REAL_INTEGERS:
        rng = random.Random(f"{shader.name} {integers}")
        buffers = {name: contents(blocks, sizes.get(name, 16), rng, integers)
                   for name, blocks in views.items()}
        if "nvfp4" in shader.name:  # Its scales have seven bits, and index a table.
            buffers["0.0"] = bytes(byte & 0x7f for byte in buffers["0.0"])
        yield Launch(Dispatch(shader.path, groups, buffers, bytes.fromhex(record["push"])), views,
                     True)


def richness(record: Json) -> tuple[int, int]:
    """Of those that are not too large, the one whose third largest buffer is largest, since that
    takes several rows and columns."""
    sizes = sorted(record["buffers"])
    if not all(record["groups"]) or not all(sizes):
        return -2, 0
    if record["buffers"][1:] == [1]:  # The output goes by its address, and may have any size.
        return -1, -math.prod(record["groups"])
    return (sizes[-3:][0], sum(sizes)) if sum(sizes) <= RICH_BYTES else (-1, -sum(sizes))


def write_records(scratch: Path) -> Path:
    """The corpus keeps each shader's smallest dispatch, which often computes one number."""
    (folder := scratch / "records").mkdir()
    for pipeline in ggml_shaders.sampled_pipelines():
        if pipeline.dispatches:
            name = digest(specialized(pipeline.module, pipeline.constants))
            (folder / name).write_text(json.dumps(max(pipeline.dispatches, key=richness)))
    return folder


def launches(shader: Shader, reflection: Reflection) -> Iterator[Launch]:
    if not shader.name.startswith("ggml-real/"):
        return generated_launches(shader, reflection)
    folder = debian.cached_folder("ggml-dispatches", write_records)
    return real_launches(shader, reflection,
                         json.loads((folder / digest(shader.path.read_bytes())).read_text()))
