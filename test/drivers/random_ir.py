"""Seeded random kernels as LLVM IR, with control flow that no front end would write.

Blocks are numbered, and branch to any later blocks. Edges back to dominators then make every
reducible graph possible, and other edges back make irreducible ones. Variables live in allocas
until mem2reg has turned them into phis, i1 and vector ones included.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from random_shape import (INPUT_WORDS, LDS_WORDS_PER_ITEM, PRIVATE_WORDS, SHARED_CELLS,
                          WORDS_PER_ITEM, Shape)
from random_values import I1, I32, I64, Type, ValueWriter

GLOBAL, LDS, PRIVATE, FLAT = "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(5)", "ptr"
COMMUTING_ATOMICS = ["add", "xor", "or", "umax", "sub", "min", "and", "max"]  # One for each cell.
OTHER_ATOMICS = ["xchg", "umin", "nand", "uinc_wrap", "udec_wrap"]
STORED_WORDS = 16  # The rest of a work-item's words take the variables' last values.
MAX_BACK_EDGES = 5
LOCAL_ID, GROUP_ID = "@llvm.amdgcn.workitem.id.x", "@llvm.amdgcn.workgroup.id.x"
BARRIER = "@llvm.amdgcn.s.barrier"
HOST_FUNCTIONS = [(LOCAL_ID, "@host_local_id", "i32"), (GROUP_ID, "@host_group_id", "i32"),
                  (BARRIER, "@host_barrier", "void")]


@dataclass(frozen=True)
class Variable:
    slot: str
    type: Type
    uniform: bool  # Only ever assigned from uniform values, though perhaps not by every lane.


@dataclass(frozen=True)
class Memory:
    pointer: str
    base: str
    words: int


@dataclass
class Block:
    label: str
    successors: list[int] = field(default_factory=list)
    dominators: list[int] = field(default_factory=list)  # From the entry down to itself.
    back_edge: tuple[int, str] | None = None  # The target, and the counter that bounds the trips.
    resets: list[str] = field(default_factory=list)


class KernelWriter(ValueWriter):
    def __init__(self, shape: Shape):
        super().__init__(shape)
        self.slots: list[str] = []
        self.globals: list[str] = []
        self.variables: list[Variable] = []
        self.trace = self.add_slot(I32)
        self.readable = [Memory(GLOBAL, "%in", INPUT_WORDS)]
        self.writable = [Memory(GLOBAL, "%mine", STORED_WORDS)]
        self.cells = Memory(GLOBAL, "%out", SHARED_CELLS)

    def add_slot(self, kind: Type) -> str:
        slot = self.fresh("%v")
        self.slots += [f"  {slot} = alloca {kind}, addrspace(5)",
                       f"  store {kind} zeroinitializer, {PRIVATE} {slot}"]
        return slot

    def get(self, slot: str, kind: Type) -> str:
        return self.emit(f"load {kind}, {PRIVATE} {slot}")

    def set(self, slot: str, kind: Type, value: object) -> None:
        self.lines.append(f"  store {kind} {value}, {PRIVATE} {slot}")

    def leaf(self, kind: Type, uniform: bool) -> str:
        usable = [variable for variable in self.variables if variable.uniform or not uniform]
        if usable and self.chance(0.8):
            alike = [variable for variable in usable if variable.type == kind]
            variable = self.rng.choice(alike if alike and self.chance(0.7) else usable)
            return self.convert(self.get(variable.slot, variable.type), variable.type, kind)
        ids = ["%a", "%b", "%group"] if uniform else ["%lid", "%gid"]
        return self.convert(self.rng.choice(ids), I32, kind)

    # ---- Memory ----

    def element(self, memory: Memory, kind: object, index: object) -> str:
        return self.emit(f"getelementptr inbounds {kind}, {memory.pointer} {memory.base}, "
                         f"i32 {index}")

    def address(self, memory: Memory, size: int, align: int, uniform: bool) -> str:
        places = (4 * memory.words - size) // align + 1
        limit = 1 << places.bit_length() - 1
        index = self.rng.randrange(places) if self.chance(0.2) else \
            self.emit(f"and i32 {self.leaf(I32, uniform)}, {limit - 1}")
        return self.element(memory, f"[{align} x i8]", index)

    def access(self, memories: list[Memory], uniform: bool) -> tuple[Type, str]:
        """An integer type, and the pointer and alignment operands of an access of it."""
        memory = self.rng.choice(memories)
        kind = self.rng.choice([
            kind for kind in self.scalars + self.vectors if not kind.is_float and kind.bits % 8 == 0
            and kind.bits * max(kind.lanes, 1) <= 32 * memory.words])
        size = kind.bits * max(kind.lanes, 1) // 8
        align = min(size & -size, self.rng.choice([4] * 9 + [1, 2]))
        pointer, address = memory.pointer, self.address(memory, size, align, uniform)
        others = [other for other in memories if 4 * other.words >= size]
        if self.has("flat") and self.chance(0.5):
            other = self.rng.choice(others)
            choices = [(pointer, address),
                       (other.pointer, self.address(other, size, align, uniform))]
            flat = [self.emit(f"addrspacecast {space} {place} to ptr") for space, place in choices]
            pointer, address = FLAT, self.emit(f"select i1 {self.leaf(I1, uniform)}, "
                                               f"ptr {flat[0]}, ptr {flat[1]}")
        return kind, f"{pointer} {address}, align {align}"

    def load(self) -> None:
        variable = self.rng.choice(self.variables)
        memories = self.readable + ([] if variable.uniform else self.writable)
        kind, place = self.access(memories, variable.uniform)
        loaded = self.emit(f"load {kind}, {place}")
        self.set(variable.slot, variable.type, self.convert(loaded, kind, variable.type))

    def store(self) -> None:
        kind, place = self.access(self.writable, self.chance(0.3))
        self.lines.append(f"  store {kind} {self.value(kind, 1, self.chance(0.2))}, {place}")

    def atomic(self) -> None:
        order = self.rng.choice(['', 'syncscope("agent") ', 'syncscope("workgroup") ']) + \
            self.rng.choice(["monotonic", "monotonic", "acq_rel", "seq_cst"])
        if self.chance(0.4) and (self.cells.pointer != LDS or self.has("local-atomics")):
            cell = self.rng.randrange(SHARED_CELLS)
            self.emit(f"atomicrmw {COMMUTING_ATOMICS[cell]} {self.cells.pointer} "
                      f"{self.element(self.cells, I32, cell)}, "
                      f"i32 {self.value(I32, 1, self.chance(0.3))} monotonic")
            return
        memory = self.rng.choice([memory for memory in self.writable if memory.pointer != PRIVATE
                                  and (memory.pointer != LDS or self.has("local-atomics"))])
        space = "local" if memory.pointer == LDS else "global"
        widths = (8, 16, 32, 64) if self.has(f"wide-{space}-atomics") else (8, 16, 32)
        kind = self.rng.choice([kind for kind in self.scalars + [I32, I32]
                                if not kind.is_float and kind.bits in widths])
        place = f"{memory.pointer} {self.address(memory, kind.bits // 8, kind.bits // 8, False)}"
        value = self.value(kind, 1, False)
        if self.chance(0.2):
            expected = self.select(kind, self.leaf(I1, False), self.emit(f"load {kind}, {place}"),
                                   value)
            both = self.emit(f"cmpxchg {place}, {kind} {expected}, {kind} {self.leaf(kind, False)} "
                             f"{order} monotonic")
            old = self.emit(f"extractvalue {{{kind}, i1}} {both}, 0")
        else:
            operation = self.rng.choice(COMMUTING_ATOMICS + OTHER_ATOMICS)
            old = self.emit(f"atomicrmw {operation} {place}, {kind} {value} {order}")
        self.add_to_trace(self.to_word(old, kind))

    # ---- Control flow ----

    def add_to_trace(self, word: object) -> None:
        scaled = self.emit(f"mul i32 {self.get(self.trace, I32)}, 33")
        self.set(self.trace, I32, self.emit(f"add i32 {scaled}, {word}"))

    def assign(self) -> None:
        variable = self.rng.choice(self.variables)
        # Constants and plain copies make the phis that swap, and that only the path decides.
        value = self.constant(variable.type) if self.chance(0.15) else \
            self.value(variable.type, self.rng.choice([0, 1, 1, 2, 2]), variable.uniform)
        self.set(variable.slot, variable.type, value)

    def random_graph(self, count: int) -> list[Block]:
        blocks = [Block(self.fresh("b")) for _ in range(count)]
        for index, block in enumerate(blocks[:-1]):
            ways = self.rng.choice([1, 2, 2, 2] + [3, 4] * self.has("switch"))
            block.successors = [min(count - 1, index + 1 + int(self.rng.expovariate(0.45)))
                                for _ in range(ways)]
            if not any(index + 1 in earlier.successors for earlier in blocks):
                block.successors[self.rng.randrange(ways)] = index + 1
        for index, block in enumerate(blocks):
            chains = [other.dominators for other in blocks if index in other.successors]
            block.dominators = [above for above in range(index)
                                if all(above in chain for chain in chains)] + [index]
        sources = range(1, count - 1)
        for index in self.rng.sample(sources, self.rng.randint(0, min(len(sources),
                                                                      MAX_BACK_EDGES))):
            self.add_back_edge(blocks, index)
        return blocks

    def add_back_edge(self, blocks: list[Block], index: int) -> None:
        counter = self.add_slot(I32)
        if self.has("irreducible") and self.chance(0.6):
            # Never reset, so that no tangle of edges can run for ever.
            blocks[index].back_edge = (self.rng.randint(1, index), counter)
            return
        headers = blocks[index].dominators[1:]
        header = self.rng.choice(headers + headers[:-1] * 2)
        blocks[index].back_edge = (header, counter)
        blocks[blocks[header].dominators[-2]].resets.append(counter)

    def branch_back(self, label: str, counter: str) -> None:
        trips = self.emit(f"add i32 {self.get(counter, I32)}, 1")
        self.set(counter, I32, trips)
        uniform = self.chance(0.45)
        bound = self.emit(f"and i32 {self.leaf(I32, uniform)}, 3") if self.chance(0.6) else "2"
        again = self.emit(f"icmp ule i32 {trips}, {bound}")
        if bound == "2":
            again = self.emit(f"and i1 {again}, {self.value(I1, 1, uniform)}")
        after = self.fresh("b")
        self.lines += [f"  br i1 {again}, label %{label}, label %{after}", f"{after}:"]

    def branch(self, labels: list[str]) -> None:
        uniform = self.chance(0.4)
        if len(labels) == 1:
            self.lines.append(f"  br label %{labels[0]}")
        elif len(labels) == 2:
            condition = self.value(I1, self.rng.randrange(3), uniform)
            self.lines.append(f"  br i1 {condition}, label %{labels[0]}, label %{labels[1]}")
        else:
            kind = self.rng.choice([kind for kind in self.scalars
                                    if not kind.is_float and 4 <= kind.bits <= I64.bits])
            value = self.emit(f"and {kind} {self.value(kind, 1, uniform)}, 7")
            cases = " ".join(f"{kind} {case}, label %{label}" for case, label
                             in zip(self.rng.sample(range(8), 5), labels[1:] * 2))
            self.lines.append(f"  switch {kind} {value}, label %{labels[0]} [{cases}]")

    def phase(self, count: int, may_return: bool) -> None:
        """Ends in its last block, which every work-item reaches unless it returns."""
        blocks = self.random_graph(count)
        self.lines.append(f"  br label %{blocks[0].label}")
        for block in blocks:
            self.lines.append(f"{block.label}:")
            for counter in block.resets:
                self.set(counter, I32, 0)
            if self.chance(0.5):
                self.add_to_trace(self.rng.randrange(64))
            for _ in range(self.rng.choice([0, 1, 2, 3])):
                self.one_of((6, self.assign), (1.5, self.load), (1.5, self.store),
                            (self.has("atomics"), self.atomic))
            if block.back_edge:
                self.branch_back(blocks[block.back_edge[0]].label, block.back_edge[1])
            if may_return and self.chance(0.1):
                self.return_early()
            if block.successors:
                self.branch([blocks[index].label for index in block.successors])

    def return_early(self) -> None:
        leave, stay = self.fresh("b"), self.fresh("b")
        self.branch([leave, stay])
        self.lines.append(f"{leave}:")
        self.finish(self.rng.sample(self.variables, 2))
        self.lines.append(f"{stay}:")

    # ---- The kernel ----

    def barrier(self) -> None:
        self.lines += ['  fence syncscope("workgroup") release', f"  call void {BARRIER}()",
                       '  fence syncscope("workgroup") acquire']

    def fill(self, memory: Memory) -> None:
        byte = self.emit("trunc i32 %gid to i8")
        space = re.sub(r"\D", "", memory.pointer)
        self.lines.append(f"  call void @llvm.memset.p{space}.i32({memory.pointer} align 4 "
                          f"{memory.base}, i8 {byte}, i32 {4 * memory.words}, i1 false)")

    def add_lds(self, words: int) -> Memory:
        name = self.fresh(f"@{self.shape.name}.lds")
        self.globals.append(
            f"{name} = internal addrspace(3) global [{words} x i32] poison, align 8")
        return Memory(LDS, name, words)

    def exchange_through_lds(self) -> None:
        shared = self.add_lds(self.shape.local_size * LDS_WORDS_PER_ITEM)
        own = Memory(LDS, self.element(shared, f"[{LDS_WORDS_PER_ITEM} x i32]", "%lid"),
                     LDS_WORDS_PER_ITEM)
        global_cells, self.cells = self.cells, self.add_lds(self.shape.local_size)
        self.fill(own)
        self.lines.append(f"  store i32 %a, {LDS} {self.element(self.cells, I32, '%lid')}")
        self.barrier()
        self.writable.append(own)
        self.phase(self.rng.randint(3, 7), may_return=False)
        self.writable.pop()
        self.barrier()
        self.readable += [shared, Memory(LDS, self.cells.base, SHARED_CELLS)]
        self.cells = global_cells

    def declare_variables(self) -> None:
        count = self.rng.randint(20, 40) if self.has("pressure") else self.rng.randint(4, 10)
        for number in range(count):
            kind = self.rng.choice(self.scalars + self.vectors + [I1])
            variable = Variable(self.add_slot(kind), kind, self.chance(0.35))
            index = self.emit(f"add i32 {'%b' if variable.uniform else '%gid'}, {number}")
            word = self.emit(f"load i32, {GLOBAL} {self.element(self.readable[0], I32, index)}")
            self.set(variable.slot, kind, self.convert(word, I32, kind))
            self.variables.append(variable)
        if self.has("private"):
            stack = Memory(PRIVATE, "%stack", self.rng.choice(PRIVATE_WORDS))
            self.slots.append(f"  %stack = alloca [{stack.words} x i32], align 4, addrspace(5)")
            self.fill(stack)
            self.writable += [stack, stack]

    def finish(self, variables: list[Variable]) -> None:
        words = [self.to_word(self.get(variable.slot, variable.type), variable.type)
                 for variable in variables] + [self.get(self.trace, I32)]
        room = WORDS_PER_ITEM - STORED_WORDS
        for number in range(min(room, len(words))):
            word = words[number]
            for other in words[number + room::room]:
                word = self.emit(f"add i32 {word}, {other}")
            place = self.element(self.writable[0], I32, STORED_WORDS + number)
            self.lines.append(f"  store i32 {word}, {GLOBAL} {place}")
        self.lines.append("  ret void")

    def kernel(self) -> str:
        self.lines += [
            f"  %lid = call i32 {LOCAL_ID}()", f"  %group = call i32 {GROUP_ID}()",
            f"  %first = mul i32 %group, {self.shape.local_size}", "  %gid = add i32 %first, %lid",
            f"  %mine = getelementptr {{[{SHARED_CELLS} x i32], [0 x [{WORDS_PER_ITEM} x i32]]}}, "
            f"{GLOBAL} %out, i32 0, i32 1, i32 %gid"]
        self.declare_variables()
        if self.has("lds"):
            self.exchange_through_lds()
        self.phase(self.rng.randint(4, 18), may_return=True)
        self.finish(self.variables)
        return "\n".join([
            *self.globals,
            f"define amdgpu_kernel void @{self.shape.name}({GLOBAL} noalias readonly %in, "
            f"{GLOBAL} %out, i32 %a, i32 %b) {{", *self.slots, *self.lines, "}\n"])


def source(shapes: list[Shape]) -> str:
    kernels = [KernelWriter(shape).kernel() for shape in shapes]
    return "\n".join(['target triple = "amdgcn-amd-amdhsa"\n', *kernels])


def for_the_host(text: str) -> str:
    """The same functions with one address space, calling host/run_kernels.c."""
    text = re.sub(r',? addrspace\(\d\)|syncscope\("\w+"\) |amdgpu_kernel |target .*', "", text)
    text = re.sub(r"memset\.p\d", "memset.p0", text).replace("addrspacecast", "bitcast")
    for intrinsic, function, result in HOST_FUNCTIONS:
        text = text.replace(intrinsic, function) + f"declare {result} {function}()\n"
    return text
