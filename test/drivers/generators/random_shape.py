"""What a seed decides about a random kernel, and the contract that both generators keep.

A kernel is `k<seed>(in, out, a, b)`. `in` holds INPUT_WORDS words. `out` starts as zeros:
SHARED_CELLS words that all work-items update with commuting atomics, then WORDS_PER_ITEM for each
work-item. A kernel has no undefined behaviour, no race and no freedom of rounding, so every correct
compiler and every order of work-items leaves the same bytes in `out`.
"""

from __future__ import annotations

import random
from dataclasses import dataclass
from typing import Callable, TypeVar

INPUT_WORDS = 256
SHARED_CELLS = 8
WORDS_PER_ITEM = 32
WORKGROUPS = 2
PRIVATE_WORDS = (4, 8, 64)
LDS_WORDS_PER_ITEM = 4

# Each kernel has a random subset, because a few features at a time reach deeper than all at once.
FEATURES = {
    "narrow": 0.6, "wide": 0.6, "odd": 0.3, "i128": 0.15, "float": 0.5, "double": 0.25,
    "half": 0.2, "vectors": 0.25, "division": 0.3, "private": 0.4, "lds": 0.4, "atomics": 0.35,
    "switch": 0.6, "irreducible": 0.15, "calls": 0.2, "flat": 0.25, "pressure": 0.12,
    "unset": 0.4, "late-constants": 0.4, "unaligned": 0.3, "runs": 0.3, "long": 0.35,
    "functions": 0.2, "function-lds": 0.4, "inreg": 0.5, "assembly": 0.2, "agprs": 0.5,
}
# What every kernel may count on, unless its chip lacks it.
CAPABILITIES = {"fp32-denormals", "local-atomics", "global-atomics", "wide-local-atomics",
                "wide-global-atomics", "dynamic-alloca"}

Item = TypeVar("Item")


@dataclass(frozen=True)
class Shape:
    seed: int
    features: frozenset[str]
    local_size: int
    arguments: tuple[int, int]

    @property
    def name(self) -> str:
        return f"k{self.seed}"

    @property
    def output_bytes(self) -> int:
        return 4 * (SHARED_CELLS + WORKGROUPS * self.local_size * WORDS_PER_ITEM)


def interesting_bits(rng: random.Random, bits: int) -> int:
    """Favours what folding and inline constants treat specially."""
    power = 1 << rng.randrange(bits)
    value = rng.choice([rng.randint(-17, 65), rng.randint(0, 8), power, power - 1, -power,
                        rng.getrandbits(bits), rng.getrandbits(min(bits, 24))])
    return value % (1 << bits)


def input_bytes() -> bytes:
    rng = random.Random("input")
    return b"".join((interesting_bits(rng, 32) if index % 3 == 0 else rng.getrandbits(32))
                    .to_bytes(4, "little") for index in range(INPUT_WORDS))


def shape_of(seed: int, without: frozenset[str]) -> Shape:
    rng = random.Random(f"shape {seed}")
    features = {name for name, share in FEATURES.items() if rng.random() < share} | CAPABILITIES
    # Whole waves, partial waves, and several waves of either size.
    local_size = rng.choice([32, 37, 64, 80])
    return Shape(seed, frozenset(features - without), local_size,
                 (rng.getrandbits(32), rng.randrange(64)))


class Generator:
    def __init__(self, shape: Shape):
        self.shape = shape
        self.rng = random.Random(shape.seed)
        self.lines: list[str] = []
        self.serial = 0

    def has(self, feature: str) -> bool:
        return feature in self.shape.features

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def size(self, least: int, most: int) -> int:
        """Most kernels are short, and so quick to judge and easy to read when they fail."""
        split = least + (most - least) // 3
        return self.rng.randint(split, most) if self.has("long") else self.rng.randint(least, split)

    def fresh(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def one_of(self, *choices: tuple[float, Callable[[], Item]]) -> Item:
        """Calls one of the choices, by weight."""
        weights, actions = zip(*choices)
        result: Item = self.rng.choices(actions, weights)[0]()
        return result
