"""Fills a shader's buffers with tame values, and compares what two runs leave in them."""

from __future__ import annotations

import math
import random
import statistics
import struct
from typing import Iterator

from spirv_layouts import ADDRESS, Block, Field

PERIOD_BYTES = 1 << 13  # A long buffer repeats itself after about so much.
CHUNK = 256
SAMPLES = 64
SMALLEST_NORMAL = 2.0 ** -126  # Anything less may be flushed.
FLOAT_LETTERS = "dfe"


def value_for(field: Field, rng: random.Random, integers: range) -> float:
    if field.letter in FLOAT_LETTERS:
        return rng.choice([-1, 1, 1]) * rng.uniform(0.125, 2)
    bits = 8 * field.size
    if field.is_packed and bits <= 32:
        return rng.getrandbits(bits) - (field.letter.islower() << bits - 1)
    if bits == 16:  # It may stand for a half or a bfloat16.
        return rng.randrange(0x3d00, 0x4000)
    return rng.randrange(120, 128) if bits == 8 else rng.choice(integers)


def placed_fields(block: Block, end: int) -> Iterator[tuple[int, Field]]:
    yield from ((field.offset, field) for field in block.fields)
    for base in range(block.start, end, block.stride) if block.stride else []:
        yield from ((base + field.offset, field) for field in block.element)


def contents(blocks: list[Block], size: int, rng: random.Random, integers: range) -> bytes:
    """Where views differ the narrowest float wins: a tame half is the top of a tame float."""
    start = max((block.fixed_size for block in blocks), default=0)
    stride = math.lcm(4, *(block.stride or 1 for block in blocks))
    period = stride * (PERIOD_BYTES // stride | 1)
    data = bytearray(min(size, start + period))
    placed = [pair for block in blocks for pair in placed_fields(block, len(data))]
    for offset, field in sorted(placed, key=lambda pair: FLOAT_LETTERS.find(pair[1].letter)):
        if offset + field.size <= len(data) and field.letter != ADDRESS:
            struct.pack_into(f"<{field.letter}", data, offset, value_for(field, rng, integers))
    return bytes(data + data[start:] * (size // period))[:size]


def differing_bytes(first: bytes, second: bytes) -> Iterator[int]:
    for start in range(0, len(first), CHUNK) if first != second else []:
        if first[start:start + CHUNK] != second[start:start + CHUNK]:
            yield from (at for at in range(start, min(start + CHUNK, len(first)))
                        if first[at] != second[at])


def read(field: Field, data: bytes) -> float:
    value: float = struct.unpack_from(f"<{field.letter}", data, field.offset)[0]
    return value


class Comparison:
    """One buffer after the judge's run, which others' runs are held against.

    Integers must be equal. A float may be off by the tolerance, times its own size or that of a
    typical result, since a sum that cancels keeps the error of its terms. Vulkan promises nothing
    where the judge has an infinity or a NaN.
    """

    def __init__(self, blocks: list[Block], before: bytes, after: bytes, tolerance: float):
        self.blocks = [block for block in blocks if block.is_written]
        self.before, self.after, self.tolerance = before, after, tolerance
        changed = [at for at, _ in zip(differing_bytes(before, after), range(64 * SAMPLES))]
        sampled = [self.floats_at(at) for at in changed[::len(changed) // SAMPLES + 1]]
        sizes = [abs(read(field, after)) for fields in sampled for field in fields]
        finite = [size for size in sizes if math.isfinite(size)]
        self.typical = statistics.median(finite) if finite else 0
        # Zeros alone would also come of a launch that reads nothing.
        self.is_telling = any(finite) or any(not fields for fields in sampled)

    def floats_at(self, offset: int) -> list[Field]:
        fields = (block.field_at(offset) for block in self.blocks)
        return [field for field in fields if field and field.letter in FLOAT_LETTERS
                and field.offset + field.size <= len(self.after)]

    def is_close(self, field: Field, other: bytes) -> bool:
        expected = read(field, self.after)
        allowed = max(self.tolerance * max(abs(expected), self.typical), SMALLEST_NORMAL)
        return not math.isfinite(expected) or abs(read(field, other) - expected) <= allowed

    def difference(self, other: bytes) -> str | None:
        checked = 0
        for at in differing_bytes(self.after, other):
            if at < checked:
                continue
            fields = self.floats_at(at)
            if close := next((field for field in fields if self.is_close(field, other)), None):
                checked = close.offset + close.size
            elif fields:
                return (f"the float at byte {fields[0].offset} is {read(fields[0], other):.7g}, "
                        f"not {read(fields[0], self.after):.7g}")
            else:
                return f"byte {at} is {other[at]:#x}, not {self.after[at]:#x}"
        return None
