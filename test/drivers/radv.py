#!/usr/bin/env python3
"""Compiles shaders with Mesa's RADV and ACO, for gfx1100.

Run as a program, this records the figures of the corpus in a JSON file, and prints its path.
"""

from __future__ import annotations

import argparse
import fcntl
import json
import re
import statistics
from typing import Any, Sequence

import harness
import mesa
import spirv_corpus
from corpus import write_whole
from spirv_corpus import Shader
from toolchain import BUILD, Command, Failure, run

PROGRAM = BUILD / "test/bin/drivers-vulkan-compile"
FAMILY = mesa.FAMILIES["gfx1100"]
RECORD = spirv_corpus.FOLDER / f"radv-{FAMILY}.json"
SECONDS = 120
# Any other failure is the set-up's. Our host reflects no descriptors for ray queries.
SHADERS_FAULT = "killed by signal|ran for over|create_pipeline|cannot reflect|the shader has too"
STATISTICS = {"wave_size": "Subgroup size", "instructions": "Instructions", "vgprs": "VGPRs",
              "sgprs": "SGPRs", "waves": "Subgroups per SIMD", "scratch": "Scratch size",
              "lds": "LDS size", "code_bytes": "Code size"}

Figures = dict[str, Any]  # The keys of STATISTICS and "ms", or "failure" alone.


def command(shader: Shader, rounds: int) -> Command:
    if not PROGRAM.exists():
        raise Failure(f"{PROGRAM} is not built; it needs libvulkan-dev and spirv-headers")
    return [*mesa.radv(FAMILY), PROGRAM, shader.path, str(shader.wave_size), str(rounds)]


def measure(shader: Shader, rounds: int) -> Figures:
    """The time is the median of the rounds. RADV crashes on most of what it cannot compile."""
    compiling = command(shader, rounds)
    try:
        report = run(compiling, timeout=SECONDS)
    except Failure as failure:
        if not re.search(SHADERS_FAULT, str(failure)):
            raise
        return {"failure": re.sub(r"^env:? |: ac_compute_device_uuid.*", "", str(failure))}
    lines = [line.split(": ") for line in report.splitlines()]
    values = dict(lines)
    figures: Figures = {key: int(values[name]) for key, name in STATISTICS.items()}
    # RADV counts a wave of 64 as two, and gives the scratch of a whole wave.
    figures["waves"] //= figures["wave_size"] // 32
    figures["scratch"] //= figures["wave_size"]
    figures["ms"] = statistics.median(float(value) for name, value in lines
                                      if name == "Milliseconds")
    return figures


def read_record() -> dict[str, Figures]:
    return dict(json.loads(RECORD.read_text())) if RECORD.exists() else {}


def recorded(shaders: Sequence[Shader], jobs: int) -> dict[str, Figures]:
    """Measures only those that the record lacks."""
    known = read_record()
    missing = [shader for shader in shaders if shader.name not in known]
    if missing:
        for shader, figures in harness.run_all(lambda shader: measure(shader, 1), missing, jobs):
            if isinstance(figures, Failure):
                raise figures
            known[shader.name] = figures
        with open(RECORD.with_name(f".{RECORD.name}.lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            write_whole(RECORD, json.dumps(read_record() | known, indent=1).encode())
    return {shader.name: known[shader.name] for shader in shaders}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    spirv_corpus.add_options(parser)
    parser.add_argument("-j", "--jobs", type=harness.positive_number, default=1)
    options = parser.parse_args()
    for suite in options.suite or spirv_corpus.SUITES:
        figures = recorded(spirv_corpus.chosen(suite, options.filter, options.every), options.jobs)
        compiled = sum("failure" not in each for each in figures.values())
        print(f"{suite}: RADV compiles {compiled} of {len(figures)} shaders", flush=True)
    print(RECORD)
    return 0


if __name__ == "__main__":
    harness.run_main(main)
