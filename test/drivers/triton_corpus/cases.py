"""A launch of each kernel, and what numpy says that it leaves in its first argument."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field, replace
from typing import Iterator

import numpy as np
import triton
import triton.language as tl

import kernels
from formats import Tensor, tensor


@dataclass(frozen=True)
class Case:
    name: str
    kernel: triton.JITFunction
    grid: tuple[int, ...]
    element: str  # Of the output, which starts as zeros.
    expected: np.ndarray
    arguments: list[Tensor | int | float]  # Those after the output.
    constants: dict[str, object]
    tolerance: float = 0  # As a share of the largest expected value.
    options: dict[str, int] = field(default_factory=dict)
    copies_to_lds: bool = False  # Triton's loads straight to LDS, which are not its default.


def normal(element: str, *shape: int, seed: int = 0) -> Tensor:
    return tensor(np.random.default_rng([seed, *shape]).normal(size=shape), element)


def whole(element: str, low: int, high: int, *shape: int, seed: int = 0) -> Tensor:
    return tensor(np.random.default_rng([seed, *shape]).integers(low, high, shape), element)


def gemm(name: str, element: str, output: str, size: tuple[int, int, int],
         tile: tuple[int, int, int], **options: int) -> Case:
    """Small whole numbers make every sum exact, in any order."""
    m, n, k = size
    a, b = whole(element, -3, 4, m, k), whole(element, -3, 4, k, n, seed=1)
    constants = dict(zip(("ROWS", "COLUMNS", "STEP"), tile),
                     SUM={"i32": tl.int32, "fp64": tl.float64}.get(output, tl.float32))
    return Case(name, kernels.gemm, (triton.cdiv(m, tile[0]), triton.cdiv(n, tile[1])), output,
                a.values @ b.values, [a, b, m, n, k], constants, options=options)


def gemm_scaled(name: str, element: str, side: int = 64, k: int = 256) -> Case:
    a, b = whole(element, -3, 4, side, k), whole(element, -3, 4, side, k, seed=1)
    scales = [whole("u8", 126, 130, side, k // 32, seed=seed) for seed in (2, 3)]
    left, right = (matrix.values * 2 ** (scale.values - 127).repeat(32, 1)
                   for matrix, scale in zip((a, b), scales))
    if element == "fp4":
        a, b = (Tensor(each.stored[:, ::2] | each.stored[:, 1::2] << 4, "u8") for each in (a, b))
    return Case(name, kernels.gemm_scaled, (1,), "fp32", left @ right.T,
                [a, scales[0], Tensor(b.stored.T, b.element), scales[1], k],
                dict(FORMAT="e2m1" if element == "fp4" else "e4m3", SIDE=side, STEP=128))


def products(fp8: str) -> Iterator[Case]:
    yield gemm("gemm_f16", "fp16", "fp16", (128, 128, 96), (128, 128, 32))
    yield gemm("gemm_f16_ragged", "fp16", "fp32", (70, 45, 83), (64, 32, 32))
    yield gemm("gemm_f16_large", "fp16", "fp16", (256, 256, 128), (256, 256, 64), num_warps=8)
    yield gemm("gemm_f16_512_registers", "fp16", "fp32", (256, 256, 64), (256, 256, 32))
    yield replace(gemm("gemm_f16_to_lds", "fp16", "fp32", (128, 64, 256), (64, 64, 64)),
                  copies_to_lds=True)
    yield gemm("gemm_bf16", "bf16", "fp32", (96, 80, 128), (64, 64, 64))
    yield gemm("gemm_f32", "fp32", "fp32", (48, 64, 48), (32, 32, 16))
    yield gemm("gemm_i8", "i8", "i32", (64, 80, 128), (64, 64, 64))
    yield gemm("gemm_fp8", fp8, "fp32", (64, 64, 256), (64, 64, 128))
    yield gemm("gemm_bf8", "fp8e5", "fp32", (32, 48, 128), (16, 16, 64))
    yield gemm_scaled("gemm_scaled_fp8", "fp8e4nv")
    yield gemm_scaled("gemm_scaled_fp4", "fp4")
    a, b = whole("fp16", -3, 4, 48, 208), whole("fp16", -3, 4, 208, 32)
    yield Case("gemm_split_k", kernels.gemm_split_k, (2, 1, 4), "fp32", a.values @ b.values,
               [a, b, 48, 32, 208], dict(SIDE=32, SHARE=64))


def softmax_of(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def attention(name: str, element: str, is_causal: bool, rows: int, width: int) -> Case:
    length, scale = 144, width ** -0.5
    q, k, v = (normal(element, 2, length, width, seed=seed) for seed in range(3))
    scores = q.values @ k.values.swapaxes(1, 2) * scale
    if is_causal:
        scores = np.where(np.tri(length), scores, -np.inf)
    return Case(name, kernels.attention, (triton.cdiv(length, rows), 2), element,
                softmax_of(scores) @ v.values, [q, k, v, length, scale],
                dict(CAUSAL=is_causal, ROWS=rows, STEP=64, WIDTH=width),
                2e-3 if element == "fp16" else 1e-2)


def layers() -> Iterator[Case]:
    yield attention("attention_f16", "fp16", False, 128, 128)
    yield attention("attention_bf16_causal", "bf16", True, 64, 64)
    x = normal("fp32", 3, 781)
    yield Case("softmax", kernels.softmax, (3,), "fp32", softmax_of(x.values), [x, 781],
               dict(BLOCK=1024), 1e-5)
    x, gain, bias = normal("fp16", 3, 1200), normal("fp16", 1200), normal("fp16", 1200, seed=1)
    centred = x.values - x.values.mean(1, keepdims=True)
    yield Case("layer_norm", kernels.layer_norm, (3,), "fp16",
               centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5) * gain.values + bias.values,
               [x, gain, bias, 1200], dict(BLOCK=2048), 1e-3)
    x, gain = normal("bf16", 3, 2000), normal("bf16", 2000)
    yield Case("rms_norm", kernels.rms_norm, (3,), "bf16",
               x.values / np.sqrt((x.values ** 2).mean(1, keepdims=True) + 1e-5) * gain.values,
               [x, gain, 2000], dict(BLOCK=512), 4e-3)
    x, gate = normal("fp32", 1024), normal("fp32", 1024, seed=1)
    gelu = 0.5 * x.values * (1 + np.vectorize(math.erf)(x.values * 0.5 ** 0.5))
    yield Case("gated_activation", kernels.gated_activation, (2,), "fp32",
               gelu / (1 + np.exp(-gate.values)) + np.sin(gate.values) + np.log1p(x.values ** 2),
               [x, gate], dict(BLOCK=512), 1e-5)


def reductions() -> Iterator[Case]:
    x = normal("fp32", 32, 128)
    yield Case("row_argmax", kernels.row_argmax, (2,), "i32", x.values.argmax(1), [x],
               dict(ROWS=16, WIDTH=128))
    x = whole("fp32", -3, 4, 50, 512)
    for element in ("fp32", "fp16", "bf16"):
        yield Case(f"column_sums_{element}", kernels.column_sums, (4,), element, x.values.sum(0),
                   [x, 50], dict(ROWS=16, WIDTH=512))
    x = whole("i64", -1 << 40, 1 << 40, 2, 1024)
    yield Case("prefix_sums", kernels.prefix_sums, (2,), "i64", x.values.cumsum(1), [x],
               dict(BLOCK=1024))
    x = normal("fp32", 2, 512)
    yield Case("sort_rows", kernels.sort_rows, (2,), "fp32", np.sort(x.values), [x],
               dict(BLOCK=512))
    x = whole("i32", 0, 1 << 30, 300)
    bins = [x.stored[x.stored % 32 == index] for index in range(32)]
    yield Case("bin_statistics", kernels.bin_statistics, (2,), "i32",
               np.array([[len(each), each.max(), np.bitwise_or.reduce(each)] for each in bins]).T,
               [x, 300], dict(BINS=32, BLOCK=256))
    x = whole("i32", 0, 99, 3, 256)
    yield Case("locked_sum", kernels.locked_sum, (3,), "i32", x.values.sum(0),
               [tensor(np.zeros(1), "i32"), x], dict(BLOCK=256))


def philox(seed: int, counters: np.ndarray) -> np.ndarray:
    """The first word of Philox 4x32-10 (Salmon et al., 2011)."""
    mask = (1 << 32) - 1
    words, keys = [counters.astype(np.uint64), *np.zeros((3, len(counters)), np.uint64)], [seed, 0]
    for _ in range(10):
        first, second = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        words = [second >> 32 ^ words[1] ^ keys[0], second & mask,
                 first >> 32 ^ words[3] ^ keys[1], first & mask]
        keys = [keys[0] + 0x9E3779B9 & mask, keys[1] + 0xBB67AE85 & mask]
    return words[0]


def movements(fp8: str) -> Iterator[Case]:
    x, y = normal("fp32", 1500), normal("fp32", 1500, seed=1)
    yield Case("axpy", kernels.axpy, (2,), "fp32", 1.5 * x.values + y.values, [x, y, 1.5, 1500],
               dict(BLOCK=1024), 1e-6)
    for name, element in (("fp8", fp8), ("bf8", "fp8e5")):
        x = normal("fp32", 2048)
        small = tensor(4 * x.values, element)
        yield Case(f"to_{name}", kernels.convert, (2,), element, small.values, [x, 4.0],
                   dict(BLOCK=1024))
        yield Case(f"from_{name}", kernels.convert, (2,), "fp16", 2 * small.values, [small, 2.0],
                   dict(BLOCK=1024))
    yield Case("random_bits", kernels.random_bits, (2,), "u32", philox(77, np.arange(1024)), [77],
               dict(BLOCK=512))
    x = normal("fp16", 80, 112)
    yield Case("transpose", kernels.transpose, (2, 2), "fp16", x.values.T, [x, 80, 112],
               dict(SIDE=64))
    table, indices = normal("bf16", 50, 64), whole("i64", 0, 50, 32)
    yield Case("embedding", kernels.embedding, (2,), "bf16", table.values[indices.stored],
               [table, indices], dict(ROWS=16, WIDTH=64))
    x, indices = normal("fp32", 256), whole("i32", 0, 256, 256)
    yield Case("gather", kernels.gather, (1,), "fp32", x.values[indices.stored], [x, indices],
               dict(BLOCK=256))


# What Triton itself cannot compile.
REFUSED = {"gfx90a": r"scaled|to_lds", "gfx942": r"scaled", "gfx1100": r"scaled_fp8|to_lds",
           "gfx1201": r"to_lds"}


def all_cases(processor: str) -> list[Case]:
    fp8 = {"gfx942": "fp8e4b8", "gfx1100": "fp8e5"}.get(processor, "fp8e4nv")
    return [case for case in (*products(fp8), *layers(), *reductions(), *movements(fp8))
            if not re.search(REFUSED.get(processor, "^$"), case.name)]
