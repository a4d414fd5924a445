"""GLSL's types, as the generators of shaders need them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Iterator

EXTENSIONS = ["GL_EXT_shader_explicit_arithmetic_types", "GL_EXT_shader_8bit_storage",
              "GL_EXT_shader_16bit_storage", "GL_EXT_control_flow_attributes"]


def preamble(*extensions: str) -> list[str]:
    return ["#version 450",
            *(f"#extension {name} : require" for name in [*EXTENSIONS, *extensions])]


@dataclass(frozen=True)
class Number:
    """A scalar or a vector."""
    kind: str  # u, i, f or b.
    bits: int
    count: int = 1

    def __str__(self) -> str:
        if self.kind == "b":
            return "bool" if self.count == 1 else f"bvec{self.count}"
        if self.count > 1:
            return f"{self.kind}{self.bits}vec{self.count}"
        return f"{dict(u='uint', i='int', f='float')[self.kind]}{self.bits}_t"

    def times(self, count: int) -> Number:
        return replace(self, count=count)

    @property
    def scalar(self) -> Number:
        return self.times(1)

    @property
    def is_integer(self) -> bool:
        return self.kind in "ui"

    @property
    def letter(self) -> str:
        """Of one component, for the struct module."""
        letters = {"u": "BHIQ", "i": "bhiq", "f": " efd", "b": "????"}[self.kind]
        return letters[(self.bits // 8).bit_length() - 1]

    def wrap(self, value: int) -> int:
        low = -(1 << self.bits - 1) if self.kind == "i" else 0
        return (value - low) % (1 << self.bits) + low


@dataclass(frozen=True)
class Matrix:
    columns: int
    rows: int

    def __str__(self) -> str:
        return f"mat{self.columns}x{self.rows}"


@dataclass(frozen=True)
class Array:
    element: Type
    count: int

    def __str__(self) -> str:
        base, bracket, inner = str(self.element).partition("[")
        return f"{base}[{self.count}]{bracket}{inner}"


@dataclass(frozen=True)
class Struct:
    name: str
    members: tuple[Type, ...]

    def __str__(self) -> str:
        return self.name


Type = Number | Matrix | Array | Struct

BOOL, UINT, INT, FLOAT = Number("b", 8), Number("u", 32), Number("i", 32), Number("f", 32)
INTEGERS = [Number(kind, bits) for bits in (8, 16, 32, 64) for kind in "ui"]
FLOATS = [Number("f", bits) for bits in (16, 32, 64)]


def parts(whole: Type) -> list[tuple[str, Type]]:
    """What selects each part, and its type."""
    match whole:
        case Struct(_, members):
            return [(f".m{index}", member) for index, member in enumerate(members)]
        case Array(element, count):
            return [(f"[{index}]", element) for index in range(count)]
        case Matrix(columns, rows):
            return [(f"[{index}]", FLOAT.times(rows)) for index in range(columns)]
    return [(f".{name}", whole.scalar) for name in "xyzw"[:whole.count] if whole.count > 1]


def scalars(text: str, whole: Type) -> Iterator[tuple[str, Number]]:
    if isinstance(whole, Number) and whole.count == 1:
        yield text, whole
    for selector, part in parts(whole):
        yield from scalars(text + selector, part)
