"""Compiles the hardware check's programs, and writes the folder that hardware_run.py runs."""

from __future__ import annotations

import argparse
import math
import re
import shutil
import struct
import zlib
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Callable, Iterator

import corpus
import hardware_description
import harness
import modules
import operations
import piglit
import piglit_format
from generators import random_batches
import random_kernels
from hardware_cases import Entry, FoldedValues, Launch, PiglitValues, Program, SameBytes, save
from hardware_cuda import Buffer
from harness import Workspace
from operation_cases import cases
from generators.random_shape import WORKGROUPS, input_bytes, shape_of
from toolchain import Failure, PtxTarget, Target, compile_command

HERE = Path(__file__).parent
LARGEST_BLOCK = 1024
SHARED_ALIGNMENT = 128  # Of OpenCL's largest type.
WAVE32 = Target("gfx1030")  # Code that crosses lanes must be made for a warp's size.

Recipe = Callable[[], Program]


def compiled(module: Path, target: PtxTarget, *options: str) -> str:
    with Workspace("hardware", target, corpus.digest(str(module))[:12]) as work:
        work.run([*compile_command("gputd", target, module, work / "program.ptx"), *options])
        return (work / "program.ptx").read_text()


def compile_into(program: Program, module: Path, target: PtxTarget, *options: str) -> Program:
    try:
        program.ptx = compiled(module, target, *options)
    except Failure as failure:
        program.failed += [(check.name, str(failure))
                           for launch in program.launches for check in launch.checks]
        program.launches = []
    return program


# piglit, and our own kernels in its format

def piglit_launch(name: str, launch: piglit_format.Launch, kernel: str, local_arguments: set[int],
                  erratum: piglit.Erratum) -> Launch:
    launch = piglit.corrected(launch, erratum)
    padding = piglit.PADDING_BYTES * erratum.pads
    given = {argument.index: argument for argument in launch.outputs + launch.inputs}
    arguments: list[bytes | Buffer] = []
    shared_bytes = 0
    for index, argument in sorted(given.items()):
        if index in local_arguments:
            arguments.append(struct.pack("<I", shared_bytes))
            shared_bytes += -(-argument.size // SHARED_ALIGNMENT) * SHARED_ALIGNMENT
        elif argument.kind == "value":
            arguments.append(argument.to_bytes())
        elif argument.values is None:
            arguments.append(bytes(8))
        else:
            is_input = argument in launch.inputs
            data = argument.to_bytes() if is_input else piglit.UNWRITTEN * argument.size
            arguments.append(Buffer(data + bytes(padding)))
    block = launch.local_size or piglit.choose_local_size(launch.global_size)
    grid = [threads // size for threads, size in zip(launch.global_size, block)]
    return Launch(kernel, grid, block, arguments, [PiglitValues(name, launch)],
                  shared_bytes + padding)


def obstacle(launch: piglit_format.Launch, file: str) -> str | None:
    sizes = list(zip(launch.global_size, launch.local_size or launch.global_size))
    if any(argument.kind == "image" for argument in launch.inputs + launch.outputs):
        return "PTX output has no image instructions"
    if any(launch.global_offset):
        return "a CUDA launch has no global offset"
    if any(threads % size for threads, size in sizes):
        return "a CUDA launch has no partial blocks"
    if math.prod(launch.local_size or []) > LARGEST_BLOCK:
        return "piglit tests that its own runner skips an impossible launch"
    if "get-work-dim" in file and len(sizes) > 1 and launch.global_size[-1] == 1:
        return "a CUDA launch does not count its dimensions"
    return None


def piglit_program(source: corpus.Source, target: PtxTarget, made_for: Target,
                   library: Path | None) -> Program:
    assert source.launch_file
    program, launches = Program(), piglit_format.read_launches(source.launch_file)
    try:
        bitcode = corpus.bitcode(source, made_for, library)
    except Failure as failure:
        if made_for.dialect == "amdgcn" or not str(failure).startswith("clang"):
            raise
        return Program(left_out=[(source.name, "Clang refuses it for this triple")] * len(launches))
    module = modules.applicable_part(modules.with_libdevice(bitcode, target), target)
    for launch in launches:
        name, kernel = f"{source.name}: {launch.name}", launch.kernel or module.kernels[0]
        if reason := module.left_out.get(kernel) or obstacle(launch, source.name):
            program.left_out.append((name, reason.replace("the chip", "PTX output")))
            continue
        erratum = next((each for each in piglit.ERRATA if re.search(each.cases, name)),
                       piglit.Erratum())
        if erratum.position is not None:
            program.errata[name] = f"right, but {erratum.cause}"
        program.launches.append(piglit_launch(name, launch, kernel,
                                              module.local_arguments.get(kernel, set()), erratum))
    return compile_into(program, module.path, target) if program.launches else program


def piglit_recipes(target: PtxTarget, options: argparse.Namespace) -> Iterator[Recipe]:
    for source in corpus.sources(["piglit"], options.filter)[::options.every]:
        yield partial(piglit_program, source, target, target.for_clang, options.device_library)


def feature_sources() -> Iterator[corpus.Source]:
    for path in sorted((HERE / "hardware").glob("*.cl")):
        flags = piglit_format.read_config(path).get("build_options", "").split()
        yield corpus.Source(f"features/{path.stem}", path, ["-cl-std=CL2.0", *flags], path)


def feature_recipes(target: PtxTarget, options: argparse.Namespace) -> Iterator[Recipe]:
    for source in feature_sources():
        yield partial(piglit_program, source, target, WAVE32, options.device_library)


# Random kernels

def broken_by_optimiser(batch: random_batches.Batch) -> dict[str, str]:
    """The GPU's machine has no llc to ask, so the simulator finds these beforehand."""
    if batch.recipe[1] != random_batches.OPTIMISE:
        return {}
    target = random_kernels.SECOND_OPINION
    outcomes = random_kernels.check_batch(batch, target, "gputd")
    verdicts = {f"seed {shape.seed}": random_kernels.blame_optimiser(random_batches.Batch([shape]),
                                                                     target, outcome)
                for shape, (_, outcome) in zip(batch.shapes, outcomes)
                if isinstance(outcome, Failure)}
    return {name: verdict for name, verdict in verdicts.items() if isinstance(verdict, str)}


def random_program(batch: random_batches.Batch, target: PtxTarget) -> Program:
    try:
        folder = random_batches.prepare(batch)
    except Failure as failure:
        if not str(failure).startswith("opt: killed"):
            raise
        return Program(left_out=[(f"seed {shape.seed}", "LLVM's optimiser crashes on its batch")
                                 for shape in batch.shapes])
    broken = broken_by_optimiser(batch)
    program, inputs = Program(left_out=list(broken.items())), Buffer(input_bytes())
    expected = zlib.decompress((folder / "expected").read_bytes())
    for shape in batch.shapes:
        name, size = f"seed {shape.seed}", shape.output_bytes
        numbers = [struct.pack("<I", value) for value in shape.arguments]
        if name not in broken:
            program.launches.append(Launch(shape.name, [WORKGROUPS], [shape.local_size],
                                           [inputs, Buffer(bytes(size)), *numbers],
                                           [SameBytes(name, 1, expected[:size])]))
        expected = expected[size:]
    levels = [option for option in random_kernels.compiler_options(batch) if option == "-O0"]
    return compile_into(program, folder / "module.bc", target, *levels)


def random_recipes(target: PtxTarget, options: argparse.Namespace) -> Iterator[Recipe]:
    """Each target has its own share of the seeds."""
    random_batches.cache_folder()
    shares = random_kernels.shares(options.seeds, len(options.targets))
    seeds: range = shares[options.targets.index(target)]
    for _, group in groupby(seeds, lambda seed: seed // random_batches.BATCH):
        batch = random_batches.Batch([shape_of(seed, frozenset({"functions", "assembly"}))
                                      for seed in group])
        yield partial(random_program, batch, target)


# Single operations

def operations_program(batch: tuple[operations.Variant, ...], target: PtxTarget) -> Program:
    program, expected = Program(), operations.folded(batch)
    usable = []
    for variant in batch:
        reason = operations.obstacle(variant, Target(target.mcpu), expected[variant])
        if reason:
            outcomes = program.failed if isinstance(reason, Failure) else program.left_out
            outcomes.append((variant.name, str(reason)))
        else:
            usable.append(variant)
    kernel = operations.Kernel(tuple(usable))
    launch = Launch("k", [operations.GROUPS], [operations.LANES],
                    [Buffer(bytes(kernel.inputs)), Buffer(bytes(kernel.result_bytes))], [])
    start = 0
    for variant in usable:
        end = start + operations.ROWS * variant.function.type.holder.bits // 8
        launch.checks.append(FoldedValues(variant.name, variant, slice(start, end),
                                          expected[variant]))
        start = end
    program.launches.append(launch)
    with Workspace("hardware", target, f"{hash(batch):x}") as work:
        (work / "k.ll").write_text(kernel.text)
        return compile_into(program, work / "k.ll", target)


def operations_recipes(target: PtxTarget, options: argparse.Namespace) -> Iterator[Recipe]:
    variants = [variant for case in list(cases())[::options.every]
                for variant in operations.variants_of(case, 0, has_constants=True)]
    for first in range(0, len(variants), operations.BATCH):
        yield partial(operations_program, tuple(variants[first:first + operations.BATCH]), target)


# Controls, which show that the runner can fail, and goes on afterwards

def controls_program(target: PtxTarget) -> Program:
    """Each check is named after the start of the fault that it must have, or "right"."""
    def launch(kernel: str, name: str, expected: int) -> Launch:
        return Launch(kernel, [1], [1], [Buffer(bytes(4))],
                      [SameBytes(name, 0, struct.pack("<I", expected))])

    launches = [launch("seven", "wrong result", 8), launch("traps", "cuCtxSynchronize gives", 7),
                launch("seven", "right", 7), launch("dawdles", "no answer", 7),
                launch("seven", "right", 7)]
    return Program(compiled(HERE / "hardware/controls.ll", target), launches)


SUITES = {"features": feature_recipes, "operations": operations_recipes,
          "piglit": piglit_recipes, "random": random_recipes}


def write_program(folder: Path, suite: str, target: PtxTarget, number: int,
                  program: Program) -> Entry:
    file = f"programs/{suite}-{target}-{number}"
    save(folder / file, program)
    names = [[check.name for check in launch.checks] for launch in program.launches]
    return Entry(suite, target, target.capability, file, names, program.left_out, program.failed,
                 program.errata)


def write_suite(folder: Path, suite: str, target: PtxTarget,
                options: argparse.Namespace) -> Iterator[Entry]:
    recipes = list(enumerate(SUITES[suite](target, options)))
    print(f"Preparing {suite} for {target}: {len(recipes)} programs", flush=True)
    for _, entry in harness.run_all(
            lambda each: write_program(folder, suite, target, each[0], each[1]()),
            recipes, options.jobs):
        if isinstance(entry, Failure):
            raise entry
        yield entry


def prepare(folder: Path, options: argparse.Namespace) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / "hardware_run.py").exists():
        raise Failure(f"{folder} holds something else than a prepared check")
    shutil.rmtree(folder / "programs", ignore_errors=True)
    (folder / "index").unlink(missing_ok=True)
    (folder / "programs").mkdir(parents=True)
    for path in [*HERE.glob("*.py"), *HERE.glob("*.toml")]:
        shutil.copy(path, folder)
    save(folder / "descriptions", hardware_description.describe_all())
    oldest = min(options.targets, key=attrgetter("capability"))
    entries = [write_program(folder, "controls", oldest, 0, controls_program(oldest))]
    for suite in options.suite or SUITES:
        for target in options.targets:
            entries += write_suite(folder, suite, target, options)
    save(folder / "index", entries)
