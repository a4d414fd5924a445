"""What the benchmark's sections share: their inputs, timing a process, and printing tables."""

from __future__ import annotations

import argparse
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterable, Sequence, TypeVar

import corpus
import harness
import modules
from toolchain import Command, Failure, Target, our_tool, run

Figures = TypeVar("Figures")
# Whom gputd's compile time is held against, and at which level.
PEERS = {"llc": "-O2", "llc-O0": "-O0"}
TIMED = ["gputd", *PEERS]


@dataclass(frozen=True)
class ProcessCost:
    seconds: list[float]
    cpu_seconds: list[float]  # With its children's. Other work on the machine disturbs it less.
    peak_megabytes: float

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def median_cpu(self) -> float:
        return statistics.median(self.cpu_seconds)


def process(command: Command, rounds: int) -> ProcessCost:
    lines = run([our_tool("bench-process"), str(rounds), *command]).splitlines()
    seconds, cpu_seconds, kilobytes = zip(*(map(float, line.split()) for line in lines))
    return ProcessCost(list(seconds), list(cpu_seconds), max(kilobytes) / 1024)


def application_modules(options: argparse.Namespace, target: Target) -> dict[str, Path]:
    """Every file's bitcode, less the kernels that the chip lacks the hardware for."""
    suites = [each for each in corpus.APPLICATIONS if each in (options.suite or [each])]
    found = {}
    for source, module in harness.run_all(
            lambda source: modules.load(source, target, options.device_library),
            corpus.sources(suites, options.filter), options.jobs):
        if isinstance(module, Failure):
            raise module
        if module.kernels:
            found[source.name] = module.path
    return found


def every_kernel(compare_file: Callable[[str, Path, Target], dict[str, Figures]],
                 options: argparse.Namespace, target: Target) -> dict[str, Figures]:
    """What `compare_file` finds in each application file, put together."""
    paths = application_modules(options, target)
    found: dict[str, Figures] = {}
    for _, result in harness.run_all(lambda name: compare_file(name, paths[name], target),
                                     list(paths), options.jobs):
        if isinstance(result, Failure):
            raise result
        found |= result
    return found


def spread(values: Iterable[float], digits: int = 1) -> str:
    """The median, and the range if there is one."""
    ordered = sorted(values)
    text = f"{statistics.median(ordered):.{digits}f}x"
    if len(ordered) == 1:
        return text
    return f"{text} ({ordered[0]:.{digits}f} to {ordered[-1]:.{digits}f})"


def heading(text: str) -> None:
    print(f"\n== {text} ==", flush=True)


def table(*rows: Sequence[object]) -> None:
    """The first column is aligned left, and the others right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    for first, *rest in cells:
        padded = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        print("  " + "  ".join(padded).rstrip())
    print(flush=True)
