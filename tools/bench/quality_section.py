"""The code of gputd and of llc -O3: read back from their objects, run in the timing model, and its
hot blocks in llvm-mca. The kernels that are set aside are summed up apart, and never named.
"""

from __future__ import annotations

import argparse
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Callable

import corpus
import harness
import measure
import toolchain
import workloads
from code_object import instruction_counts, read_kernels
from harness import Workspace
from timed_runs import Report, choose_launch, second_opinion, timed_run
from toolchain import Failure, Target, compile_command, our_tool
from workloads import Workload, is_set_aside, suite_of


@dataclass
class Code:
    waves: float
    vgprs: int
    scratch_bytes: int
    instructions: int
    cycles: int = 0  # Stays 0 if no generated launch ends.
    mca_cycles: int = 0


Pairs = dict[str, tuple[Code, Code]]  # Ours, then llc's.
RATIOS = {"cycles": "cycles", "llvm-mca": "mca_cycles", "instructions": "instructions"}
LOSSES: dict[str, Callable[[Code, Code], bool]] = {
    "over 1.15x": lambda ours, theirs: ours.cycles > 1.15 * theirs.cycles,
    "fewer waves, slower":
        lambda ours, theirs: ours.waves < theirs.waves and ours.cycles > theirs.cycles,
    "new scratch": lambda ours, theirs: ours.scratch_bytes > 0 == theirs.scratch_bytes,
}


def read_code(path: Path) -> dict[str, Code]:
    counts = instruction_counts(path)
    report = json.loads(toolchain.run([our_tool("gputd"), "inspect", "--json", path]))
    return {kernel["name"]: Code(kernel["occupancy"]["waves_per_simd"],
                                 kernel["regs"] + kernel.get("agprs", 0), kernel["scratch_bytes"],
                                 counts[kernel["name"]]) for kernel in report["kernels"]}


def note_run(code: Code, report: Report, target: Target, work: Workspace) -> None:
    code.cycles = report["cycles"]
    code.mca_cycles = round(second_opinion(report, target, work / "hot.s") or 0)


def compare(workload: Workload, target: Target) -> Pairs:
    reference = corpus.llc_object(workload.module, target, "-O3")
    with Workspace("quality", target, corpus.digest(str(workload.module))[:16]) as work:
        work.run(compile_command("gputd", target, workload.module, work / "ours.o", verify=False))
        ours, theirs = read_code(work / "ours.o"), read_code(reference)
        for name, kernel in read_kernels(reference).items():
            if chosen := choose_launch(reference, name, workload.launches(kernel)):
                launch, report = chosen
                note_run(theirs[name], report, target, work)
                note_run(ours[name], timed_run(work / "ours.o", name, launch, slowness=10), target,
                         work)
    return {f"{workload.name}: {name}": (ours[name], theirs[name]) for name in theirs}


def compare_all(options: argparse.Namespace, target: Target) -> Pairs:
    makers = [make for suite in options.suite or workloads.SUITES
              for name, make in workloads.makers(suite, target, options.device_library)
              if re.search(options.filter, name)]
    pairs: Pairs = {}
    for _, result in harness.run_all(lambda make: [compare(each, target) for each in make()],
                                     makers, options.jobs):
        if isinstance(result, Failure):
            raise result
        for each in result:
            pairs |= each
    return pairs


def ratios(pairs: Pairs, field: str) -> list[float]:
    return [getattr(ours, field) / getattr(theirs, field) for ours, theirs in pairs.values()
            if getattr(ours, field) and getattr(theirs, field)]


def row(title: str, suites: list[Pairs]) -> list[object]:
    """Each suite weighs the same."""
    pairs = {name: pair for suite in suites for name, pair in suite.items()}
    means = [[geometric_mean(found) for suite in suites if (found := ratios(suite, field))]
             for field in RATIOS.values()]
    return [title, len(pairs), len(ratios(pairs, "cycles")),
            *(f"{geometric_mean(each):.3f}" if each else "-" for each in means),
            f"{max(ratios(pairs, 'cycles'), default=0):.2f}",
            *(sum(loses(*pair) for pair in pairs.values()) for loses in LOSSES.values())]


def summarise(title: str, pairs: Pairs) -> None:
    suites: dict[str, Pairs] = {}
    for name, pair in pairs.items():
        suites.setdefault(suite_of(name), {})[name] = pair
    measure.table([title, "kernels", "timed", *RATIOS, "worst", *LOSSES],
                  *(row(name, [suite]) for name, suite in suites.items()),
                  row("all", list(suites.values())))


def report(pairs: Pairs, worst: int) -> None:
    tuned = {name: pair for name, pair in pairs.items() if not is_set_aside(name)}
    summarise("tuned on", tuned)
    summarise("set aside", {name: pair for name, pair in pairs.items() if name not in tuned})
    ranked = sorted(tuned, key=lambda name: -tuned[name][0].cycles / max(tuned[name][1].cycles, 1))
    fields = ["cycles", "instructions", "vgprs", "waves", "scratch_bytes"]
    measure.table(["most cycles (gputd / llc)", *fields], *(
        [name[:60], *("{:.10g} / {:.10g}".format(*(getattr(code, field) for code in tuned[name]))
                      for field in fields)] for name in ranked[:worst]))


def run(options: argparse.Namespace) -> object:
    figures = {}
    for target in options.targets:
        measure.heading(f"{target}: gputd's code over that of llc -O3")
        pairs = compare_all(options, target)
        report(pairs, options.worst)
        figures[str(target)] = {name: {"gputd": asdict(ours), "llc": asdict(theirs)}
                                for name, (ours, theirs) in pairs.items()}
    return figures
