"""Random kernels in batches, each with its module and the host's results. Both are cached."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import corpus
from generators import random_c
from generators import random_calls
from generators import random_ir
from generators.random_shape import WORKGROUPS, Shape, input_bytes
from toolchain import TRIPLE, Command, Failure, llvm_tool, run

BATCH = 40
HERE = Path(__file__).parent
C_FLAGS: Command = ["-w", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno", "-ffp-contract=off",
                    "-include", HERE / "host/random_prelude.h"]
# What Clang optimises for. Its attributes are then removed, so that any target can take the IR.
CLANG_PROCESSORS = ["gfx900", "gfx1100", "gfx700"]
# Each batch takes the next. Without passes, gputd itself must turn the variables into phis.
OPTIMISE, PROMOTE, NO_PASSES = "default<O2>", "mem2reg,dce", "verify"
RECIPES = [("c", OPTIMISE), ("ir", PROMOTE), ("ir", OPTIMISE), ("ir", PROMOTE),
           ("ir", NO_PASSES), ("ir", PROMOTE), ("c", PROMOTE), ("ir", PROMOTE),
           ("ir", OPTIMISE), ("ir", PROMOTE), ("ir", NO_PASSES), ("ir", PROMOTE), ("ir", PROMOTE)]


@dataclass(frozen=True)
class Batch:
    shapes: list[Shape]

    @property
    def number(self) -> int:
        return self.shapes[0].seed // BATCH

    @property
    def name(self) -> str:
        return f"{self.shapes[0].seed}-{self.shapes[-1].seed}"

    @property
    def recipe(self) -> tuple[str, str]:
        return RECIPES[self.number % len(RECIPES)]


@cache
def cache_folder() -> Path:
    """Named after the generators' text, so that changing them starts afresh."""
    files = sorted([*HERE.glob("random_*.py"), *HERE.glob("host/*")])
    folder = corpus.CACHE / "random" / corpus.digest(corpus.llvm_version(),
                                                     *map(Path.read_bytes, files))[:8]
    runner = HERE / "host/run_kernels.c"
    corpus.make(folder / "run_kernels", runner, lambda output: [
        llvm_tool("clang"), "-O1", "-rdynamic", runner, "-o", output])
    if not (folder / "input").exists():
        (folder / "input").write_bytes(input_bytes())
    return folder


def assemble(folder: Path, passes: str) -> None:
    # LLVM 22 makes invalid casts when it turns an array that holds odd widths into a vector.
    try:
        run([llvm_tool("opt"), f"-passes={passes}", "-disable-promote-alloca-to-vector",
             folder / "module.ll", "-o", folder / "module.bc"])
    except Failure as failure:
        if passes == NO_PASSES or "killed by signal" not in str(failure):
            raise
        print("LLVM's optimiser crashes on a batch, which is taken unoptimised")
        assemble(folder, NO_PASSES)


def write_from_c(batch: Batch, passes: str, folder: Path) -> Command:
    """Writes module.bc, and returns Clang's arguments for the same code on the host."""
    source = folder / "source.cl"
    source.write_text(random_c.source(batch.shapes))
    text = run([llvm_tool("clang"), "-cl-std=CL1.2", "-cl-no-stdinc", "-O2", *C_FLAGS,
                "-cl-fp32-correctly-rounded-divide-sqrt", "-target", TRIPLE, "-nogpulib",
                "-Xclang", "-fdenormal-fp-math-f32=ieee",
                *["-Xclang", "-disable-llvm-passes"] * (passes != OPTIMISE),
                f"-mcpu={CLANG_PROCESSORS[batch.number % len(CLANG_PROCESSORS)]}",
                "-mllvm", "-amdgpu-internalize-symbols", "-S", "-emit-llvm", source, "-o", "-"])
    (folder / "module.ll").write_text(re.sub(r'"target-(cpu|features)"="[^"]*"', "", text))
    assemble(folder, NO_PASSES if passes == OPTIMISE else f"globaldce,{passes}")
    return [*C_FLAGS, "-x", "c", source]


def write_for_host(text: str, folder: Path) -> Command:
    """Vectors become scalars, since LLVM 22's x86 back end gets some wrong even at -O0.

    It makes -1 of the last element of an fshl of <5 x i32> whose amount there is a constant 0.
    """
    path = folder / "host.ll"
    path.write_text(text)
    run([llvm_tool("opt"), "-passes=scalarizer", "-S", path, "-o", path])
    return ["-w", path]


def write_from_ir(batch: Batch, passes: str, folder: Path) -> Command:
    text = random_calls.source(batch.shapes)
    (folder / "module.ll").write_text(text)
    assemble(folder, passes)
    return write_for_host(random_ir.for_the_host(text), folder)


def run_on_host(batch: Batch, folder: Path, clang_arguments: Command) -> bytes:
    run([llvm_tool("clang"), "-O0", "-shared", "-fPIC", *clang_arguments, "-lm",
         "-o", folder / "host.so"])
    command: Command = [cache_folder() / "run_kernels", folder / "host.so",
                        cache_folder() / "input"]
    for shape in batch.shapes:
        command += map(str, [shape.name, WORKGROUPS, shape.local_size, *shape.arguments,
                             shape.output_bytes])
    result = subprocess.run(command, capture_output=True)
    if result.returncode:
        raise Failure(f"the host's run failed: {result.stderr.decode().strip()}", command)
    return result.stdout


def prepare(batch: Batch) -> Path:
    """The folder that holds the batch's module.bc and the host's results."""
    features = corpus.digest(*(" ".join(sorted(shape.features)) for shape in batch.shapes))
    folder = cache_folder() / f"{batch.name}-{features[:6]}"
    if folder.exists():
        return folder
    partial = Path(tempfile.mkdtemp(dir=folder.parent))
    language, passes = batch.recipe
    write = write_from_c if language == "c" else write_from_ir
    expected = run_on_host(batch, partial, write(batch, passes, partial))
    (partial / "expected").write_bytes(zlib.compress(expected, 1))
    for name in ("host.so", "host.ll", "module.ll"):
        (partial / name).unlink(missing_ok=True)
    try:
        partial.rename(folder)
    except OSError:  # Another process was first.
        shutil.rmtree(partial)
    return folder
