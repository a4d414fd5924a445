"""The experiments on memory: how accesses coalesce, and how waves hide their latency."""

from __future__ import annotations

from typing import Iterator

from laboratory import Figure, Laboratory, Row

# Which lanes swap, the words skipped, and the CUDA guide's bytes for a half-warp on each chip.
PATTERNS = {
    "in order": (0, 0, 64, 64),
    "permuted": (1, 0, 512, 64),
    "misaligned": (0, 1, 512, 128),
    "across two segments": (0, 17, 512, 96),
}
WORKGROUPS, WORKGROUP_SIZE = 1024, 256


def coalescing(lab: Laboratory) -> Iterator[Figure]:
    words = 4 * WORKGROUPS * WORKGROUP_SIZE
    rows = []
    for index, (name, device) in enumerate([("G80", "8800gtx"), ("GT200", "gtx280")]):
        for pattern, (flip, skip, *published) in PATTERNS.items():
            report = lab.run("memory", "half_warps", device, WORKGROUPS, WORKGROUP_SIZE,
                             [f"zeros:{16 * words}", f"zeros:{4 * words}",
                              f"u32:{flip}", f"u32:{skip}"])
            # No store moves more than a load.
            load = max(report["listing"], key=lambda site: int(site.get("bytes", 0)))
            half_warps = 2 * load["issues"]
            rows.append(Row(f"{name}, {pattern}", load["bytes"] / half_warps, published[index],
                            [f"{load['transactions'] / half_warps:g}",
                             f"{8 * words / report['seconds'] / 1e9:.1f}"]))
    yield Figure("coalescing", "A half-warp's load of 16 words", "bytes moved", rows,
                 ["transactions", "useful GB/s of a copy"])


def registers(lab: Laboratory) -> Iterator[Figure]:
    rows = []
    for work in (8, 28, 112):
        large, small = (lab.run("memory", f"heavy{work}", device, 96, 32,
                                ["seeded:1:index", "zeros:16384", f"i32:{2 * work}"])
                        for device in ("gfx1100", "gfx1102"))
        rows.append(Row(f"{work} multiply-adds a load", small["cycles"] / large["cycles"], None,
                        [f"{large['workgroups_per_unit'] / 4:g} / "
                         f"{small['workgroups_per_unit'] / 4:g}",
                         f"{large['cycles']} / {small['cycles']}"]))
    yield Figure("registers", "A register-heavy kernel on a WGP: gfx1100's speed over gfx1102's",
                 "ratio", rows, ["waves a SIMD", "cycles"])
