"""Arrays in Triton's element types, some of which numpy lacks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

NATIVE = {"fp16": np.float16, "fp32": np.float32, "fp64": np.float64, "i8": np.int8,
          "u8": np.uint8, "i32": np.int32, "u32": np.uint32, "i64": np.int64}
# Bits of the exponent and of the fraction, and the exponent's bias.
SMALL_FLOATS = {"fp8e4nv": (4, 3, 7), "fp8e5": (5, 2, 15), "fp8e4b8": (4, 3, 8), "fp4": (2, 1, 1)}


def magnitudes(element: str) -> np.ndarray:
    """Of each code without a sign, as if none were an infinity or a NaN."""
    exponent_bits, fraction_bits, bias = SMALL_FLOATS[element]
    exponent, fraction = np.divmod(np.arange(1 << exponent_bits + fraction_bits),
                                   1 << fraction_bits)
    return (fraction / (1 << fraction_bits) + (exponent > 0)) * 2.0 ** (exponent.clip(1) - bias)


def encode(values: np.ndarray, element: str) -> np.ndarray:
    if element in NATIVE:
        return values.astype(NATIVE[element])
    if element == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    table = magnitudes(element)
    codes = np.abs(np.abs(values)[..., None] - table).argmin(-1)
    return (codes + len(table) * ((values < 0) & (codes > 0))).astype(np.uint8)


def decode(stored: np.ndarray, element: str) -> np.ndarray:
    if element in NATIVE:
        return stored.astype(np.float64)
    if element == "bf16":
        return (stored.astype(np.uint32) << 16).view(np.float32).astype(np.float64)
    table = magnitudes(element)
    return np.concatenate([table, -table])[stored]


@dataclass(frozen=True)
class Tensor:
    stored: np.ndarray
    element: str

    @property
    def values(self) -> np.ndarray:
        return decode(self.stored, self.element)


def tensor(values: np.ndarray, element: str) -> Tensor:
    return Tensor(encode(values, element), element)
