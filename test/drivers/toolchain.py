"""The programs that the drivers run: Clang, both compilers, and LLVM's object tools."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Mapping, Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUTD_BUILD_DIR", ROOT / "build"))
LLVM_BIN = Path(os.environ.get("GPUTD_LLVM_BIN", "/usr/lib/llvm-22/bin"))
PLUGIN = BUILD / "lib" / "gputd-llvm.so"
TRIPLE = "amdgcn-amd-amdhsa"
TRIPLES = {"amdgcn": TRIPLE, "r600": "r600--", "nvptx": "nvptx64--nvidiacl"}
TIMEOUT_SECONDS = 300

# The modelled processors that have what an AMD feature stands for, and each kind of atomic.
FERMI_ON = r"sm_([2-9]\d|\d{3})\w?"
EVERGREEN_ON = r"(?!r[sv]?[678]\d\d|sm_|gen|xe).*"
MODELLED_FEATURES = {
    "image-insts": ".*",
    "extended-image-insts": ".*",
    "flat-address-space": FERMI_ON,
    "global-atomics": rf"{EVERGREEN_ON}|(gen|xe).*|sm_1[123]|{FERMI_ON}",
    "local-atomics": rf"{EVERGREEN_ON}|(gen|xe).*|sm_1[23]|{FERMI_ON}",
    "wide-global-atomics": rf"(gen9|gen1|xe).*|sm_1[23]|{FERMI_ON}",
    "wide-local-atomics": FERMI_ON,
}

Command = list[str | Path]


class Failure(Exception):
    """One thing that went wrong, in one line, and the commands that show it."""

    def __init__(self, message: str, *commands: Command):
        super().__init__(message)
        self.commands = list(commands)


def shell_line(command: Command) -> str:
    return shlex.join(map(str, command))


def run(command: Command, cwd: Path | None = None, timeout: int | None = TIMEOUT_SECONDS) -> str:
    """Returns the command's standard output, or fails with the line that best says why."""
    program = Path(command[0]).name
    try:
        result = subprocess.run(command, cwd=cwd, capture_output=True, text=True,
                                errors="replace", timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Failure(f"{program} ran for over {timeout} s", command) from None
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}", command) from None
    if result.returncode == 0:
        return result.stdout
    lines = result.stderr.strip().splitlines() or [f"status {result.returncode}"]
    reason = next((line for line in lines if re.search("error|^E:", line, re.I)), lines[0])
    if result.returncode < 0:
        reason = f"killed by signal {-result.returncode}: {reason}"
    raise Failure(reason if reason.startswith(program) else f"{program}: {reason}", command)


def llvm_tool(name: str) -> Path:
    return LLVM_BIN / name


def our_tool(name: str) -> Path:
    return BUILD / "bin" / name


@dataclass(frozen=True)
class Target:
    mcpu: str
    mattr: str = ""
    dialect: str = "amdgcn"  # Of the IR that it is given.

    def __str__(self) -> str:
        return self.mcpu + self.mattr.replace(",", "")

    @property
    def flags(self) -> list[str]:
        """As llc, llvm-mc and gputd-llc all take them."""
        return [f"-mcpu={self.mcpu}"] + ([f"-mattr={self.mattr}"] if self.mattr else [])

    @property
    def isa_version(self) -> str:
        """As the device library spells it: 1100 or 90a. A generic target gives its oldest chip."""
        if generic := re.fullmatch(r"gfx(\d+)(?:-(\d))?-generic", self.mcpu):
            return f"{generic[1]}{generic[2] or 0}0"
        if chip := re.fullmatch(r"gfx([0-9a-f]{3,4})", self.mcpu):
            return chip[1]
        raise Failure(f"'{self.mcpu}' is not a gfx processor name")

    @property
    def is_wave64(self) -> bool:
        return len(self.isa_version) == 3 or "+wavefrontsize64" in self.mattr

    @property
    def is_modelled(self) -> bool:
        return not self.mcpu.startswith("gfx")

    @property
    def for_clang(self) -> Target:
        """The chip whose IR and device library stand in for a modelled target's."""
        if self.dialect != "amdgcn":
            chip = "cayman" if self.mcpu == "cayman" else "cypress"
            return Target(chip if self.dialect == "r600" else "sm_61", dialect=self.dialect)
        return Target("gfx900") if self.is_modelled else self

    @property
    def program_suffix(self) -> str:
        return ".s" if self.is_modelled else ".o"

    def has(self, feature: str) -> bool:
        if feature in ("fp64", "fp32-denormals"):
            return query(self, "fp64-ratio" if feature == "fp64" else feature) not in ("none", "0")
        if self.is_modelled:
            return re.fullmatch(MODELLED_FEATURES.get(feature, ""),
                                query(self, "processor")) is not None
        if feature.endswith("-atomics") or feature in ("calls", "assembly"):
            return True
        return query(self, f"feature:{feature}") == "1"


class PtxTarget(Target):
    """An NVIDIA processor that gets PTX, and not a listing."""

    @property
    def capability(self) -> int:
        """As in its name: 86."""
        return int(query(self, "processor").removeprefix("sm_"))

    def has(self, feature: str) -> bool:
        """gfx8-insts stands for permuting lanes."""
        return feature == "gfx8-insts" or ("image" not in feature and super().has(feature))


@cache
def query(target: Target, key: str) -> str:
    return run([our_tool("gputd"), "query", target.mcpu, *target.flags[1:], key]).strip()


@cache
def debian_device_library() -> Path:
    files = run(["dpkg", "-L", "rocm-device-libs"]).split()
    return next(Path(name).parent for name in files if name.endswith("/ocml.bc"))


def device_library_flags(target: Target, library: Path | None, flush_denormals: bool,
                         language: str = "opencl") -> Command:
    """Clang links a current library by itself. Debian's predates what Clang 22 looks for."""
    if library:
        return [f"--rocm-device-lib-path={library}"]
    folder = debian_device_library()
    version = target.isa_version
    if not (folder / f"oclc_isa_version_{version}.bc").exists():
        version = "1030" if len(version) == 4 else "940"
    parts = [
        language, "ocml", "ockl",
        f"oclc_daz_opt_{'on' if flush_denormals else 'off'}",
        "oclc_unsafe_math_off", "oclc_finite_only_off", "oclc_correctly_rounded_sqrt_off",
        f"oclc_wavefrontsize64_{'on' if target.is_wave64 else 'off'}",
        "oclc_abi_version_500", f"oclc_isa_version_{version}",
    ]
    flags: Command = ["-nogpulib"]
    for part in parts:
        flags += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", folder / f"{part}.bc"]
    return flags


def clang_command(target: Target, library: Path | None, options: list[str],
                  stage: Sequence[str] = ("-c", "-emit-llvm")) -> Command:
    """OpenCL C to bitcode, lacking only the files. `options` may override the defaults."""
    clang: Command = [llvm_tool("clang"), "-x", "cl", "-cl-std=CL1.2", "-O2", "-w",
                      "-Wno-incompatible-pointer-types", "-Wno-parentheses",
                      "-target", TRIPLES[target.dialect]]
    if target.dialect != "amdgcn":
        assert library
        is_r600 = target.dialect == "r600"
        libclc = library / f"{f'{target.mcpu}-' * is_r600}{TRIPLES[target.dialect]}.bc"
        return [*clang, f"-m{'cpu' if is_r600 else 'arch'}={target.mcpu}", "-nogpulib",
                "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libclc, *options, *stage]
    return [
        *clang, f"-mcpu={target.mcpu}",
        *(["-mwavefrontsize64"] if "+wavefrontsize64" in target.mattr else []),
        "-mllvm", "-amdgpu-internalize-symbols",
        *device_library_flags(target, library, "-cl-denorms-are-zero" in options),
        *options, *stage,
    ]


COMPILERS = ("gputd", "llc")
SCHEDULER = "misched"  # llc, with the plugin's scheduler.
THROUGH_PLUGIN = [f"-fpass-plugin={PLUGIN}", "-Xclang=-mllvm", "-Xclang=-gputd-strict"]


def compile_command(compiler: str, target: Target, module: Path, output: Path,
                    verify: bool = True, level: str = "-O2") -> Command:
    """Bitcode to assembly, a code object or PTX, as the output's suffix says."""
    filetype = {".s": "asm", ".o": "obj", ".hsaco": "hsaco", ".ptx": "ptx"}[output.suffix]
    tool: Command = [llvm_tool("llc"), level]
    if compiler == "gputd":
        tool = [our_tool("gputd-llc"), level, *["--verify"] * verify]
    elif compiler == SCHEDULER:
        tool += ["-load", PLUGIN, "-misched=gputd", "-gputd-strict",
                 *["-verify-machineinstrs"] * verify]
    return [*tool, *target.flags, f"-filetype={filetype}", module, "-o", output]


def launch_command(program: Path, kernel: str, global_size: Sequence[int],
                   local_size: Sequence[int], arguments: Sequence[str],
                   saved: Mapping[int, Path], compiler: str = "gputd") -> Command:
    command: Command = [our_tool("gputd"), "run", program, "--kernel", kernel,
                        "--global", ",".join(map(str, global_size)),
                        "--local", ",".join(map(str, local_size))]
    if compiler != "gputd":
        command += ["--allow", "llvm-22-hazards"]
    for argument in arguments:
        command += ["--arg", argument]
    for index, path in saved.items():
        command += ["--save", f"{index}:{path}"]
    return command
