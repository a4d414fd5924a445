#!/usr/bin/env python3
"""Runs single operations on awkward inputs, against LLVM's constant folder.

Each case of operation_cases.py becomes two kernels: one with a row of inputs for each lane, and one
with a row for each workgroup, which goes to the scalar unit. Results must have the folder's bits,
except that any NaN equals any other. A row that folds to poison, or not at all, is left out.
"""

from __future__ import annotations

import argparse
import ast
import random
import re
import struct
from dataclasses import dataclass
from functools import cache

import harness
from harness import Workspace
from operation_cases import Case, cases
from toolchain import TRIPLE, Failure, Target, compile_command, launch_command, llvm_tool

ROWS = 128
BATCH = 60
ONLY_AMDGCN = "amdgcn_(cvt_pkrtz|fmul_legacy)"
# The IR's name, and the bits of the fraction.
FLOATS = {"f16": ("half", 10), "bf16": ("bfloat", 7), "f32": ("float", 23), "f64": ("double", 52)}
BINARY = "add sub mul and or xor udiv sdiv urem srem shl lshr ashr fadd fsub fmul fdiv".split()
CASTS = "zext sext trunc fpext fptrunc fptosi fptoui sitofp uitofp".split()


@dataclass(frozen=True)
class Type:
    element: str
    count: int = 1

    @staticmethod
    def named(name: str) -> Type:
        return Type(name[2:], 2) if name.startswith("v2") else Type(name)

    @property
    def element_bits(self) -> int:
        return int(self.element.lstrip("bfi"))

    @property
    def as_integer(self) -> str:
        return f"i{self.count * self.element_bits}"

    def __str__(self) -> str:
        name = FLOATS[self.element][0] if self.element in FLOATS else self.element
        return name if self.count == 1 else f"<{self.count} x {name}>"


@dataclass(frozen=True)
class Value:
    type: Type
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def constant(node: ast.expr, kind: Type) -> Value:
    number = ast.literal_eval(node)
    return Value(kind, f"splat ({Type(kind.element)} {number})" if kind.count > 1 else str(number))


class Function:
    """A case as IR: `i64 @NAME(i64, i64, i64)`, with each value in the low bits."""

    def __init__(self, case: Case, name: str):
        self.lines: list[str] = []
        self.operands = {letter: self.narrowed(f"%{letter}", Type.named(kind))
                         for letter, kind in zip("abc", case.operands)}
        result = self.evaluate(ast.parse(case.expression, mode="eval").body)
        self.type = result.type
        bits = self.resized(self.cast("bitcast", result, Type(result.type.as_integer)),
                            "zext", "i64")
        self.text = (f"define internal i64 @{name}(i64 %a, i64 %b, i64 %c) alwaysinline {{\n"
                     + "".join(self.lines) + f"  ret {bits}\n}}\n")

    def emit(self, kind: Type, text: str) -> Value:
        self.lines.append(f"  %t{len(self.lines)} = {text}\n")
        return Value(kind, f"%t{len(self.lines) - 1}")

    def cast(self, name: str, value: Value, kind: Type) -> Value:
        return self.emit(kind, f"{name} {value} to {kind}")

    def resized(self, value: Value, name: str, integer: str) -> Value:
        return value if value.type.element == integer else self.cast(name, value, Type(integer))

    def narrowed(self, name: str, kind: Type) -> Value:
        return self.cast("bitcast",
                         self.resized(Value(Type("i64"), name), "trunc", kind.as_integer),
                         kind)

    def evaluate(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Name):
            return self.operands[node.id]
        assert isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        name, arguments, result = node.func.id.rstrip("_"), list(node.args), None
        if re.fullmatch(r"i\d+", name):
            return constant(arguments[0], Type(name))
        if isinstance(arguments[-1], ast.Name) and arguments[-1].id not in self.operands:
            result = Type.named(ast.unparse(arguments.pop()))
        known = [self.evaluate(each) if isinstance(each, (ast.Name, ast.Call)) else None
                 for each in arguments]
        kind = next(value.type for value in known[name == "select":] if value)
        values = [value or constant(each, kind) for value, each in zip(known, arguments)]
        if name == "shuffle":
            mask = ", ".join(f"i32 {ast.unparse(each)}" for each in arguments[2:])
            return self.emit(kind, f"shufflevector {values[0]}, {values[1]}, <2 x i32> <{mask}>")
        return self.apply(name, values, kind, result)

    def apply(self, name: str, values: list[Value], kind: Type, result: Type | None) -> Value:
        listed = ", ".join(map(str, values))
        if name in CASTS and result:
            return self.cast(name, values[0], result)
        if name in BINARY or name[1:4] == "cmp":
            return self.emit(kind if name in BINARY else Type("i1", kind.count),
                             f"{name.replace('_', ' ')} {values[0]}, {values[1].text}")
        if name in ("select", "fneg"):
            return self.emit(kind, f"{name} {listed}")
        return self.emit(result or kind,
                         f"call {result or kind} @llvm.{name.replace('_', '.')}({listed})")


def kernel_text(name: str, index: str) -> str:
    loads = "".join(f"  %p{n} = getelementptr [3 x i64], ptr addrspace(4) %in, i32 %row, i32 {n}\n"
                    f"  %x{n} = load i64, ptr addrspace(4) %p{n}\n" for n in range(3))
    return (f"define amdgpu_kernel void @{name}.{index}(ptr addrspace(4) %in, "
            f"ptr addrspace(1) %out) {{\n  %row = call i32 @llvm.amdgcn.{index}.id.x()\n{loads}"
            f"  %r = call i64 @{name}(i64 %x0, i64 %x1, i64 %x2)\n"
            "  %to = getelementptr i64, ptr addrspace(1) %out, i32 %row\n"
            "  store i64 %r, ptr addrspace(1) %to\n  ret void\n}\n")


def random_element(rng: random.Random, kind: Type) -> int:
    bits = kind.element_bits
    if kind.element not in FLOATS:
        edge = (1 << rng.randrange(bits + 1)) + rng.choice((-1, 0, 0, 1))
        return rng.choice((rng.getrandbits(bits), rng.randrange(-3, 4), edge, -edge)) % (1 << bits)
    fraction_bits = FLOATS[kind.element][1]
    top = (1 << bits - 1 - fraction_bits) - 1
    exponent = rng.choice((0, 1, top - 1, top, rng.randrange(top), rng.randrange(top),
                           *(top // 2 + rng.randrange(-2, 12) for _ in range(4))))
    fraction = rng.choice((0, 0, -1, rng.getrandbits(3) << fraction_bits - 3,
                           *(rng.getrandbits(64) for _ in range(3)))) % (1 << fraction_bits)
    if exponent == top and fraction:  # The IR leaves open what a signalling NaN does.
        fraction |= 1 << fraction_bits - 1
    return rng.getrandbits(1) << bits - 1 | exponent << fraction_bits | fraction


def inputs_of(case: Case) -> list[list[int]]:
    rng = random.Random(case.name)
    kinds = [Type.named(name) for name in (case.operands * 3)[:3]]
    return [[sum(random_element(rng, kind) << n * kind.element_bits for n in range(kind.count))
             for kind in kinds] for _ in range(ROWS)]


@cache
def folded(batch: tuple[Case, ...]) -> dict[tuple[int, int], int]:
    """The result of each case and row."""
    text = "".join(Function(case, f"f{number}").text + "".join(
        f"define i64 @r{number}.{row}() {{\n  %r = call i64 @f{number}(i64 {a}, i64 {b}, i64 {c})\n"
        "  ret i64 %r\n}\n" for row, (a, b, c) in enumerate(inputs_of(case)))
        for number, case in enumerate(batch))
    with Workspace("operations", "fold", f"{hash(batch):x}") as work:
        (work / "rows.ll").write_text(text)
        result = work.run([llvm_tool("opt"), f"-mtriple={TRIPLE}", "-S", work / "rows.ll",
                           "-passes=always-inline,function(instcombine<no-verify-fixpoint>)"])
    return {(int(number), int(row)): int(value) % (1 << 64) for number, row, value in
            re.findall(r"@r(\d+)\.(\d+)\(\).*\n  ret i64 (-?\d+)\n", result)}


def canonical(bits: int, kind: Type) -> list[int | str]:
    size = kind.element_bits
    elements = [bits >> n * size & (1 << size) - 1 for n in range(kind.count)]
    if kind.element not in FLOATS:
        return [bits]
    infinity = (1 << size - 1) - (1 << FLOATS[kind.element][1])
    return ["nan" if each % (1 << size - 1) > infinity else each for each in elements]


def has_small_single(bits: int, kind: Type) -> bool:
    size = kind.element_bits
    return kind.element in ("f32", "bf16") and any(
        0 < (bits >> n * size) % (1 << size - 1) <= 1 << FLOATS[kind.element][1]
        for n in range(kind.count))


def meets_denormals(case: Case, inputs: list[int], result: int, kind: Type) -> bool:
    return has_small_single(result, kind) or any(
        has_small_single(bits, Type.named(name)) for bits, name in zip(inputs, case.operands))


def check_case(work: Workspace, target: Target, batch: tuple[Case, ...],
               number: int) -> Failure | None:
    case, inputs = batch[number], work / f"{number}.in"
    rows, kind, expected = inputs_of(case), Function(case, "f").type, folded(batch)
    if not any((number, row) in expected for row in range(ROWS)):
        return Failure("LLVM folds no row")
    inputs.write_bytes(b"".join(struct.pack("<3Q", *row) for row in rows))
    for index, local_size in (("workitem", ROWS), ("workgroup", 1)):
        command = launch_command(work / f"k{target.program_suffix}",
                                 f"f{number}.{index}", [ROWS], [local_size],
                                 [f"file:{inputs}", f"zeros:{8 * ROWS}"], {}) + ["--print", "1:u64"]
        try:
            results = list(map(int, work.run(command).split()))
        except Failure as failure:
            return failure
        for row, actual in enumerate(results):
            wanted = expected.get((number, row), actual)
            if canonical(actual, kind) != canonical(wanted, kind) and (
                    target.has("fp32-denormals")
                    or not meets_denormals(case, rows[row], wanted, kind)):
                return work.failure(f"wrong result: {actual:#x}, not {wanted:#x}, "
                                    f"in {index} {row}, "
                                    f"of {', '.join(map(hex, rows[row]))}", command)
    return None


def check_batch(batch: tuple[Case, ...], target: Target,
                compiler: str) -> list[Failure | str | None]:
    usable = [number for number, case in enumerate(batch)
              if (not case.needs or target.has(case.needs))
              and ("f64" not in case.name or target.has("fp64"))
              and not (target.is_modelled and re.search(ONLY_AMDGCN, case.name))]
    with Workspace("operations", target, compiler, f"{hash(batch):x}") as work:
        (work / "k.ll").write_text(f'target triple = "{TRIPLE}"\n' + "".join(
            Function(batch[n], f"f{n}").text + kernel_text(f"f{n}", "workitem")
            + kernel_text(f"f{n}", "workgroup") for n in usable))
        work.run([llvm_tool("opt"), "-passes=always-inline", work / "k.ll", "-o", work / "k.bc"])
        program = work / f"k{target.program_suffix}"
        try:
            work.run(compile_command(compiler, target, work / "k.bc", program))
        except Failure as failure:
            if len(batch) == 1:
                return [failure]
            return [check_batch((case,), target, compiler)[0] for case in batch]
        return [check_case(work, target, batch, number) if number in usable
                else "the chip lacks it"
                for number in range(len(batch))]


def check_target(chosen: list[Case], target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("operations", target, options.compiler, options.verbose)
    batches = [tuple(chosen[first:first + BATCH]) for first in range(0, len(chosen), BATCH)]
    for batch, outcomes in harness.run_all(
            lambda batch: check_batch(batch, target, options.compiler), batches, options.jobs):
        for number, case in enumerate(batch):
            tally.add(case.name, outcomes if isinstance(outcomes, Failure) else outcomes[number])
    return tally.report("operations")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False)
    harness.add_compiler_option(parser)
    harness.add_every_option(parser)
    parser.add_argument("--filter", default="", metavar="REGEX", type=harness.regular_expression,
                        help="only the cases whose name it matches")
    options = harness.parse_options(parser)
    chosen = [case for case in cases() if re.search(options.filter, case.name)][::options.every]
    return int(not all([check_target(chosen, target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
