"""Changes to a module that tell why its results differ, or make them differ on purpose."""

from __future__ import annotations

import struct
from typing import Iterator

from spirv_modules import FUNCTION, HEADER_BYTES, preamble

UNDEF, TYPE_POINTER, CONSTANT_NULL, VARIABLE = 1, 32, 46, 59
CAPABILITY, TYPE_VECTOR, TYPE_MATRIX = 17, 23, 4456
# Integer and float addition become subtraction, and so does float multiplication.
FAULTS = [{129: 131, 133: 131}, {128: 130}]
WORKGROUP, PRIVATE, IN_FUNCTION = 4, 6, 7
BOUND_WORD = 3


def instructions(module: bytes) -> Iterator[tuple[int, list[int]]]:
    offset = HEADER_BYTES
    while offset < len(module):
        opcode, words = struct.unpack_from("<HH", module, offset)
        yield opcode, list(struct.unpack_from(f"<{words - 1}I", module, offset + 4))
        offset += 4 * words


def encoded(opcode: int, operands: list[int]) -> bytes:
    return struct.pack(f"<HH{len(operands)}I", opcode, len(operands) + 1, *operands)


def capabilities(module: bytes) -> set[int]:
    return {operands[0] for _, opcode, operands in preamble(module) if opcode == CAPABILITY}


def for_reflection(module: bytes) -> bytes:
    """spirv-cross knows no cooperative matrices. No buffer holds one, so vectors can stand in."""
    return module[:HEADER_BYTES] + b"".join(
        encoded(TYPE_VECTOR, [*operands[:2], 2]) if opcode == TYPE_MATRIX
        else encoded(opcode, operands) for opcode, operands in instructions(module))


def with_fault(module: bytes) -> bytes:
    """Its last float operation of the kind goes wrong, or failing that its last integer one."""
    code = list(instructions(module))
    for faults in FAULTS:
        if places := [index for index, (opcode, _) in enumerate(code) if opcode in faults]:
            opcode, operands = code[places[-1]]
            code[places[-1]] = faults[opcode], operands
            break
    return module[:HEADER_BYTES] + b"".join(encoded(*each) for each in code)


def without_undefined_values(module: bytes) -> bytes:
    """Every variable starts as zero, and so does every OpUndef."""
    header = list(struct.unpack_from("<5I", module))
    declarations: list[bytes] = []
    functions: list[bytes] = []
    pointees = {}
    for opcode, operands in instructions(module):
        if opcode == TYPE_POINTER:
            pointees[operands[0]] = operands[2]
        if opcode == VARIABLE and operands[2:] in ([WORKGROUP], [PRIVATE], [IN_FUNCTION]):
            declarations.append(encoded(CONSTANT_NULL, [pointees[operands[0]], header[BOUND_WORD]]))
            operands.append(header[BOUND_WORD])
            header[BOUND_WORD] += 1
        if opcode == UNDEF:
            declarations.append(encoded(CONSTANT_NULL, operands))
        else:
            part = functions if functions or opcode == FUNCTION else declarations
            part.append(encoded(opcode, operands))
    return b"".join([struct.pack("<5I", *header), *declarations, *functions])
