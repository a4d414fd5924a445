"""Writes files that are small, but would take without end to read: excessive.py FOLDER"""

import struct
import sys
from pathlib import Path

DEPTH = 100_000
TRIPLE = 'target triple = "amdgcn-amd-amdhsa"\n'


def bundle_of_zeros(size):
    """A zstd frame whose blocks each repeat one byte."""
    block = 1 << 17
    blocks = [struct.pack("<I", block << 3 | 2 | (at + block == size))
              for at in range(0, size, block)]
    frame = struct.pack("<IBBQ", 0xFD2FB528, 0xC0, 7 << 3, size) + b"".join(blocks)
    return b"CCOB" + struct.pack("<HHQQQ", 3, 1, 32 + len(frame), size, 0) + frame


def assembly(metadata):
    return ('.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n'
            f".amdgpu_metadata\n{metadata}\n.end_amdgpu_metadata\n")


def kernel(body, before=""):
    return f"{TRIPLE}{before}\ndefine amdgpu_kernel void @k(ptr %p) {{\n{body}\nret void\n}}\n"


def calls(levels, copies):
    functions = ["define internal void @f0(ptr %p) {\nstore volatile i32 0, ptr %p\nret void\n}"]
    for level in range(levels):
        body = f"call void @f{level}(ptr %p)\n" * copies
        functions.append(f"define internal void @f{level + 1}(ptr %p) {{\n{body}ret void\n}}")
    return kernel(f"call void @f{levels}(ptr %p)", "\n".join(functions))


FILES = {
    "zeros.bundle": bundle_of_zeros(1 << 33),
    "nested.s": assembly("amdhsa.version: " + "[" * DEPTH + "]" * DEPTH),
    "aliases.s": assembly("amdhsa.kernels: [&k {" + ".x: 1, " * DEPTH + "}" + ", *k" * DEPTH + "]"),
    "nested.json": "[" * DEPTH,
    "doubling.ll": calls(60, 2),
    "chain.ll": calls(5000, 1),
    "type.ll": kernel("", "@g = global " + "[1 x " * DEPTH + "i8" + "]" * DEPTH + " poison"),
    "value.ll": kernel("store [1000000000 x i32] zeroinitializer, ptr %p"),
    "stack.ll": kernel("%a = alloca [4000000000 x i8], addrspace(5)\n"
                       "store volatile i8 0, ptr addrspace(5) %a"),
    "global.ll": kernel("store ptr addrspace(1) @g, ptr %p",
                        "@g = addrspace(1) global [100000000000 x i8] zeroinitializer"),
    "small.ll": kernel("store i32 0, ptr %p"),
}

for name, contents in FILES.items():
    data = contents.encode() if isinstance(contents, str) else contents
    Path(sys.argv[1], name).write_bytes(data)
