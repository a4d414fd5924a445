#!/usr/bin/env python3
"""Runs every MFMA and WMMA intrinsic that a chip has, against the product that Python computes.

The layouts say which element each lane holds, as AMD's instruction set manuals give them.
"""

from __future__ import annotations

import argparse
import random
import re
import struct
from dataclasses import dataclass, replace
from itertools import product
from typing import Iterator

import harness
from harness import Workspace
from toolchain import TRIPLE, Target, compile_command, launch_command

BITS = {"i4": 4, "i8": 8, "i32": 32, "f16": 16, "bf16": 16, "f32": 32, "f64": 64}
IR_TYPES = {"f16": "half", "bf16": "i16", "f32": "float", "f64": "double"}
# The features that a chip must have and lack, and the ends of the intrinsics' names.
MFMA_GROUPS = [
    ("mai-insts", "", """32x32x1f32 16x16x1f32 4x4x1f32 32x32x2f32 16x16x4f32 32x32x4f16 16x16x4f16
        4x4x4f16 32x32x8f16 16x16x16f16 32x32x4i8 16x16x4i8 4x4x4i8"""),
    ("mai-insts", "gfx940-insts", """32x32x8i8 16x16x16i8 32x32x2bf16 16x16x2bf16 4x4x2bf16
        32x32x4bf16 16x16x8bf16"""),
    ("gfx90a-insts", "", """32x32x4bf16.1k 16x16x4bf16.1k 4x4x4bf16.1k 32x32x8bf16.1k
        16x16x16bf16.1k 16x16x4f64 4x4x4f64"""),
    ("gfx940-insts", "", "16x16x32.i8 32x32x16.i8"),
    ("gfx950-insts", "", """16x16x32.f16 32x32x16.f16 16x16x32.bf16 32x32x16.bf16 16x16x64.i8
        32x32x32.i8"""),
]

Element = tuple[int, int, int]  # The block, and two indices.
Layout = list[list[Element | None]]  # For each lane, what it holds from its lowest bits up.


@dataclass(frozen=True)
class Case:
    name: str
    call: str  # With {a}, {b} and {c} for the typed operands.
    input: str
    output: str
    a: Layout  # (block, row, k)
    b: Layout  # (block, column, k)
    c: Layout  # (block, row, column)
    input_type: str
    is_signed: tuple[bool, bool] = (True, True)
    saturates: bool = False
    signs: tuple[int, int] = (1, 1)  # Of the product, and of the addend.
    addend: int | None = None  # A constant in place of C.
    sources: tuple[Layout, Layout] | None = None  # What the multipliers take A and B to be.


def vector(count: int, element: str) -> str:
    return element if count == 1 else f"<{count} x {element}>"


def operand_type(count: int, element: str) -> str:
    if element in IR_TYPES:
        return vector(count, IR_TYPES[element])
    return vector(max(count * BITS[element] // 32, 1), "i32")


def mfma_sums(side: int, blocks: int, is_double: bool) -> Layout:
    def element(lane: int, n: int) -> Element:
        group, column = divmod(lane, side)
        if is_double:
            return (group % 4, group // 4, column) if side == 4 else (0, 4 * n + group, column)
        if side == 4:
            return group, n, column
        block, n = divmod(n, side * side // 64)
        return block, n // 4 * (256 // side) + 4 * group + n % 4, column
    return [[element(lane, n) for n in range(side * side * blocks // 64)] for lane in range(64)]


def mfma_case(suffix: str) -> Case:
    match = re.match(r"(\d+)x\d+x(\d+)\.?(\w+)", suffix)
    assert match
    side, depth, element = int(match[1]), int(match[2]), match[3]
    output = {"i8": "i32", "f64": "f64"}.get(element, "f32")
    least_per_lane = 4 if suffix.endswith("1k") or element == "f16" else max(32 // BITS[element], 1)
    per_lane = max(side * depth // 64, least_per_lane)
    blocks = 64 * per_lane // (side * depth)
    inputs: Layout = [[(lane // side % blocks, lane % side, lane // side // blocks * per_lane + n)
                       for n in range(per_lane)] for lane in range(64)]
    input_type = operand_type(per_lane, element)
    input_type = {"<2 x i32>": "i64", "<8 x i16>": "<8 x bfloat>"}.get(input_type, input_type)
    return Case(f"mfma.{output}.{suffix}",
                f"mfma.{output}.{suffix}({{a}}, {{b}}, {{c}}, i32 0, i32 0, i32 0)", element,
                output, inputs, inputs, mfma_sums(side, blocks, output == "f64"), input_type)


def with_modifiers(case: Case, cbsz: int, abid: int, blgp: int) -> Case:
    return replace(case, name=f"{case.name}.{cbsz}.{abid}.{blgp}", call=case.call.replace(
        "i32 0, i32 0, i32 0", f"i32 {cbsz}, i32 {abid}, i32 {blgp}"))


def broadcast_cases() -> Iterator[Case]:
    """Four blocks of 16 lanes: the blocks that each takes its A and its B from."""
    case = mfma_case("16x16x1f32")
    a_choices = {(0, 0): "0123", (1, 0): "0022", (1, 1): "1133", (2, 2): "2222"}
    b_choices = ["0123", "0101", "2323", "1230", "0000", "1111", "2222", "3333"]
    for blgp, b_blocks in enumerate(b_choices):
        (cbsz, abid), a_blocks = list(a_choices.items())[(blgp + 1) % len(a_choices)]
        a, b = ([case.a[16 * int(blocks[lane // 16]) + lane % 16] for lane in range(64)]
                for blocks in (a_blocks, b_blocks))
        yield replace(with_modifiers(case, cbsz, abid, blgp), sources=(a, b))


def mfma_cases(target: Target) -> Iterator[Case]:
    for needed, excluded, suffixes in MFMA_GROUPS:
        if target.has(needed) and not (excluded and target.has(excluded)):
            yield from map(mfma_case, suffixes.split())
    if target.has("mai-insts"):
        yield from broadcast_cases()
    if target.has("gfx940-insts"):
        for blgp, signs in ((1, (-1, 1)), (6, (-1, -1))):
            yield replace(with_modifiers(mfma_case("16x16x4f64"), 0, 0, blgp), signs=signs)


def wmma_inputs(element: str, lanes: int, is_dense: bool) -> Layout:
    def depths(group: int) -> list[int]:
        if not is_dense:  # Each group has its own order, as in rocWMMA.
            return [(k + 8 * group + 4 * (group // 2)) % 16 for k in range(16)]
        if element == "i4":
            return list(range(8 * group, 8 * group + 8)) if group < 2 else []
        quads = [[0, 2], [1, 3]] if BITS[element] == 16 else [[0, 1], [2, 3]]
        own = quads[group] if lanes == 32 else [quads[group % 2][group // 2]]
        return [4 * quad + n for quad in own for n in range(4)]
    return [[(0, lane % 16, k) for k in depths(lane // 16)] or [None] * 8 for lane in range(lanes)]


def wmma_sums(element: str, lanes: int, is_dense: bool, high: bool) -> Layout:
    def rows(group: int) -> list[int | None]:
        if is_dense:
            first = [0, 8, 4, 12][group]
            return list(range(first, first + 256 // lanes))
        own = range(group, 16, lanes // 16)
        if BITS[element] == 32:
            return list(own)
        return [half for row in own for half in ([None, row] if high else [row, None])]
    return [[None if row is None else (0, row, lane % 16) for row in rows(lane // 16)]
            for lane in range(lanes)]


def wmma_cases(target: Target) -> Iterator[Case]:
    lanes, is_dense = 64 if target.is_wave64 else 32, target.has("gfx12-insts")

    def case(element: str, output: str, operands: str, label: str = "", high: bool = False) -> Case:
        name = f"wmma.{output}.16x16x16.{element.replace('i', 'iu')}"
        inputs = wmma_inputs(element, lanes, is_dense)
        return Case(name + label, f"{name}({operands})", element, output, inputs, inputs,
                    wmma_sums(output, lanes, is_dense, high), operand_type(len(inputs[0]), element))

    for element in ("f16", "bf16"):
        yield case(element, "f32", "{a}, {b}, {c}")
        yield case(element, element, "{a}, {b}, {c}, i1 0")
        if not is_dense:
            yield case(element, element, "{a}, {b}, {c}, i1 1", ".high", high=True)
    for element, (a, b, clamp) in product(("i8", "i4"), ((1, 0, 0), (0, 1, 1))):
        yield replace(case(element, "i32", f"i1 {a}, {{a}}, i1 {b}, {{b}}, {{c}}, i1 {clamp}",
                           f".{a}{b}{clamp}"), is_signed=(bool(a), bool(b)), saturates=bool(clamp))


def cases(target: Target) -> Iterator[Case]:
    plain = [*mfma_cases(target), *(wmma_cases(target) if target.has("gfx11-insts") else [])]
    yield from plain
    for case in {case.output: case for case in plain}.values():
        yield replace(case, name=f"{case.name}.constant", addend=2)


def kernel_text(case: Case) -> str:
    types = {"a": case.input_type, "b": case.input_type,
             "c": operand_type(len(case.c[0]), case.output)}
    lines = [f"define amdgpu_kernel void @{case.name}(ptr addrspace(1) %as, ptr addrspace(1) %bs, "
             'ptr addrspace(1) %cs) "amdgpu-flat-work-group-size"="1,64" {',
             "%lane = call i32 @llvm.amdgcn.workitem.id.x()"]
    for name, kind in types.items():
        lines += [f"%p{name} = getelementptr {kind}, ptr addrspace(1) %{name}s, i32 %lane",
                  f"%{name} = load {kind}, ptr addrspace(1) %p{name}"]
    operands = {name: f"{kind} %{name}" for name, kind in types.items()}
    if case.addend:
        number = bits_of(case.addend, "bf16") if case.output == "bf16" else case.addend
        scalar = f"{IR_TYPES.get(case.output, 'i32')} {number}{'.0' * (case.output[0] == 'f')}"
        operands["c"] = f"{types['c']} splat ({scalar})" if len(case.c[0]) > 1 else scalar
    call = case.call.format(**operands)
    return "\n".join([*lines, f"%d = call {types['c']} @llvm.amdgcn.{call}",
                      f"store {types['c']} %d, ptr addrspace(1) %pc", "ret void", "}\n"])


def bits_of(value: int, element: str) -> int:
    if element not in IR_TYPES:
        return value % (1 << BITS[element])
    data = struct.pack("<" + {"f16": "e", "f64": "d"}.get(element, "f"), value)
    return int.from_bytes(data[-BITS[element] // 8:], "little")


def pack(layout: Layout, values: dict[Element, int], element: str) -> bytes:
    places = [place for lane in layout for place in lane]
    return sum(bits_of(values[place], element) << n * BITS[element]
               for n, place in enumerate(places) if place
               ).to_bytes(len(places) * BITS[element] // 8, "little")


def random_values(rng: random.Random, layout: Layout, choices: range) -> dict[Element, int]:
    return {place: rng.choice(choices) for lane in layout for place in lane if place}


def input_range(element: str, is_signed: bool) -> range:
    """Floats are small and whole, so that their sums are exact in any order."""
    if element in IR_TYPES:
        return range(-3, 4)
    count = 1 << BITS[element]
    return range(-count // 2, count // 2) if is_signed else range(count)


def moved(values: dict[Element, int], layout: Layout, source: Layout) -> dict[Element, int]:
    return {place: values[origin] for lane, origins in zip(layout, source)
            for place, origin in zip(lane, origins) if place and origin}


def multiply(case: Case, a: dict[Element, int], b: dict[Element, int],
             c: dict[Element, int]) -> dict[Element, int]:
    if case.sources:
        a, b = moved(a, case.a, case.sources[0]), moved(b, case.b, case.sources[1])
    depth = 1 + max(k for _, _, k in a)
    sums = {(block, row, column): case.signs[1] * addend + case.signs[0] * sum(
        a[block, row, k] * b[block, column, k] for k in range(depth))
        for (block, row, column), addend in c.items()}
    return {place: min(value, 2**31 - 1) for place, value in sums.items()} if case.saturates \
        else sums


def check_case(case: Case, target: Target, compiler: str) -> None:
    rng = random.Random(case.name)
    a, b = (random_values(rng, layout, input_range(case.input, is_signed))
            for layout, is_signed in zip((case.a, case.b), case.is_signed))
    c = random_values(rng, case.c,
                      range(2**31 - 99, 2**31) if case.output == "i32" else range(1, 99, 2))
    if case.addend:
        c = dict.fromkeys(c, case.addend)
    files = {"a": pack(case.a, a, case.input), "b": pack(case.b, b, case.input),
             "c": pack(case.c, c, case.output),
             "expected": pack(case.c, multiply(case, a, b, c), case.output),
             "k.ll": f'target triple = "{TRIPLE}"\n{kernel_text(case)}'.encode()}
    with Workspace("matrices", target, compiler, case.name) as work:
        for name, data in files.items():
            (work / name).write_bytes(data)
        compilation = compile_command(compiler, target, work / "k.ll", work / "k.o")
        work.run(compilation)
        command = launch_command(work / "k.o", case.name, [len(case.c)], [len(case.c)],
                                 [f"file:{work / name}" for name in "abc"], {2: work / "d"},
                                 compiler)
        work.run(command, compilation)
        if not same_where_used(case, (work / "d").read_bytes(), files["expected"]):
            raise work.failure("wrong result", compilation, command,
                               ["cmp", work / "d", work / "expected"])


def same_where_used(case: Case, actual: bytes, expected: bytes) -> bool:
    """The other half of a 16-bit sum's register is undefined."""
    size = BITS[case.output] // 8
    pairs = zip(struct.iter_unpack(f"{size}s", actual), struct.iter_unpack(f"{size}s", expected))
    return all(ours == theirs
               for place, (ours, theirs) in zip(sum(case.c, []), pairs, strict=True) if place)


def check_target(target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("matrices", target, options.compiler, options.verbose)
    chosen = [case for case in cases(target) if re.search(options.filter, case.name)]
    if chosen:
        for case, outcome in harness.run_all(
                lambda case: check_case(case, target, options.compiler), chosen, options.jobs):
            tally.add(case.name, outcome)
    return tally.report("instructions")


def main() -> int:
    parser = harness.argument_parser(__doc__, default_targets=[
        "gfx908", "gfx90a", "gfx950", "gfx1100", "gfx1100,+wavefrontsize64", "gfx1201",
        "gfx1201,+wavefrontsize64"])
    harness.add_compiler_option(parser)
    options = harness.parse_options(parser)
    return int(not all([check_target(target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
