"""Seeded random kernels as LLVM IR, with control flow that no front end would write.

Blocks are numbered, and branch to any later blocks. Edges back to dominators then make every
reducible graph possible, and other edges back make irreducible ones.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from generators.random_assembly import AssemblyWriter, without_assembly
from generators.random_memory import GLOBAL, LDS, STORED_WORDS, Memory
from generators.random_shape import LDS_WORDS_PER_ITEM, SHARED_CELLS, WORDS_PER_ITEM
from generators.random_values import I1, I32, I64
from generators.random_variables import Variable

MAX_BACK_EDGES = 5
LOCAL_ID, GROUP_ID = "@llvm.amdgcn.workitem.id.x", "@llvm.amdgcn.workgroup.id.x"
BARRIER = "@llvm.amdgcn.s.barrier"
HOST_FUNCTIONS = [(LOCAL_ID, "@host_local_id", "i32"), (GROUP_ID, "@host_group_id", "i32"),
                  (BARRIER, "@host_barrier", "void")]


@dataclass
class Block:
    label: str
    successors: list[int] = field(default_factory=list)
    dominators: list[int] = field(default_factory=list)  # From the entry down to itself.
    back_edge: tuple[int, str] | None = None  # The target, and the counter that bounds the trips.
    resets: list[str] = field(default_factory=list)


class KernelWriter(AssemblyWriter):
    # ---- Control flow ----

    def statement(self) -> None:
        runs, flat = self.has("runs"), self.has("flat")
        self.one_of((6, self.assign), (0.5 * self.has("unset"), self.unset),
                    (1.5, self.load), (1.5, self.store), (0.2 * self.has("odd"), self.round_trip),
                    (runs, self.neighbours), (0.5 * runs, self.stride), (0.5 * runs, self.transfer),
                    (self.has("atomics"), self.atomic), (2 * self.has("assembly"), self.assembly),
                    (1.5 * flat, self.move_pointer), (flat, self.use_pointer))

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
        self.declare_pointers()
        self.lines.append(f"  br label %{blocks[0].label}")
        for block in blocks:
            self.lines.append(f"{block.label}:")
            for counter in block.resets:
                self.set(counter, I32, 0)
            if self.chance(0.5):
                self.add_to_trace(self.rng.randrange(64))
            for _ in range(self.rng.choice([0, 1, 2, 3])):
                self.statement()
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

    def add_lds(self, words: int) -> Memory:
        name = self.fresh(f"@{self.shape.name}.lds")
        self.globals.append(
            f"{name} = internal addrspace(3) global [{words} x i32] poison, align 16")
        return Memory(LDS, name, 4 * words)

    def exchange_through_lds(self) -> None:
        shared = self.add_lds(self.shape.local_size * LDS_WORDS_PER_ITEM)
        own = Memory(LDS, self.element(shared, f"[{LDS_WORDS_PER_ITEM} x i32]", "%lid"),
                     4 * LDS_WORDS_PER_ITEM)
        global_cells, self.cells = self.cells, self.add_lds(self.shape.local_size)
        self.fill(own)
        self.lines.append(f"  store i32 %a, {LDS} {self.element(self.cells, I32, '%lid')}")
        self.barrier()
        self.writable.append(own)
        self.phase(self.size(3, 7), may_return=False)
        self.writable.pop()
        self.barrier()
        self.readable += [shared, Memory(LDS, self.cells.base, 4 * SHARED_CELLS)]
        self.cells = global_cells

    def declare_variables(self) -> None:
        count = self.rng.randint(20, 40) if self.has("pressure") else self.size(3, 10)
        for number in range(count):
            variable = self.add_variable()
            if not variable.is_set:
                index = self.emit(f"add i32 {'%b' if variable.uniform else '%gid'}, {number}")
                place = self.element(self.readable[0], I32, index)
                word = self.emit(f"load i32, {GLOBAL} {place}")
                self.write(variable, self.convert(word, I32, variable.type))

    def finish(self, variables: list[Variable]) -> None:
        words = [self.to_word(self.read(variable), variable.type)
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
        self.declare_memory()
        if self.has("lds"):
            self.exchange_through_lds()
        self.phase(self.size(4, 18), may_return=True)
        self.finish(self.variables)
        return "\n".join([
            *self.globals, *self.functions,
            f"define amdgpu_kernel void @{self.shape.name}({GLOBAL} noalias readonly %in, "
            f"{GLOBAL} %out, i32 %a, i32 %b) {{", *self.slots, *self.lines, "}\n"])


def for_the_host(text: str) -> str:
    """The same functions with one address space, calling host/run_kernels.c."""
    text = without_assembly(text.partition("\n")[2])
    text = text.replace(", addrspace(5)", "").replace("amdgpu_kernel ", "")
    text = re.sub(r' addrspace\(\d\)', "", re.sub(r'syncscope\("\w+"\) ', "", text))
    text = re.sub(r"\.p\d(?=\.)", ".p0", text).replace("addrspacecast", "bitcast")
    for intrinsic, function, result in HOST_FUNCTIONS:
        text = text.replace(intrinsic, function) + f"declare {result} {function}()\n"
    return text
