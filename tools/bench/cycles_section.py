"""The code of both compilers in the timing model, and its hot blocks in llvm-mca."""

from __future__ import annotations

import argparse
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

import corpus
import differential
import measure
import modules
from code_object import read_kernels
from differential import Recipe
from harness import Workspace
from timed_runs import Report, choose_launch, is_branch, mca_cycles, timed_run
from toolchain import Failure, Target, compile_command

# Launches that fill a unit come first, so that occupancy counts. Long kernels get the small ones.
RECIPES = [
    (Recipe((64, 64, 2, 3, 1), (0.75, 0.3, 1.5, 2.25), "index", (8, 8), (8, 8)), 30_000),
    (Recipe((4096, 5, 3), (1.25, 0.5, 3.0), "index", (64, 1), (64, 1)), 30_000),
    *((recipe, 500_000) for recipe in differential.RECIPES),
]
HOT_SHARE = 0.9


@dataclass(frozen=True)
class Cost:
    cycles: int
    instructions: int
    bound: str
    mca_cycles: float | None  # None where llvm-mca has no model of an instruction.


def blocks_of(listing: list[Report]) -> list[list[Report]]:
    blocks: list[list[Report]] = []
    for site in listing:
        if not blocks or is_branch(blocks[-1][-1]) or blocks[-1][-1]["issues"] != site["issues"]:
            blocks.append([])
        blocks[-1].append(site)
    return blocks


def weight(block: list[Report]) -> int:
    return sum(site["issues"] for site in block)


def second_opinion(report: Report, target: Target, scratch: Path) -> float | None:
    """Each hot block's cycles times its executions, scaled up to the whole run."""
    blocks = sorted(blocks_of(report["listing"]), key=weight, reverse=True)
    total, covered, hot = sum(map(weight, blocks)), 0, []
    while covered < HOT_SHARE * total:
        hot.append(blocks.pop(0))
        covered += weight(hot[-1])
    try:
        cycles = mca_cycles(hot, target, scratch)
    except Failure:
        return None
    executed: int = sum(each * block[0]["issues"] for each, block in zip(cycles, hot))
    return executed * total / covered


Pairs = dict[str, tuple[Cost, Cost] | None]  # Ours, then llc's. None if no launch ends.


def compare_file(name: str, module: Path, target: Target) -> Pairs:
    theirs = corpus.llc_object(modules.with_calls_inlined(module), target)
    pairs: Pairs = {}
    with Workspace("cycles", target, name.replace("/", "-")) as work:
        work.run(compile_command("gputd", target, module, work / "ours.o", verify=False))

        def cost(report: Report) -> Cost:
            return Cost(report["cycles"], report["instructions"], report["bound"],
                        second_opinion(report, target, work / "hot.s"))

        for kernel_name, kernel in read_kernels(theirs).items():
            pairs[f"{name}: {kernel_name}"] = None
            if launch := choose_launch(theirs, kernel, RECIPES):
                recipe, max_steps, report = launch
                ours = timed_run(work / "ours.o", kernel, recipe, 10 * max_steps)
                pairs[f"{name}: {kernel_name}"] = cost(ours), cost(report)
    return pairs


def report(pairs: dict[str, tuple[Cost, Cost]], worst: int) -> None:
    def row(title: str, field: str) -> list[object]:
        ratios = [getattr(ours, field) / getattr(theirs, field) for ours, theirs in pairs.values()
                  if getattr(ours, field) and getattr(theirs, field)]
        summary = [geometric_mean(ratios), min(ratios), max(ratios)] if ratios else []
        return [title, len(ratios), *([f"{ratio:.3f}x" for ratio in summary] or ["-"] * 3)]

    measure.table(["gputd over llc", "kernels", "geometric mean", "least", "most"],
                  row("simulated cycles", "cycles"), row("llvm-mca, hot blocks", "mca_cycles"),
                  row("instructions executed", "instructions"))
    ranked = sorted(pairs.items(), key=lambda item: item[1][1].cycles / item[1][0].cycles)
    measure.table(["most cycles (gputd / llc)", "cycles", "instructions", "bound by"], *(
        [name, *(f"{getattr(ours, field)} / {getattr(theirs, field)}"
                 for field in ("cycles", "instructions", "bound"))]
        for name, (ours, theirs) in ranked[:worst]))


def run(options: argparse.Namespace) -> object:
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: cycles on one unit, in the timing model")
        pairs = measure.every_kernel(compare_file, options, target)
        timed = {name: pair for name, pair in pairs.items() if pair}
        print(f"  No generated launch ends for {len(pairs) - len(timed)} of {len(pairs)} kernels.")
        report(timed, options.worst)
        figures[str(target)] = {name: {"gputd": asdict(ours), "llc": asdict(theirs)}
                                for name, (ours, theirs) in timed.items()}
    return figures
