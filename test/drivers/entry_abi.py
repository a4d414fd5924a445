#!/usr/bin/env python3
"""Holds the state that our kernels start in to llc's: descriptor, metadata and prologue.

The kernels use each mix of preloaded values. llvm-objdump decodes the descriptors' bytes.
"""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import Iterator

import harness
from code_object import read_kernels
from harness import Workspace
from toolchain import TRIPLE, Target, llvm_tool, our_tool


def stored(intrinsic: str) -> str:
    name = intrinsic.replace(".", "_")
    return (f"%{name} = call i32 @llvm.amdgcn.{intrinsic}()\n"
            f"store volatile i32 %{name}, ptr addrspace(1) %out\n")


def loaded_through(intrinsic: str) -> str:
    return (f"%{intrinsic} = call ptr addrspace(4) @llvm.amdgcn.{intrinsic}.ptr()\n"
            f"%{intrinsic}.word = load i32, ptr addrspace(4) %{intrinsic}\n"
            f"store volatile i32 %{intrinsic}.word, ptr addrspace(1) %out\n")


# Each kernel takes one choice from every list. llc always enables the group's x.
IDS = [stored("workgroup.id.x") + rest for rest in (
    "", stored("workgroup.id.y") + stored("workitem.id.y"),
    stored("workgroup.id.z") + stored("workitem.id.z"),
    stored("workgroup.id.y") + stored("workgroup.id.z") + stored("workitem.id.x"))]
POINTERS = ["", loaded_through("dispatch"), loaded_through("implicitarg")]
LDS = """%shared = getelementptr i32, ptr addrspace(3) @lds, i32 %index
store volatile i32 1, ptr addrspace(3) %shared
"""
STACK = """%stack = alloca [100 x i32], addrspace(5)
%element = getelementptr i32, ptr addrspace(5) %stack, i32 %index
store volatile i32 1, ptr addrspace(5) %element
"""
FLAT_STACK = STACK + """%flat = addrspacecast ptr addrspace(5) %stack to ptr
store volatile ptr %flat, ptr addrspace(1) %out
"""
MODES = ['"uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="1,256"',
         '"denormal-fp-math-f32"="preserve-sign,preserve-sign"',
         '"denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee"']

# What follows from each compiler's own code.
OWN_DIRECTIVES = re.compile("next_free|reserve_|accum_offset|inst_pref|private_segment_fixed")
OWN_KEYS = re.compile("gpr_|private_segment_fixed")
# llc asks for these even where nothing reads them.
SCRATCH_INPUTS = {"user_sgpr_private_segment_buffer": 4, "user_sgpr_flat_scratch_init": 2}
PROLOGUE = re.compile(r"flat_scratch|FLAT_SCR|s_addc?_u32 s[01],|s_mov_b32 m0")


def module_for(target: Target) -> str:
    stack = FLAT_STACK if target.has("flat-address-space") else STACK
    bodies = itertools.product(IDS, POINTERS, ["", LDS, stack])
    return f'target triple = "{TRIPLE}"\n@lds = addrspace(3) global [99 x i32] poison\n' + "".join(
        f"define amdgpu_kernel void @k{number}(ptr addrspace(1) %out, i32 %index) "
        f"{MODES[number // 2 % len(MODES)]} {{\n{''.join(body)}ret void\n}}\n"
        for number, body in enumerate(bodies))


def read_descriptors(work: Workspace, target: Target, path: Path) -> dict[str, dict[str, int]]:
    # LLVM disassembles nothing older than gfx8, whose descriptor is the same.
    processor = target.mcpu if target.has("gfx8-insts") else "gfx803"
    text = work.run([llvm_tool("llvm-objdump"), f"--mcpu={processor}", "-D", "-j.rodata", path])
    return {name: {key: int(value) for key, value in re.findall(r"\.amdhsa_(\w+) (\d+)", body)}
            for name, body in re.findall(r"\.amdhsa_kernel (\w+)(.*?)\.end_", text, re.S)}


def read_user_sgprs(assembly: str) -> dict[str, int]:
    pattern = r"\.amdhsa_kernel (\w+).*?user_sgpr_count (\d+)"
    return {name: int(count) for name, count in re.findall(pattern, assembly, re.S)}


def read_prologues(assembly: str) -> dict[str, list[str]]:
    """llc schedules its prologue among the other instructions, so the order is left out."""
    return {name: sorted(line.strip() for line in body.splitlines() if PROLOGUE.search(line))
            for name, body in re.findall(r"^(k\d+):(.*?)s_endpgm", assembly, re.S | re.M)}


class Compiled:
    def __init__(self, work: Workspace, target: Target, name: str, command: list[str | Path]):
        assembly = work.run([*command, "-o", "-"])
        work.run([*command, "-filetype=obj", "-o", work / f"{name}.o"])
        self.descriptors = read_descriptors(work, target, work / f"{name}.o")
        self.metadata = read_kernels(work / f"{name}.o")
        self.user_sgprs = read_user_sgprs(assembly)
        self.prologues = read_prologues(assembly)


def differences(name: str, ours: Compiled, theirs: Compiled) -> Iterator[str]:
    mine, expected = ours.descriptors[name], dict(theirs.descriptors[name])
    user_sgprs = theirs.user_sgprs[name]
    has_stack = expected["private_segment_fixed_size"] > 0
    for key, dwords in SCRATCH_INPUTS.items():
        if not has_stack and expected.get(key):
            expected[key] = 0
            user_sgprs -= dwords
    if (mine["private_segment_fixed_size"] >= 400) != has_stack:
        yield "the private segment has the wrong size"
    if ours.user_sgprs[name] != user_sgprs:
        yield f"it has {ours.user_sgprs[name]} user SGPRs, not {user_sgprs}"
    for own, wanted, ignored in ((mine, expected, OWN_DIRECTIVES),
                                 (ours.metadata[name], theirs.metadata[name], OWN_KEYS)):
        yield from (f"{key} is {own.get(key)}, not {wanted.get(key)}"
                    for key in sorted({*own, *wanted})
                    if own.get(key) != wanted.get(key) and not ignored.search(key))
    if ours.prologues[name] != theirs.prologues[name]:
        yield f"the prologue is {ours.prologues[name]}, not {theirs.prologues[name]}"


def check_target(target: Target) -> int:
    with Workspace("entry-abi", target) as work:
        (work / "k.ll").write_text(module_for(target))
        work.run([llvm_tool("opt"), *target.flags, "-passes=amdgpu-attributor", work / "k.ll",
                  "-o", work / "k.bc"])
        # We reach private memory with scratch instructions wherever there are any.
        scratch = ["-mattr=+enable-flat-scratch"] if target.has("flat-scratch-insts") else []
        theirs = Compiled(work, target, "llc",
                          [llvm_tool("llc"), *target.flags, *scratch, work / "k.bc"])
        ours = Compiled(work, target, "gputd",
                        [our_tool("gputd-llc"), *target.flags, work / "k.bc"])
        failed = set()
        for name in theirs.metadata:
            for difference in differences(name, ours, theirs):
                harness.print_failure(f"{target}: {name}", work.failure(difference))
                failed.add(name)
    count = len(theirs.metadata)
    print(f"{target}: {count - len(failed)} of {count} kernels start as llc's do")
    return len(failed)


def main() -> int:
    options = harness.parse_options(harness.argument_parser(__doc__, reads_corpus=False))
    return 1 if sum(map(check_target, options.targets)) else 0


if __name__ == "__main__":
    harness.run_main(main)
