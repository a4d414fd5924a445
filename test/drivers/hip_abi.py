#!/usr/bin/env python3
"""Holds what the stand-in for HIP declares and exports against HIP's own headers and libraries.

Each fact is a C constant, which Clang works out with either set of headers. What a release's
headers lack is left out, and counted.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

import debian
import harness
from toolchain import BUILD, ROOT, Command, Failure, Target, llvm_tool, run

MAJOR_VERSIONS = {"system": 5, "trixie": 5, "sid": 6}
# What HIP 5 calls the one form that it has, and HIP 6 hides behind macros.
REAL_HEADERS = """#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR == 5
#define hipDeviceProp_tR0000 hipDeviceProp_t
#else
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#undef hipChooseDevice
#endif
"""

Facts = dict[str, str]  # By name, a C definition of the variable FACT.


@dataclass(frozen=True)
class Headers:
    text: str
    flags: Command

    def clang(self, source: str, *options: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([llvm_tool("clang"), "-x", "c", "-w", "-ferror-limit=0", *self.flags,
                               *options, "-"], input=f"{self.text}\n#line 1\n{source}",
                              capture_output=True, text=True)

    def evaluate(self, facts: Facts) -> dict[str, str]:
        """The values of those that compile."""
        lines = [fact.replace("FACT", f"fact{n}") for n, fact in enumerate(facts.values())]
        errors = self.clang("\n".join(lines), "-fsyntax-only").stderr
        for line in re.findall(r"^<stdin>:(\d+):\d+: error", errors, re.M):
            lines[int(line) - 1] = ""
        result = self.clang("\n".join(lines), "-S", "-emit-llvm", "-o", "-")
        if result.returncode:
            raise Failure(f"the headers do not compile: {result.stderr.splitlines()[0]}")
        names = list(facts)
        return {names[int(n)]: value for n, value in
                re.findall(r"^@fact(\d+) = .*?global (.*), align", result.stdout, re.M)}


def number(expression: str) -> str:
    return f"long FACT = (long)({expression});"


def field_facts(name: str, record: Any, path: str = "") -> Iterator[tuple[str, str]]:
    inner = None  # A struct or union without a name, which the next field may have as its type.
    for member in record.get("inner", []):
        if member["kind"] == "RecordDecl":
            inner = member
        if member["kind"] != "FieldDecl":
            continue
        field = path + member.get("name", "")
        if inner and re.search("unnamed|anonymous", member["type"]["qualType"]):
            yield from field_facts(name, inner, field + "." * ("name" in member))
        elif member.get("isBitfield"):
            yield f"{name}.{field}", f"{name} FACT = {{.{field} = 1}};"
        else:
            value = f"(({name} *)0)->{field}"
            yield f"{name}.{field}", (f"long FACT[] = {{__builtin_offsetof({name}, {field}), "
                                      f"sizeof {value}, __builtin_classify_type({value})}};")


def type_facts(ours: Headers) -> Facts:
    macros = ours.clang("", "-E", "-dM").stdout
    facts = {name: number(name) for name in re.findall(r"^#define (hip\w+) ", macros, re.M)}
    tree = json.loads(ours.clang("", "-fsyntax-only", "-Xclang", "-ast-dump=json").stdout)
    for node in tree["inner"]:
        name = node.get("name", "")
        if node["kind"] == "EnumDecl":
            facts.update({each["name"]: number(each["name"]) for each in node["inner"]
                          if each["kind"] == "EnumConstantDecl"})
        elif node["kind"] == "TypedefDecl" and re.match("hip|HIP|dim3", name):
            facts[f"sizeof({name})"] = number(f"sizeof({name})")
        elif node["kind"] == "RecordDecl" and re.match("hip|HIP|dim3|texture|surface", name):
            facts.update(field_facts(name, node))
    return facts


def signature_facts(folder: Path) -> Facts:
    """Each is 1 if the function has the type that its row gives it."""
    facts = {}
    for table in sorted(folder.glob("*.def")):
        for kind, row in re.findall(r"^([A-Z_]+)\((.*?)\)$", table.read_text(), re.M | re.S):
            name, _, *rest = (" ".join(part.split()) for part in row.split(","))
            types = {"FUNCTION": ["hipError_t", *rest], "NULLARY": ["hipError_t", "void"],
                     "ALIAS": ["hipError_t", *rest[1:]], "BY_HAND": rest,
                     "ON_THREAD_STREAM": ["hipError_t", *rest[1:]]}.get(kind)
            if types:
                facts[f"{name}()"] = number(f"__builtin_types_compatible_p(__typeof__({name}), "
                                            f"{types[0]}({', '.join(types[1:])}))")
    return facts


def exports(library: Path) -> dict[str, str]:
    """The version of each symbol, and the library's own name."""
    listing = run([llvm_tool("llvm-readelf"), "--dynamic", "--dyn-syms", library])
    return dict([*re.findall(r"\((SONAME)\).*\[(.*)\]", listing),
                 *re.findall(r" \d+ (\w+)@@(\S+)$", listing, re.M)])


def compare(tally: harness.Tally, names: list[str], ours: dict[str, str],
            real: dict[str, str]) -> None:
    for name in names:
        if name not in real:
            tally.add(name, "this release does not declare it")
        elif ours.get(name) != real[name]:
            tally.add(name, Failure(f"ours is {ours.get(name)}, and HIP's {real[name]}"))
        else:
            tally.add(name, None)


def check_release(release: str, options: argparse.Namespace) -> bool:
    major = MAJOR_VERSIONS[release]
    root = Path("/") if release == "system" else debian.files(
        f"hip-{release}", release, "libamdhip64-dev", f"libamdhip64-{major}")
    folder = options.sources / "runtime" / "hip" / "abi"
    ours = Headers("".join(f'#include "{header}"\n' for header in sorted(folder.glob("*.h"))),
                   [f"-I{options.sources}", f"-DHIP_MAJOR={major}"])
    real = Headers(REAL_HEADERS, [f"-I{root}/usr/include", "-D__HIP_PLATFORM_AMD__"])
    tally = harness.Tally("hip_abi", Target(release), f"libamdhip64.so.{major}", options.verbose)

    types, signatures = type_facts(ours), signature_facts(folder)
    expected = ours.evaluate(types) | dict.fromkeys(signatures, "i64 1")
    found = real.evaluate(types | signatures)
    compare(tally, list(expected), expected, found)
    if options.verbose:
        print("Not declared:", *(name for name in expected if name not in found))

    name = f"libamdhip64.so.{major}"
    real_exports = exports(next(root.glob(f"usr/lib/*/{name}")))
    compare(tally, list(real_exports), exports(next(BUILD.glob(f"lib*/**/gputd/{name}"))),
            real_exports)
    return tally.report("facts")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", action="append", choices=MAJOR_VERSIONS,
                        help="the installed HIP 5, or a suite of Debian (default: each)")
    parser.add_argument("--sources", type=Path, default=ROOT / "lib", metavar="DIR",
                        help="a changed copy of lib/")
    parser.add_argument("--jobs", "--mcpu", help=argparse.SUPPRESS)  # The sweep gives all these.
    parser.add_argument("-v", "--verbose", action="store_true")
    options = parser.parse_args()
    return int(not all([check_release(release, options)
                        for release in options.release or MAJOR_VERSIONS]))


if __name__ == "__main__":
    harness.run_main(main)
