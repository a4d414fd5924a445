"""Launches on generated inputs under the timing model, and llvm-mca on what they executed."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, Iterable

from toolchain import TRIPLE, Failure, Target, llvm_tool, run
from workloads import Launch

Report = dict[str, Any]  # What gputd run --timing --json writes.
HOT_SHARE = 0.9


def timed_run(program: Path, kernel: str, launch: Launch, *options: str,
              slowness: int = 1) -> Report:
    report: Report = json.loads(run([*launch.command(program, kernel, slowness), "--timing",
                                     "--json", *options]))
    return report


def writes_memory(report: Report) -> bool:
    return any(site.get("transactions") and re.match(r"\w+_(store|atomic)", site["text"])
               for site in report["listing"])


def choose_launch(program: Path, kernel: str,
                  launches: Iterable[Launch]) -> tuple[Launch, Report] | None:
    """The first with which the kernel writes something, or else the longest that ends."""
    ended = []
    for launch in launches:
        try:
            ended.append((launch, timed_run(program, kernel, launch)))
        except Failure:
            continue
        if writes_memory(ended[-1][1]):
            return ended[-1]
    return max(ended, key=lambda each: int(each[1]["instructions"])) if ended else None


def is_branch(site: Report) -> bool:
    return bool(re.match(r"s_c?branch|s_s\w+pc_", site["text"]))


def mca_cycles(blocks: list[list[Report]], target: Target, scratch: Path) -> list[int]:
    """For one pass through each block."""
    scratch.write_text("".join(
        "# LLVM-MCA-BEGIN\n" + "".join(site["text"] + "\n" for site in block) + "# LLVM-MCA-END\n"
        for block in blocks))
    output = run([llvm_tool("llvm-mca"), f"-mtriple={TRIPLE}", *target.flags, "-iterations=1",
                  "-all-views=false", "-summary-view", scratch])
    return [int(cycles) for cycles in re.findall(r"Total Cycles: +(\d+)", output)]


def blocks_of(listing: list[Report]) -> list[list[Report]]:
    blocks: list[list[Report]] = []
    for site in listing:
        if not blocks or is_branch(blocks[-1][-1]) or blocks[-1][-1]["issues"] != site["issues"]:
            blocks.append([])
        blocks[-1].append(site)
    return blocks


def weight(block: list[Report]) -> int:
    return sum(site["issues"] for site in block)


def second_opinion(report: Report, target: Target, scratch: Path) -> float | None:
    """Each hot block's cycles in llvm-mca times its executions, scaled up to the whole run. None
    where llvm-mca has no model of an instruction."""
    blocks = sorted(blocks_of(report["listing"]), key=weight, reverse=True)
    total, covered, hot = sum(map(weight, blocks)), 0, []
    while covered < HOT_SHARE * total:
        hot.append(blocks.pop(0))
        covered += weight(hot[-1])
    try:
        cycles = mca_cycles(hot, target, scratch)
    except Failure:
        return None
    executed: int = sum(each * block[0]["issues"] for each, block in zip(cycles, hot))
    return executed * total / covered
