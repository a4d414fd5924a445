"""llc with the plugin's scheduler, against llc with its own."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Callable

import corpus
import measure
import toolchain
from code_object import read_kernels
from harness import Workspace
from timed_runs import choose_launch, timed_run
from toolchain import SCHEDULER, Target, compile_command, our_tool
from workloads import opencl_launches


@dataclass
class Code:
    waves: float
    llvm_waves: int
    vgprs: int
    cycles: int = 0  # Stays 0 if no generated launch ends.


Pairs = dict[str, tuple[Code, Code]]  # With our scheduler, then with LLVM's.


def read_code(path: Path) -> dict[str, Code]:
    report = json.loads(toolchain.run([our_tool("gputd"), "inspect", "--json", path]))
    return {kernel["name"]: Code(kernel["occupancy"]["waves_per_simd"],
                                 kernel["occupancy"]["llvm_occupancy"], kernel["regs"])
            for kernel in report["kernels"]}


def compare_file(name: str, module: Path, target: Target) -> Pairs:
    stock = corpus.llc_object(module, target)
    with Workspace("scheduler", target, name.replace("/", "-")) as work:
        work.run(compile_command(SCHEDULER, target, module, work / "ours.o", verify=False))
        ours, theirs = read_code(work / "ours.o"), read_code(stock)
        for symbol, kernel in read_kernels(stock).items():
            if chosen := choose_launch(stock, symbol, opencl_launches(kernel)):
                launch, report = chosen
                theirs[symbol].cycles = report["cycles"]
                ours[symbol].cycles = timed_run(work / "ours.o", symbol, launch,
                                                slowness=10)["cycles"]
    return {f"{name}: {symbol}": (ours[symbol], theirs[symbol]) for symbol in theirs}


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / max(len(flags), 1):.1%})"


def slowdown(ours: Code, theirs: Code) -> float:
    return ours.cycles / theirs.cycles if theirs.cycles else 1


RANKINGS: list[tuple[str, Callable[[Code, Code], float]]] = [
    ("wins in waves", lambda ours, theirs: ours.waves / theirs.waves),
    ("losses in waves", lambda ours, theirs: max(theirs.waves / ours.waves,
                                                 theirs.llvm_waves / ours.llvm_waves)),
    ("wins in cycles", lambda ours, theirs: 1 / slowdown(ours, theirs)),
    ("losses in cycles", slowdown),
]


def report(pairs: Pairs, worst: int) -> None:
    both = list(pairs.values())
    timed = [slowdown(ours, theirs) for ours, theirs in both if theirs.cycles]
    measure.table(
        ["no fewer waves", share([ours.waves >= theirs.waves for ours, theirs in both])],
        ["no fewer waves, as llc counts them",
         share([ours.llvm_waves >= theirs.llvm_waves for ours, theirs in both])],
        [f"simulated cycles of {len(timed)} kernels, geometric mean",
         f"{geometric_mean(timed or [1]):.3f}x"])
    for title, measure_of in RANKINGS:
        ranked = sorted((name for name in pairs if measure_of(*pairs[name]) > 1),
                        key=lambda name: -measure_of(*pairs[name]))
        measure.table([f"{len(ranked)} {title} (gputd / LLVM)", "waves", "VGPRs", "cycles"], *(
            [name, *("{:.10g} / {:.10g}".format(*(getattr(code, field) for code in pairs[name]))
                     for field in ("waves", "vgprs", "cycles"))] for name in ranked[:worst]))


def run(options: argparse.Namespace) -> object:
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: llc -misched=gputd, against LLVM's own scheduler")
        pairs = measure.every_kernel(compare_file, options, target)
        report(pairs, options.worst)
        figures[str(target)] = {name: {"gputd": asdict(ours), "llvm": asdict(theirs)}
                                for name, (ours, theirs) in pairs.items()}
    return figures
