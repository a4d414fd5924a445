"""Hand-made launches of some kernels of hip_sources.py. Each is one workgroup."""

from __future__ import annotations

import random
import re
import struct
from dataclasses import dataclass
from typing import Callable, Iterator, Literal

from toolchain import Failure, llvm_tool, run

Argument = str | bytes  # As gputd run spells it, or the contents of a buffer.
Width = int | Literal["wave", "all"]

HEAD_SIZE, HEADS, QUERIES, KEYS = 64, 4, 4, 256
QUANTS_PER_BLOCK, BYTES_PER_BLOCK = 32, 18  # Of ggml's type q4_0.


@dataclass(frozen=True)
class Launch:
    source: str
    kernel: str  # A regular expression for the start of the demangled name.
    arguments: list[Argument]
    output: int  # Which argument.
    element: str  # Of the output, as the struct module spells it.
    # The workgroup is as large as the kernel allows, in rows of this many.
    width: Width = "all"
    has_dynamic_lds: bool = False

    def workgroup_size(self, threads: int, wave_size: int) -> list[int]:
        if isinstance(self.width, int):
            return [self.width, threads // self.width]
        return [wave_size, threads // wave_size] if self.width == "wave" else [threads]


def find_kernel(symbols: list[str], pattern: str) -> str:
    names = run([llvm_tool("llvm-cxxfilt"), *symbols]).splitlines()
    for name, symbol in zip(names, symbols, strict=True):
        if re.match(pattern, name):
            return symbol
    raise Failure(f"no kernel matches '{pattern}'")


def numbers(letter: str, count: int, draw: Callable[[], float]) -> bytes:
    return struct.pack(f"<{count}{letter}", *(draw() for _ in range(count)))


def floats(rng: random.Random, letter: str, count: int) -> bytes:
    return numbers(letter, count, lambda: rng.uniform(-1, 1))


def q4_0_blocks(rng: random.Random, count: int) -> bytes:
    """Each is a scale and 32 nibbles."""
    return b"".join(struct.pack("<e", rng.uniform(0.05, 0.2)) + rng.randbytes(16)
                    for _ in range(count))


def divisor(value: int) -> str:
    """ggml passes a power of two with the multiplier and the shift that divide by it."""
    return "bytes:" + struct.pack("<3I", 1, value.bit_length() - 1, value).hex()


def words(*values: int) -> list[Argument]:
    return [f"i32:{value}" for value in values]


def attention(rng: random.Random, source: str, kernel: str, is_quantised: bool,
              width: Width) -> Launch:
    """All heads share their keys and values. A row of halves is measured in pairs."""
    blocks = HEAD_SIZE // QUANTS_PER_BLOCK
    row = blocks * BYTES_PER_BLOCK if is_quantised else HEAD_SIZE // 2
    keys, values = (q4_0_blocks(rng, KEYS * blocks) if is_quantised
                    else floats(rng, "e", KEYS * HEAD_SIZE) for _ in range(2))
    size = HEAD_SIZE * QUERIES * HEADS
    strides: list[Argument] = [*words(row, row * KEYS), "i64:0"]
    return Launch(f"ggml/{source}", kernel, [
        floats(rng, "f", size), keys, values, floats(rng, "e", 64 * KEYS), "null", "null", "null",
        bytes(4 * size), bytes(4 * size), "f32:0.125", "f32:0", "f32:1", "f32:1", f"u32:{HEADS}",
        "f32:0", *words(HEAD_SIZE), divisor(QUERIES),
        *words(HEADS, 1, HEAD_SIZE // 2, QUERIES * HEAD_SIZE // 2, 0, HEAD_SIZE, KEYS, 1, 1),
        *strides, *strides, *words(64, 1, 1, KEYS), "i64:0", "i64:0",
    ], output=7, element="f", width=width, has_dynamic_lds=True)


def quantised_product(rng: random.Random) -> Launch:
    """The right side is in groups of 128 bytes behind their scales, and is read past its end."""
    rows, columns, depth = 64, 32, 512
    blocks = depth // QUANTS_PER_BLOCK
    right = b"".join(floats(rng, "e", 8) + rng.randbytes(128)
                     for _ in range(2 * columns * depth // 128))
    single: list[Argument] = [divisor(1), divisor(1), *words(0, 0, 0)]
    kernel = rf"void mul_mat_q<\(ggml_type\)2, {columns}, false, [^,]*, false, false>"
    return Launch("ggml/mmq-instance-q4_0", kernel, [
        q4_0_blocks(rng, rows * blocks), "null", right, "null", "null", bytes(4 * rows * columns),
        "null", "null", "i32:0", "f32:0", "null", "null", divisor(blocks),
        *words(rows, columns, blocks, columns, rows), *single, *single, divisor(1),
    ], output=5, element="f", width="wave", has_dynamic_lds=True)


def rocprim_launches(rng: random.Random) -> Iterator[Launch]:
    """The device algorithms' own kernels get a block that is not full. An empty class is a byte."""
    size = 1000
    keys = numbers("i", size, lambda: rng.randrange(-10 ** 6, 10 ** 6))
    small = numbers("i", size, lambda: rng.randrange(-20, 280))
    empty, output = "bytes:00", bytes(len(keys))

    def launch(kernel: str, arguments: list[Argument], result: int) -> Launch:
        return Launch("rocprim/algorithms", rf"(void [\w:]*::)?{kernel}", arguments, result, "i")

    for kernel in ("block_radix_sort", "block_merge_sort", "block_scan"):
        yield launch(kernel, [keys, output], 1)
    yield launch("single_scan_kernel", [keys, f"u64:{size}", "i32:0", output, empty], 3)
    start, end = struct.pack("<I", 3), struct.pack("<I", size)
    yield launch("segmented_reduce_kernel", [small, bytes(4), start, end, empty, "i32:0"], 1)
    yield launch("radix_sort_block_sort_kernel",
                 [floats(rng, "f", size), output, keys, output, f"u32:{size}", empty, "u32:0",
                  "u32:32"], 3)
    yield launch("block_sort_kernel", [keys, output, "null", "null", f"u64:{size}", "u32:1", empty],
                 1)


def launches() -> Iterator[Launch]:
    rng = random.Random(1)
    yield attention(rng, "fattn-vec-instance-q4_0-q4_0",
                    "void flash_attn_ext_vec<64, 2, [^>]*false>", True, 32)
    yield attention(rng, "fattn-tile-instance-f16-f16-dkq64-dv64",
                    "void flash_attn_tile<64, 64, 4, 4, false", False, 32)
    yield attention(rng, "fattn-mma-f16-instance-f16-f16-ncols1_4-ncols2_4",
                    "void flash_attn_ext_f16<64, 64, 4, 4, false, false, false", False, "wave")
    yield quantised_product(rng)
    yield from rocprim_launches(rng)
