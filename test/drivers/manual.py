"""The intrinsics that the manual lists. As a program, it prints amdgcn's, one on each line."""

from __future__ import annotations

import re

from toolchain import ROOT


def expand(pattern: str) -> list[str]:
    """Braces hold alternatives, as in a shell."""
    braces = re.search(r"{([^{}]*)}", pattern)
    if not braces:
        return [pattern]
    return [name for choice in braces[1].split(",")
            for name in expand(pattern[:braces.start()] + choice + pattern[braces.end():])]


def listed(section: str) -> set[str]:
    rows = re.sub(r"\([^()]*\)", "", "".join(re.findall(r"^\|.*", section, re.M)))
    return {name for pattern in re.findall(r"`(.*?)`", rows) for name in expand(pattern)}


def sections() -> list[str]:
    """That of LLVM's general intrinsics, and that of amdgcn's."""
    page = (ROOT / "docs/llvm-input.md").read_text()
    return page.split("## Intrinsics")[1].split("\n###")[0].split("These follow")


def amdgcn_names() -> list[str]:
    return sorted(listed(sections()[1]))


if __name__ == "__main__":
    print(*amdgcn_names(), sep="\n")
