"""Seeded GLSL compute shaders with no race, no undefined value and no freedom of rounding.

Binding 0 is only read. In binding 1 each invocation has a part of its own, which it sees through
views of several widths; the buffer ends inside the last part. Binding 2 has a counter for each
atomic operation, and binding 3 gets a hash of each of main's variables.
"""

from __future__ import annotations

import random
from dataclasses import dataclass, replace
from typing import Callable

from generators.glsl_expressions import (INPUT_BYTES, OWN_BYTES, VIEWS, Expressions, Scope,
                                         Variable, convert, size_of, tamed)
from generators.glsl_types import (BOOL, FLOAT, FLOATS, INT, INTEGERS, UINT, Array, Matrix, Number,
                                   Struct, Type, preamble, scalars)

WORKGROUPS = 2
RESULTS = 16  # Words for each invocation.
MAX_TRIPS = 120  # Of nested loops together.
FEATURES = ["narrow", "wide", "floats", "vectors", "aggregates", "functions", "switches", "loops",
            "buffers", "shared", "atomics"]
ATOMICS = ["Add", "Min", "Max", "And", "Or", "Xor"]

HELPERS = """
uint same(uint a) { return a; }
uint high(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }
uint carry(uint a, uint b) { uint c; uint s = uaddCarry(a, b, c); return s ^ (c << 7); }
uint borrow(uint a, uint b) { uint c; uint s = usubBorrow(a, b, c); return s ^ (c << 7); }
float rough(uint a) { return uintBitsToFloat(a & 0x81ffffffu | 0x3e000000u); }
void note(uint a) { hash = (hash ^ (hash >> 15)) * 0x2c1b3c6du + a; }"""


@dataclass(frozen=True)
class Kernel:
    source: str
    buffers: list[bytes]
    push: bytes
    constants: dict[int, int | float]


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: list[tuple[str, Type]]  # Each with in, out or inout.


@dataclass(frozen=True)
class Context:
    depth: int
    result: Type | None = None  # None in main.
    trips: int = 1
    jumps: tuple[str, ...] = ()
    is_converged: bool = False  # The whole workgroup is here, so there can be a barrier.

    def inside(self, *jumps: str, trips: int = 1) -> Context:
        return Context(self.depth - 1, self.result, self.trips * max(trips, 1), self.jumps + jumps)


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def noted(text: str, kind: Type) -> list[str]:
    def words(part: str, number: Number) -> list[str]:
        if number.kind == "f":
            return [f"uint(int({part} * {number}(2)))"]
        return [f"uint({part})", *[f"uint({part} >> 32)"] * (number.bits == 64)]

    return [f"note({word});" for part in scalars(text, kind) for word in words(*part)]


class Generator(Expressions):
    def __init__(self, seed: int, without: frozenset[str]):
        rng = random.Random(f"glsl {seed}")
        self.features = {name for name in FEATURES if rng.random() < 0.6} - without
        widths = [32, *[8, 16] * self.has("narrow"), *[64] * self.has("wide")]
        numbers = [UINT, UINT, INT, *INTEGERS, *[*FLOATS, FLOAT, FLOAT] * self.has("floats")]
        super().__init__(rng, [each for each in numbers if each.bits in widths],
                         [each for each in VIEWS if each.bits in widths])
        self.size = rng.choice([1, 8, 24, 32, 64, 64, 72])
        self.names = 0
        self.structs: list[Struct] = []
        self.functions: list[Function] = []

    def has(self, feature: str) -> bool:
        return feature in self.features

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def any_type(self, depth: int = 2) -> Type:
        rng = self.rng
        if self.has("aggregates") and depth > 0 and self.chance(0.35):
            if self.structs and self.chance(0.4):
                return rng.choice(self.structs)
            if self.has("floats") and self.chance(0.3):
                return Matrix(rng.randint(2, 4), rng.randint(2, 4))
            element = self.any_type(depth - 1)
            count = rng.choice([2, 3, 4, 5, 8, 20])
            return Array(element, min(count, 24 // len(list(scalars("", element))) + 1))
        count = rng.randint(2, 4) if self.has("vectors") and self.chance(0.3) else 1
        return rng.choice([*self.numbers, BOOL]).times(count)

    def declare(self, scope: Scope, _: Context) -> list[str]:
        is_uniform = self.chance(0.15)
        variable = Variable(self.name("v"), self.any_type(), not is_uniform, is_uniform)
        value = self.of(scope.uniform() if is_uniform else scope, variable.type, 2)
        scope.variables.append(variable)
        return [f"{variable.type} {variable.text} = {value};"]

    def assign(self, scope: Scope, _: Context) -> list[str]:
        variable = self.rng.choice([each for each in scope.variables if each.is_writable])
        if self.chance(0.15):
            return [f"{variable.text} = {self.of(scope, variable.type, 2)};"]
        text, kind = self.place(scope, variable, 2)
        if kind.count > 1 and self.chance(0.3):
            text, kind = self.step_into(scope, text, kind, 1)[0], kind.scalar
        elif kind.count > 2 and self.chance(0.3):
            text += "." + "".join(self.rng.sample("xyzw"[:kind.count], 2))
            kind = kind.times(2)
        sign = self.rng.choice(["", "+", "+", "-", "^"]) if kind.is_integer else ""
        return [f"{text} {sign}= {self.of(scope, kind, self.rng.randint(1, 3))};"]

    def note(self, scope: Scope, _: Context) -> list[str]:
        kind = self.rng.choice(self.numbers)
        name = self.name("n")
        return [f"{kind} {name} = {self.of(scope, kind, 3)};", *noted(name, kind)]

    def round_precisely(self, scope: Scope, _: Context) -> list[str]:
        """The only floats that are not tame. Fusing or reordering changes their bits."""
        name = self.name("p")
        form = self.rng.choice(["{} * {} + {}", "{} - {} * {}", "({} + {}) + {}", "{} * ({} * {})",
                                "({} + 3.1) + 0.7 - {} * {}", "({} * 1.1) * 0.3 + ({} - {})"])
        value = form.format(*(f"rough({self.of(scope, UINT, 1)} * 0x9e3779b1u)" for _ in range(3)))
        return [f"precise float {name} = {value};",
                f"note({name} == 0.0 ? 0u : floatBitsToUint({name}));"]

    def branch(self, scope: Scope, context: Context) -> list[str]:
        hint = self.rng.choice(["", "", "", "[[flatten]] ", "[[dont_flatten]] "])
        lines = [f"{hint}if ({self.of(scope, BOOL, 2)}) {{", *self.block(scope, context.inside())]
        if self.chance(0.5):
            lines += ["} else {", *self.block(scope, context.inside())]
        return [*lines, "}"]

    def jump(self, scope: Scope, context: Context) -> list[str]:
        jump = self.rng.choice(context.jumps)
        if jump == "return" and context.result:
            jump += f" {self.of(scope, context.result, 1)}"
        elif jump == "return":
            jump = "results[id * RESULTS] = hash; return"
        # Most invocations should stay to see the rest.
        rare = f"{self.below(scope, 8)} == 5u" if "return" in jump else self.of(scope, BOOL, 1)
        return [f"if ({rare}) {{", *indented([*self.assign(scope, context), f"{jump};"]), "}"]

    def switch(self, scope: Scope, context: Context) -> list[str]:
        labels = [f"case {n}:" for n in self.rng.sample(range(-2, 6), self.rng.randint(1, 4))]
        if self.chance(0.7):
            labels.insert(self.rng.randint(0, len(labels)), "default:")
        lines = [f"switch (int({self.below(scope, 8)}) - 2) {{"]
        for label in labels:
            lines.append(label)
            if label == labels[-1] or self.chance(0.85):
                lines += ["{", *self.block(scope, context.inside("break"), 2), "}"]
                lines += ["break;"] * self.chance(0.7)
        return [*lines, "}"]

    def counting(self, scope: Scope, counter: str, kind: Number,
                 trips: int) -> tuple[str, str, str]:
        """The start, test and step of a loop of at most so many trips."""
        rng = self.rng
        step = rng.choice([1, 1, 1, 2, 3])
        if self.chance(0.4):
            limit = self.below(scope.uniform() if self.chance(0.5) else scope, trips + 1)
            # The limit may change in the loop, but not grow past the same bound.
            return (f"{kind}({self.below(scope, 2, 0)})", f"{counter} < {kind}({limit})",
                    f"{counter} += {kind}({step})")
        if self.chance(0.2):  # It may wrap around on the way.
            start = rng.choice([-3, (1 << kind.bits - 1) - 2])
            return (self.integer(kind, start),
                    f"{counter} != {self.integer(kind, start + trips * step)}",
                    f"{counter} += {kind}({step})")
        if self.chance(0.1) and trips >= 6:
            return f"{kind}({rng.randint(1, 63)})", f"{counter} > {kind}(0)", f"{counter} >>= 1"
        low = rng.choice([0, 0, 1, 5, -4 * (kind.kind == "i")])
        high = low + trips * step
        if self.chance(0.3):
            return f"{kind}({high})", f"{counter} > {kind}({low})", f"{counter} -= {kind}({step})"
        test = rng.choice([f"{counter} < {kind}({high})", f"{kind}({high}) >= {counter}"])
        return f"{kind}({low})", test, f"{counter} += {kind}({step})"

    def loop(self, scope: Scope, context: Context) -> list[str]:
        trips = min(self.rng.choice([0, 1, 2, 3, 4, 4, 7, 8, 17, 33]), MAX_TRIPS // context.trips)
        counter = Variable(self.name("i"), kind := self.integer_type(), is_writable=False)
        start, test, step = self.counting(scope, counter.text, kind, trips)
        hint = self.rng.choice(["", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "])
        scope.variables.append(counter)  # Its last value is seen afterwards.
        body = self.block(scope, context.inside("break", "continue", trips=trips + 1))
        forms = [[f"{hint}for (; {test}; {step}) {{", *body, "}"]] * 3
        forms += [[f"{hint}while (true) {{", f"  if (!({test})) break;", f"  {step};", *body, "}"],
                  [f"if ({test}) do {{", f"  {step};", *body,
                   f"}} while ({test});"]]
        return [f"{kind} {counter.text} = {start};", *self.rng.choice(forms)]

    def sweep_array(self, scope: Scope, context: Context) -> list[str]:
        """Unrolling makes its indices constant."""
        arrays = [(each.text, each.type) for each in scope.variables
                  if isinstance(each.type, Array) and each.is_writable]
        if not arrays:
            return self.declare(scope, context)
        (name, array), counter = self.rng.choice(arrays), self.name("i")
        inner = scope.inner(Variable(counter, INT, False), *(
            Variable(f"{name}[({counter} + {n}) % {array.count}]", array.element) for n in (0, 1)))
        return [f"{'[[unroll]] ' * self.chance(0.5)}for (int {counter} = 0; "
                f"{counter} < {array.count}; {counter}++)",
                f"  {name}[{counter}] = {self.of(inner, array.element, 2)};"]

    def call(self, scope: Scope, context: Context) -> list[str]:
        function = self.rng.choice(self.functions)
        lines, arguments = [], []
        for direction, kind in function.parameters:
            alike = [each.text for each in scope.variables
                     if each.type == kind and each.is_writable]
            if direction != "in" and not alike:
                alike = [self.name("v")]
                lines.append(f"{kind} {alike[0]} = {self.of(scope, kind, 1)};")
                scope.variables.append(Variable(alike[0], kind))
            arguments.append(self.of(scope, kind, 1) if direction == "in"
                             else self.rng.choice(alike))
        scope.variables.append(result := Variable(self.name("v"), function.result))
        return [*lines, f"{result.type} {result.text} = {function.name}({', '.join(arguments)});"]

    def read_neighbours(self, scope: Scope, _: Context) -> list[str]:
        view, base = self.rng.choice(self.views), self.name("a")
        index = self.input_index(scope.uniform() if self.chance(0.3) else scope, view)
        lines = [f"uint {base} = {index};"]
        for offset in self.rng.sample(range(5), self.rng.randint(2, 5)):
            lines += self.load(scope, f"in_{view}[{base} + {offset}u]", view)
        return lines

    def load(self, scope: Scope, place: str, kind: Number) -> list[str]:
        scope.variables.append(Variable(name := self.name("v"), kind))
        return [f"{kind} {name} = {place};", *noted(name, kind)]

    def touch_neighbours(self, scope: Scope, context: Context) -> list[str]:
        """Loads and stores that are close enough to merge, with others between that may alias."""
        base, lines = self.name("a"), []
        lines.append(f"uint {base} = {self.below(scope, 3) if self.chance(0.6) else '0u'};")
        view, offset, stores = self.rng.choice(self.views), 0, self.chance(0.5)
        for _ in range(self.rng.randint(2, 7)):
            if self.chance(0.3):
                view, offset = self.rng.choice(self.views), self.rng.randrange(4)
            stores ^= self.chance(0.3)
            count = OWN_BYTES // size_of(view)
            index = f"{base} * {count // 4}u + {offset % (count // 2)}u"
            if self.chance(0.15):
                index = self.below(scope, count, 0)
            place = f"own_{view}[id * {count}u + {index}]"
            lines += ([f"{place} = {self.of(scope, view, 1)};"] if stores
                      else self.load(scope, place, view))
            offset += self.rng.choice([1, 1, 1, 0, -1, 2])
        return lines

    def atomic(self, scope: Scope, _: Context) -> list[str]:
        """A shared counter takes one operation, so that the order does not show."""
        value = self.of(scope, UINT, 2)
        if self.chance(0.5):
            counter = self.rng.randrange(len(ATOMICS))
            index = f"{counter}u * 4u + {self.below(scope, self.rng.choice([1, 4]), 0)}"
            return [f"atomic{ATOMICS[counter]}(counters[{index}], {value});"]
        # What an atomic returns from outside a buffer is undefined, so these keep to the start.
        places = [f"own_{UINT}[id * {OWN_BYTES // 4}u + {self.below(scope, 4, 0)}]"]
        places += [f"mine[lane][{self.below(scope, 4, 0)}]"] * self.has("shared")
        place = self.rng.choice(places)
        name = self.rng.choice([*ATOMICS, "Exchange", "CompSwap"])
        compared = f"{place} ^ {self.below(scope, 2, 0)}, " * (name == "CompSwap")
        return self.load(scope, f"atomic{name}({place}, {compared}{value})", UINT)

    def exchange(self, scope: Scope, _: Context) -> list[str]:
        kind = self.rng.choice(self.numbers)
        lines = [f"passed_{kind}[lane] = {self.of(scope, kind, 2)};",
                 f"atomicAdd(total, {self.of(scope, UINT, 1)});", "barrier();", "note(total);"]
        start = self.rng.choice(["lane", "0u", self.below(scope, 64)])
        for offset in range(self.rng.randint(1, 3)):
            lines += self.load(scope, f"passed_{kind}[({start} + {offset}u) % SIZE]", kind)
        return [*lines, "barrier();"]

    def converged_loop(self, scope: Scope, context: Context) -> list[str]:
        counter = Variable(self.name("i"), UINT, False, True)
        limit = self.rng.choice(["2u", "3u", self.below(scope.uniform(), 4)])
        inner = replace(context.inside(trips=3), is_converged=True)
        return [f"for (uint {counter.text} = 0u; {counter.text} < {limit}; {counter.text}++) {{",
                *self.block(scope.inner(counter), inner),
                *indented(self.exchange(scope.inner(counter), inner)), "}"]

    def statement(self, scope: Scope, context: Context) -> list[str]:
        nests, shares = context.depth > 0, context.is_converged and self.has("shared")
        weights: dict[Callable[[Scope, Context], list[str]], int] = {
            self.declare: 3, self.assign: 6, self.note: 2, self.branch: 3 * nests,
            self.round_precisely: self.has("floats"), self.jump: 2 * bool(context.jumps),
            self.switch: nests * self.has("switches"), self.loop: 4 * nests * self.has("loops"),
            self.sweep_array: self.has("aggregates") * (context.trips < 10),
            self.call: 2 * bool(self.functions) * (context.trips < 10),
            self.read_neighbours: self.has("buffers"), self.atomic: self.has("atomics"),
            self.touch_neighbours: 2 * self.has("buffers"), self.exchange: 2 * shares,
            self.converged_loop: nests * shares}
        return self.rng.choices(list(weights), list(weights.values()))[0](scope, context)

    def statements(self, scope: Scope, context: Context, count: int) -> list[str]:
        return indented([line for _ in range(count) for line in self.statement(scope, context)])

    def block(self, scope: Scope, context: Context, most: int = 3) -> list[str]:
        return self.statements(scope.inner(), context, self.rng.randint(1, most))

    def function(self, outer: Scope) -> list[str]:
        function = Function(self.name("f"), self.any_type(), [
            (self.rng.choice(["in", "in", "out", "inout"]), self.any_type())
            for _ in range(self.rng.randint(0, 4))])
        scope, heads, lines = outer.inner(), [], []
        for direction, kind in function.parameters:
            heads.append(f"{direction} {kind} {(name := self.name('v'))}")
            if direction == "out":
                lines.append(f"  {name} = {self.of(scope, kind, 1)};")
            scope.variables.append(Variable(name, kind))
        lines += self.statements(scope, Context(2, function.result, 6, ("return",)),
                                 self.rng.randint(1, 4))
        self.functions.append(function)
        return [f"{function.result} {function.name}({', '.join(heads)}) {{", *lines,
                f"  return {self.of(scope, function.result, 2)};", "}"]

    def interface(self) -> list[str]:
        lines = [
            *preamble(), "layout(local_size_x_id = 0) in;", "#define SIZE gl_WorkGroupSize.x",
            "#define lane gl_LocalInvocationIndex", "#define id gl_GlobalInvocationID.x",
            f"#define RESULTS {RESULTS}u", "layout(constant_id = 1) const uint COUNT = 1u;",
            "layout(constant_id = 2) const int BIAS = 7;",
            "layout(constant_id = 3) const bool FLAG = false;",
            "layout(constant_id = 4) const float SCALE = 1.0;",
            "const uint DERIVED = FLAG ? COUNT * 3u + 1u : uint(BIAS) >> 1;",
            "layout(push_constant) uniform Push { uvec2 pair; int single; uint list[3]; } push;",
            "layout(binding = 2) buffer Counters { uint counters[]; };",
            "layout(binding = 3) writeonly buffer Results { uint results[]; };"]
        for view in self.views:
            lines += [f"layout(binding = 0) readonly buffer In_{view} {{ {view} in_{view}[]; }};",
                      f"layout(binding = 1) buffer Own_{view} {{ {view} own_{view}[]; }};"]
        if self.has("shared"):
            lines += ["shared uint total, mine[SIZE][4];",
                      *(f"shared {kind} passed_{kind}[SIZE];"
                        for kind in dict.fromkeys(self.numbers))]
        return [*lines, "uint hash, kept;", *HELPERS.splitlines()]

    def types(self) -> list[str]:
        lines = []
        for _ in range(2 * self.has("aggregates")):
            members = tuple(self.any_type(1) for _ in range(self.rng.randint(1, 3)))
            self.structs.append(Struct(self.name("S"), members))
            listed = " ".join(f"{member} m{index};" for index, member in enumerate(members))
            lines.append(f"struct {self.structs[-1]} {{ {listed} }};")
        for rows in range(2, 5 * self.has("floats")):
            for kind in (Matrix(columns, rows) for columns in range(2, 5)):
                columns = (tamed(FLOAT.times(rows), f"m[{n}]") for n in range(kind.columns))
                lines.append(f"{kind} tame({kind} m) {{ return {kind}({', '.join(columns)}); }}")
        return lines

    def globals(self) -> Scope:
        """The constants go through functions, since not every operation can be specialized."""
        uniform: list[tuple[str, Type]] = [
            ("(gl_WorkGroupID.x)", UINT), ("push.pair", UINT.times(2)), ("push.single", INT),
            ("push.list", Array(UINT, 3)), ("max(COUNT, 0u)", UINT), ("min(BIAS, 999)", INT),
            ("max(DERIVED, 0u)", UINT), *[("min(SCALE, 8.0)", FLOAT)] * self.has("floats")]
        variables = [Variable(text, kind, False, True) for text, kind in uniform]
        variables += [Variable("lane", UINT, False), Variable("id", UINT, False)]
        variables += [Variable("mine[lane]", Array(UINT, 4))] * self.has("shared")
        return Scope([*variables, Variable("kept", UINT)])

    def main(self, outer: Scope) -> list[str]:
        scope = outer.inner()
        lines = [f"hash = 0u; kept = in_{UINT}[id];"]
        if self.has("shared"):
            lines += ["mine[lane] = uint[4](id, kept, 2u, 3u);", "if (lane == 0u) total = 0u;",
                      "barrier();"]
        for index, kind in enumerate(self.rng.choices(self.numbers, k=3)):
            source = Number("u", 64) if kind.bits == 64 else UINT
            scope.variables.append(Variable(name := self.name("v"), kind))
            value = convert(f"in_{source}[(id + {17 * index + 5}u) % 128u]", source, kind)
            lines.append(f"{kind} {name} = {value};")
        # None may return while another has a barrier ahead.
        context = Context(3, jumps=() if self.has("shared") else ("return",), is_converged=True)
        lines = indented(lines) + self.statements(scope, context, self.rng.randint(4, 12))
        kept = [each for each in scope.variables if each.is_writable][:RESULTS - 1]
        lines.append("  results[id * RESULTS] = hash;")
        for index, variable in enumerate(kept, 1):
            lines += indented([" ".join(["hash = 0u;", *noted(variable.text, variable.type)]),
                               f"results[id * RESULTS + {index}u] = hash;"])
        return ["void main() {", *lines, "}"]

    def words(self, count: int) -> bytes:
        rng = self.rng
        return b"".join(rng.choice([rng.getrandbits(32)] * 5 + [
            rng.randrange(9), rng.choice([0, 0xffffffff, 0x80000000, 0x7fffffff, 0x80ff7f80])
        ]).to_bytes(4, "little") for _ in range(count))

    def kernel(self) -> Kernel:
        rng, scope = self.rng, self.globals()
        lines = self.interface() + self.types()
        for _ in range(rng.randint(1, 3) * self.has("functions")):
            lines += self.function(scope)
        lines += self.main(scope)
        invocations = WORKGROUPS * self.size
        buffers = [self.words(INPUT_BYTES // 4), self.words((invocations * OWN_BYTES - 16) // 4),
                   self.words(4 * len(ATOMICS)), bytes(4 * RESULTS * invocations)]
        return Kernel("\n".join([*lines, ""]), buffers, self.words(6),
                      {0: self.size, 1: rng.randrange(9), 2: rng.randint(-9, 99),
                       3: rng.randrange(2), 4: rng.randint(-16, 16) / 2})


def kernel_of(seed: int, without: frozenset[str] = frozenset()) -> Kernel:
    return Generator(seed, without).kernel()
