#!/usr/bin/env python3
"""Writes the manual's reference tables, from td/ as the `gputd` on PATH has it.

usage: tools/reference.py > docs/reference.md
"""

import json
import subprocess
from collections.abc import Iterable

PROCESSOR_KEYS = ["name", "architecture", "level", "wave-size", "max-waves-per-simd",
                  "reg-file-bytes-per-simd", "lds-bytes-per-unit", "fp64-ratio"]
LONG_SECTIONS = ("| Features ", "| Timing ")
INTRODUCTION = """\
# Reference

`tools/reference.py` writes this page from `td/`. `gputd export --format markdown` has every value
of every processor and product, with its source, and `gputd query --keys` adds the keys of timings
and features."""


def gputd(*arguments: str) -> str:
    return subprocess.check_output(["gputd", *arguments], text=True)


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|")


def print_heading(title: str, columns: list[str]) -> None:
    print(f"\n## {title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")


def main() -> None:
    database = json.loads(gputd("export", "--format", "json"))
    print(INTRODUCTION)
    print_heading("Processors", [f"`{key}`" for key in PROCESSOR_KEYS])
    for target in database["targets"]:
        if target["values"]["kind"] != "product":
            print_row(("~" if key in target["estimates"] else "") + str(target["values"][key])
                      for key in PROCESSOR_KEYS)
    print("\n`~` marks an estimate.")

    print("\n## Keys\n")
    keys = gputd("export", "--format", "markdown").split("## Keys\n\n")[1].split("\n\n")[0]
    print("\n".join(row for row in keys.splitlines() if not row.startswith(LONG_SECTIONS)))


if __name__ == "__main__":
    main()
