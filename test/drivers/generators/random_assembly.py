"""Random inline assembly: named registers, ties, clobbers and loops, in any generation's syntax.

The host runs other lines in its place, which the device's module has as comments.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from generators.random_memory import MemoryWriter
from generators.random_values import I32, Type

FOR_THE_HOST, FOR_THE_DEVICE = "  ; host: ", " ; device"
# Clear of the stack's registers, and of what either compiler must keep for itself.
VECTOR_NAMES = [f"v{number}" for number in range(44)] + ["v100", "v120"]
SCALAR_NAMES = [f"s{number}" for number in [*range(4, 32), *range(34, 56)]]


@dataclass
class Statement:
    free: dict[str, list[str]]  # The names that it has not used yet, by their first letter.
    lines: list[str] = field(default_factory=list)  # "@3" is input 3, and "$3" result 3.
    results: list[tuple[Type, str, str]] = field(default_factory=list)  # With the host's value.
    inputs: list[tuple[Type, str, str]] = field(default_factory=list)
    clobbers: list[str] = field(default_factory=list)

    def add_result(self, kind: Type, constraint: str, on_host: str) -> str:
        self.results.append((kind, f"=&{constraint}", on_host))
        return f"${len(self.results) - 1}"

    def add_input(self, kind: Type, constraint: str, value: str) -> str:
        self.inputs.append((kind, constraint, value))
        return f"@{len(self.inputs) - 1}"

    def add_tied(self, kind: Type, constraint: str, value: str, on_host: str) -> str:
        self.add_input(kind, str(len(self.results)), value)
        return self.add_result(kind, constraint, on_host)

    def temporary(self, letter: str) -> str:
        name = self.free[letter].pop()
        self.clobbers.append(f"~{{{name}}}")
        return name

    @property
    def type(self) -> str:
        kinds = ", ".join(str(kind) for kind, _, _ in self.results)
        return kinds if len(self.results) == 1 else f"{{{kinds}}}"

    def call(self, is_volatile: bool) -> str:
        text = re.sub(r"@(\d+)", lambda match: f"${len(self.results) + int(match[1])}",
                      "\\0A".join(self.lines))
        constraints = [constraint for _, constraint, _ in self.results + self.inputs]
        values = ", ".join(f"{kind} {value}" for kind, _, value in self.inputs)
        return (f'call {self.type} asm {"sideeffect " * is_volatile}"{text}", '
                f'"{",".join([*constraints, *self.clobbers, "~{scc}"])}"({values})')


class AssemblyWriter(MemoryWriter):
    def register(self, statement: Statement, letter: str) -> str:
        return f"{{{statement.free[letter].pop()}}}" if self.chance(0.25) else letter

    def on_host(self, instruction: str) -> str:
        name = self.fresh("%t")
        self.lines.append(f"{FOR_THE_HOST}{name} = {instruction}")
        return name

    def add_vector_step(self, statement: Statement) -> None:
        value = self.value(I32, 0, False)
        constant = str(self.rng.randint(-99, 99))
        key, letter = self.rng.choice([("%a", self.register(statement, "s")), (constant, "i")])
        on_host = self.on_host(f"xor i32 {value}, {key}")
        key = statement.add_input(I32, letter, key)
        if self.chance(0.4):
            result = source = statement.add_tied(I32, self.register(statement, "v"), value, on_host)
        else:
            source = statement.add_input(I32, self.register(statement, "v"), value)
            result = statement.add_result(I32, self.register(statement, "v"), on_host)
        if self.chance(0.3):
            temporary = statement.temporary("v")
            statement.lines.append(f"v_mov_b32 {temporary}, {source}")
            source = temporary
        statement.lines.append(f"v_xor_b32 {result}, {key}, {source}")

    def add_scalar_loop(self, statement: Statement) -> None:
        trips = self.rng.randint(1, 3)
        product = self.on_host(f"mul i32 %b, {trips}")
        total = statement.add_tied(I32, self.register(statement, "s"), "%a",
                                   self.on_host(f"add i32 %a, {product}"))
        step = statement.add_input(I32, self.register(statement, "s"), "%b")
        left = statement.temporary("s")
        statement.lines += [f"s_mov_b32 {left}, {trips}", f"1: s_add_u32 {total}, {total}, {step}",
                            f"s_sub_u32 {left}, {left}, 1", f"s_cmp_lg_u32 {left}, 0",
                            "s_cbranch_scc1 1b"]

    def add_tuple(self, statement: Statement) -> None:
        kind = Type(32, lanes=self.rng.choice([2, 3, 4, 8]))
        value = "poison"
        for lane in range(kind.lanes):
            value = self.emit(f"insertelement {kind} {value}, i32 {self.value(I32, 0, False)}, "
                              f"i32 {lane}")
        letter = "a" if self.has("agprs") and self.chance(0.5) else "v"
        statement.add_tied(kind, letter, value, value)

    def take_result(self, statement: Statement, whole: str, index: int) -> None:
        kind, _, on_host = statement.results[index]
        result = self.fresh("%t")
        taken = (f"extractvalue {statement.type} {whole}, {index}" if len(statement.results) > 1
                 else f"freeze {kind} {whole}")
        self.lines += [f"  {result} = {taken}{FOR_THE_DEVICE}",
                       f"{FOR_THE_HOST}{result} = freeze {kind} {on_host}"]
        variable = self.rng.choice(self.variables)
        if variable.uniform or self.chance(0.5):
            self.add_to_trace(self.to_word(result, kind))
        else:
            self.write(variable, self.convert(self.to_word(result, kind), I32, variable.type))

    def assembly(self) -> None:
        statement = Statement({names[0][0]: self.rng.sample(names, len(names))
                               for names in (VECTOR_NAMES, SCALAR_NAMES)})
        for _ in range(self.rng.randint(1, 4)):
            self.one_of((4, lambda: self.add_vector_step(statement)),
                        (1, lambda: self.add_scalar_loop(statement)),
                        (1.5, lambda: self.add_tuple(statement)))
        whole = self.fresh("%t")
        self.lines.append(f"  {whole} = {statement.call(self.chance(0.5))}{FOR_THE_DEVICE}")
        for index in range(len(statement.results)):
            self.take_result(statement, whole, index)


def without_assembly(text: str) -> str:
    return re.sub(f".*{FOR_THE_DEVICE}\n", "", text).replace(FOR_THE_HOST, "  ")
