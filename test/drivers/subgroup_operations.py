"""Each subgroup operation in GLSL, and what it gives by Vulkan's specification."""

from __future__ import annotations

import math
import operator
import random
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Callable, Iterator

from generators.glsl_types import BOOL, UINT, Number

Value = tuple[Any, ...]  # Its components.
MASK = Number("u", 64)
Operands = Callable[[random.Random, Number, int], list[Any]]


@dataclass(frozen=True)
class View:
    """A wave, as one of its lanes sees it."""
    lane: int
    size: int
    active: dict[int, Value]  # The operand of each active lane, in order.
    own: int  # A number below 64 that each lane has for itself: `own` in GLSL.
    common: int  # And one that all share: `common_`.

    def read(self, lane: int) -> Value | None:
        return self.active.get(lane)

    def ballot(self) -> int:
        return sum(1 << lane for lane, value in self.active.items() if value[0])


def any_values(rng: random.Random, kind: Number, count: int) -> list[Any]:
    if kind.kind == "f":  # So small that every sum is exact.
        return [rng.choice([-1, 1]) * rng.randint(1, 15) / 2 for _ in range(count)]
    if kind.kind == "b":
        share = rng.choice([0.03, 0.5, 0.5, 0.97])
        return [rng.random() < share for _ in range(count)]
    return [kind.wrap(rng.getrandbits(kind.bits) >> rng.choice([0, 0, 0, kind.bits // 2]))
            for _ in range(count)]


def factors(rng: random.Random, kind: Number, count: int) -> list[Any]:
    """No product of them becomes zero, or is rounded."""
    if kind.kind != "f":
        return [value | 1 for value in any_values(rng, kind, count)]
    sizes = [2.0] * 5 + [0.5] * 5 + [1.5] * 3 + [1.0] * count
    return [rng.choice([-1, 1]) * size for size in rng.sample(sizes[:max(count, 13)], count)]


def single_bits(flip: int, rng: random.Random, kind: Number, count: int) -> list[Any]:
    """An `and` or an `or` of many of them still tells which took part."""
    if kind.kind == "b":
        return [(rng.random() < 0.04) != bool(flip) for _ in range(count)]
    return [kind.wrap((rng.random() < kind.bits / 64) << rng.randrange(kind.bits) ^ flip)
            for _ in range(count)]


def nearly_equal(rng: random.Random, kind: Number, count: int) -> list[Any]:
    values = any_values(rng, kind, 1) * count
    odd = rng.randrange(count)
    if kind.is_integer:
        values[odd] = kind.wrap(values[odd] ^ 1 << rng.choice([0, kind.bits - 1]))
    else:
        values[odd] = not values[odd] if kind.kind == "b" else -values[odd]
    return values


@dataclass(frozen=True)
class Operation:
    text: str  # Of the operand x.
    model: Callable[[View], Value | None]  # None where the result is undefined.
    result: Number | None = None  # If it is not the operand's type.
    operands: Operands = any_values


def cluster_sizes(size: int) -> list[int]:
    return [1 << power for power in range(size.bit_length())]


def combine(kind: Number, function: Callable[[Any, Any], Any], identity: Any,
            takes: Callable[[int, int], bool], view: View) -> Value:
    values = [value for lane, value in view.active.items() if takes(lane, view.lane)]
    totals = (reduce(function, (value[n] for value in values), identity) for n in range(kind.count))
    return tuple(map(kind.wrap, totals) if kind.is_integer else totals)


def in_cluster(size: int, lane: int, other: int) -> bool:
    return lane // size == other // size


def combinations(kind: Number) -> Iterator[tuple[str, Callable[[Any, Any], Any], Any, Operands]]:
    if kind.kind != "b":
        low = -math.inf if kind.kind == "f" else kind.wrap((kind.kind == "i") << kind.bits - 1)
        high = math.inf if kind.kind == "f" else kind.wrap(int(low) - 1)
        yield "Add", operator.add, 0, any_values
        yield "Mul", operator.mul, 1, factors
        yield "Min", min, high, any_values
        yield "Max", max, low, any_values
    if kind.kind != "f":
        yield "And", operator.and_, kind.kind == "b" or -1, partial(single_bits, -1)
        yield "Or", operator.or_, 0, partial(single_bits, 0)
        yield "Xor", operator.xor, 0, any_values


def arithmetic(kind: Number, _: int) -> Iterator[Operation]:
    ranges = {"": lambda lane, own: True, "Inclusive": operator.le, "Exclusive": operator.lt}
    for name, function, identity, operands in combinations(kind):
        for prefix, takes in ranges.items():
            yield Operation(f"subgroup{prefix}{name}(x)",
                            partial(combine, kind, function, identity, takes), None, operands)


def clustered(kind: Number, size: int) -> Iterator[Operation]:
    for name, function, identity, operands in combinations(kind):
        for cluster in cluster_sizes(size):
            model = partial(combine, kind, function, identity, partial(in_cluster, cluster))
            yield Operation(f"subgroupClustered{name}(x, {cluster}u)", model, None, operands)


def reading(text: str, source: Callable[[int, int], int], amount: object) -> Operation:
    """The amount is a constant, or the name of a number that is cut to the wave's size."""
    def model(view: View) -> Value | None:
        number = (amount if isinstance(amount, int) else
                  view.own if amount == "own" else view.common)
        return view.read(source(view.lane, number % view.size))

    spelled = f"{amount}u" if isinstance(amount, int) else f"{amount} % gl_SubgroupSize"
    return Operation(text.format(spelled), model)


def shuffles(_: Number, size: int) -> Iterator[Operation]:
    sources = {"": lambda lane, amount: amount, "Xor": operator.xor, "Up": operator.sub,
               "Down": operator.add}
    constants = [n for n in (0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33) if n < size]
    for name, source in sources.items():
        for amount in [*constants, "own", "common_"]:
            yield reading(f"subgroupShuffle{name}(x, {{}})", source, amount)


def broadcasts(_: Number, size: int) -> Iterator[Operation]:
    yield Operation("subgroupBroadcastFirst(x)", lambda view: view.read(min(view.active)))
    for lane in [0, 5, size - 1, "common_"]:
        yield reading("subgroupBroadcast(x, {})", lambda lane, amount: amount, lane)
    for lane in range(4):
        yield reading("subgroupQuadBroadcast(x, {})", lambda lane, amount: lane & ~3 | amount, lane)
    yield reading("subgroupQuadBroadcast(x, {} & 3u)", lambda lane, amount: lane & ~3 | amount & 3,
                  "common_")
    for flip, name in enumerate(["Horizontal", "Vertical", "Diagonal"], 1):
        yield reading(f"subgroupQuadSwap{name}(x)", operator.xor, flip)
    yield Operation("subgroupAllEqual(x)", lambda view: (len(set(view.active.values())) == 1,),
                    BOOL, nearly_equal)


def rotated(cluster: int, lane: int, amount: int) -> int:
    return lane - lane % cluster + (lane + amount) % cluster


def rotations(_: Number, size: int) -> Iterator[Operation]:
    for amount in [0, 1, 3, size // 2, size - 1, "common_"]:
        yield reading("subgroupRotate(x, {})", partial(rotated, size), amount)
    for cluster in cluster_sizes(size):
        for amount in [1, cluster // 2, cluster - 1, "common_"]:
            yield reading(f"subgroupClusteredRotate(x, {{}}, {cluster}u)",
                          partial(rotated, cluster), amount)


def counted(text: str, model: Callable[[View], int | None], result: Number = UINT) -> Operation:
    return Operation(text, lambda view: None if model(view) is None else (model(view),), result)


def votes(_: Number, size: int) -> Iterator[Operation]:
    def below(view: View, extra: int = 0) -> int:
        return (1 << view.lane + extra) - 1

    whole = (1 << size) - 1
    masks: dict[str, Callable[[View], int]] = {
        "subgroupBallot(x)": View.ballot,
        "subgroupBallot(true)": lambda view: sum(1 << lane for lane in view.active),
        "gl_SubgroupEqMask": lambda view: 1 << view.lane, "gl_SubgroupLtMask": below,
        "gl_SubgroupLeMask": lambda view: below(view, 1),
        "gl_SubgroupGeMask": lambda view: whole - below(view),
        "gl_SubgroupGtMask": lambda view: whole - below(view, 1)}
    for text, mask in masks.items():
        yield counted(f"packUint2x32({text}.xy)", mask, MASK)
        yield counted(f"packUint2x32({text}.zw)", lambda view: 0, MASK)
    yield counted("subgroupAll(x)", lambda view: all(x for x, in view.active.values()), BOOL)
    yield counted("subgroupAny(x)", lambda view: view.ballot() != 0, BOOL)
    yield counted("subgroupElect()", lambda view: view.lane == min(view.active), BOOL)
    yield counted("gl_SubgroupInvocationID", lambda view: view.lane)
    yield counted("gl_SubgroupSize", lambda view: size)
    yield counted("subgroupInverseBallot(uvec4(common_ * 0x9e3779b1u, ~common_, 1u, 2u))",
                  lambda view: (view.common * 0x9e3779b1 % 2**32 | ~view.common << 32)
                  >> view.lane & 1, BOOL)
    yield from bit_counts("subgroupBallot(x)", View.ballot)
    # Bits beyond the wave do not count.
    yield from bit_counts("uvec4(own * 0x10101u, own << 20, 7u, own)",
                          lambda view: (view.own * 0x10101 | view.own << 52) & whole)


def bit_counts(text: str, mask: Callable[[View], int]) -> Iterator[Operation]:
    models: dict[str, Callable[[int, int], int | None]] = {
        "BitCount": lambda bits, lane: bits.bit_count(),
        "InclusiveBitCount": lambda bits, lane: (bits % (2 << lane)).bit_count(),
        "ExclusiveBitCount": lambda bits, lane: (bits % (1 << lane)).bit_count(),
        "FindLSB": lambda bits, lane: (bits & -bits).bit_length() - 1 if bits else None,
        "FindMSB": lambda bits, lane: bits.bit_length() - 1 if bits else None}

    def applied(name: str, view: View) -> int | None:
        return models[name](mask(view), view.lane)

    for name in models:
        yield counted(f"subgroupBallot{name}({text})", partial(applied, name))
    yield counted(f"subgroupBallotBitExtract({text}, own % gl_SubgroupSize)",
                  lambda view: mask(view) >> view.own % view.size & 1, BOOL)


FAMILIES = {"arithmetic": arithmetic, "clustered": clustered, "shuffles": shuffles,
            "broadcasts": broadcasts, "rotations": rotations, "votes": votes}
