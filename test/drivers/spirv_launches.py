"""Dispatches for a shader of the corpus: those that its host made, or else generated ones."""

from __future__ import annotations

import json
import random
from dataclasses import dataclass
from typing import Iterator

from dispatches import Dispatch
from spirv_contents import contents
from spirv_corpus import Shader
from spirv_layouts import ADDRESS, Block, Json, Reflection

ELEMENTS = 4096  # Of an array without a length.
MAX_BUFFER_BYTES = 1 << 21
MAX_GROUPS = (3, 2, 2)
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
    sizes = {f"0.{binding}": size for binding, size in enumerate(record["buffers"])}
    views = reflection.buffers()
    if (push := reflection.push_constants().fields) and push[0].size == 8:
        # im2col writes through the address of what is also its second binding.
        views["@0"], sizes["@0"] = views.get("0.1", []), sizes["0.1"]
    groups = tuple(map(min, record["groups"], MAX_GROUPS))
    for integers in REAL_INTEGERS:
        rng = random.Random(f"{shader.name} {integers}")
        buffers = {name: contents(blocks, min(-(-sizes.get(name, 16) // 16) * 16, MAX_BUFFER_BYTES),
                                  rng, integers) for name, blocks in views.items()}
        yield Launch(Dispatch(shader.path, groups, buffers, bytes.fromhex(record["push"])), views,
                     True)


def launches(shader: Shader, reflection: Reflection) -> Iterator[Launch]:
    record = shader.path.with_suffix(".json")
    if record.exists():
        return real_launches(shader, reflection, json.loads(record.read_text()))
    return generated_launches(shader, reflection)
