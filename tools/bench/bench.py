#!/usr/bin/env python3
"""Measures gputd beside LLVM 22, in one run. docs/testing.md says what each section measures."""

from __future__ import annotations

import argparse
import importlib
import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "test" / "drivers"))

import corpus  # noqa: E402
import harness  # noqa: E402
import plot  # noqa: E402
import workloads  # noqa: E402

# Each is the module NAME_section.py, whose run(options) prints it and returns its raw figures.
SECTIONS = ["compile", "process", "module", "threads", "quality", "mca", "simulator",
            "hip_launch", "growth", "inspect", "queries", "plugin", "scheduler", "shader",
            "spirv"]


def section_name(text: str) -> str:
    if text not in SECTIONS:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(SECTIONS)}")
    return text


def main() -> int:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("sections", nargs="*", type=section_name, metavar="SECTION",
                        help=f"any of {', '.join(SECTIONS)} (default: all)")
    corpus.add_suite_option(parser, workloads.SUITES)
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=3, metavar="N",
                        help="how often each timing is taken (default: 3)")
    parser.add_argument("--every", type=harness.positive_number, default=1, metavar="N",
                        help="only every Nth shader, in the section 'spirv'")
    parser.add_argument("--worst", type=int, default=10, metavar="N",
                        help="how many of the worst cases to list (default: 10)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every raw figure")
    parser.add_argument("--plot", type=Path, metavar="FILE",
                        help="draw the first target of the section 'compile' as SVG")
    options = harness.parse_options(parser)
    if options.plot and "compile" not in (options.sections or SECTIONS):
        parser.error("--plot needs the section 'compile'")
    figures = {name: importlib.import_module(f"{name}_section").run(options)
               for name in options.sections or SECTIONS}
    if options.json:
        options.json.write_text(json.dumps({"version": 1, **figures}, separators=(",", ":")) + "\n")
    if options.plot:
        options.plot.write_text(plot.draw(*next(iter(figures["compile"].items()))))
    return 0


if __name__ == "__main__":
    harness.run_main(main)
