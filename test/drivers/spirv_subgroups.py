#!/usr/bin/env python3
"""Runs every subgroup operation on every type, and compares each lane's result with Python's.

Each runs with all lanes, in both arms of a branch, in a loop that lanes leave one by one, and on
an operand that all lanes share. The workgroup's last wave is partly filled. With --lavapipe it is
the expected values that are checked, on lavapipe's eight lanes.
"""

from __future__ import annotations

import argparse
import random
import re
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Iterator

import dispatches
import harness
from dispatches import Buffers, Dispatch, Simulation, on_lavapipe
from generators.glsl_types import BOOL, FLOATS, INTEGERS, Number, preamble
from harness import Workspace
from subgroup_operations import FAMILIES, Operation, Value, View
from toolchain import Failure, Target

TYPES = [BOOL, *INTEGERS, *FLOATS, BOOL.times(2), Number("u", 8, 3), Number("i", 16, 4),
         Number("f", 16, 2), Number("f", 32, 2)]
LAVAPIPE_LANES = 8
UNDEFINED = 0x5555_5555_5555_5555  # Where a result starts as this, the shader leaves it.
EXTENSIONS = [*(f"GL_KHR_shader_subgroup_{name}" for name in
                "vote ballot shuffle shuffle_relative arithmetic clustered quad".split()),
              *(f"GL_EXT_shader_subgroup_extended_types_{name}"
                for name in ["int8", "int16", "int64", "float16"])]
# How each flow computes r. The arms differ, so that nothing can merge them.
FLOWS = {
    "all": "x = OPERAND(i); r = {0};",
    "uniform": "x = OPERAND(0u); r = {0};",
    "branch": "if (path != 0u) {{ x = OPERAND(i); r = {0}; }} "
              "else {{ x = OPERAND(SIZE - 1u - i); r = {0}; }}",
    "loop": "x = OPERAND(i); for (uint n = 0u;; n++) {{ r = {0}; if (n == path) break; }}",
    "uniform-branch": "x = OPERAND(0u); r = {1}(0); if (path != 0u) r = {0};",
}
ROUNDS = 2  # Workgroups, each with other operands and other paths.


def decoding(kind: Number) -> str:
    """Of the 64 bits `w`."""
    def component(index: int) -> str:
        bits = f"uint{kind.bits}_t(w >> {index * kind.bits})"
        casts = {16: "uint16BitsToFloat16", 32: "uintBitsToFloat", 64: "uint64BitsToDouble"}
        return f"{casts[kind.bits] if kind.kind == 'f' else kind.scalar}({bits})"

    return f"{kind}({', '.join(map(component, range(kind.count)))})"


def encoding(kind: Number) -> str:
    def component(index: int) -> str:
        casts = {16: "float16BitsToUint16", 32: "floatBitsToUint", 64: "doubleBitsToUint64"}
        cast = casts[kind.bits] if kind.kind == "f" else f"uint{kind.bits}_t"
        return f"uint64_t({cast}(r{f'[{index}]' * (kind.count > 1)})) << {index * kind.bits}"

    return " | ".join(map(component, range(kind.count)))


def packed(kind: Number, value: Value) -> bytes:
    return struct.pack(f"<{kind.count}{kind.letter}", *value).ljust(8, b"\0")


@dataclass(frozen=True)
class Case:
    family: str
    kind: Number
    flow: str
    wave: int

    def __str__(self) -> str:
        return f"{self.family}-{self.kind}-{self.flow}"

    @property
    def size(self) -> int:
        """With all lanes, signed types get whole waves, and unsigned ones half of one. A compiler
        may make use of either."""
        if self.flow == "all" and self.kind.kind == "u":
            return self.wave // 2
        whole = self.flow in ("all", "uniform") and self.kind.kind == "i"
        return 2 * self.wave if whole else self.wave * 13 // 8 + 1

    @cached_property
    def operations(self) -> list[Operation]:
        return list(FAMILIES[self.family](self.kind, self.wave))

    def source(self) -> str:
        rotation = ["GL_KHR_shader_subgroup_rotate"] * (self.family == "rotations")
        lines = [
            *preamble(*EXTENSIONS, *rotation),
            f"#define SIZE {self.size}u", "layout(local_size_x = SIZE) in;",
            "layout(binding = 0) readonly buffer Operands { uint64_t operands[]; };",
            "layout(binding = 1) readonly buffer Lanes { uvec4 lanes[]; };",
            "layout(binding = 2) buffer Results { uint64_t results[]; };",
            f"{self.kind} decode(uint64_t w) {{ return {decoding(self.kind)}; }}",
            "#define OPERAND(lane) decode(operands[row + lane])", "void main() {",
            "  uint i = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;",
            "  uint first = gl_WorkGroupID.x * SIZE, common_ = lanes[first].z;",
            "  uint path = lanes[first + i].x, own = lanes[first + i].y;",
            f"  uint row = first * {len(self.operations)}u;", f"  {self.kind} x;"]
        for operation in self.operations:
            result = operation.result or self.kind
            lines += [f"  {{ {result} r; {FLOWS[self.flow].format(operation.text, result)}",
                      f"    if (results[row + i] != {UNDEFINED:#x}ul) "
                      f"results[row + i] = {encoding(result)};", "    row += SIZE; }"]
        return "\n".join([*lines, "}", ""])


class Round:
    """The inputs of one workgroup."""

    def __init__(self, case: Case, number: int):
        self.case, self.rng = case, random.Random(f"{case} {number}")
        shares = [[1, 1, 1], [1, 12, 1]][number % 2]
        self.paths = self.rng.choices(range(3), shares, k=case.size)
        self.own = [self.rng.randrange(64) for _ in range(case.size)]
        self.common = self.rng.choice([self.rng.randrange(64), self.rng.randrange(1, 8)])
        self.operands = [list(zip(*(operation.operands(self.rng, case.kind.scalar, case.size)
                                    for _ in range(case.kind.count))))
                         for operation in case.operations]

    def lanes(self) -> bytes:
        return b"".join(struct.pack("<4I", path, own, self.common, 0)
                        for path, own in zip(self.paths, self.own))

    def are_together(self, index: int, other: int) -> bool:
        """Whether the other is active when this one computes its result."""
        if self.case.flow == "loop":
            return self.paths[other] >= self.paths[index]
        return "branch" not in self.case.flow or bool(self.paths[other]) == bool(self.paths[index])

    def operand_index(self, index: int) -> int:
        if "uniform" in self.case.flow:
            return 0
        is_turned = self.case.flow == "branch" and not self.paths[index]
        return self.case.size - 1 - index if is_turned else index

    def results(self, operation: Operation, operands: list[Value]) -> Iterator[Value | None]:
        case = self.case
        known: dict[tuple[int, int], dict[int, Value]] = {}
        for index, path in enumerate(self.paths):
            first = index - index % case.wave
            if (first, path) not in known:
                known[first, path] = {other - first: operands[self.operand_index(other)]
                                      for other in range(first, min(first + case.wave, case.size))
                                      if self.are_together(index, other)}
            if case.flow == "uniform-branch" and not path:
                yield (0,) * (operation.result or case.kind).count
            else:
                yield operation.model(View(index - first, case.wave, known[first, path],
                                           self.own[index], self.common))


Expected = list[tuple[Operation, Value | None]]


def prepare(case: Case) -> tuple[Buffers, Expected]:
    rounds = [Round(case, number) for number in range(ROUNDS)]
    expected = [(operation, result) for each in rounds
                for operation, operands in zip(case.operations, each.operands)
                for result in each.results(operation, operands)]
    if "uniform" in case.flow:
        expected = [(operation, result if is_exact(case, operation) else None)
                    for operation, result in expected]
    starts = [UNDEFINED if result is None else ~UNDEFINED % 2**64 for _, result in expected]
    return {"0.0": b"".join(packed(case.kind, value) for each in rounds
                            for operands in each.operands for value in operands),
            "0.1": b"".join(each.lanes() for each in rounds),
            "0.2": struct.pack(f"<{len(starts)}Q", *starts)}, expected


def is_exact(case: Case, operation: Operation) -> bool:
    """A high power of one float may be rounded, or overflow."""
    return case.kind.kind != "f" or "Mul" not in operation.text


def wrong_result(case: Case, expected: Expected, results: bytes) -> str | None:
    wrong = []
    for index, (operation, value) in enumerate(expected):
        kind = operation.result or case.kind
        letter = kind.letter.replace("?", "B")
        got = struct.unpack_from(f"<{kind.count}{letter}", results, 8 * index)
        if value is not None and got != value:
            wrong.append((operation.text, f"lane {index % case.size} gets {got}, not {value}"))
    if not wrong:
        return None
    names = dict.fromkeys(re.sub(r"\(x.*", "", text) for text, _ in wrong)
    return f"wrong result of {wrong[0][0]}: {wrong[0][1]}; all wrong: {' '.join(names)}"


def check_case(case: Case, target: Target | None, options: argparse.Namespace) -> None:
    buffers, expected = prepare(case)
    with Workspace("spirv-subgroups", target or "lavapipe", case) as work:
        dispatch = Dispatch(options.tools.translate(case.source(), work), (ROUNDS,), buffers)
        if not target:
            results = on_lavapipe(dispatch, work, options.tools.lavapipe())
            if wrong := wrong_result(case, expected, results["0.2"]):
                raise Failure(wrong)
            return
        simulation = Simulation(dispatch, target, work)
        if wrong := wrong_result(case, expected, simulation.run()["0.2"]):
            raise simulation.failure(wrong)


def check_target(target: Target | None, options: argparse.Namespace) -> bool:
    wave = LAVAPIPE_LANES if not target else 64 if target.is_wave64 else 32
    # Debian 12's glslang cannot rotate.
    families = [name for name in FAMILIES if name != "rotations" or not options.tools.are_installed]
    cases = [Case(family, kind, flow, wave) for family in families
             for kind in ([BOOL] if family == "votes" else TYPES) for flow in FLOWS]
    cases = [case for case in cases if re.search(options.filter, str(case))][::options.every]
    tally = harness.Tally("spirv_subgroups", target or Target("lavapipe"), "gputd", options.verbose)
    for case, outcome in harness.run_all(lambda case: check_case(case, target, options), cases,
                                         options.jobs):
        tally.add(str(case), outcome)
    return tally.report("shaders")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the cases whose FAMILY-TYPE-FLOW it matches")
    parser.add_argument("--lavapipe", action="store_true", help="run on lavapipe, not on gputd")
    harness.add_every_option(parser)
    dispatches.add_tools_option(parser)
    options = harness.parse_options(parser)
    targets = [None] if options.lavapipe else options.targets
    return int(not all([check_target(target, options) for target in targets]))


if __name__ == "__main__":
    harness.run_main(main)
