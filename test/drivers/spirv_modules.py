"""Reads SPIR-V modules as far as the drivers need: finding them, and setting their constants."""

from __future__ import annotations

import struct
from typing import Iterator, Mapping

MAGIC = struct.pack("<I", 0x07230203)
HEADER_BYTES = 20
ENTRY_POINT, FUNCTION, FUNCTION_END, DECORATE = 15, 54, 56, 71
SPEC_TRUE, SPEC_FALSE, SPEC_CONSTANT = 48, 49, 50
COMPUTE_MODEL = 5
SPEC_ID = 1


def preamble(module: bytes) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """The offset, opcode and operands of each instruction before the first function."""
    offset = HEADER_BYTES
    while offset + 4 <= len(module):
        opcode, words = struct.unpack_from("<HH", module, offset)
        if opcode == FUNCTION or not words or offset + 4 * words > len(module):
            return
        yield offset, opcode, struct.unpack_from(f"<{words - 1}I", module, offset + 4)
        offset += 4 * words


def entry_models(module: bytes) -> list[int]:
    return [operands[0] for _, opcode, operands in preamble(module) if opcode == ENTRY_POINT]


def has_one_compute_shader(module: bytes) -> bool:
    return module.startswith(MAGIC) and entry_models(module).count(COMPUTE_MODEL) == 1


def module_end(data: bytes, start: int) -> int:
    """Where the last function of a module ends, or `start` if no module is there."""
    offset, end = start + HEADER_BYTES, start
    while offset + 4 <= len(data):
        opcode, words = struct.unpack_from("<HH", data, offset)
        if not words or (offset == end and opcode != FUNCTION):
            break
        offset += 4 * words
        if opcode == FUNCTION_END:
            end = offset
    return end


def embedded_modules(data: bytes) -> Iterator[bytes]:
    start = data.find(MAGIC)
    while start >= 0:
        is_version_1 = data[start + 6:start + 8] == b"\1\0"
        end = module_end(data, start) if is_version_1 else start
        if end > start:
            yield data[start:end]
        start = data.find(MAGIC, max(end, start + 1))


def specialized(module: bytes, values: Mapping[int, bytes]) -> bytes:
    """The module with these values, by SpecId, as the defaults of its constants."""
    result = bytearray(module)
    value_of = {}
    for offset, opcode, operands in preamble(module):
        if opcode == DECORATE and operands[1] == SPEC_ID and operands[2] in values:
            value_of[operands[0]] = values[operands[2]]
        elif opcode in (SPEC_TRUE, SPEC_FALSE) and operands[1] in value_of:
            result[offset] = SPEC_TRUE if any(value_of[operands[1]]) else SPEC_FALSE
        elif opcode == SPEC_CONSTANT and operands[1] in value_of:
            size = 4 * (len(operands) - 2)
            result[offset + 12:offset + 12 + size] = value_of[operands[1]].ljust(size, b"\0")[:size]
    return bytes(result)
