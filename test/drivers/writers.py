#!/usr/bin/env python3
"""Holds the assembly and object writers against llvm-mc and ld.lld, on test/mc/write_program.c's
awkward program, and runs its long branches."""

from __future__ import annotations

import harness
from applications import check_outputs
from harness import Workspace
from toolchain import BUILD, Command, Target, launch_command

WRITE_PROGRAM = BUILD / "test" / "bin" / "mc-write_program"


def check_target(target: Target) -> None:
    with Workspace("writers", target) as work:
        commands: dict[str, Command] = {
            suffix: [WRITE_PROGRAM, target.mcpu, target.mattr, work / f"ours{suffix}"]
            for suffix in (".o", ".s", ".hsaco")}
        check_outputs(work, target, commands)
        for suffix in (".o", ".hsaco"):
            work.run(launch_command(work / f"ours{suffix}", "far", [1], [1], [], {}),
                     commands[suffix])


def main() -> int:
    options = harness.parse_options(harness.argument_parser(__doc__, reads_corpus=False))
    failures = 0
    for target, failure in harness.run_all(check_target, options.targets, options.jobs):
        if failure:
            harness.print_failure(str(target), failure)
            failures += 1
    print(f"writers: {len(options.targets) - failures} of {len(options.targets)} targets pass")
    return int(failures > 0)


if __name__ == "__main__":
    harness.run_main(main)
