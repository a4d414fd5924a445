#!/usr/bin/env python3
"""Reproduces docs/experiments.md, from compiled kernels that run under the timing model."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "test" / "drivers"), str(ROOT / "tools" / "bench")]

import arithmetic  # noqa: E402
import figures  # noqa: E402
import harness  # noqa: E402
import latency  # noqa: E402
import slots  # noqa: E402
from laboratory import Laboratory  # noqa: E402

EXPERIMENTS = {
    "slots": slots.utilisation,
    "peaks": arithmetic.peaks,
    "gt200": arithmetic.dual_issue,
    "coalescing": latency.coalescing,
    "gen9": arithmetic.threads,
    "registers": latency.registers,
    "tahiti": arithmetic.fp64_ratio,
}


def main() -> int:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="EXPERIMENT",
                        help=f"any of {', '.join(EXPERIMENTS)} (default: all)")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="also draw each figure there")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every raw figure")
    options = harness.parse_options(parser)
    if unknown := set(options.names) - EXPERIMENTS.keys():
        parser.error(f"there is no experiment '{min(unknown)}'")
    found = []
    with harness.Workspace("experiments", *options.names) as work:
        lab = Laboratory(options, work)
        for name in options.names or EXPERIMENTS:
            for figure in EXPERIMENTS[name](lab):
                found.append(asdict(figure))
                print(figures.table(figure), flush=True)
                if options.plots:
                    options.plots.mkdir(parents=True, exist_ok=True)
                    (options.plots / f"{figure.name}.svg").write_text(figures.chart(figure))
    if options.json:
        options.json.write_text(json.dumps({"version": 1, "figures": found}, indent=1) + "\n")
    print("These figures come from a model, not from GPUs.")
    return 0


if __name__ == "__main__":
    harness.run_main(main)
