"""Compile time and code for SPIR-V, beside Mesa's RADV and ACO on gfx1100."""

from __future__ import annotations

import argparse
import json
import statistics
from functools import cache
from typing import Any

import harness
import measure
import radv
import spirv_corpus
import toolchain
from spirv_corpus import Shader
from toolchain import Failure, our_tool

PROCESSOR = "gfx1100"
SUITES = ["ggml-real", "glslang", "spirv-cross"]

Pair = dict[str, dict[str, Any]]  # The figures of "gputd" and of "radv".


def our_figures(shader: Shader, wave_size: int, rounds: int) -> dict[str, Any]:
    try:
        report = toolchain.run([our_tool("bench-spirv"), PROCESSOR, f"+wavefrontsize{wave_size}",
                                str(rounds), shader.path])
    except Failure as failure:
        if "bench: error: " not in str(failure) or "killed by signal" in str(failure):
            raise Failure(f"{shader.name}: {failure}") from None
        return {"failure": str(failure)}
    lines = [line.split() for line in report.splitlines()]
    return {**{name: int(value) for name, value in lines if name != "ms"},
            "ms": statistics.median(float(value) for name, value in lines if name == "ms")}


@cache
def waves(vgprs: int, lds: int, workgroup: int, wave_size: int) -> float:
    """RADV and LLVM round in their own ways, so one rule judges both compilers' resources."""
    answer = toolchain.run([our_tool("gputd"), "occupancy", PROCESSOR, f"--regs={vgprs}",
                            f"--lds={lds}", f"--workgroup={workgroup}", f"--simd={wave_size}",
                            "--json"])
    return float(json.loads(answer)["waves_per_simd"])


def compare(shader: Shader, rounds: int) -> Pair:
    """gputd takes the wave size that RADV chose."""
    theirs = radv.measure(shader, rounds)
    if "failure" in theirs:
        return {"radv": theirs}
    ours = our_figures(shader, theirs["wave_size"], rounds)
    if "failure" not in ours:
        for side in (ours, theirs):
            side["waves"] = waves(side["vgprs"], side["lds"], ours["workgroup"], side["wave_size"])
    return {"radv": theirs, "gputd": ours}


def is_compared(pair: Pair) -> bool:
    return all("failure" not in side for side in pair.values())


def ratio(pair: Pair, key: str) -> float:
    return float(pair["gputd"][key] / pair["radv"][key])


def summary(pairs: list[Pair]) -> dict[str, object]:
    both = list(filter(is_compared, pairs))

    def total(side: str, key: str) -> float:
        return float(sum(pair[side][key] for pair in both))

    def median(side: str) -> float:
        return float(statistics.median(pair[side]["ms"] for pair in both))

    keep_waves = sum(pair["gputd"]["waves"] >= pair["radv"]["waves"] for pair in both)
    instructions = [ratio(pair, "instructions") for pair in both]
    return {
        "shaders compared": len(both),
        "RADV fails on": sum("gputd" not in pair for pair in pairs),
        "only gputd fails on": sum("failure" in pair.get("gputd", {}) for pair in pairs),
        **{f"{name}, {what}": text for name, side in (("RADV", "radv"), ("gputd", "gputd"))
           for what, text in (("total ms", f"{total(side, 'ms'):.1f}"),
                              ("median ms", f"{median(side):.3f}"))},
        "speed-up, in total": f"{total('radv', 'ms') / total('gputd', 'ms'):.2f}x",
        "speed-up, median shader":
            f"{statistics.median(1 / ratio(pair, 'ms') for pair in both):.2f}x",
        "instructions over ACO's, in total":
            f"{total('gputd', 'instructions') / total('radv', 'instructions'):.3f}",
        "instructions over ACO's, geometric mean": f"{statistics.geometric_mean(instructions):.3f}",
        "at least ACO's waves": f"{keep_waves / len(both):.1%}",
        "scratch where ACO has none":
            sum(bool(pair["gputd"]["scratch"] and not pair["radv"]["scratch"]) for pair in both),
    }


def print_summaries(pairs: dict[str, Pair]) -> None:
    groups = {suite: [pair for name, pair in pairs.items() if name.startswith(f"{suite}/")]
              for suite in SUITES} | {"all": list(pairs.values())}
    columns = {title: summary(group) for title, group in groups.items()
               if any(map(is_compared, group))}
    if not columns:
        raise Failure("no shader was compiled by both")
    measure.table(["", *columns], *([row, *(column[row] for column in columns.values())]
                                    for row in columns["all"]))


def print_worst(pairs: dict[str, Pair], key: str, more_is_better: bool, count: int) -> None:
    ratios = {name: ratio(pair, key) for name, pair in pairs.items()
              if is_compared(pair) and pair["radv"][key]}
    worst = sorted(ratios, key=ratios.__getitem__, reverse=not more_is_better)[:count]
    measure.table([f"the worst in {key}", "gputd", "RADV", "ratio"],
                  *([name, f"{pairs[name]['gputd'][key]:g}", f"{pairs[name]['radv'][key]:g}",
                     f"{ratios[name]:.2f}"] for name in worst))


def run(options: argparse.Namespace) -> object:
    measure.heading(f"SPIR-V to machine code on {PROCESSOR}, beside RADV and ACO")
    shaders = [shader for suite in SUITES
               for shader in spirv_corpus.chosen(suite, options.filter, options.every)]
    pairs: dict[str, Pair] = {}
    for shader, pair in harness.run_all(lambda each: compare(each, options.rounds), shaders, 1):
        if isinstance(pair, Failure):
            raise pair
        pairs[shader.name] = pair
    print_summaries(pairs)
    for key in ("ms", "instructions", "waves"):
        print_worst(pairs, key, key == "waves", options.worst)
    return pairs
