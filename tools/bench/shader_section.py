"""The example shader compiler, from source to code in memory."""

from __future__ import annotations

import argparse
import re

import measure
import toolchain
from toolchain import ROOT, our_tool

SHADERS = sorted((ROOT / "docs" / "examples" / "shade").glob("*.shade"))
COLUMNS = ["instructions", "registers", "microseconds"]


def run(options: argparse.Namespace) -> object:
    measure.heading("a shader's latency, from source to code")
    figures = {}
    for target in options.targets:
        for shader in SHADERS:
            report = toolchain.run([our_tool("shade"), shader, target.mcpu])
            figures[f"{shader.stem} on {target.mcpu}"] = dict(
                zip(COLUMNS, map(int, re.findall(r"\d+", report))))
    measure.table(["", *COLUMNS], *([name, *row.values()] for name, row in figures.items()))
    return figures
