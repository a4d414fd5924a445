"""Random kernels in IR that call random functions: directly, through pointers, and recursively.

A function's body is as random as a kernel's. It gets the kernel's own arguments and a depth, which
every call lowers, and then parameters and results of any type, often too many for registers.
"""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from generators.random_ir import GROUP_ID, LOCAL_ID, KernelWriter
from generators.random_memory import FLAT, GLOBAL, LDS, SMALLEST_MEMORY, STORED_WORDS, Memory
from generators.random_shape import LDS_WORDS_PER_ITEM, Shape
from generators.random_values import I32, Type
from generators.random_variables import PRIVATE

DEEPEST_CALLS = 2
MOST_CALLS = 3  # In one body.
FIRST_FUNCTION_SEED = 10**9


@dataclass(frozen=True)
class Signature:
    scalars: str  # "inreg ", or nothing: for the kernel's two numbers.
    parameters: list[tuple[Type, str]]  # Each with its attribute.
    results: list[Type]
    copy_size: int  # Of a byval parameter; 0 for none.
    takes_memory: bool  # A flat pointer to SMALLEST_MEMORY bytes of the caller's.

    @property
    def result(self) -> str:
        return f"{{{', '.join(map(str, self.results))}}}" if self.results else "void"

    def declare(self, common: list[str], values: list[str], copy: str, memory: str) -> str:
        """The parameters of a definition, or the arguments of a call."""
        kinds = [GLOBAL] * 3 + [f"i32 {self.scalars}"] * 2 + ["i32"]
        parts = [f"{kind} {name}" for kind, name in zip(kinds, common)]
        parts += [f"{kind} {attribute}{name}"
                  for (kind, attribute), name in zip(self.parameters, values)]
        if self.copy_size:
            parts.insert(len(parts) // 2 + 3, f"{PRIVATE} byval([{self.copy_size} x i8]) "
                                              f"align {SMALLEST_MEMORY} {copy}")
        return ", ".join(parts + [f"{FLAT} {memory}"] * self.takes_memory)


@dataclass(frozen=True)
class Callee:
    name: str
    signature: Signature


class CallWriter(KernelWriter):
    def __init__(self, shape: Shape):
        super().__init__(shape)
        self.callees: list[Callee] = []
        self.depth = str(DEEPEST_CALLS)
        self.calls_left = MOST_CALLS

    def statement(self) -> None:
        if self.callees and self.calls_left and self.chance(0.3):
            self.calls_left -= 1
            self.call_if_shallow(returns=False)
        else:
            super().statement()

    # ---- Calls ----

    def target_of(self, callee: Callee) -> str:
        alike = [other.name for other in self.callees if other.signature is callee.signature]
        if self.chance(0.6):
            return callee.name
        condition = self.value(Type(1), 1, self.chance(0.3))
        return self.emit(f"select i1 {condition}, ptr {callee.name}, ptr {self.rng.choice(alike)}")

    def original_of_copy(self, size: int) -> str:
        original = Memory(PRIVATE, self.fresh("%original"), size)
        self.slots.append(f"  {original.base} = alloca [{size} x i8], align {SMALLEST_MEMORY}, "
                          "addrspace(5)")
        self.fill(original)
        self.lines.append(f"  store i32 {self.value(I32, 0, False)}, {PRIVATE} {original.base}")
        return original.base

    def call_function(self, callee: Callee) -> str:
        signature = callee.signature
        values = [self.value(kind, self.rng.randrange(2), False)
                  for kind, _ in signature.parameters]
        copy = self.original_of_copy(signature.copy_size) if signature.copy_size else ""
        memory = self.rng.choice(self.writable)
        cast = f"addrspacecast {memory.pointer} {memory.base} to ptr"
        flat = self.emit(cast) if signature.takes_memory else ""
        common = ["%in", "%out", "%mine", "%a", "%b", self.emit(f"sub i32 {self.depth}, 1")]
        call = (f"call {signature.result} {self.target_of(callee)}"
                f"({signature.declare(common, values, copy, flat)})")
        if signature.results:
            return self.emit(call)
        self.lines.append(f"  {call}")
        return ""

    def use_results(self, signature: Signature, result: str) -> None:
        for index, kind in enumerate(signature.results):
            value = self.emit(f"extractvalue {signature.result} {result}, {index}")
            variable = self.rng.choice(self.variables)
            if variable.uniform or self.chance(0.5):
                self.add_to_trace(self.to_word(value, kind))
            else:
                self.write(variable, self.convert(value, kind, variable.type))

    def call_if_shallow(self, returns: bool, callee: Callee | None = None) -> None:
        callee = callee or self.rng.choice(self.callees)
        call, after = self.fresh("b"), self.fresh("b")
        is_shallow = self.emit(f"icmp ne i32 {self.depth}, 0")
        self.lines += [f"  br i1 {is_shallow}, label %{call}, label %{after}", f"{call}:"]
        result = self.call_function(callee)
        if returns:
            self.lines.append(f"  ret {callee.signature.result} {result}")
        else:
            self.use_results(callee.signature, result)
            self.lines.append(f"  br label %{after}")
        self.lines.append(f"{after}:")

    # ---- The family of functions ----

    def parameter(self) -> tuple[Type, str]:
        kind = self.rng.choice(self.scalars + self.vectors)
        is_narrow = not kind.is_float and not kind.lanes and kind.bits < I32.bits
        return kind, self.rng.choice(["", "signext ", "zeroext "]) if is_narrow else ""

    def signature(self) -> Signature:
        few, many = self.rng.randrange(5), self.rng.randint(20, 40)
        return Signature(
            "inreg " * (self.has("inreg") and self.chance(0.5)),
            [self.parameter() for _ in range(self.rng.choice([few, few, few, many]))],
            [self.parameter()[0] for _ in range(self.rng.choice([0, 1, 1, few, few, many]))],
            self.rng.choice([0, 0, 0, SMALLEST_MEMORY, 23, 64]),
            self.has("flat") and self.chance(0.6))

    def kernel(self) -> str:
        signatures = [self.signature() for _ in range(self.rng.randint(1, 2))]
        count = self.size(1, 5) * self.has("functions")
        self.callees = [Callee(f"@{self.shape.name}.g{index}", self.rng.choice(signatures))
                        for index in range(count)]
        for index, callee in enumerate(self.callees):
            seed = FIRST_FUNCTION_SEED + 10 * self.shape.seed + index
            writer = FunctionWriter(dataclasses.replace(self.shape, seed=seed), callee)
            writer.callees = self.callees
            self.functions.append(writer.function())
        return super().kernel()

    def declare_memory(self) -> None:
        super().declare_memory()
        if self.callees and self.chance(0.7):
            self.call_if_shallow(returns=False)


class FunctionWriter(CallWriter):
    def __init__(self, shape: Shape, own: Callee):
        super().__init__(shape)
        self.own = own
        self.depth = "%depth"
        self.calls_left = self.rng.randrange(MOST_CALLS)

    def finish(self, _: object) -> None:
        signature = self.own.signature
        place = self.element(self.writable[0], I32, self.rng.randrange(STORED_WORDS))
        sum_so_far = self.emit(f"load i32, {GLOBAL} {place}")
        word = self.emit(f"xor i32 {sum_so_far}, {self.get(self.trace, I32)}")
        self.lines.append(f"  store i32 {word}, {GLOBAL} {place}")
        if self.chance(0.3):
            alike = [callee for callee in self.callees if callee.signature is signature]
            self.call_if_shallow(returns=True, callee=self.rng.choice(alike))
        result = "poison"
        for index, kind in enumerate(signature.results):
            result = self.emit(f"insertvalue {signature.result} {result}, "
                               f"{kind} {self.value(kind, 0, False)}, {index}")
        self.lines.append(f"  ret {signature.result} {result if signature.results else ''}")

    def allocate(self) -> None:
        count = self.emit(f"add i32 {self.emit(f'and i32 {self.leaf(I32, False)}, 31')}, 16")
        base = self.emit(f"alloca i8, i32 {count}, align {self.rng.choice([16, 64])}, addrspace(5)")
        self.writable.append(Memory(PRIVATE, base, SMALLEST_MEMORY))
        self.fill(self.writable[-1])

    def own_part_of_lds(self) -> None:
        """Deeper calls of the same function overwrite it, on the host too."""
        shared = self.add_lds(self.shape.local_size * LDS_WORDS_PER_ITEM)
        own = self.element(shared, f"[{LDS_WORDS_PER_ITEM} x i32]", "%lid")
        self.writable.append(Memory(LDS, own, 4 * LDS_WORDS_PER_ITEM))
        self.fill(self.writable[-1])

    def receive(self) -> None:
        signature = self.own.signature
        for index, (kind, _) in enumerate(signature.parameters):
            self.use_parameter(f"%p{index}", kind)
        if signature.copy_size:
            self.writable.append(Memory(PRIVATE, "%copy", signature.copy_size))
        if signature.takes_memory:
            old = self.emit("load i32, ptr %memory")
            self.lines.append(f"  store i32 {self.emit(f'add i32 {old}, %gid')}, ptr %memory")
        if self.chance(0.2) and self.has("dynamic-alloca"):
            self.allocate()
        if self.has("function-lds") and self.chance(0.4):
            self.own_part_of_lds()

    def use_parameter(self, name: str, kind: Type) -> None:
        variable = self.rng.choice(self.variables)
        self.add_to_trace(self.to_word(name, kind))
        if not variable.uniform:
            self.write(variable, self.convert(name, kind, variable.type))

    def function(self) -> str:
        signature = self.own.signature
        self.lines += [
            f"  %lid = call i32 {LOCAL_ID}()", f"  %group = call i32 {GROUP_ID}()",
            f"  %first = mul i32 %group, {self.shape.local_size}", "  %gid = add i32 %first, %lid"]
        self.declare_variables()
        self.declare_memory()
        self.receive()
        self.phase(self.size(2, 8), may_return=True)
        self.finish(None)
        parameters = signature.declare(
            ["%in", "%out", "%mine", "%a", "%b", "%depth"],
            [f"%p{index}" for index in range(len(signature.parameters))], "%copy", "%memory")
        inlining = self.rng.choice(["noinline", "noinline", ""])
        return "\n".join([
            *self.globals, *self.functions,
            f"define internal {signature.result} {self.own.name}({parameters}) {inlining} {{",
            *self.slots, *self.lines, "}"])


def source(shapes: list[Shape]) -> str:
    kernels = [CallWriter(shape).kernel() for shape in shapes]
    return "\n".join(['target triple = "amdgcn-amd-amdhsa"\n', *kernels])
