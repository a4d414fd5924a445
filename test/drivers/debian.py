"""Gets packages from any suite of Debian, with lists of its own, so the system's stay as they are.

What it unpacks is cached beside the corpus. Several processes may share the cache.
"""

from __future__ import annotations

import fcntl
import sys
import tempfile
from pathlib import Path
from typing import Callable

from corpus import CACHE
from toolchain import Command, Failure, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LIBRARY_FOLDER = "usr/lib/x86_64-linux-gnu"
LLVM_SOURCE = "llvm-toolchain-19"  # The newest whose source Debian 12 has.


def mirror() -> str:
    """The one that the system's own sources name."""
    found = run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]).split()
    if not found:
        raise Failure("apt knows no mirror of Debian; run apt-get update")
    return found[0]


def private_apt(suite: str, state: Path) -> Command:
    """An apt-get that knows only `suite`, and keeps its lists in `state`."""
    for folder in ("lists/partial", "cache/archives/partial", "parts"):
        (state / folder).mkdir(parents=True)
    source = f"[signed-by={KEYRING}] {mirror()} {suite} main"
    (state / "sources.list").write_text(f"deb {source}\ndeb-src {source}\n")
    (state / "status").touch()
    places = {"Etc::sourcelist": "sources.list", "Etc::sourceparts": "parts", "Cache": "cache",
              "State::lists": "lists", "State::status": "status"}
    apt: Command = ["apt-get", "-qq", *(f"-oDir::{key}={state / name}"
                                        for key, name in places.items())]
    run([*apt, "update"])
    return apt


def cached_folder(name: str, fill: Callable[[Path], Path]) -> Path:
    """On first use, `fill` gets an empty folder, and returns the part of it to keep."""
    folder = CACHE / "packages" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f".{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Downloading {name}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                fill(Path(scratch)).rename(folder)
    return folder


def source_folder(suite: str, package: str, *patterns: str) -> Path:
    """What the patterns match in a source package, by paths from the top of its upstream tree."""
    def fill(scratch: Path) -> Path:
        run([*private_apt(suite, scratch / "apt"), "source", "--download-only", package],
            cwd=scratch)
        tree = scratch / "tree"
        tree.mkdir()
        run(["tar", "-xf", next(scratch.glob("*.orig.tar.*z")), "--strip-components=1",
             "--wildcards", "--no-wildcards-match-slash",
             *(f"*/{pattern}" for pattern in patterns)], cwd=tree, timeout=None)
        return tree

    return cached_folder(f"{package}-source", fill)


def unpack(scratch: Path, suite: str, packages: tuple[str, ...]) -> Path:
    run([*private_apt(suite, scratch / "apt"), "download", *packages], cwd=scratch, timeout=None)
    for archive in sorted(scratch.glob("*.deb")):
        run(["dpkg-deb", "--extract", archive, scratch / "tree"], timeout=None)
    return scratch / "tree"


def files(name: str, suite: str, *packages: str) -> Path:
    """One root with all the files of the packages, without those that they depend on."""
    return cached_folder(name, lambda scratch: unpack(scratch, suite, packages))


def loader(suite: str, *folders: Path) -> Command:
    """What runs a program on that suite's C and C++ libraries, and on those in the folders."""
    glibc = files(f"glibc-{suite}", suite, "libc6", "libstdc++6", "libgcc-s1") / LIBRARY_FOLDER
    return [glibc / "ld-linux-x86-64.so.2", "--library-path", ":".join(map(str, [glibc, *folders]))]


def headers(name: str, suite: str, *packages: str) -> Path:
    """One folder with all that the packages put in /usr/include."""
    return cached_folder(name, lambda scratch: unpack(scratch, suite, packages) / "usr" / "include")


def llvm_tests() -> Path:
    """LLVM's own tests of its AMDGPU back end: the folder that holds CodeGen and MC."""
    tree = source_folder("bookworm", LLVM_SOURCE, "llvm/test/CodeGen/AMDGPU", "llvm/test/MC/AMDGPU",
                         "llvm/test/MC/Disassembler/AMDGPU")
    return tree / "llvm" / "test"
