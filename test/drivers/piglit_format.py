"""Reads the launches and expected values of piglit's OpenCL program tests."""

from __future__ import annotations

import itertools
import math
import random
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

Section = list[tuple[str, str]]


def read_sections(path: Path) -> list[Section]:
    """The [config] section and then each [test], as key and value pairs."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        header = re.search(r"/\*!(.*?)!\*/", text, re.S)
        text = header[1] if header else ""
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    sections: list[Section] = []
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            sections.append([])
        elif line:
            key, _, value = line.partition(":")
            sections[-1].append((key.strip(), value.strip()))
    return sections


def read_config(path: Path) -> dict[str, str]:
    return dict(read_sections(path)[0])


FORMATS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I",
           "long": "q", "ulong": "Q", "half": "e", "float": "f", "double": "d"}


@dataclass(frozen=True)
class Argument:
    index: int
    kind: str  # value, buffer, image or sampler.
    scalar: str = ""  # The struct module's letter.
    width: int = 1  # Of a vector.
    length: int = 1  # In vectors.
    values: tuple[float, ...] | None = None  # None for NULL.
    tolerance: float = 0
    tolerance_is_ulps: bool = False
    properties: dict[str, str] = field(default_factory=dict)  # Of an image or a sampler.

    @property
    def stride(self) -> int:
        return 4 if self.width == 3 else self.width

    @property
    def size(self) -> int:
        return self.length * self.stride * struct.calcsize(self.scalar)

    def elements(self) -> Iterator[tuple[int, float]]:
        """Each value with its position in memory, counted in scalars."""
        positions = (vector * self.stride + lane
                     for vector in range(self.length) for lane in range(self.width))
        return zip(positions, itertools.cycle(self.values or ()))

    def to_bytes(self) -> bytes:
        scalars: list[float] = [0] * (self.length * self.stride)
        for position, value in self.elements():
            scalars[position] = value
        return struct.pack(f"<{len(scalars)}{self.scalar}", *scalars)


@dataclass(frozen=True)
class Launch:
    name: str
    kernel: str
    global_size: list[int]
    local_size: list[int] | None
    global_offset: list[int]
    inputs: list[Argument]
    outputs: list[Argument]
    must_differ: bool


def parse_scalar(word: str, scalar: str) -> float:
    """The value that the C type holds after being assigned `word`."""
    if scalar in "efd":
        value = float.fromhex(word) if "0x" in word.lower() else float(word)
        try:
            return float(struct.unpack(scalar, struct.pack(f"<{scalar}", value))[0])
        except OverflowError:
            return math.copysign(math.inf, value)
    digits = word.lstrip("+-").lower()
    base = 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10
    size = struct.calcsize(scalar)
    data = (int(word, base) % (1 << 8 * size)).to_bytes(size, "little")
    return int.from_bytes(data, "little", signed=scalar.islower())


def pairs(words: list[str]) -> dict[str, str]:
    return dict(zip(words[::2], words[1::2]))


def parse_argument(text: str) -> Argument:
    index, *words = text.split()
    kind = words.pop(0) if words[0] in ("buffer", "image", "sampler") else "value"
    if kind == "sampler":
        return Argument(int(index), kind, properties=pairs(words))
    shape = re.fullmatch(r"([a-z]+)(\d*)(?:\[(\d+)\])?", words.pop(0))
    if not shape:
        raise ValueError(f"unknown type in '{text}'")
    scalar, length = FORMATS[shape[1]], int(shape[3] or 1)
    in_ulps = words[-1].lower() == "ulp"
    end = next((i for i, word in enumerate(words) if word.startswith(("tolerance", "image_"))),
               len(words))
    words, properties = [word.lower() for word in words[:end]], pairs(words[end:])
    if kind == "image":
        length = int(properties["image_width"]) * int(properties["image_height"])
    if words == ["null"]:
        values = None
    elif words == ["random"]:
        values = tuple(random.Random(text).choices([float(n) if scalar in "efd" else n
                                                    for n in range(100)], k=61))
    else:
        values = tuple(parse_scalar(word, scalar) for word in words if word != "repeat")
    return Argument(int(index), kind, scalar, int(shape[2] or 1), length, values,
                    float(properties.get("tolerance", 0)), in_ulps, properties)


def parse_launch(config: dict[str, str], section: Section, number: int) -> Launch:
    settings = config | dict(section)
    dimensions = int(settings.get("dimensions", 1))

    def sizes(key: str, default: str) -> list[int]:
        return [int(word, 0) for word in settings.get(key, default).split()[:dimensions]]

    return Launch(
        name=dict(section).get("name", f"launch {number}"),
        kernel=settings.get("kernel_name", ""),
        global_size=sizes("global_size", "1 1 1"),
        local_size=None if settings.get("local_size", "NULL").upper() == "NULL"
        else sizes("local_size", ""),
        global_offset=sizes("global_offset", "0 0 0"),
        inputs=[parse_argument(value) for key, value in section if key == "arg_in"],
        outputs=[parse_argument(value) for key, value in section if key == "arg_out"],
        must_differ=settings.get("expect_test_fail") == "true")


def read_launches(path: Path) -> list[Launch]:
    config, *tests = read_sections(path)
    return [parse_launch(dict(config), test, number) for number, test in enumerate(tests)]
