"""One dispatch of a compute shader that binds only buffers, on lavapipe and in the simulator."""

from __future__ import annotations

import argparse
import marshal
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

import khronos_shaders
import mesa
from corpus import CACHE, digest, write_whole
from harness import Workspace
from toolchain import BUILD, Command, Failure, Target, our_tool, run, shell_line

HOST = BUILD / "test/bin/drivers-vulkan-run"
HOST_SECONDS = 20  # Of CPU time. Some tests of subgroups take lavapipe minutes to compile.

# By SET.BINDING or SET.BINDING[ELEMENT], or by @OFFSET if its address is a push constant.
Buffers = dict[str, bytes]


@dataclass(frozen=True)
class Dispatch:
    module: Path
    groups: tuple[int, ...]
    buffers: Buffers
    push: bytes = b""
    constants: dict[int, int | float] = field(default_factory=dict)  # A float has 32 bits.


@dataclass(frozen=True)
class Tools:
    """Debian 12's own, or newer ones that are downloaded."""
    are_installed: bool = False

    def program(self, name: str) -> Command:
        if self.are_installed:
            return [name.replace("glslang", "glslangValidator")]
        return list(khronos_shaders.tool(name))

    def lavapipe(self) -> Command:
        if not self.are_installed:
            return mesa.lavapipe()
        manifest = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
        if not manifest:
            raise Failure("lavapipe is missing; install mesa-vulkan-drivers")
        return mesa.prefix({"VK_ICD_FILENAMES": str(manifest), "MESA_SHADER_CACHE_DISABLE": "true"})

    def translate(self, source: str, work: Workspace, name: str = "shader") -> Path:
        (work / f"{name}.comp").write_text(source)
        work.run([*self.program("glslang"), "-V", "--target-env", "vulkan1.2",
                  work / f"{name}.comp", "-o", work / f"{name}.spv"])
        return work / f"{name}.spv"

    def optimise(self, module: Path, work: Workspace) -> Path:
        output = module.with_suffix(".opt.spv")
        work.run([*self.program("spirv-opt"), "-O", module, "-o", output])
        return output


def add_tools_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--installed", dest="tools", action="store_const", const=Tools(True),
                        default=Tools(), help="download nothing: use Debian 12's glslang and Mesa")


def input_file(work: Workspace, name: str, data: bytes) -> Path:
    (work / f"{name}.in").write_bytes(data)
    return work / f"{name}.in"


def bits_of(value: int | float) -> int:
    if isinstance(value, float):
        return int.from_bytes(struct.pack("<f", value), "little")
    return value % (1 << 64)


def host_command(dispatch: Dispatch, work: Workspace) -> Command:
    command: Command = [HOST, dispatch.module, "--groups", ",".join(map(str, dispatch.groups)),
                        "--push", input_file(work, "push", dispatch.push)]
    for number, value in dispatch.constants.items():
        command += ["--spec", f"{number}={bits_of(value)}"]
    for name, data in dispatch.buffers.items():
        place = name.replace("[", ".").strip("@]")
        command += ["--address" if name[0] == "@" else "--bind",
                    f"{place}=file={input_file(work, name, data)},save={work / name}.lavapipe"]
    return command


def on_lavapipe(dispatch: Dispatch, work: Workspace, environment: Command) -> Buffers:
    """The buffers afterwards. They are cached, and so is a crash of lavapipe's."""
    if not HOST.exists():
        raise FileNotFoundError(f"{HOST} is not built; it needs libvulkan-dev and spirv-headers")
    recipe = repr((dispatch.groups, dispatch.push, dispatch.constants, list(dispatch.buffers)))
    path = CACHE / "lavapipe" / digest(shell_line(environment), dispatch.module.read_bytes(),
                                       recipe, *dispatch.buffers.values())
    command = ["prlimit", f"--cpu={HOST_SECONDS}", *environment, *host_command(dispatch, work)]
    if not path.exists():
        try:
            run(command)
            outputs = {name: (work / f"{name}.lavapipe").read_bytes() for name in dispatch.buffers}
            result: Buffers | str = {name: data for name, data in outputs.items()
                                     if data != dispatch.buffers[name]}
        except Failure as failure:
            if "killed by signal" not in str(failure):
                raise
            result = str(failure)
        write_whole(path, zlib.compress(marshal.dumps(result), 1))
    result = marshal.loads(zlib.decompress(path.read_bytes()))
    if isinstance(result, str):
        raise Failure(result, command)
    return dispatch.buffers | result


def pushed_values(dispatch: Dispatch, work: Workspace) -> list[tuple[str, str]]:
    """Each --push, with the name of its buffer if it is an address."""
    values, start = [], 0
    for offset in sorted(int(name[1:]) for name in dispatch.buffers if name[0] == "@"):
        values += [("", f"bytes:{dispatch.push[start:offset].hex()}")] * (offset > start)
        name = f"@{offset}"
        values.append((name, f"file:{input_file(work, name, dispatch.buffers[name])}"))
        start = offset + 8
    return values + [("", f"bytes:{dispatch.push[start:].hex()}")] * (len(dispatch.push) > start)


class Simulation:
    """A dispatch as gputd compiles and runs it. `label` tells its files from others'."""

    def __init__(self, dispatch: Dispatch, target: Target, work: Workspace, label: str = "gputd",
                 options: Sequence[str] = ()):
        self.program = work / f"{label}{target.program_suffix}"
        self.compilation: Command = [
            our_tool("gputd"), "compile", *target.flags, "--verify", *options,
            f"-filetype={'asm' if target.is_modelled else 'obj'}", dispatch.module,
            "-o", self.program, *(f"--spec={key}={value}"
                                  for key, value in dispatch.constants.items())]
        self.outputs = {name: work / f"{name}.{label}" for name in dispatch.buffers}
        self.launch: Command = [our_tool("gputd"), "run", self.program, "--threads=1",
                                "--groups", ",".join(map(str, dispatch.groups))]
        for index, (name, value) in enumerate(pushed_values(dispatch, work)):
            self.launch += ["--push", value]
            self.launch += ["--save", f"push.{index}:{self.outputs[name]}"] if name else []
        for name, data in dispatch.buffers.items():
            if name[0] != "@":
                self.launch += ["--bind", f"{name}=file:{input_file(work, name, data)}",
                                "--save", f"{name}:{self.outputs[name]}"]

    def failure(self, message: str) -> Failure:
        return Failure(message, self.compilation, self.launch)

    def run(self, *options: str) -> Buffers:
        run(self.compilation)
        try:
            run([*self.launch, *options])
        except Failure as failure:
            raise self.failure(str(failure)) from None
        return {name: path.read_bytes() for name, path in self.outputs.items()}


def first_difference(ours: Buffers, theirs: Buffers) -> str | None:
    for name, data in theirs.items():
        if ours[name] != data:
            at = next(n for n, pair in enumerate(zip(ours[name], data)) if pair[0] != pair[1]) & ~3
            our, their = (int.from_bytes(each[at:at + 4], "little") for each in (ours[name], data))
            return f"word {at // 4} of {name} is {our:#x}, not {their:#x}"
    return None
