#!/usr/bin/env python3
"""Prints the public API, a declaration a line, or checks it against a record of that output."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator

INCLUDE = Path(__file__).resolve().parents[2] / "include"
Node = dict[str, Any]


def output_of(*command: str | Path, given: str = "") -> str:
    return subprocess.check_output(command, input=given, text=True)


def parse(headers: list[Path]) -> list[Node]:
    llvm = output_of("llvm-config-22", "--includedir").strip()
    source = "".join(f'#include "{header}"\n' for header in headers)
    tree = output_of("clang-22", "-x", "c", "-fsyntax-only", "-Xclang", "-ast-dump=json",
                     f"-I{INCLUDE}", f"-I{llvm}", "-", given=source)
    return list(json.loads(tree)["inner"])


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


def written_value(node: Node) -> int | None:
    if node.get("kind") == "ConstantExpr":
        return int(node["value"])
    values = map(written_value, node.get("inner", []))
    return next((value for value in values if value is not None), None)


def declarations(node: Node) -> Iterator[str]:
    name = node.get("name", "")
    if node["kind"] == "EnumDecl":
        value = -1
        for constant in children(node, "EnumConstantDecl"):
            written = written_value(constant)
            value = value + 1 if written is None else written
            yield f"{constant['name']} = {value}"
    elif node["kind"] == "RecordDecl":
        for place, field in enumerate(children(node, "FieldDecl")):
            yield f"{name}.{field.get('name')}: member {place}, {field['type']['qualType']}"
    elif node["kind"] == "TypedefDecl":
        yield f"{name} is {node['type']['qualType']}"
    elif node["kind"] in ("FunctionDecl", "VarDecl"):
        yield f"{name}: {node['type']['qualType']}"


def public_api() -> set[str]:
    nodes = parse(sorted(INCLUDE.glob("gputd/*.h")))
    return {line for node in nodes for line in declarations(node)
            if line.lower().startswith("gputd_")}


def export_problems(folder: Path) -> list[str]:
    """gputd::llvm is static only, since its user chooses the LLVM."""
    headers = sorted(set(INCLUDE.glob("gputd/*.h")) - {INCLUDE / "gputd" / "llvm.h"})
    declared = {node["name"] for node in parse(headers) if node["kind"] == "FunctionDecl"
                and node["name"].startswith("gputd_") and node.get("storageClass") != "static"}
    exported = [name for library in folder.glob("libgputd-*.so") for name in output_of(
        "nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()]
    return [*(f"not exported: {name}" for name in declared - set(exported)),
            *(f"exported but not public: {name}" for name in set(exported) - declared),
            *(f"exported twice: {name}" for name in declared if exported.count(name) > 1)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", type=Path, metavar="RECORD",
                        help="fail if a recorded declaration has changed or gone")
    parser.add_argument("--libraries", type=Path, metavar="FOLDER",
                        help="with --check, also hold its shared libraries to the headers")
    options = parser.parse_args()
    api = public_api()
    if not options.check:
        print(*sorted(api), sep="\n")
        return 0
    recorded = set(options.check.read_text().splitlines())
    problems = [f"broken: {line}" for line in recorded - api]
    if options.libraries:
        problems += export_problems(options.libraries)
    for line in sorted(problems) + sorted(f"not recorded yet: {line}" for line in api - recorded):
        print(line)
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
