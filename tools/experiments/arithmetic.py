"""The experiments on arithmetic rates."""

from __future__ import annotations

from fractions import Fraction
from typing import Iterator

from laboratory import Figure, Laboratory, Row, per_second
from toolchain import Target, query

# FP32 and FP64 GFLOPS as published, and transcendentals from the published count of units.
PEAKS = {
    "hd5870": ("HD 5870", 2720, 544, 272),
    "hd6970": ("HD 6970", 2703, 675, 338),
    "hd7970": ("HD 7970", 3789, 947, 474),
    "gtx280": ("GTX 280", 622, 77.8, 77.8),
    "gtx1070": ("GTX 1070", 6463, 202, 808),
    "uhd630": ("UHD 630", 461, 115, 57.6),
    "mi250x": ("MI250X", 47870, 47870, 5984),
    "rx7900xtx": ("RX 7900 XTX", 61440, 960, 3840),
}
# From clpeak's results. The MI250X's are twice one die's, and its FP32 is left out as packed.
CLPEAK: dict[str, dict[str, float]] = {
    "fp32": {"hd5870": 2139, "hd6970": 2601, "uhd630": 451},
    "fp64": {"hd5870": 541, "hd6970": 672, "uhd630": 113.6, "mi250x": 39862},
}


def peaks(lab: Laboratory) -> Iterator[Figure]:
    """As in clpeak, the best of a few widths counts."""
    kinds = [("fp32", ["mad32", "wide_mad32"], "FP32 multiply-adds", "GFLOPS"),
             ("fp64", ["mad64"], "FP64 multiply-adds", "GFLOPS"),
             ("transcendental", ["transcendental"], "Reciprocal square roots", "G/s")]
    for index, (kind, kernels, title, unit) in enumerate(kinds):
        rows = [Row(name, max(per_second(lab.sustain(kernel, device), kind) for kernel in kernels),
                    published[index], [str(CLPEAK[kind].get(device, ""))] if kind in CLPEAK else [])
                for device, (name, *published) in PEAKS.items()]
        yield Figure(f"peak-{kind}", title, unit, rows, ["clpeak"] * (kind in CLPEAK),
                     is_relative=True)


def dual_issue(lab: Laboratory) -> Iterator[Figure]:
    mad, both, mul, mad64, mul64 = (
        per_second(lab.sustain(kernel, "gtx280"), "fp32", "fp64")
        for kernel in ("mad32", "mad_and_mul32", "mul32", "mad64", "mul64"))
    yield Figure("gt200", "GTX 280: one kernel's flops over another's", "ratio", [
        Row(label, top / bottom, published, [f"{top:.0f} / {bottom:.1f}"])
        for label, top, bottom, published in [("MAD + MUL over MAD", both, mad, 1.5),
                                              ("FP32 over FP64, MAD", mad, mad64, 8),
                                              ("FP32 over FP64, MUL", mul, mul64, 16)]], ["GFLOPS"])


def threads(lab: Laboratory) -> Iterator[Figure]:
    def flops(kernel: str, count: int) -> float:
        report = lab.sustain(kernel, "gen9", [f"max-waves-per-simd={count}"], local_size=32)
        eus = int(query(Target("gen9"), "cus-per-unit"))
        return float(report["roofline"]["flops_per_cycle"] / eus)

    yield Figure("gen9", "Gen9: one chain of multiply-adds in each thread",
                 "flops a clock on an EU",
                 [Row(f"{count} thread{'s' * (count > 1)}", flops("one_chain32", count),
                      16 if count == 7 else None, [f"{flops('mad32', count):.1f}"])
                  for count in range(1, 8)], ["with 8 chains"])


def fp64_ratio(lab: Laboratory) -> Iterator[Figure]:
    rows = []
    for ratio in (Fraction(1, 2 ** power) for power in range(1, 5)):
        pure, mixed = (lab.sustain(kernel, "hd7970", [f"fp64-ratio={ratio}"])
                       for kernel in ("mad64", "mostly32"))
        rows.append(Row(f"fp64-ratio={ratio}", per_second(pure, "fp64"),
                        947 if ratio == Fraction(1, 4) else None,
                        [f"{per_second(mixed, 'fp32', 'fp64'):.0f}"]))
    yield Figure("tahiti", "HD 7970 with other FP64 ratios", "FP64 GFLOPS", rows,
                 ["all GFLOPS, if one operation in nine is FP64"])
