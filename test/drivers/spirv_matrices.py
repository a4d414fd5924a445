#!/usr/bin/env python3
"""Runs seeded shaders with cooperative matrices, and compares with Python's results.

Each picks shapes, types, layouts, strides and memories, a loop around the product, and element-wise
work before and after it. The numbers are so small that nothing is rounded.
"""

from __future__ import annotations

import argparse
import operator
import random
import struct
from dataclasses import dataclass
from typing import Callable

import harness
from dispatches import Buffers, Dispatch, Simulation, Tools
from generators.glsl_types import FLOAT, INT, UINT, Number, preamble
from harness import Workspace
from random_kernels import seed_range
from toolchain import Target

SIDE, WAVES, TILES = 16, 2, 2
HALF, I8, U8 = Number("f", 16), Number("i", 8), Number("u", 8)
PRODUCTS = [(HALF, HALF, FLOAT), (HALF, HALF, FLOAT), (HALF, HALF, HALF), (HALF, HALF, HALF),
            (I8, I8, INT), (U8, U8, UINT), (I8, U8, INT), (U8, I8, INT)]
EXTENSIONS = ["GL_KHR_cooperative_matrix", "GL_KHR_memory_scope_semantics",
              "GL_KHR_shader_subgroup_basic"]
PLACES = [(row, column) for row in range(SIDE) for column in range(SIDE)]

Tile = list[int]  # Row after row. A smaller matrix is its upper left corner.


@dataclass(frozen=True)
class Matrices:
    """A variable of the shader, and what it holds in each wave."""
    name: str
    kind: Number
    use: str
    type: str
    tiles: list[Tile]


@dataclass(frozen=True)
class Storage:
    """Tiles in a buffer, which the shader may see as wider words, or pass through shared memory."""
    binding: int
    kind: Number
    word: Number
    stride: int  # In elements.
    by_columns: bool
    is_shared: bool

    @property
    def elements(self) -> int:
        return self.stride * SIDE * WAVES * TILES

    def words(self, elements: int) -> int:
        return elements * self.kind.bits // (self.word.bits * self.word.count)

    def index(self, tile: int, row: int, column: int) -> int:
        major, minor = (column, row) if self.by_columns else (row, column)
        return (tile * SIDE + major) * self.stride + minor

    def declarations(self) -> list[str]:
        n, count = self.binding, self.words(self.elements)
        return [f"layout(binding = {n}) buffer B{n} {{ {self.word} buffer{n}[]; }};",
                *[f"shared {self.word} shared{n}[{count}];"] * self.is_shared]

    def copy(self, to: str, source: str) -> list[str]:
        return ["barrier();",
                f"for (uint i = gl_LocalInvocationIndex; i < {self.words(self.elements)}u; "
                f"i += gl_WorkGroupSize.x) {to}{self.binding}[i] = {source}{self.binding}[i];",
                "barrier();"] * self.is_shared

    def arguments(self, tile: str, is_stride_known: bool) -> str:
        stride = f"{self.words(self.stride)}u{'' if is_stride_known else ' * one'}"
        return (f"{'shared' if self.is_shared else 'buffer'}{self.binding}, "
                f"(gl_SubgroupID * {TILES}u + {tile}) * {SIDE}u * {stride}, {stride}, "
                f"gl_CooperativeMatrixLayout{'Column' if self.by_columns else 'Row'}Major")


def fitted(kind: Number, tile: Tile) -> Tile:
    assert kind.is_integer or all(abs(x) <= 1 << (11 if kind.bits == 16 else 24) for x in tile)
    return list(map(kind.wrap, tile)) if kind.is_integer else tile


class Program:
    def __init__(self, seed: int):
        self.rng = random.Random(f"matrices {seed}")
        self.kinds = PRODUCTS[seed % len(PRODUCTS)]
        m, n, k = [SIDE] * 3 if seed % 3 else self.rng.choices([4, 8, 16, 16], k=3)
        self.shapes = {"A": (m, k), "B": (k, n), "Accumulator": (m, n)}
        self.head: list[str] = []
        self.body: list[str] = []
        self.contents: list[tuple[Number, list[int]]] = []  # Of each binding, at the start.
        self.expected: dict[int, list[int]] = {}
        self.write()

    def matrix_type(self, kind: Number, use: str) -> str:
        rows, columns = self.shapes[use]
        return f"coopmat<{kind}, gl_ScopeSubgroup, {rows}, {columns}, gl_MatrixUse{use}>"

    def product(self, a: Tile, b: Tile, c: Tile) -> Tile:
        depth = self.shapes["A"][1]
        return [c[row * SIDE + column] + sum(map(operator.mul, a[row * SIDE:row * SIDE + depth],
                                                 b[column::SIDE])) for row, column in PLACES]

    def storage(self, kind: Number, values: Callable[[], int]) -> Storage:
        rng = self.rng
        storage = Storage(len(self.contents), kind, rng.choice([kind, kind, UINT, UINT.times(4)]),
                          SIDE + rng.choice([0, 128 // kind.bits, 32]), rng.random() < 0.5,
                          rng.random() < 0.35)
        self.contents.append((kind, [values() for _ in range(storage.elements)]))
        self.head += storage.declarations()
        self.body += storage.copy("shared", "buffer")
        return storage

    def input(self, kind: Number, limit: int) -> Storage:
        """Integers of 8 bits take any value."""
        return self.storage(kind, lambda: kind.wrap(self.rng.getrandbits(8)) if kind.bits == 8
                            else self.rng.randint(0 if kind.kind == "u" else -limit, limit))

    def tiles(self, storage: Storage, tile: int) -> list[Tile]:
        values = self.contents[storage.binding][1]
        return [[values[storage.index(wave * TILES + tile, *place)] for place in PLACES]
                for wave in range(WAVES)]

    def define(self, kind: Number, use: str, value: str, tiles: list[Tile]) -> Matrices:
        result = Matrices(f"m{len(self.body)}", kind, use, self.matrix_type(kind, use),
                          [fitted(kind, each) for each in tiles])
        self.body.append(f"{result.type} {result.name}{f' = {value}' * bool(value)};")
        return result

    def load(self, storage: Storage, use: str, tile: int = 0) -> Matrices:
        result = self.define(storage.kind, use, "", self.tiles(storage, tile))
        self.body.append(f"coopMatLoad({result.name}, "
                         f"{storage.arguments(f'{tile}u', self.rng.random() < 0.5)});")
        return result

    def store(self, m: Matrices) -> None:
        storage = self.storage(m.kind, lambda: 77)
        arguments = storage.arguments("1u", self.rng.random() < 0.5)
        self.body += [f"coopMatStore({m.name}, {arguments});", *storage.copy("buffer", "shared")]
        values = self.expected[storage.binding] = list(self.contents[storage.binding][1])
        rows, columns = self.shapes[m.use]
        for wave, tile in enumerate(m.tiles):
            for (row, column), value in zip(PLACES, tile):
                if row < rows and column < columns:
                    values[storage.index(wave * TILES + 1, row, column)] = value

    def mapped(self, m: Matrices, value: str, function: Callable[[int], int]) -> Matrices:
        return self.define(m.kind, m.use, value, [list(map(function, tile)) for tile in m.tiles])

    def each_element(self, m: Matrices) -> Matrices:
        result = self.mapped(m, m.name, lambda x: max(x, 1) - 1)
        element = f"{result.name}[i]"
        self.body.append(f"{self.rng.choice(['', '[[dont_unroll]] '])}"
                         f"for (int i = 0; i < {result.name}.length(); i++) "
                         f"{element} = max({element}, {m.kind}(1)) - {m.kind}(1);")
        return result

    def with_another(self, m: Matrices) -> Matrices:
        other = self.load(self.input(m.kind, 1), m.use)
        sign, function = self.rng.choice([("+", operator.add), ("-", operator.sub),
                                          ("*", operator.mul)])
        return self.define(m.kind, m.use, f"{m.name} {sign} {other.name}",
                           [list(map(function, *pair)) for pair in zip(m.tiles, other.tiles)])

    def by_wave(self, m: Matrices) -> Matrices:
        """Through a function, and an array with an index that is not constant."""
        name = f"pick{len(self.body)}"
        self.head.append(f"{m.type} {name}({m.type} m) {{ {m.type} both[2]; both[0] = m; "
                         f"both[1] = m + {m.type}({m.kind}(1)); return both[gl_SubgroupID]; }}")
        return self.define(m.kind, m.use, f"{name}({m.name})",
                           [[x + wave for x in tile] for wave, tile in enumerate(m.tiles)])

    def element_wise(self, m: Matrices) -> Matrices:
        steps: list[Callable[[Matrices], Matrices]] = [
            self.each_element, self.with_another, self.by_wave,
            lambda m: self.mapped(m, f"{m.name} * {m.kind}(2)", lambda x: 2 * x),
            lambda m: self.mapped(m, f"-{m.name}", operator.neg)]
        if m.kind == INT:
            steps.append(lambda m: self.mapped(m, f"{m.name} / {m.type}(4)",
                                               lambda x: -(-x // 4) if x < 0 else x // 4))
        return self.rng.choice(steps)(m) if self.rng.random() < 0.5 else m

    def converted(self, m: Matrices, kind: Number) -> Matrices:
        return self.define(kind, m.use, f"{self.matrix_type(kind, m.use)}({m.name})", m.tiles)

    def accumulator(self, kind: Number) -> Matrices:
        if self.rng.random() < 0.3:
            start = self.rng.choice([0, 0, 3])
            splat = f"{self.matrix_type(kind, 'Accumulator')}({start})"
            return self.define(kind, "Accumulator", splat, [[start] * SIDE * SIDE] * WAVES)
        source = self.rng.choice([kind, kind, HALF if kind == FLOAT else FLOAT if kind == HALF
                                  else kind])
        loaded = self.load(self.input(source, 50), "Accumulator")
        return loaded if source == kind else self.converted(loaded, kind)

    def multiply_once(self, a: Storage, b: Storage, c: Matrices) -> Matrices:
        left, right = self.element_wise(self.load(a, "A")), self.element_wise(self.load(b, "B"))
        if self.rng.random() < 0.4:
            self.store(self.rng.choice([left, right]))
        return self.define(c.kind, c.use, f"coopMatMulAdd({left.name}, {right.name}, {c.name})",
                           list(map(self.product, left.tiles, right.tiles, c.tiles)))

    def multiply_in_loop(self, a: Storage, b: Storage, c: Matrices) -> Matrices:
        tiles = c.tiles
        for tile in range(TILES):
            tiles = list(map(self.product, self.tiles(a, tile), self.tiles(b, tile), tiles))
        d = self.define(c.kind, c.use, c.name, tiles)
        self.body += [f"for (uint k = 0u; k < {TILES}u{self.rng.choice(['', ' * one'])}; k++) {{",
                      f"  {self.matrix_type(a.kind, 'A')} a;",
                      f"  coopMatLoad(a, {a.arguments('k', True)});",
                      f"  {self.matrix_type(b.kind, 'B')} b;",
                      f"  coopMatLoad(b, {b.arguments('k', False)});",
                      f"  {d.name} = coopMatMulAdd(a, b, {d.name});", "}"]
        return d

    def write(self) -> None:
        a, b = (self.input(kind, 3) for kind in self.kinds[:2])
        multiply = self.rng.choice([self.multiply_once, self.multiply_in_loop])
        d = self.element_wise(multiply(a, b, self.accumulator(self.kinds[2])))
        self.store(d)
        others = {FLOAT: [HALF, INT], HALF: [FLOAT, INT], INT: [FLOAT, I8], UINT: [FLOAT, U8]}
        if self.rng.random() < 0.5 and max(abs(x) for tile in d.tiles for x in tile) < 1 << 24:
            self.store(self.converted(d, self.rng.choice(others[d.kind])))

    def source(self, wave: int) -> str:
        return "\n".join([*preamble(*EXTENSIONS), f"layout(local_size_x = {WAVES * wave}) in;",
                          "layout(push_constant) uniform Push { uint one; };", *self.head,
                          "void main() {", *(f"  {line}" for line in self.body), "}", ""])

    def buffers(self) -> Buffers:
        return {f"0.{binding}": struct.pack(f"<{len(values)}{kind.letter}", *values)
                for binding, (kind, values) in enumerate(self.contents)}

    def wrong_result(self, results: Buffers) -> str | None:
        for binding, (kind, start) in enumerate(self.contents):
            got = struct.unpack(f"<{len(start)}{kind.letter}", results[f"0.{binding}"])
            for index, (ours, right) in enumerate(zip(got, self.expected.get(binding, start))):
                if ours != right:
                    return f"wrong result: element {index} of 0.{binding} is {ours}, not {right}"
        return None


def check_seed(seed: int, target: Target) -> None:
    program, tools = Program(seed), Tools()
    with Workspace("spirv-matrices", target, seed) as work:
        module = tools.translate(program.source(64 if target.is_wave64 else 32), work)
        simulation = Simulation(Dispatch(module, (1,), program.buffers(), struct.pack("<I", 1)),
                                target, work)
        if wrong := program.wrong_result(simulation.run()):
            raise simulation.failure(wrong)


def check_target(target: Target, options: argparse.Namespace) -> bool:
    tally = harness.Tally("spirv_matrices", target, "gputd", options.verbose)
    for seed, outcome in harness.run_all(lambda seed: check_seed(seed, target), options.seeds,
                                         options.jobs):
        tally.add(f"seed {seed}", outcome)
    return tally.report("shaders")


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False,
                                     default_targets=["gfx1100", "gfx1201"])
    parser.add_argument("--seeds", type=seed_range, default=range(160), metavar="FIRST[-LAST]",
                        help="default: 0-159")
    options = harness.parse_options(parser)
    return int(not all([check_target(target, options) for target in options.targets]))


if __name__ == "__main__":
    harness.run_main(main)
