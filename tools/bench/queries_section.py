"""What gputd::target costs: a query, `gputd occupancy` as a process, and a linked program."""

from __future__ import annotations

import argparse
import os
from dataclasses import asdict

import measure
from harness import Workspace
from toolchain import BUILD, ROOT, TRIPLE, llvm_tool, our_tool

TARGETS = ("gfx900", "gfx1100")
RUNS_IN_A_ROUND = 20


def time_queries(work: Workspace) -> dict[str, list[float]]:
    measure.heading("one query, in nanoseconds")
    times: dict[str, list[float]] = {}
    for target in TARGETS:
        for line in work.run([our_tool("bench-queries"), target]).splitlines():
            nanoseconds, name = line.split(maxsplit=1)
            times.setdefault(name, []).append(float(nanoseconds))
    measure.table(["", *TARGETS], *([name, *row] for name, row in times.items()))
    return times


def time_processes(work: Workspace, runs: int) -> object:
    measure.heading("one answer from a process, in milliseconds")
    (work / "empty.ll").write_text("")
    llc = measure.process([llvm_tool("llc"), f"-mtriple={TRIPLE}", "-mcpu=gfx1100",
                           work / "empty.ll", "-o", "-"], runs)
    costs = {f"gputd occupancy {target}": measure.process(
        [our_tool("gputd"), "occupancy", target, "--regs=97", "--workgroup=256"], runs)
        for target in ("gfx1100", "rx7900xtx")}
    measure.table(["llc on an empty file", f"{llc.median * 1e3:.2f}", ""], *(
        [name, f"{cost.median * 1e3:.2f}", f"{llc.median / cost.median:.1f}x"]
        for name, cost in costs.items()))
    return {name: asdict(cost) for name, cost in {"llc": llc, **costs}.items()}


def measure_programs(work: Workspace) -> dict[str, int]:
    measure.heading("docs/examples/occupancy.c, stripped, in KB")
    archive = str(BUILD / "lib" / "libgputd-target.a")
    sizes = {}
    for name, libraries in {
        "as linked": [archive],
        "with all of gputd::target": ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"],
    }.items():
        work.run([os.environ.get("CC", "cc"), "-O2", "-s", f"-I{ROOT / 'include'}",
                  ROOT / "docs" / "examples" / "occupancy.c", *libraries, "-o", work / "program"])
        sizes[name] = (work / "program").stat().st_size
    measure.table(*([name, round(size / 1000)] for name, size in sizes.items()))
    return sizes


def run(options: argparse.Namespace) -> object:
    with Workspace("bench", "queries") as work:
        return {"nanoseconds": time_queries(work),
                "processes": time_processes(work, RUNS_IN_A_ROUND * options.rounds),
                "program_bytes": measure_programs(work)}
