"""Reads the launches and expected values of piglit's OpenCL program tests."""

from __future__ import annotations

import re
from pathlib import Path

Section = list[tuple[str, str]]


def read_sections(path: Path) -> list[Section]:
    """The [config] section and then each [test], as key and value pairs."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        header = re.search(r"/\*!(.*?)!\*/", text, re.S)
        text = header[1] if header else ""
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    sections: list[Section] = []
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            sections.append([])
        elif line:
            key, _, value = line.partition(":")
            sections[-1].append((key.strip(), value.strip()))
    return sections


def read_config(path: Path) -> dict[str, str]:
    return dict(read_sections(path)[0])
