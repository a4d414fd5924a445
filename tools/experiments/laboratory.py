"""Compiles the experiments' kernels, runs them under the timing model, and holds the results."""

from __future__ import annotations

import argparse
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from harness import Workspace
from timed_runs import Report
from toolchain import Target, clang_command, launch_command, our_tool, query

# Long enough that starting and draining the chip cost a percent or two.
SUSTAINED_CYCLES = 60_000


@dataclass(frozen=True)
class Row:
    label: str
    measured: float
    published: float | None = None
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    unit: str
    rows: list[Row]
    details: Sequence[str] = ()  # The headings of the rows' details.
    is_relative: bool = False  # The plot shows each row as a share of the published figure.


@dataclass
class Laboratory:
    options: argparse.Namespace
    work: Workspace
    programs: dict[tuple[str, str], Path] = field(default_factory=dict)

    def compile(self, module: Path, device: str) -> Path:
        target = target_of(device)
        program = self.work / f"{module.stem}-{device}{target.program_suffix}"
        self.work.run([our_tool("gputd-llc"), f"-mcpu={device}", module, "-o", program,
                       f"-filetype={'asm' if target.is_modelled else 'obj'}"])
        return program

    def program(self, source: str, device: str) -> Path:
        if (source, device) not in self.programs:
            target, module = target_of(device), self.work / f"{source}.bc"
            self.work.run([*clang_command(target.for_clang, self.options.device_library,
                                          [] if target.has("fp64") else ["-DNO_DOUBLES"]),
                           Path(__file__).with_name(f"{source}.cl"), "-o", module])
            self.programs[source, device] = self.compile(module, device)
        return self.programs[source, device]

    def run(self, source: str, kernel: str, device: str, workgroups: int, local_size: int,
            arguments: Sequence[str], settings: Sequence[str] = ()) -> Report:
        command = launch_command(self.program(source, device), kernel, [workgroups * local_size],
                                 [local_size], arguments, {})
        report: Report = json.loads(self.work.run(
            [*command, "--target", device, *(f"--set={setting}" for setting in settings),
             "--timing", "--json"]))
        return report

    def sustain(self, kernel: str, device: str, settings: Sequence[str] = (),
                local_size: int = 128) -> Report:
        """Fills the chip once with a kernel of rates.cl, and gives it rounds enough."""
        def run(workgroups: int, rounds: int) -> Report:
            return self.run("rates", kernel, device, workgroups, local_size,
                            ["zeros:4096", f"i32:{rounds}"], settings)

        empty = run(1, 0)
        workgroups = empty["units"] * empty["workgroups_per_unit"]
        first, second = run(workgroups, 0), run(workgroups, 1)
        each = max(second["cycles"] - first["cycles"], 100)
        return run(workgroups, max(math.ceil(SUSTAINED_CYCLES / each), 4))


def target_of(device: str) -> Target:
    return Target(query(Target(device), "processor"))


def per_second(report: Report, *kinds: str) -> float:
    """In thousands of millions."""
    rate: float = sum(report["operations"][kind] for kind in kinds) / report["seconds"] / 1e9
    return rate
