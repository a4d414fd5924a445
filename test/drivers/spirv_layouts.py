"""What a module's buffers and push constants hold, by spirv-cross's reflection."""

from __future__ import annotations

import itertools
import json
import math
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

from toolchain import run

UNSIZED_DESCRIPTORS = 16
SPECIALIZED_LENGTH = 4  # Reflection does not give the length that a constant decides.
MAX_LENGTH = 1 << 12
ADDRESS = "P"
LETTERS = {"float": "f", "double": "d", "float16_t": "e", "int": "i", "uint": "I", "bool": "I",
           "int8_t": "b", "uint8_t": "B", "int16_t": "h", "uint16_t": "H", "int64_t": "q",
           "uint64_t": "Q", "": "f", "d": "d", "f16": "e", "i": "i", "u": "I", "b": "I", "i8": "b",
           "u8": "B", "i16": "h", "u16": "H", "i64": "q", "u64": "Q"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Field:
    offset: int
    letter: str  # The struct module's.
    is_packed: bool = False  # In an array inside a struct, where integers are data and not sizes.
    pointee: str = ""

    @property
    def size(self) -> int:
        return struct.calcsize(self.letter)


@dataclass(frozen=True)
class Block:
    """Its fields, and then an element of its last array again and again."""
    fields: list[Field]
    element: list[Field]
    start: int
    stride: int
    is_written: bool

    @property
    def fixed_size(self) -> int:
        return max([self.start, *(field.offset + field.size for field in self.fields)])

    def field_at(self, offset: int) -> Field | None:
        """The one that holds this byte."""
        fields, base = self.fields, 0
        if self.stride and offset >= self.start:
            fields, base = self.element, offset - (offset - self.start) % self.stride
        return next((Field(base + field.offset, field.letter) for field in fields
                     if 0 <= offset - base - field.offset < field.size), None)


class Reflection:
    def __init__(self, module: Path):
        self.all: Json = {"types": {}} | json.loads(run(["spirv-cross", module, "--reflect"]))

    def scalars(self, member: Json, offset: int, is_packed: bool) -> Iterator[Field]:
        name = member["type"]
        if member.get("physical_pointer"):
            yield Field(offset, ADDRESS, pointee=name)
        elif name in self.all["types"]:
            for inner in self.all["types"][name].get("members", []):
                yield from self.fields(inner, offset + inner.get("offset", 0),
                                       is_packed or "array" in inner)
        elif shape := re.fullmatch(r"(\w*)(vec|mat)(\d)(?:x(\d))?", name):
            letter, outer, inner = LETTERS[shape[1]], 1, int(shape[3])
            if shape[2] == "mat":
                columns, rows = inner, int(shape[4] or inner)
                outer, inner = (rows, columns) if member.get("row_major") else (columns, rows)
            for major, minor in itertools.product(range(outer), range(inner)):
                yield Field(offset + major * member.get("matrix_stride", 0)
                            + minor * struct.calcsize(letter), letter, is_packed)
        else:
            yield Field(offset, LETTERS[name], is_packed)

    def fields(self, member: Json, offset: int, is_packed: bool = False) -> Iterator[Field]:
        """An array without a length counts as one element. The outermost length is the last."""
        lengths = [max(length, 1) if is_literal else SPECIALIZED_LENGTH for length, is_literal
                   in zip(member.get("array", []), member.get("array_size_is_literal", []))]
        stride = member.get("array_stride", 0) // math.prod(lengths[:-1])
        for index in range(min(math.prod(lengths), MAX_LENGTH)):
            yield from self.scalars(member, offset + index * stride, is_packed)

    def block(self, type_name: str, is_written: bool = True) -> Block:
        members = self.all["types"].get(type_name, {}).get("members", [])
        last = members[-1] if members and members[-1].get("array", [1])[-1] == 0 else {}
        return Block([field for member in members if member is not last
                      for field in self.fields(member, member.get("offset", 0))],
                     list(self.fields(last, 0)) if last else [], last.get("offset", 0),
                     last.get("array_stride", 0), is_written)

    def buffers(self) -> dict[str, list[Block]]:
        """Several blocks may be views of one buffer."""
        found: dict[str, list[Block]] = {}
        for kind in ("ssbos", "ubos"):
            for each in self.all.get(kind, []):
                block = self.block(each["type"], kind == "ssbos" and not each.get("readonly"))
                name = f"{each.get('set', 0)}.{each.get('binding', 0)}"
                count = math.prod(length if 0 < length <= UNSIZED_DESCRIPTORS
                                  else UNSIZED_DESCRIPTORS for length in each.get("array", []))
                for index in range(count):
                    found.setdefault(f"{name}[{index}]" if index else name, []).append(block)
        return found

    def push_constants(self) -> Block:
        blocks = self.all.get("push_constants")
        return self.block(blocks[0]["type"] if blocks else "", is_written=False)

    @property
    def has_images(self) -> bool:
        return any(re.search("images|textures|samplers", kind) for kind in self.all)
