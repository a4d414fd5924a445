"""Writes a kernel that calls one of amdgcn's intrinsics, from the signature that LLVM gives it.

The kernel is `test(ptr %out, ptr %in, ptr %memory)`. It makes each call with divergent, uniform
and constant operands, and gives each result a row of `out`. Accesses go to `memory`, or to LDS,
which starts as a copy of `in` and ends in the last row of `out`.
"""

from __future__ import annotations

import ctypes
import re
import threading
from dataclasses import dataclass
from functools import cache
from itertools import count

from toolchain import LLVM_BIN, TRIPLE, Failure

SLOT_BYTES = 128  # For each lane and value.
ROW_BYTES = 64 * SLOT_BYTES
ROWS = 16
MODES = ["divergent", "uniform", "constant"]

GLOBAL, LOCAL, DESCRIPTOR = (f"ptr addrspace({space})" for space in (1, 3, 8))
FLOATS = ["float", "half", "double"]
INTEGERS = ["i32", "i64"]
TEXELS = ["float", "<2 x float>", "<3 x float>", "<4 x float>", "half", "<3 x half>", "<4 x half>"]

# The types that each overloaded intrinsic is tried with, by the first pattern that matches. `mask`
# has a bit for each lane, and `vN T` is a tile: as many T as N in wave32.
OVERLOADS = {
    r"image.bvh": ["i32; <3 x float>", "i64; <3 x float>"],
    r"image.atomic.(f|.*flt)": ["float; i32; <8 x i32>"],
    r"image.atomic.pk.add.f16": ["<2 x half>; i32; <8 x i32>"],
    r"image.atomic.pk": ["<2 x bfloat>; i32; <8 x i32>"],
    r"image.atomic": ["i32; i32; <8 x i32>", "i64; i32; <8 x i32>"],
    r"image.*\.(b|c?d)\.": ["<4 x float>; float; float; <8 x i32>; <4 x i32>"],
    r"image.(sample|gather|getlod)": ["<4 x float>; float; <8 x i32>; <4 x i32>"],
    r"image": ["<4 x float>; i32; <8 x i32>"],
    r".*(format|tbuffer)": TEXELS,
    r"s.buffer.load": ["i32", "<3 x i32>", "<8 x float>", "<16 x i32>", "i8", "i16"],
    r".*buffer.(load|store)$": ["i8", "i16", "i32", "<2 x half>", "i64", "<3 x i32>", "<8 x half>"],
    r".*atomic.fadd": ["float", "double", "<2 x half>", "<2 x bfloat>"],
    r".*buffer.atomic.f": ["float", "double"],
    r".*u32": ["i32"],
    r".*buffer.atomic": INTEGERS,
    r"global.atomic": [f"float; {GLOBAL}; float"],
    r"flat.atomic": ["float; ptr; float"],
    r"s.(quadmask|wqm)": ["i32; i32", "i64; i64"],
    r"make.buffer": [f"{DESCRIPTOR}; {GLOBAL}"],
    r"load.to.lds|s.prefetch": [GLOBAL],
    r"ds.(append|consume)": [LOCAL],
    r"addrspacecast": [f"ptr; {LOCAL}"],
    r"ds.read.tr6": ["<3 x i32>"],
    r"ds.read.tr16": ["<4 x half>"],
    r"ds.read": ["<2 x i32>"],
    r"global.load.tr.b64": ["v2 i32"],
    r"global.load.tr": ["v8 i16"],
    r"mfma.scale": ["<8 x i32>; <8 x i32>"],
    r"swmmac.f32.*\.f16": ["v8 float; v8 half; v16 half; i16"],
    r"swmmac.f32.*bf16": ["v8 float; v8 i16; v16 i16; i16"],
    r"swmmac.f16": ["v8 half; v8 half; v16 half; i16"],
    r"swmmac.bf16": ["v8 i16; v8 i16; v16 i16; i16"],
    r"swmmac.f32": ["v8 float; v2 i32; v4 i32; i16"],
    r"swmmac.i32.16x16x32.iu4": ["v8 i32; v1 i32; v2 i32; i16"],
    r"swmmac": ["v8 i32; v2 i32; v4 i32; i16"],
    r"wmma.f32.*\.f16": ["v8 float; <16 x half>", "v8 float; v8 half"],
    r"wmma.f32.*bf16": ["v8 float; <16 x i16>", "v8 float; v8 i16"],
    r"wmma.f16": ["v16 half; <16 x half>", "v8 half; v8 half"],
    r"wmma.bf16": ["v16 i16; <16 x i16>", "v8 i16; v8 i16"],
    r"wmma.f32": ["v8 float; v2 i32"],
    r"wmma.i32.16x16x16.iu4": ["v8 i32; <2 x i32>", "v8 i32; v1 i32"],
    r"wmma": ["v8 i32; <4 x i32>", "v8 i32; v2 i32"],
    r"icmp": ["mask; i32", "mask; i64"],
    r"fcmp": ["mask; float", "mask; double"],
    r".*ballot": ["mask"],
    r"frexp.exp": ["i32; float", "i32; double"],
    r"trig.preop": ["double"],
    r"bitop3": ["i32", "i16"],
    r"(div.fixup|rcp$|rsq$|sqrt|fract|frexp|class)": FLOATS,
    r"(div|rsq.clamp)": ["float", "double"],
    r"(sin|cos|exp2|log$|fmed3|fmad)": ["float", "half"],
    r"(log|rsq|rcp|wave.reduce.f)": ["float"],
    r"(sffbh|.bfe|mulhi)": ["i32"],
    r"": INTEGERS,
}

# The constant operands, in order. Otherwise they are all 0, and then all 1.
CONSTANTS = {
    r"image.(gather|msaa.load.2)": [[2]],
    r"image.atomic": [[0]],
    r"image": [[15], [5]],
    r".*tbuffer": [[22, 0], [10, 1]],
    r".*lds": [[4, 0, 0], [4, 64, 1], [2, 0, 0]],
    r"s.buffer.load": [[0]],
    r".*buffer.atomic": [[0], [2]],
    r".*buffer": [[0], [3]],
    r"mfma.scale": [[0, 1, 0, 1], [2, 4, 2, 3], [4, 3, 1, 0]],
    r"(mfma|wmma.b?f16)": [[0]],
    r"smfmac": [[0, 0], [0, 1]],
    r"(update|mov).dpp$": [[0x1b, 15, 15, 1]],
    r"mov.dpp8": [[0x53977]],
    r"icmp": [[36], [38]],
    r"fcmp": [[4], [11]],
    r"bitop3": [[0xca], [0x1e]],
    r"s.(get.)?barrier": [[-1]],
    r"s.(get|set)reg": [[1 | 3 << 11]],
    r"s.sendmsg.rtn": [[128]],
    r"s.sendmsg": [[1]],
    r"cvt.(f32|sr..f8|scalef32.(f32|sr..f8|.*fp4))": [[0], [1], [2], [3]],
    r"cvt.scalef32.f16": [[1, 0], [2, 1]],
    r"": [[0], [1] * 8],
}

# These have one meaning only if their operands are the same in all lanes.
UNIFORM_ONLY = r"s\.(?!buffer.load)|.*lane$|permlanex?16$|inverse|ds\.(gws|append|consume)"
# llc takes the sum of a constant for that constant, and multiplies a uniform float.
DIVERGENT_ONLY = r"wave.reduce.f?(add|sub)"
# These run with every fifth lane off.
SOME_LANES = r"wave.reduce|[if]cmp|ballot|wqm.vote|ds.append|.*buffer.(?!.*lds)"


def first_match(table: dict, name: str) -> list:
    return next(value for pattern, value in table.items() if re.match(pattern, name))


@dataclass(frozen=True)
class Signature:
    name: str  # With its types.
    result: str
    parameters: list[tuple[str, bool]]  # Each one's type, and whether it must be a constant.


class Llvm:
    """Declares intrinsics, through LLVM's C interface."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL(str(LLVM_BIN.parent / "lib" / "libLLVM.so"))
        self.lock = threading.Lock()
        self.context = self.pointer("LLVMContextCreate")

    def pointer(self, function: str, *arguments: object) -> ctypes.c_void_p:
        getattr(self.library, function).restype = ctypes.c_void_p
        return ctypes.c_void_p(getattr(self.library, function)(*arguments))

    def parse(self, text: bytes) -> ctypes.c_void_p:
        module, message = ctypes.c_void_p(), ctypes.c_char_p()
        source = self.pointer("LLVMCreateMemoryBufferWithMemoryRangeCopy", text,
                              ctypes.c_size_t(len(text)), b"")
        if self.library.LLVMParseIRInContext(self.context, source, ctypes.byref(module),
                                             ctypes.byref(message)):
            raise Failure(f"LLVM cannot read {text!r}")
        return module

    def declare(self, name: str, types: list[str]) -> str:
        whole = f"llvm.amdgcn.{name}".encode()
        with self.lock:
            number = self.library.LLVMLookupIntrinsicID(whole, ctypes.c_size_t(len(whole)))
            if not number:
                raise Failure("LLVM has no such intrinsic")
            types = types if self.library.LLVMIntrinsicIsOverloaded(number) else []
            module = self.parse(f"declare void @f({', '.join(types)})".encode())
            holder = self.pointer("LLVMGetFirstFunction", module)
            overloads = (ctypes.c_void_p * len(types))()
            self.library.LLVMGetParamTypes(self.pointer("LLVMGlobalGetValueType", holder),
                                           overloads)
            function = self.pointer("LLVMGetIntrinsicDeclaration", module, number, overloads,
                                    ctypes.c_size_t(len(types)))
            return ctypes.string_at(self.pointer("LLVMPrintValueToString", function)).decode()


@cache
def llvm() -> Llvm:
    return Llvm()


def spell(short: str, lanes: int) -> str:
    if tile := re.fullmatch(r"v(\d+) (\w+)", short):
        length = int(tile[1]) * 32 // lanes
        return f"<{length} x {tile[2]}>" if length > 1 else tile[2]
    return f"i{lanes}" if short == "mask" else short


TYPE = r"{.*}|<.*?>|ptr(?: addrspace\(\d\))?|\w+"


def signatures(name: str, lanes: int) -> list[Signature]:
    found = {}
    for overload in first_match(OVERLOADS, name):
        text = llvm().declare(name, [spell(each, lanes) for each in overload.split("; ")])
        text = re.sub(r"(range|captures)\(.*?\)|noundef| nonnull|align \d+", "", text)
        match = re.search(rf"declare +({TYPE}) @(\S+?)\((.*)\)", text)
        assert match, text
        found[match[2]] = Signature(match[2], match[1], [
            (re.findall(TYPE, each)[0], "immarg" in each) for each in match[3].split(", ") if each])
    return list(found.values())


def constant_of(kind: str, seed: int) -> str:
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", kind):
        count, element = int(vector[1]), vector[2]
        elements = (f"{element} {constant_of(element, seed + i)}" for i in range(count))
        return f"<{', '.join(elements)}>"
    if kind[0] != "i":
        return ["1.0", "-2.5", "12.0"][seed % 3]
    return str(seed % 2 if kind == "i1" else [3, 101, -7][seed % 3])


class Kernel:
    def __init__(self, name: str, lanes: int):
        self.name = name
        self.lanes = lanes
        self.lines: list[str] = []
        self.numbers = count()
        self.rows = count()

    def emit(self, text: str) -> str:
        value = f"%v{next(self.numbers)}"
        self.lines.append(f"{value} = {text}")
        return value

    def at(self, base: str, offset: int, step: int, pointer: str = GLOBAL) -> str:
        own = self.emit(f"add i32 {self.emit(f'mul i32 %lane, {step}')}, {offset}")
        return self.emit(f"getelementptr i8, {pointer} {base}, i32 {own}")

    def plain(self, kind: str, position: int, mode: str) -> str:
        if mode == "constant":
            return constant_of(kind, position)
        place = self.at("%in", position * ROW_BYTES, SLOT_BYTES * (mode == "divergent"))
        if kind == "i1":
            return self.emit(f"trunc i32 {self.emit(f'load i32, {GLOBAL} {place}')} to i1")
        return self.emit(f"load {kind}, {GLOBAL} {place}, align 16")

    def descriptor(self, kind: str, mode: str) -> str:
        """Records of 64 bytes, in four floats or 32-bit integers. Each third lane has another."""
        third = self.emit("urem i32 %lane, 3") if mode == "divergent" else "1"
        base = self.emit(f"getelementptr [{ROW_BYTES} x i8], {GLOBAL} %memory, i32 {third}")
        is_raw = not self.name.startswith("struct")
        made = self.emit(f"call {DESCRIPTOR} @llvm.amdgcn.make.buffer.rsrc.p8.p1({GLOBAL} {base}, "
                         f"i16 {0 if is_raw else 64}, i64 {3900 if is_raw else 60}, i32 %flags)")
        if kind == DESCRIPTOR:
            return made
        return self.emit(f"bitcast i128 {self.emit(f'ptrtoint {DESCRIPTOR} {made} to i128')} "
                         "to <4 x i32>")

    def buffer_place(self, mode: str) -> list[str]:
        """Any index, the offset and the scalar offset. Some lanes are beyond the end."""
        is_scalar = self.name.startswith("s.")
        own = self.emit("mul nuw i32 %lane, 64") if mode == "divergent" or not is_scalar else "128"
        is_apart = mode == "divergent" and "lds" not in self.name
        scalar = self.emit("and i32 %lane, 16") if is_apart else "0" if mode == "constant" else "32"
        if self.name.startswith("struct"):
            return ["%lane", "16" if mode == "constant" else self.emit("and i32 %lane, 16"), scalar]
        return [self.emit(f"add nuw i32 {own}, 16"), scalar]

    def operands(self, signature: Signature, constants: list[int], mode: str) -> list[str]:
        fixed = iter([*constants, *[0] * 8])
        kinds = [kind for kind, _ in signature.parameters]
        descriptors = [i for i, kind in enumerate(kinds) if kind in (DESCRIPTOR, "<4 x i32>")]
        descriptor = descriptors[-1] if descriptors and "buffer" in self.name else -1
        place: list[str] = []
        values = []
        for position, (kind, is_constant) in enumerate(signature.parameters):
            if is_constant:
                value = str(next(fixed))
            elif position == descriptor:
                value, place = self.descriptor(kind, mode), self.buffer_place(mode)
            elif kind == LOCAL:
                value = self.at("@lds", 256, 16 * ("read.tr" in self.name), LOCAL)
            elif kind.startswith("ptr"):
                value = self.at("%memory", 0, 16)
                value = value if kind == GLOBAL else self.emit(
                    f"addrspacecast {GLOBAL} {value} to {kind}")
            else:
                value = place.pop(0) if place else self.plain(kind, position % ROWS, mode)
            values.append(f"{kind} {value}")
        return values

    def call(self, signature: Signature, constants: list[int], mode: str) -> None:
        call = (f"call {signature.result} @{signature.name}"
                f"({', '.join(self.operands(signature, constants, mode))})")
        if signature.result == "void":
            self.lines.append(call)
            return
        result = self.emit(call)
        place = self.at("%out", next(self.rows) * ROW_BYTES, SLOT_BYTES)
        self.lines.append(f"store {signature.result} {result}, {GLOBAL} {place}, align 4")


def kernel_for(name: str, signature: Signature, lanes: int, descriptor_flags: int) -> str:
    kernel = Kernel(name, lanes)
    modes = MODES[1:] if re.match(UNIFORM_ONLY, name) else MODES
    modes = MODES[:1] if re.match(DIVERGENT_ONLY, name) else modes
    is_once = name.startswith("image") or all(fixed for _, fixed in signature.parameters)
    variants = first_match(CONSTANTS, name)
    for constants in variants if any(fixed for _, fixed in signature.parameters) else variants[:1]:
        for mode in ["uniform"] if is_once else modes:
            kernel.call(signature, constants, mode)
    body = "\n  ".join(kernel.lines)
    return f"""target triple = "{TRIPLE}"
@lds = addrspace(3) global [64 x <8 x i32>] poison
define amdgpu_kernel void @test({GLOBAL} noalias %out, {GLOBAL} noalias %in, {GLOBAL} %memory) #0 {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %flags = add i32 {descriptor_flags}, 0
  %own = getelementptr [{64 // lanes} x <8 x i32>], {LOCAL} @lds, i32 %lane
  %source = getelementptr <16 x i32>, {GLOBAL} %in, i32 %lane
  %start = load <{512 // lanes} x i32>, {GLOBAL} %source
  store <{512 // lanes} x i32> %start, {LOCAL} %own, align 32
  fence syncscope("workgroup") acq_rel
  %fifth = urem i32 %lane, 5
  %runs = icmp ne i32 %fifth, {0 if re.match(SOME_LANES, name) else 5}
  br i1 %runs, label %calls, label %end
calls:
  {body}
  br label %end
end:
  fence syncscope("agent") acq_rel
  %finish = load <{512 // lanes} x i32>, {LOCAL} %own, align 32
  %target = getelementptr [64 x <32 x i32>], {GLOBAL} %out, i32 {ROWS - 1}, i32 %lane
  store <{512 // lanes} x i32> %finish, {GLOBAL} %target, align 4
  ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="1,256" }}
"""
