#!/usr/bin/env python3
"""Runs the corpus, random-kernel, stress and writer drivers whole. CI runs slices of them.

With --device-library, the drivers that use one run with that and with Debian's.
"""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

import harness

RANDOM_KERNELS = 10_000
CORPUS_DRIVERS = [["applications.py"], ["hip.py"], ["piglit.py"], ["differential.py"],
                  ["piglit.py", "--compiler=llc"], ["hip.py", "--compiler=llc"],
                  ["plugin.py"], ["piglit.py", "--compiler=misched"]]


def main() -> int:
    parser = harness.argument_parser(__doc__, default_targets=["all"])
    options = harness.parse_options(parser)
    if options.filter:
        parser.error("--filter is for a single driver")
    common = [f"--jobs={options.jobs}", *["--verbose"] * options.verbose,
              *(f"--mcpu={name}" for name in options.mcpu or options.default_targets)]
    libraries = [[], [f"--device-library={options.device_library}"]]
    runs = [["writers.py"], ["stress.py"],
            *([*driver, *library]
              for library in libraries[:2 if options.device_library else 1]
              for driver in CORPUS_DRIVERS),
            ["random_kernels.py", f"--seeds=0-{RANDOM_KERNELS - 1}"]]
    failed = []
    for driver, *arguments in runs:
        print(f"\n== {driver} {' '.join(arguments)} ==", flush=True)
        if subprocess.call([sys.executable, Path(__file__).with_name(driver), *arguments, *common]):
            failed.append(" ".join([driver, *arguments]))
    print(f"\n{len(runs) - len(failed)} of {len(runs)} runs pass")
    for run in failed:
        print(f"  FAILED: {run}")
    return int(bool(failed))


if __name__ == "__main__":
    harness.run_main(main)
