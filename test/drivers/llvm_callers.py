"""Writes what a module lacks to run: kernels that call its functions, and what it only declares.

llc compiles these, so every call between them and gputd's code tests the calling convention.
"""

from __future__ import annotations

import re

from llvm_freedoms import pin_padding
from llvm_text import NAME, Function, Module, Passed
from toolchain import Target

LANES = 64
GLOBAL_BYTES = 1024  # What a pointer has for each lane.
LOCAL_BYTES = PRIVATE_BYTES = 128
VARIABLE_BYTES = 1 << 16
LOCAL, PRIVATE, FAT_POINTER, RESOURCE = 3, 5, 7, 8
# A function takes these from its kernel.
MODES = r'"(?:denormal-fp-math(?:-f32)?|amdgpu-ieee|amdgpu-dx10-clamp)"="[^"]*"'
LANE = ["%low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)",
        "%lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)"]
# A call through a pointer does not tell llc how many registers the wave needs.
ALL_REGISTERS = 'call void asm sideeffect "", "~{v255},~{s101}"()'


def pointer(space: int) -> str:
    return f"ptr addrspace({space})"


def copy(to: str, to_space: int, source: str, source_space: int, contents: str) -> str:
    size = f"ptrtoint (ptr getelementptr ({contents}, ptr null, i32 1) to i32)"
    return (f"call void @llvm.memcpy.p{to_space}.p{source_space}.i32({pointer(to_space)} align 4 "
            f"{to}, {pointer(source_space)} align 4 {source}, i32 {size}, i1 false)")


def definition(header: str, lines: list[str]) -> str:
    return "\n  ".join([f"define {header} {{", *lines]) + "\n}\n"


class Caller:
    """A kernel that takes a function's address, a buffer for its results, and what it passes."""

    def __init__(self, function: Function, modes: str, target: Target):
        self.function, self.modes = function, modes
        self.arguments = ["i64 %address", f"{pointer(1)} %out", f"{pointer(1)} %in"]
        self.before = [ALL_REGISTERS, *LANE, "%callee = inttoptr i64 %address to ptr"]
        self.after: list[str] = []
        parameters = function.parameters
        self.record = "{" + ", ".join(each.type if each.space is None else "i32"
                                      for each in parameters) + "}"
        self.passed = [f"{each.type} {each.attributes} {self.value(index, each)}"
                       for index, each in enumerate(parameters)]
        self.types = [each.type for each in parameters] + ["..."] * function.is_variadic
        # llc's callers start inreg arguments at s0, where its callees expect the scratch buffer.
        if "inreg" in function.after and not target.has("architected-flat-scratch"):
            self.passed.insert(0, "<4 x i32> inreg poison")
            self.types.insert(0, "<4 x i32>")

    def value(self, index: int, parameter: Passed) -> str:
        name = f"%v{index}"
        lane = "0" if "inreg" in parameter.attributes else "%lane"
        if parameter.space is None:
            self.before += [f"{name}.at = getelementptr {self.record}, {pointer(1)} %in, "
                            f"i32 {lane}, i32 {index}",
                            f"{name} = load {parameter.type}, {pointer(1)} {name}.at, align 1"]
            return name
        space = LOCAL if parameter.space == LOCAL else 1
        self.arguments.append(f"{pointer(space)} align 128 {name}.all")
        step = f"[{LOCAL_BYTES if space == LOCAL else GLOBAL_BYTES} x i8]"
        self.before.append(f"{name} = getelementptr {step}, {pointer(space)} {name}.all, i32 {lane}")
        return name if parameter.space == space else self.pointer_to(name, parameter)

    def pointer_to(self, name: str, parameter: Passed) -> str:
        """To what `name` points to in global memory, or to a copy of it."""
        result = f"{name}.passed"
        if parameter.space == PRIVATE:
            contents = parameter.pointee or f"[{PRIVATE_BYTES} x i8]"
            self.before += [f"{result} = alloca {contents}, align 128, addrspace(5)",
                            copy(result, PRIVATE, name, 1, contents)]
            self.after.append(copy(name, 1, result, PRIVATE, contents))
        elif parameter.space in (FAT_POINTER, RESOURCE):
            self.before.append(
                f"{result} = call {parameter.type} @llvm.amdgcn.make.buffer.rsrc.p{parameter.space}"
                f".p1({pointer(1)} {name}, i16 0, i64 {GLOBAL_BYTES}, i32 u0x31027fac)")
        else:
            self.before.append(f"{result} = addrspacecast {pointer(1)} {name} to {parameter.type}")
        return result

    @property
    def text(self) -> str:
        """With a blank for its name."""
        result = self.function.result
        call = (f"call {result.attributes} {result.type} ({', '.join(self.types)}) "
                f"%callee({', '.join(self.passed)})")
        calling = [call] if result.type == "void" else [
            f"%result = {call}", f"%at = getelementptr {result.type}, {pointer(1)} %out, i32 %lane",
            f"store {result.type} %result, {pointer(1)} %at"]
        return definition(f"amdgpu_kernel void @({', '.join(self.arguments)}) {self.modes} "
                          f'"amdgpu-flat-work-group-size"="1,{LANES}"',
                          [*self.before, *calling, *self.after, "ret void"])


def stand_in(function: Function, number: int, is_pure: bool) -> str:
    """Keeps its arguments in a variable, unless it claims to write nothing, and returns a pattern.
    Each compiler has its own addresses, so of a pointer it keeps only a byval one's contents."""
    parameters, result = function.parameters, function.result
    kept = {index: each.pointee if "byval" in each.attributes else each.type
            for index, each in enumerate(parameters)
            if not is_pure and ("ptr" not in each.type or "byval" in each.attributes)}
    record = "{" + ", ".join(map(str, kept.values())) + "}"
    lines = list(LANE)
    for field, (index, contents) in enumerate(kept.items()):
        lines.append(f"%at{index} = getelementptr {record}, {pointer(1)} @passed.{number}, "
                     f"i32 %lane, i32 {field}")
        if parameters[index].pointee:
            lines.append(f"%v{index}.copy = load {contents}, {parameters[index].type} %v{index}")
        value = f"%v{index}{'.copy' if parameters[index].pointee else ''}"
        lines.append(f"store {contents} {value}, {pointer(1)} %at{index}")
    if result.type != "void":
        lines += [f"%at = getelementptr i32, {pointer(4)} @returned.pattern, i32 %lane",
                  f"%result = load {result.type}, {pointer(4)} %at, align 4"]
    lines.append("ret void" if result.type == "void" else f"ret {result.type} %result")
    listed = [f"{each.type} {each.attributes} %v{index}" for index, each in enumerate(parameters)]
    return (f"@passed.{number} = protected addrspace(1) global [{LANES} x {record}] "
            "zeroinitializer\n" + definition(
                f"{result.attributes} {result.type} @{function.name}({', '.join(listed)})", lines))


def missing_definitions(module: Module) -> list[str]:
    used = module.reached_from(re.sub(r"^declare .*", "", module.text, flags=re.M))
    functions = [function for function in map(module.functions.__getitem__, used)
                 if not function.is_defined and not function.is_kernel
                 and not function.symbol.startswith("llvm.")]
    variables = re.findall(rf"^@({NAME}) = external (?![^\n]*addrspace\([2356]\) (?:global|const))",
                           module.text, re.M)
    pattern = ", ".join(f"i32 {index * 0x9e3779b1 % (1 << 30)}" for index in range(1024))
    return [*(stand_in(function, number, "memory(" in module.attributes_of(function.after))
              for number, function in enumerate(functions)),
            *[f"@returned.pattern = internal addrspace(4) constant [1024 x i32] [{pattern}]"]
            * bool(functions),
            *(f"@{name} = addrspace(1) global [{VARIABLE_BYTES} x i8] zeroinitializer, align 256"
              for name in variables)]


def companion_of(module: Module, functions: list[Function],
                 target: Target) -> tuple[str, dict[str, str]]:
    """The text, which is empty if nothing is missing, and the kernel that calls each function."""
    kernels: dict[str, str] = {}
    callers = {}
    for function in functions:
        modes = " ".join(re.findall(MODES, module.attributes_of(function.after)))
        callers[function.name] = kernels.setdefault(Caller(function, modes, target).text,
                                                    f"caller.{len(kernels)}")
    parts = [text.replace("@(", f"@{name}(", 1) for text, name in kernels.items()]
    parts += missing_definitions(module)
    if not parts:
        return "", callers
    if version := re.search(r'!\{i32 \d, !"amdhsa_code_object_version".*', module.text):
        parts.append(f"!llvm.module.flags = !{{!0}}\n!0 = {version[0]}")
    types = re.findall(r"^%.* = type .*", module.text, re.M)
    return pin_padding("\n".join([*types, *parts, ""])), callers
