#!/usr/bin/env python3
"""Runs seeded random kernels in the simulator, and compares their output with the host's.

Seeds come in batches that share a language, LLVM's passes and gputd's options. With --linked,
llc compiles half of each kernel's functions, or the kernel and the other half.
"""

from __future__ import annotations

import argparse
import dataclasses
import random
import re
import tempfile
import zlib
from itertools import groupby, pairwise
from pathlib import Path

import harness
from harness import Workspace
from generators import optimised_for_host
from generators.random_batches import (BATCH, OPTIMISE, RECIPES, Batch, cache_folder, prepare,
                                       run_on_host, write_for_host)
from generators.random_shape import CAPABILITIES, FEATURES, WORKGROUPS, Shape, shape_of
from toolchain import Command, Failure, Target, compile_command, launch_command, llvm_tool, run

SECOND_OPINION = Target("gfx900")
LLC_OPTIONS = ["-disable-promote-alloca-to-vector"]  # It makes invalid casts of odd widths.
NEEDS = {"flat": "flat-address-space", "double": "fp64", "atomics": "global-atomics",
         "functions": "calls", "assembly": "assembly", "agprs": "mai-insts",
         **{name: name for name in CAPABILITIES}, "dynamic-alloca": "calls"}

LINKED = "linked"
# No object can use another's local memory. Where scratch has a descriptor, llc 22's calls put inreg
# arguments in its registers, and its functions expect them elsewhere. It sees no hazards in
# assembly.
NOT_FOR_LLC = ["function-lds", "inreg", "assembly"]
# There it also takes the wave's offset for a lane's, as the address of a dynamic alloca.
NOT_FOR_LLC_WITH_DESCRIPTOR = ["dynamic-alloca"]
# llc gives a kernel only the registers of the functions that it sees, so it must see a large one.
BALLAST = """target triple = "amdgcn-amd-amdhsa"
define hidden void @ballast() { call void asm "", "~{v255},~{s95},~{vcc}"() ret void }"""

Outcome = tuple[int, Failure | str | None]


class WrongResult(Failure):
    """`words` holds the index and value of each word that is not the host's."""

    def __init__(self, words: set[tuple[int, int]], failure: Failure):
        super().__init__(str(failure), *failure.commands)
        self.words = words


def compiler_options(batch: Batch) -> list[str]:
    """Half have so few registers that eviction and spilling must run."""
    rng = random.Random(f"options {batch.number}")
    return rng.choice([[], [], ["--schedule-thoroughly"], ["-O0"], ["-O0", "--max-vgprs=16"],
                       [f"--max-vgprs={rng.choice([12, 16, 24])}"],
                       [f"--max-sgprs={rng.choice([24, 28, 32])}"],
                       [f"--max-vgprs={rng.choice([12, 16])}", "--max-sgprs=28"]])


def wrong_words(output: bytes, expected: bytes) -> set[tuple[int, int]]:
    ours, host = (memoryview(data).cast("I") for data in (output, expected))
    return {(index, value) for index, value in enumerate(ours) if value != host[index]}


def check_kernel(shape: Shape, expected: bytes, work: Workspace, program: Path,
                 compiler: str, compilation: Command) -> None:
    output = work / f"{shape.name}.out"
    command = launch_command(
        program, shape.name, [WORKGROUPS * shape.local_size], [shape.local_size],
        [f"file:{cache_folder() / 'input'}", f"zeros:{shape.output_bytes}",
         *(f"u32:{value}" for value in shape.arguments)], {1: output}, compiler)
    # llc merges a condition that is undefined on some paths into EXEC before it masks those out.
    allowed = ["--allow=undefined"] * (compiler != "gputd")
    work.run([*command, "--threads=1", *allowed], compilation)
    if output.read_bytes() == expected:
        return
    output.with_suffix(".host").write_bytes(expected)
    words, host = wrong_words(output.read_bytes(), expected), memoryview(expected).cast("I")
    first, value = min(words)
    raise WrongResult(words, work.failure(
        f"wrong result: word {first} is {value:#x}, not {host[first]:#x}", compilation, command,
        ["cmp", output, output.with_suffix(".host")]))


def compile_batch(batch: Batch, target: Target, compiler: str, module: Path,
                  output: Path) -> Command:
    options = compiler_options(batch) if compiler == "gputd" else LLC_OPTIONS
    return [*compile_command(compiler, target, module, output), *options]


def link_both_compilers(batch: Batch, target: Target, work: Workspace, program: Path) -> Command:
    """Which of the two gets the kernels changes with each turn through the recipes."""
    ours, theirs = (work / name for name in ("ours.bc", "theirs.bc"))
    callers, callees = (ours, theirs) if batch.number // len(RECIPES) % 2 else (theirs, ours)
    extract: Command = [llvm_tool("llvm-extract"), prepare(batch) / "module.bc", "--rfunc",
                        r"[.]g[024]$"]
    (work / "ballast.ll").write_text(BALLAST)
    steps: list[Command] = [
        [*extract, "-o", callees], [*extract, "--delete", "-o", callers],
        [llvm_tool("llvm-link"), theirs, work / "ballast.ll", "-o", theirs],
        compile_batch(batch, target, "gputd", ours, work / "ours.o"),
        compile_batch(batch, target, "llc", theirs, work / "theirs.o"),
        [llvm_tool("ld.lld"), "-shared", work / "ours.o", work / "theirs.o", "-o", program]]
    for step in steps:
        work.run(step)
    return steps[-3]


def check_together(batch: Batch, target: Target, compiler: str, work: Workspace) -> list[Outcome]:
    folder = prepare(batch)
    program = work / f"program{target.program_suffix}"
    if compiler == LINKED:
        compilation = link_both_compilers(batch, target, work, program)
    else:
        compilation = compile_batch(batch, target, compiler, folder / "module.bc", program)
        work.run(compilation)
    expected = zlib.decompress((folder / "expected").read_bytes())
    outcomes: list[Outcome] = []
    for shape in batch.shapes:
        try:
            check_kernel(shape, expected[:shape.output_bytes], work, program, compiler, compilation)
            outcomes.append((shape.seed, None))
        except Failure as failure:
            outcomes.append((shape.seed, failure))
        expected = expected[shape.output_bytes:]
    return outcomes


def check_batch(batch: Batch, target: Target, compiler: str) -> list[Outcome]:
    """A module that does not compile is halved until the kernels at fault stand alone."""
    try:
        with Workspace("random", target, compiler, batch.name) as work:
            return check_together(batch, target, compiler, work)
    except Failure as failure:
        half = len(batch.shapes) // 2
        if half == 0:
            return [(batch.shapes[0].seed, failure)]
        outcomes = [outcome for part in (batch.shapes[:half], batch.shapes[half:])
                    for outcome in check_batch(Batch(part), target, compiler)]
        if any(outcome for _, outcome in outcomes):
            return outcomes
        return [(batch.shapes[0].seed, failure), *outcomes[1:]]


def wrong_words_on_host(batch: Batch) -> set[tuple[int, int]] | None:
    """What the optimised module gets wrong with no GPU's back end, if the host can run it."""
    folder = prepare(batch)
    text = optimised_for_host.source(run([llvm_tool("llvm-dis"), folder / "module.bc", "-o", "-"]))
    with tempfile.TemporaryDirectory() as name:
        try:
            output = run_on_host(batch, Path(name), write_for_host(text, Path(name)))
        except Failure:
            return None
    return wrong_words(output, zlib.decompress((folder / "expected").read_bytes()))


def blame_optimiser(batch: Batch, target: Target, failure: Failure) -> Failure | str:
    """A kernel that LLVM's own passes break says nothing about gputd."""
    if batch.recipe[1] != OPTIMISE:
        return failure
    if str(failure).startswith("opt: killed"):
        return "LLVM's optimiser crashes on it"
    if not isinstance(failure, WrongResult):
        return failure
    if wrong_words_on_host(batch) == failure.words:
        return "LLVM's optimiser changes its result: the optimised IR gives ours on the host too"
    # llc may add faults of its own, so it can be wrong in more words.
    for chip in dict.fromkeys([SECOND_OPINION, target.for_clang]):
        (_, second), = check_batch(batch, chip, "llc")
        if isinstance(second, WrongResult) and failure.words <= second.words:
            return "LLVM's optimiser changes its result: llc's code has our wrong values too"
    return failure


def blame_llc(batch: Batch, target: Target, failure: Failure) -> Failure | str:
    if "doesn't contain global named" in str(failure):
        return "LLVM's optimiser leaves no function to split off"
    if str(failure).startswith("llc: killed"):
        return "llc crashes on its part"
    signatures = re.findall(r"^define .*", run([llvm_tool("llvm-dis"), prepare(batch) / "module.bc",
                                                "-o", "-"]), re.M)
    if any(32 < int(bits) < 64 for bits in re.findall(r" x i(\d+)>", " ".join(signatures))):
        return "llc cuts a passed vector's elements of 33 to 63 bits to 32; its GlobalISel does not"
    (_, alone), = check_batch(batch, target, "llc")
    return "it fails with llc's code alone too" if isinstance(alone, Failure) else failure


def shape_for(seed: int, without: frozenset[str], compiler: str) -> Shape:
    shape = shape_of(seed, without)
    if compiler != LINKED:
        return shape
    return dataclasses.replace(shape, features=shape.features | {"functions"})


def check_target(target: Target, all_seeds: range, options: argparse.Namespace) -> bool:
    compiler = LINKED if options.linked else options.compiler
    lacking = [name for name, needs in NEEDS.items() if not target.has(needs)]
    if compiler != "gputd":
        has_descriptor = not target.has("architected-flat-scratch")
        lacking += NOT_FOR_LLC + NOT_FOR_LLC_WITH_DESCRIPTOR * has_descriptor
    without = frozenset(options.without + lacking)
    batches = [Batch([shape_for(seed, without, compiler) for seed in seeds])
               for _, seeds in groupby(all_seeds, lambda seed: seed // BATCH)]
    batches = [batch for batch in batches if compiler != LINKED or batch.recipe[0] == "ir"]
    tally = harness.Tally("random", target, compiler, options.verbose)
    for _, outcomes in harness.run_all(lambda batch: check_batch(batch, target, compiler),
                                       batches, options.jobs):
        assert not isinstance(outcomes, Failure)
        for seed, outcome in outcomes:
            alone = Batch([shape_for(seed, without, compiler)])
            if "assembly" in alone.shapes[0].features and "too few for one inst" in str(outcome):
                outcome = "a statement of its assembly needs more registers than its batch may have"
            elif compiler == "gputd" and isinstance(outcome, Failure):
                outcome = blame_optimiser(alone, target, outcome)
            elif compiler == LINKED and isinstance(outcome, Failure):
                outcome = blame_llc(alone, target, outcome)
            tally.add(f"seed {seed}", outcome)
    return tally.report("kernels")


def shares(seeds: range, count: int) -> list[range]:
    """Consecutive parts, which start where batches do."""
    ends = [seeds.start + len(seeds) * part // count // BATCH * BATCH for part in range(count)]
    return [range(*bounds) for bounds in pairwise([*ends, seeds.stop])]


def seed_range(text: str) -> range:
    if not re.fullmatch(r"\d+(-\d+)?", text):
        raise argparse.ArgumentTypeError("expected N or FIRST-LAST")
    return range(int(text.partition("-")[0]), int(text.rpartition("-")[2]) + 1)


def feature_list(text: str) -> list[str]:
    names = list(FEATURES) if text == "all" else text.split(",")
    if unknown := set(names) - FEATURES.keys():
        raise argparse.ArgumentTypeError(f"no feature is called {unknown.pop()}")
    return names


def main() -> int:
    parser = harness.argument_parser(__doc__, reads_corpus=False)
    harness.add_compiler_option(parser)
    parser.add_argument("--seeds", type=seed_range, default=range(320), metavar="FIRST[-LAST]",
                        help="default: 0-319")
    parser.add_argument("--without", type=feature_list, default=[], metavar="FEATURE,...",
                        help=f"'all', or any of {', '.join(FEATURES)}")
    parser.add_argument("--linked", action="store_true",
                        help="give every kernel functions, and link gputd's code with llc's")
    parser.add_argument("--share", action="store_true",
                        help="give each target its own part of the seeds")
    options = harness.parse_options(parser)
    cache_folder()
    count = len(options.targets)
    seeds = shares(options.seeds, count) if options.share else [options.seeds] * count
    return int(not all([check_target(*pair, options) for pair in zip(options.targets, seeds)]))


if __name__ == "__main__":
    harness.run_main(main)
