"""Random GLSL expressions that have one possible value.

A float is always tame: a multiple of a half from -8 to 8. Sums of a few products of those are exact
even in 16 bits, so they do not depend on what is fused or reordered. Only the sign of a zero is
open, and nothing looks at that.
"""

from __future__ import annotations

import random
from dataclasses import dataclass, field

from generators.glsl_types import (BOOL, FLOAT, INT, UINT, Array, Matrix, Number, Struct, Type,
                                   parts)

INPUT_BYTES = 1024
OWN_BYTES = 64  # Each invocation's part of the buffer that is both read and written.
VIEWS = [Number("u", 8), Number("i", 8), Number("u", 16), Number("i", 16), UINT, Number("u", 64),
         UINT.times(2), UINT.times(4), Number("u", 16, 2), Number("u", 8, 4)]
COMPARISONS = {"<": "lessThan", "<=": "lessThanEqual", ">": "greaterThan",
               ">=": "greaterThanEqual", "==": "equal", "!=": "notEqual"}


@dataclass(frozen=True)
class Variable:
    text: str
    type: Type
    is_writable: bool = True
    is_uniform: bool = False


@dataclass
class Scope:
    variables: list[Variable]
    # Said again later, when their operands may have changed, to tempt the optimizer.
    said: list[tuple[Type, str]] = field(default_factory=list)

    def inner(self, *more: Variable) -> Scope:
        return Scope([*self.variables, *more], list(self.said))

    def uniform(self) -> Scope:
        return Scope([each for each in self.variables if each.is_uniform])


def size_of(view: Number) -> int:
    return view.bits // 8 * view.count


def tamed(kind: Number, text: str) -> str:
    one = kind.scalar
    return f"(fract(floor(({text}) * {one}(2)) * {one}(0.03125)) * {one}(16) - {one}(8))"


def convert(text: str, source: Number, to: Number) -> str:
    """The counts are equal, or the source is a scalar."""
    if to.kind == "f" and source.is_integer:
        small = f"({INT.times(source.count)}({text}) & 31) - 16"
        return f"({to}({small}) * {to.scalar}(0.5))"
    if source.kind == "f" and to.kind == "u":
        return f"{to}(abs({text}))"
    return text if source == to else f"{to}({text})"


class Expressions:
    def __init__(self, rng: random.Random, numbers: list[Number], views: list[Number]):
        self.rng, self.numbers, self.views = rng, numbers, views

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def integer_type(self, count: int = 1) -> Number:
        return self.rng.choice([each for each in self.numbers if each.is_integer]).times(count)

    def constant(self, kind: Number) -> str:
        rng = self.rng
        if kind.count > 1:
            count = rng.choice([1, kind.count])
            return f"{kind}({', '.join(self.constant(kind.scalar) for _ in range(count))})"
        if not kind.is_integer:
            return f"{kind}({rng.choice([0, 1, -1, 2, 0.5, rng.randint(-16, 16) / 2])})"
        power = 1 << rng.randrange(kind.bits)
        return self.integer(kind, rng.choice([
            rng.randint(-2, 9), rng.randint(1, 70), power, power - 1, -power,
            0xff << 8 * rng.randrange(kind.bits // 8), rng.getrandbits(kind.bits)]))

    @staticmethod
    def integer(kind: Number, value: int) -> str:
        if kind.bits == 64:
            return f"{kind}({value % (1 << 64):#x}ul)"
        return f"{kind}({kind.wrap(value)}{'u' * (kind.kind == 'u')})"

    def below(self, scope: Scope, limit: int, depth: int = 1) -> str:
        value = self.of(scope, UINT, depth)
        if limit & limit - 1 == 0:
            return f"({value} & {limit - 1}u)"
        return f"({value} % {limit}u)" if self.chance(0.8) else f"min({value}, {limit - 1}u)"

    def step_into(self, scope: Scope, text: str, whole: Type, depth: int) -> tuple[str, Type]:
        choices = parts(whole)
        selector, part = self.rng.choice(choices)
        if not isinstance(whole, Struct) and depth > 0 and self.chance(0.4):
            selector = f"[{self.below(scope, len(choices), depth - 1)}]"
        return text + selector, part

    def place(self, scope: Scope, variable: Variable, depth: int) -> tuple[str, Number]:
        text, kind = variable.text, variable.type
        while not isinstance(kind, Number):
            text, kind = self.step_into(scope, text, kind, depth)
        return text, kind

    def reshape(self, scope: Scope, text: str, source: Number, to: Number, depth: int) -> str:
        if source.count > 1 and to.count == 1:
            text, source = self.step_into(scope, text, source, depth)[0], source.scalar
        elif source.count > 1 and (source.count != to.count or self.chance(0.3)):
            text += "." + "".join(self.rng.choices("xyzw"[:source.count], k=to.count))
            source = source.times(to.count)
        return convert(text, source, to)

    def input_index(self, scope: Scope, view: Number) -> str:
        """Some are just outside the buffer, at either end, which glslang must not see."""
        count = INPUT_BYTES // size_of(view)
        start = self.rng.choice([0, 0, 1, -2, count - 6, count - 2])
        return f"same({self.below(scope, self.rng.choice([4, 8, count]), 0)}) + uint({start})"

    def leaf(self, scope: Scope, kind: Number, depth: int) -> str:
        if self.chance(0.08):
            return self.constant(kind)
        if self.chance(0.08):
            view = self.rng.choice(self.views)
            return self.reshape(scope, f"in_{view}[{self.input_index(scope, view)}]", view, kind, 0)
        variables = scope.variables[-8:] if self.chance(0.7) else scope.variables
        alike = [each for each in variables if each.type == kind]
        variable = self.rng.choice(alike if alike and self.chance(0.5) else variables)
        return self.reshape(scope, *self.place(scope, variable, depth), kind, depth)

    def of(self, scope: Scope, kind: Type, depth: int) -> str:
        if not isinstance(kind, Number):
            return self.aggregate(scope, kind, depth)
        if (said := [text for each, text in scope.said if each == kind]) and self.chance(0.12):
            return self.rng.choice(said[-4:])
        if self.chance(0.1):
            scope = scope.uniform()
        if kind.kind != "b" and (depth <= 0 or self.chance(0.1)):
            return self.leaf(scope, kind, depth)
        text = self.operation(scope, kind, depth - 1)
        if len(text) < 200:
            scope.said.append((kind, text))
        return text

    def operand(self, scope: Scope, kind: Number, depth: int) -> str:
        return self.constant(kind) if self.chance(0.4) else self.of(scope, kind, depth)

    def operation(self, scope: Scope, kind: Number, depth: int) -> str:
        if kind.kind == "b":
            return self.condition(scope, kind, depth)
        if self.chance(0.1):
            first, second = self.of(scope, kind, depth), self.operand(scope, kind, depth)
            if self.chance(0.5):
                return f"mix({first}, {second}, {self.of(scope, BOOL.times(kind.count), depth)})"
            return f"({self.of(scope, BOOL, depth)} ? {first} : {second})"
        if self.chance(0.12):
            source = self.rng.choice([*self.numbers, BOOL]).times(kind.count)
            return convert(self.of(scope, source, depth), source, kind)
        if kind.count > 1 and self.chance(0.2):
            return self.construct(scope, kind, depth)
        if kind.kind == "f":
            return self.float_operation(scope, kind, depth)
        forms = [self.arithmetic] * 4 + [self.shift] * 2 + [self.division]
        forms += [self.bit_operation] * (kind.bits == 32)
        return f"{kind}({self.rng.choice(forms)(scope, kind, depth)})"

    def fill(self, form: str, scope: Scope, kind: Number, depth: int) -> str:
        """In a form, a is any value, b and c are often constants, k and m always, t is the type."""
        values = {"a": self.of(scope, kind, depth), "t": str(kind), "k": self.constant(kind),
                  "m": self.constant(kind)}
        values |= {name: self.operand(scope, kind, depth) for name in "bc" if f"{{{name}}}" in form}
        return form.format(**values)

    def arithmetic(self, scope: Scope, kind: Number, depth: int) -> str:
        forms = [*(f"{{a}} {sign} {{b}}" for sign in "++--**&|^"), "{b} - {a}", "-({a})", "~{a}",
                 "min({a}, {b})", "max({a}, {b})", "min(max({a}, {k}), {m})", "{a} * {b} + {c}",
                 "({a} + {k}) * {m}", "({a} + {k}) + ({b} + {m})", "({a} - {k}) - ({m} - {b})",
                 "({a} & {k}) | ({b} & ~{k})", "({a} | {k}) & {m}", "({a} & {k}) + {m}",
                 "({a} ^ {k}) ^ {b}", "{a} * {k} + {b} * {k}", "({a} * {k}) * {m}"]
        forms += ["abs({a})", "sign({a})"] * (kind.kind == "i")
        return self.fill(self.rng.choice(forms), scope, kind, depth)

    def shift(self, scope: Scope, kind: Number, depth: int) -> str:
        first, second = (self.rng.choice([1, 2, kind.bits // 2, kind.bits - 1,
                                          self.rng.randrange(kind.bits)]) for _ in range(2))
        amount = self.below(scope, kind.bits, depth) if self.chance(0.3) else first
        return self.fill(self.rng.choice([
            f"{{a}} << {amount}", f"{{a}} >> {amount}", f"({{a}} >> {amount}) & {{k}}",
            f"({{a}} & {{k}}) >> {amount}", f"({{a}} << {amount}) >> {second}",
            f"({{a}} >> {amount}) << {second}", f"({{a}} >> {amount}) >> {second}",
            f"({{a}} << {amount}) << {second}", f"({{a}} << {amount}) + {{b}}",
            f"({{a}} + {{k}}) << {amount}", f"({{a}} << {amount}) | ({{b}} & {{k}})",
            f"({{a}} << {first}) | ({{b}} >> {-first % kind.bits})"]), scope, kind, depth)

    def division(self, scope: Scope, kind: Number, depth: int) -> str:
        """Vulkan leaves the remainder of a negative number undefined."""
        largest = self.integer(kind, (1 << kind.bits - (kind.kind == "i")) - 1)
        divisor = self.rng.choice([
            f"{kind}({self.rng.choice([1, 2, 3, 4, 7, 8, 10, 16, 32, 100, 127])})",
            f"max({{b}} & {largest}, {kind}(1))", f"(({{b}} & {kind}(15)) + {kind}(1))"])
        forms = [f"{{a}} / {divisor}", f"({{a}} & {largest}) % {divisor}"]
        forms += [f"{{a}} / {kind}({-self.rng.randint(2, 17)})"] * (kind.kind == "i")
        return self.fill(self.rng.choice(forms), scope, kind, depth)

    def bit_operation(self, scope: Scope, kind: Number, depth: int) -> str:
        start = self.rng.randrange(32)
        place = f"{start}, {self.rng.randint(0, 32 - start)}"
        if self.chance(0.3):
            place = f"int({self.below(scope, 16, 0)}), int({self.below(scope, 17, 0)})"
        forms = ["bitCount({a})", "findLSB({a})", "findMSB({a})", "bitfieldReverse({a})",
                 f"bitfieldExtract({{a}}, {place})", f"bitfieldInsert({{a}}, {{b}}, {place})"]
        forms += ["high({a}, {b})", "carry({a}, {b})", "borrow({a}, {b})"] * (kind == UINT)
        return self.fill(self.rng.choice(forms), scope, kind, depth)

    def float_operation(self, scope: Scope, kind: Number, depth: int) -> str:
        if self.chance(0.4):
            return self.fill(self.rng.choice([
                "(-({a}))", "abs({a})", "min({a}, {b})", "max({a}, {b})", "floor({a})", "ceil({a})",
                "trunc({a})", "roundEven({a})", "fract({a})", "sign({a})", "step({a}, {b})",
                "clamp({a}, {t}(0), {t}(1))"]), scope, kind, depth)
        other = self.rng.randint(2, 4)
        if kind.count == 1 and self.chance(0.2):
            return tamed(kind, self.fill("dot({a}, {b})", scope, kind.times(other), depth))
        if kind.count > 1 and kind.bits == 32 and self.chance(0.4):
            vector = self.of(scope, FLOAT.times(other), depth)
            if self.chance(0.5):
                return tamed(kind, f"{self.of(scope, Matrix(other, kind.count), depth)} * {vector}")
            return tamed(kind, f"{vector} * {self.of(scope, Matrix(kind.count, other), depth)}")
        forms = ["{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} * {b} + {c}", "{c} - {a} * {b}",
                 "fma({a}, {b}, {c})", "({a} + {k}) * {m}", "-abs({a}) * {b}"]
        forms += ["cross({a}, {b})"] * (kind.count == 3)
        return tamed(kind, self.fill(self.rng.choice(forms), scope, kind, depth))

    def condition(self, scope: Scope, kind: Number, depth: int) -> str:
        if kind.count == 1 and depth > 0 and self.chance(0.4):
            if self.chance(0.2):
                vector = self.of(scope, BOOL.times(self.rng.randint(2, 4)), depth)
                return f"{self.rng.choice(['any', 'all'])}({vector})"
            return self.fill(self.rng.choice(["({a} && {b})", "({a} || {b})", "({a} != {b})",
                                              "(!{a})"]), scope, kind, depth)
        if (flags := [each for each in scope.variables if each.type == kind]) and self.chance(0.2):
            return self.rng.choice(flags).text
        compared = self.rng.choice(self.numbers).times(kind.count)
        sign, function = self.rng.choice(list(COMPARISONS.items()))
        sides = ["{a}", "{b}"]
        if compared.is_integer and self.chance(0.6):  # Or equality would hardly ever hold.
            sides = [f"({{a}} & {{t}}({self.rng.choice([1, 3, 7])}))",
                     f"{{t}}({self.rng.randrange(3)})"]
        form = f"{function}({', '.join(sides)})" if kind.count > 1 else f"({sign.join(sides)})"
        return self.fill(form, scope, compared, depth)

    def construct(self, scope: Scope, kind: Type, depth: int) -> str:
        return f"{kind}({', '.join(self.of(scope, part, depth) for _, part in parts(kind))})"

    def aggregate(self, scope: Scope, kind: Matrix | Array | Struct, depth: int) -> str:
        alike = [each.text + selector for each in scope.variables
                 for selector, part in [("", each.type), *parts(each.type)] if part == kind]
        if alike and self.chance(0.6):
            first, second = self.rng.choices(alike, k=2)
            if self.chance(0.7):
                return first
            return f"({self.of(scope, BOOL, 1)} ? {first} : {second})"
        if isinstance(kind, Matrix) and depth > 0 and self.chance(0.6):
            return self.matrix_operation(scope, kind, depth - 1)
        return self.construct(scope, kind, 0)

    def matrix_operation(self, scope: Scope, kind: Matrix, depth: int) -> str:
        columns, rows, inner = kind.columns, kind.rows, self.rng.randint(2, 4)
        forms: list[tuple[str, list[Type]]] = [
            ("transpose({})", [Matrix(rows, columns)]),
            ("tame({} * {})", [Matrix(inner, rows), Matrix(columns, inner)]),
            ("tame({} * {})", [kind, FLOAT]), ("tame({} - {})", [kind, kind]),
            ("tame(matrixCompMult({}, {}))", [kind, kind]),
            ("tame(outerProduct({}, {}))", [FLOAT.times(rows), FLOAT.times(columns)])]
        form, operands = self.rng.choice(forms)
        return form.format(*(self.of(scope, operand, depth) for operand in operands))
