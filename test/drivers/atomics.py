#!/usr/bin/env python3
"""Checks the two ways in which gputd makes an atomic operation cheaper.

It may use the chip's float instruction only where llc does, since that can flush denormals or
miss fine-grained memory. And where one lane acts for a wave, memory and each lane's result must be
as if the active lanes had taken turns.
"""

from __future__ import annotations

import itertools
import operator
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

import harness
from harness import Workspace
from toolchain import TRIPLE, Failure, Target, compile_command, launch_command, llvm_tool, our_tool

HEADER = f'target triple = "{TRIPLE}"\n!0 = !{{}}\n!1 = !{{i32 5, i32 6}}\n'

# The choice of instruction

FLOAT_TYPES = ["float", "double", "<2 x half>", "<2 x bfloat>"]
PROMISES = ["no.fine.grained.memory", "no.remote.memory", "ignore.denormal.mode"]
FLOAT_INSTRUCTION = re.compile(r"(_atomic|ds)_(pk_add|fmin|fmax|(add|min|max)\w*_f(32|64))")


def float_operations(op: str, kind: str) -> Iterator[str]:
    subsets = [each for size in range(4) for each in itertools.combinations(PROMISES, size)]
    scopes = ['syncscope("agent") ', ""]
    for space, scope, promises in itertools.product([0, 1, 3], scopes, subsets):
        notes = "".join(f", !amdgpu.{promise} !0" for promise in promises)
        yield (f"atomicrmw {op} ptr addrspace({space}) %p, {kind} %v {scope}monotonic"
               f", !noalias.addrspace !1{notes}")


def float_function(name: str, operation: str, is_used: bool) -> str:
    found = re.search(r"(ptr \S+) %p, (.*) %v", operation)
    assert found
    pointer, kind = found.groups()
    use = f"store volatile {kind} %old, {pointer} %p" if is_used else ""
    return (f"define void @{name}({pointer} %p, {kind} %v) {{\n"
            f"  %old = {operation}\n  {use}\n  ret void\n}}\n")


def uses_float_instruction(work: Workspace, compiler: Path, target: Target) -> dict[str, bool]:
    text = work.run([compiler, *target.flags, work / "floats.ll", "-o", "-"])
    return {name: FLOAT_INSTRUCTION.search(body) is not None
            for name, body in re.findall(r"^(f\d+):(.*?)s_setpc_b64", text, re.M | re.S)}


def check_choices(work: Workspace, target: Target, tally: harness.Tally, op: str,
                  kind: str) -> None:
    cases = {f"f{index}": case for index, case in
             enumerate(itertools.product(float_operations(op, kind), [False, True]))}
    (work / "floats.ll").write_text(
        HEADER + "".join(float_function(name, *case) for name, case in cases.items()))
    ours = uses_float_instruction(work, our_tool("gputd-llc"), target)
    try:
        theirs = uses_float_instruction(work, llvm_tool("llc"), target)
    except Failure as failure:
        if "killed by signal" not in str(failure):
            raise
        tally.add(f"{op} of {kind}", "llc crashes")
        return
    for name, (operation, is_used) in cases.items():
        outcome: Failure | str | None = None
        if ours[name] and not theirs[name]:
            outcome = work.failure("llc does not trust the chip's instruction here")
        elif theirs[name] and not ours[name]:
            outcome = "gputd loops where llc has an instruction"
        tally.add(operation + ", used" * is_used, outcome)


# One lane for the wave

LETTERS = {"i32": "I", "i64": "Q", "float": "f", "double": "d"}
START = 0x1234


def signed(number: int, bits: int) -> int:
    return number - (number >> bits - 1 << bits)


@dataclass(frozen=True)
class WaveCase:
    op: str
    kind: str
    space: int
    is_uniform: bool
    is_used: bool

    @property
    def name(self) -> str:
        return "_".join(map(str, vars(self).values()))

    @property
    def is_float(self) -> bool:
        return self.op.startswith("f")

    def apply(self, old: int, value: int) -> int:
        bits = 8 * struct.calcsize(LETTERS[self.kind])
        functions: dict[str, Callable[[int, int], int]] = {
            "add": operator.add, "sub": operator.sub, "and": operator.and_, "or": operator.or_,
            "xor": operator.xor, "umin": min, "umax": max, "fadd": operator.add, "fmin": min,
            "fmax": max, "min": lambda a, b: min(signed(a, bits), signed(b, bits)),
            "max": lambda a, b: max(signed(a, bits), signed(b, bits))}
        new = functions[self.op](old, value)
        return new if self.is_float else new % (1 << bits)

    def values(self, lanes: int) -> list[int]:
        """Floats are whole and small, so that their sum is the same in any order."""
        limit = 9001 if self.is_float else 1 << 8 * struct.calcsize(LETTERS[self.kind])
        return [(1 if self.is_uniform else lane + 1) * 0x9E3779B97F4A7C15 % limit
                for lane in range(lanes)]

    def kernel(self) -> str:
        kind = self.kind
        cell = "ptr addrspace(3) @cell" if self.space == 3 else "ptr addrspace(1) %p"
        return f"""
define amdgpu_kernel void @{self.name}(ptr addrspace(1) %p, ptr addrspace(1) %values, i64 %mask) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = load {kind}, ptr addrspace(1) %p
  store atomic {kind} %start, {cell} seq_cst, align 8
  %own = getelementptr {kind}, ptr addrspace(1) %values, i32 %id
  %v = load {kind}, ptr addrspace(1) {"%values" if self.is_uniform else "%own"}
  %lane = zext i32 %id to i64
  %bits = lshr i64 %mask, %lane
  %is_on = trunc i64 %bits to i1
  br i1 %is_on, label %act, label %done
act:
  %old = atomicrmw {self.op} {cell}, {kind} %v seq_cst, !amdgpu.no.fine.grained.memory !0
  store {kind} {"%old" if self.is_used else "%v"}, ptr addrspace(1) %own
  br label %done
done:
  %end = load atomic {kind}, {cell} seq_cst, align 8
  store atomic {kind} %end, ptr addrspace(1) %p seq_cst, align 8
  ret void
}}
"""


def wave_cases() -> list[WaveCase]:
    integers = itertools.product("add sub and or xor min max umin umax".split(), ["i32", "i64"])
    floats = itertools.product(["fadd", "fmin", "fmax"], ["float", "double"])
    return [WaveCase(*each, *rest) for each in [*integers, *floats]
            for rest in itertools.product([1, 3], [False, True], [False, True])]


def run_wave_case(work: Workspace, case: WaveCase, lanes: int, mask: int) -> Failure | None:
    letter, values, total = LETTERS[case.kind], case.values(lanes), START
    (work / "start").write_bytes(struct.pack(f"<2{letter}", START, 0))
    (work / "values").write_bytes(struct.pack(f"<{lanes}{letter}", *values))
    arguments = [f"file:{work / 'start'}", f"file:{work / 'values'}", f"u64:{mask}"]
    command = launch_command(work / "waves.o", case.name, [lanes], [lanes], arguments,
                             {0: work / "total", 1: work / "found"}, "gputd")
    work.run([*command, "--allow", "races"])
    expected = list(values)
    for lane in filter(lambda lane: mask >> lane & 1, range(lanes)):
        expected[lane] = total if case.is_used else values[lane]
        total = case.apply(total, values[lane])
    if struct.unpack_from(letter, (work / "total").read_bytes()) != (total,):
        return work.failure(f"memory does not end as {total}", command)
    if list(struct.unpack(f"<{lanes}{letter}", (work / "found").read_bytes())) != expected:
        return work.failure("a lane finds another value than in its turn", command)
    return None


def check_waves(work: Workspace, target: Target, tally: harness.Tally, every: int) -> None:
    cases, lanes = wave_cases()[::every], 64 if target.is_wave64 else 32
    (work / "waves.ll").write_text(HEADER + "@cell = addrspace(3) global i64 undef\n" +
                                   "".join(case.kernel() for case in cases))
    work.run(compile_command("gputd", target, work / "waves.ll", work / "waves.o"))
    for case, mask in itertools.product(cases, [(1 << 64) - 1, 0x80F1_0300_9000_6A54]):
        tally.add(f"{case.name} in lanes {mask:#x}", run_wave_case(work, case, lanes, mask))


def check_target(target: Target, every: int, verbose: bool) -> bool:
    tally = harness.Tally("atomics", target, "gputd", verbose)
    with Workspace("atomics", target) as work:
        for op, kind in itertools.product(["fadd", "fmax"], FLOAT_TYPES):
            if target.has("flat-address-space"):
                check_choices(work, target, tally, op, kind)
        check_waves(work, target, tally, every)
    return tally.report("cases")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False)
    harness.add_every_option(parser)
    options = harness.parse_options(parser)
    return int(not all([check_target(target, options.every, options.verbose)
                        for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
