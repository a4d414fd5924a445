"""Holds operations that need not be exact to within a few ulps of Python's results.

usage: approximations.py FOLDER amdgcn|nvptx PROCESSOR...
"""

import math
import random
import struct
import subprocess
import sys
from pathlib import Path

LANES = 32
FORMATS = {"float": ("f", 2 ** -23), "double": ("d", 2 ** -52)}


def call(name, operands="a", flags=""):
    return f"call {flags} $T @{name}({', '.join(f'$T %{operand}' for operand in operands)})"


# The type, the instruction, what it computes, and the ulps that it may be off.
AMDGCN = [
    ("float", call("llvm.exp"), lambda a, b: math.exp(a), 3),
    ("float", call("llvm.exp10"), lambda a, b: 10 ** a, 3),
    ("float", call("llvm.exp2"), lambda a, b: 2 ** a, 3),
    ("float", call("llvm.log"), lambda a, b: math.log(a), 3),
    ("float", call("llvm.log10"), lambda a, b: math.log10(a), 3),
    ("float", call("llvm.exp", flags="afn"), lambda a, b: math.exp(a), 16),
    ("float", call("llvm.log", flags="afn"), lambda a, b: math.log(a), 4),
    ("float", call("llvm.sqrt", flags="afn"), lambda a, b: math.sqrt(a), 3),
    ("float", call("llvm.pow", "ab"), lambda a, b: a ** b, 16),
    ("double", call("llvm.sqrt"), lambda a, b: math.sqrt(a), 0),
    ("float", call("llvm.amdgcn.fdiv.fast", "ab"), lambda a, b: a / b, 3),
    ("float", "fdiv afn $T %a, %b", lambda a, b: a / b, 3),
    ("double", "fdiv afn $T %a, %b", lambda a, b: a / b, 2),
]
NVPTX = [
    ("float", call("llvm.nvvm.div.approx.f", "ab"), lambda a, b: a / b, 3),
    ("float", call("llvm.nvvm.rcp.rn.f"), lambda a, b: 1 / a, 0.5),
    ("double", call("llvm.nvvm.rcp.rn.d"), lambda a, b: 1 / a, 0),
    ("float", call("llvm.nvvm.sqrt.approx.f"), lambda a, b: math.sqrt(a), 3),
    ("float", call("llvm.nvvm.sin.approx.f", "b"), lambda a, b: math.sin(b), 8),
    ("float", call("llvm.nvvm.cos.approx.f", "b"), lambda a, b: math.cos(b), 8),
    ("float", call("__nv_rsqrtf"), lambda a, b: a ** -0.5, 3),
    ("double", call("__nv_rsqrt"), lambda a, b: a ** -0.5, 2),
]
LIBDEVICE = "declare float @__nv_rsqrtf(float)\ndeclare double @__nv_rsqrt(double)\n"
DIALECTS = {
    "amdgcn": (AMDGCN, "amdgcn-amd-amdhsa", "amdgpu_kernel", "amdgcn.workitem.id.x", ""),
    "nvptx": (NVPTX, "nvptx64-nvidia-cuda", "ptx_kernel", "nvvm.read.ptx.sreg.tid.x", LIBDEVICE),
}


def module_text(cases, triple, convention, lane, declarations):
    return f'target triple = "{triple}"\n{declarations}' + "".join(f"""
define {convention} void @case{index}(ptr addrspace(1) %pairs) {{
  %lane = call i32 @llvm.{lane}()
  %first = getelementptr [2 x $T], ptr addrspace(1) %pairs, i32 %lane
  %second = getelementptr $T, ptr addrspace(1) %first, i32 1
  %a = load $T, ptr addrspace(1) %first
  %b = load $T, ptr addrspace(1) %second
  %result = {instruction}
  store $T %result, ptr addrspace(1) %first
  ret void
}}
""".replace("$T", kind) for index, (kind, instruction, _, _) in enumerate(cases))


def check(program, index, kind, instruction, expected, ulps):
    letter, ulp = FORMATS[kind]
    rng = random.Random(index)
    given, taken = program.with_name("in"), program.with_name("out")
    given.write_bytes(b"".join(struct.pack(2 * letter, rng.uniform(1.5, 12), rng.uniform(0.2, 1.2))
                               for _ in range(LANES)))
    subprocess.run(["gputd", "run", program, "--kernel", f"case{index}", "--global", str(LANES),
                    "--local", str(LANES), "--arg", f"file:{given}", "--save", f"0:{taken}"],
                   check=True)
    for (a, b), (got, _) in zip(*(struct.iter_unpack(2 * letter, path.read_bytes())
                                  for path in (given, taken))):
        assert math.isclose(got, expected(a, b), rel_tol=ulps * ulp), \
            f"{program.name}: {instruction} of the {kind}s {a}, {b} is {got}, not {expected(a, b)}"


def main(folder, dialect, *processors):
    source = Path(folder) / "cases.ll"
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(module_text(*DIALECTS[dialect]))
    for processor in processors:
        program = source.with_name(processor)
        filetype = "hsaco" if processor.startswith("gfx") else "asm"
        subprocess.run(["gputd-llc", f"-mcpu={processor}", f"-filetype={filetype}", "--verify",
                        source, "-o", program], check=True)
        for index, case in enumerate(DIALECTS[dialect][0]):
            check(program, index, *case)


main(*sys.argv[1:])
